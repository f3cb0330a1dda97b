variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_launch_template" "worker" {
  name          = "worker-${var.suffix}"
  instance_type = "t3.small"
  user_data     = base64encode("#!/bin/sh\nsystemctl start worker\n")

  block_device_mappings {
    device_name = "/dev/xvda"
    ebs {
      volume_type = "gp3"
      volume_size = 20
      encrypted   = true
    }
  }

  metadata_options {
    http_tokens = "required"
  }

  tag_specifications {
    resource_type = "instance"
    tags          = { Role = "worker" }
  }
}
