variable "suffix" {
  type = string
}

data "aws_lb" "front" {
  name = "front-${var.suffix}"
}

resource "aws_lb_target_group" "app" {
  name     = "app-${var.suffix}"
  port     = 8080
  protocol = "HTTP"
  vpc_id   = data.aws_lb.front.vpc_id
}

resource "aws_lb_listener" "http" {
  load_balancer_arn = data.aws_lb.front.arn
  protocol          = "HTTP"
  port              = 80
  default_action {
    order = 1
    type  = "forward"
    forward {
      target_group {
        arn    = aws_lb_target_group.app.arn
        weight = 1
      }
      stickiness {
        enabled  = false
        duration = 3600
      }
    }
  }
}
