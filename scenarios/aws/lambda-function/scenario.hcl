description = "A function from a zip file, with its role and a permission"
tags        = ["lambda", "iam", "known-bug"]
variables   = { suffix = run.suffix }

expect "drift" {
  resource = "aws_lambda_function.resize"
  stage    = "import"
  paths    = ["filename", "publish"]
  reason   = "Lambda keeps neither the local file name nor the publish option, and the importer sets no default for publish."
}
