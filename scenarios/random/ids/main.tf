resource "random_id" "bucket" {
  byte_length = 4
}

resource "random_id" "server" {
  byte_length = 8
  prefix      = "web-"
}

resource "random_uuid" "tenant" {
}

output "bucket_name" {
  value = "assets-${random_id.bucket.hex}"
}
