variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_efs_file_system" "shared" {
  creation_token = "shared-${var.suffix}"
  encrypted      = true
  tags           = { Name = "shared" }

  lifecycle_policy {
    transition_to_ia = "AFTER_30_DAYS"
  }
}

resource "aws_efs_access_point" "uploads" {
  file_system_id = aws_efs_file_system.shared.id

  posix_user {
    uid = 1000
    gid = 1000
  }

  root_directory {
    path = "/uploads"
    creation_info {
      owner_uid   = 1000
      owner_gid   = 1000
      permissions = "0750"
    }
  }
}
