variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_athena_workgroup" "analysts" {
  name        = "analysts-${var.suffix}"
  description = "Ad hoc queries"
  tags        = { Team = "analytics" }

  configuration {
    bytes_scanned_cutoff_per_query = 10737418240

    result_configuration {
      output_location = "s3://query-results/analysts/"
      encryption_configuration {
        encryption_option = "SSE_S3"
      }
    }
  }
}
