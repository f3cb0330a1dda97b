resource "aws_ecs_cluster" "it" {
  name = "main"
}

resource "aws_ecs_task_definition" "it" {
  family                = "web"
  container_definitions = jsonencode([{ name = "web", image = "nginx", memory = 128 }])
}

resource "aws_ecs_service" "it" {
  name            = "web"
  cluster         = aws_ecs_cluster.it.id
  task_definition = aws_ecs_task_definition.it.arn
  network_configuration {
    subnets         = [aws_subnet.it.id]
    security_groups = [aws_security_group.it.id]
  }
}

resource "aws_launch_template" "it" {
  name          = "web"
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
}

resource "aws_autoscaling_group" "it" {
  name                      = "web"
  min_size                  = 0
  max_size                  = 1
  vpc_zone_identifier       = [aws_subnet.it.id]
  wait_for_capacity_timeout = "0"
  launch_template {
    id      = aws_launch_template.it.id
    version = "1"
  }
}

resource "aws_autoscaling_policy" "it" {
  autoscaling_group_name = aws_autoscaling_group.it.name
  name                   = "grow"
  adjustment_type        = "ChangeInCapacity"
  scaling_adjustment     = 1
}

resource "aws_autoscaling_schedule" "it" {
  autoscaling_group_name = aws_autoscaling_group.it.name
  scheduled_action_name  = "night"
  recurrence             = "0 20 * * *"
}

resource "aws_lambda_function" "it" {
  function_name = "worker"
  role          = aws_iam_role.it.arn
  package_type  = "Image"
  image_uri     = "123456789012.dkr.ecr.us-west-2.amazonaws.com/worker:1"
  publish       = true
}

resource "aws_lambda_alias" "it" {
  function_name    = aws_lambda_function.it.function_name
  function_version = aws_lambda_function.it.version
  name             = "live"
}

resource "aws_lambda_permission" "it" {
  function_name = aws_lambda_function.it.function_name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
}

resource "aws_lambda_permission" "qualified" {
  function_name = aws_lambda_function.it.function_name
  qualifier     = aws_lambda_function.it.version
  action        = "lambda:InvokeFunction"
  principal     = "logs.amazonaws.com"
}
