variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_iam_role" "resize" {
  name = "resize-${var.suffix}"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_lambda_function" "resize" {
  function_name = "resize-${var.suffix}"
  role          = aws_iam_role.resize.arn
  runtime       = "python3.12"
  handler       = "resize.handle"
  filename      = "${path.module}/resize.zip"
  timeout       = 30

  environment {
    variables = { WIDTH = "640" }
  }
}

resource "aws_lambda_permission" "uploads" {
  statement_id  = "uploads"
  function_name = aws_lambda_function.resize.function_name
  action        = "lambda:InvokeFunction"
  principal     = "s3.amazonaws.com"
  source_arn    = "arn:aws:s3:::uploads"
}
