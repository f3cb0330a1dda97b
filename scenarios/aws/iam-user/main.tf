variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_iam_user" "ci" {
  name = "ci-${var.suffix}"
  tags = { Purpose = "Builds and releases" }
}

resource "aws_iam_group" "builders" {
  name = "builders-${var.suffix}"
}

resource "aws_iam_user_group_membership" "ci" {
  user   = aws_iam_user.ci.name
  groups = [aws_iam_group.builders.name]
}

resource "aws_iam_policy" "own_folder" {
  name = "own-folder-${var.suffix}"
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = ["s3:GetObject", "s3:PutObject"]
      Resource = "arn:aws:s3:::artifacts/$${aws:username}/*"
    }]
  })
}

resource "aws_iam_user_policy_attachment" "ci" {
  user       = aws_iam_user.ci.name
  policy_arn = aws_iam_policy.own_folder.arn
}
