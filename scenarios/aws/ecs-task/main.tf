variable "suffix" {
  type    = string
  default = "example"
}

resource "aws_ecs_task_definition" "web" {
  family                   = "web-${var.suffix}"
  requires_compatibilities = ["FARGATE"]
  network_mode             = "awsvpc"
  cpu                      = 256
  memory                   = 512

  container_definitions = jsonencode([{
    name         = "web"
    image        = "nginx:1.27"
    essential    = true
    portMappings = [{ containerPort = 80, hostPort = 80, protocol = "tcp" }]
    environment  = [{ name = "MODE", value = "production" }, { name = "CACHE", value = "/cache" }]
    mountPoints  = [{ sourceVolume = "cache", containerPath = "/cache" }]
  }])

  volume {
    name = "cache"
  }
}
