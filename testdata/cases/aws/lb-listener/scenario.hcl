description = "A listener that forwards to one target group"
engine      = "terraform@1.7.5"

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
