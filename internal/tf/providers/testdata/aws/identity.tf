resource "aws_cognito_user_pool" "it" {
  name = "users"
}

resource "aws_cognito_user_pool_client" "it" {
  user_pool_id = aws_cognito_user_pool.it.id
  name         = "web"
}

resource "aws_cognito_resource_server" "it" {
  user_pool_id = aws_cognito_user_pool.it.id
  name         = "shop"
  identifier   = "shop"
}

resource "aws_iam_user" "it" {
  name = "ci"
}

resource "aws_iam_group" "it" {
  count = 2
  name  = "team-${count.index}"
}

resource "aws_iam_role" "it" {
  name = "task"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_iam_policy" "it" {
  name = "list"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:ListAllMyBuckets", Resource = "*" }]
  })
}

resource "aws_iam_user_policy_attachment" "it" {
  user       = aws_iam_user.it.name
  policy_arn = aws_iam_policy.it.arn
}

resource "aws_iam_role_policy_attachment" "it" {
  role       = aws_iam_role.it.name
  policy_arn = aws_iam_policy.it.arn
}

resource "aws_iam_group_policy_attachment" "it" {
  group      = aws_iam_group.it[0].name
  policy_arn = aws_iam_policy.it.arn
}

resource "aws_iam_user_group_membership" "it" {
  user   = aws_iam_user.it.name
  groups = aws_iam_group.it[*].name
}
