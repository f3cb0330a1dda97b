description = "The listener case, without the minute that creating an aws_lb takes"
engine      = "terraform@1.7.5"
variables   = { suffix = run.suffix }

# A stack makes the load balancer and its network in one call. They stay in moto.
before_apply {
  http {
    url     = "http://127.0.0.1:${service.moto.port}/"
    headers = { Authorization = "AWS4-HMAC-SHA256 Credential=test/20240101/us-west-2/cloudformation/aws4_request" }
    form = {
      Action    = "CreateStack"
      Version   = "2010-05-15"
      StackName = "front-${run.suffix}"
      TemplateBody = jsonencode({ Resources = {
        Vpc = {
          Type       = "AWS::EC2::VPC"
          Properties = { CidrBlock = "10.0.0.0/16" }
        }
        Subnet = {
          Type       = "AWS::EC2::Subnet"
          Properties = { VpcId = { Ref = "Vpc" }, CidrBlock = "10.0.0.0/24", AvailabilityZone = "us-west-2a" }
        }
        Front = {
          Type       = "AWS::ElasticLoadBalancingV2::LoadBalancer"
          Properties = { Name = "front-${run.suffix}", Scheme = "internal", Subnets = [{ Ref = "Subnet" }] }
        }
      } })
    }
  }
}

# AWS answers with both TargetGroupArn and ForwardConfig, and moto only with what
# it was sent. Sending it both gives the listener the shape that it has on AWS.
after_apply {
  http {
    url = "http://127.0.0.1:${service.moto.port}/"
    # moto reads the region and the API from the signature, which it does not check.
    headers = { Authorization = "AWS4-HMAC-SHA256 Credential=test/20240101/us-west-2/elasticloadbalancing/aws4_request" }
    form = {
      Action      = "ModifyListener"
      Version     = "2015-12-01"
      ListenerArn = aws_lb_listener.http.arn

      "DefaultActions.member.1.Type"           = "forward"
      "DefaultActions.member.1.Order"          = 1
      "DefaultActions.member.1.TargetGroupArn" = aws_lb_target_group.app.arn

      "DefaultActions.member.1.ForwardConfig.TargetGroups.member.1.TargetGroupArn"        = aws_lb_target_group.app.arn
      "DefaultActions.member.1.ForwardConfig.TargetGroups.member.1.Weight"                = 1
      "DefaultActions.member.1.ForwardConfig.TargetGroupStickinessConfig.Enabled"         = false
      "DefaultActions.member.1.ForwardConfig.TargetGroupStickinessConfig.DurationSeconds" = 3600
    }
  }
}
