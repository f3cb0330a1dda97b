variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_dynamodb_table" "sessions" {
  name         = "sessions-${var.suffix}"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"

  attribute {
    name = "id"
    type = "S"
  }

  attribute {
    name = "customer"
    type = "S"
  }

  global_secondary_index {
    name            = "by-customer"
    projection_type = "KEYS_ONLY"
    key_schema {
      attribute_name = "customer"
      key_type       = "HASH"
    }
  }

  ttl {
    attribute_name = "expires_at"
    enabled        = true
  }

  tags = { Team = "identity" }
}
