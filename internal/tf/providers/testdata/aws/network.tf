resource "aws_vpc" "it" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "it" {
  vpc_id     = aws_vpc.it.id
  cidr_block = "10.0.1.0/24"
}

resource "aws_internet_gateway" "it" {
  vpc_id = aws_vpc.it.id
}

resource "aws_route_table" "it" {
  vpc_id = aws_vpc.it.id
}

resource "aws_route" "ipv4" {
  route_table_id         = aws_route_table.it.id
  gateway_id             = aws_internet_gateway.it.id
  destination_cidr_block = "0.0.0.0/0"
}

resource "aws_route" "ipv6" {
  route_table_id              = aws_route_table.it.id
  gateway_id                  = aws_internet_gateway.it.id
  destination_ipv6_cidr_block = "::/0"
}

resource "aws_route_table_association" "it" {
  route_table_id = aws_route_table.it.id
  subnet_id      = aws_subnet.it.id
}

resource "aws_network_acl" "it" {
  vpc_id = aws_vpc.it.id
}

resource "aws_network_acl_rule" "it" {
  network_acl_id = aws_network_acl.it.id
  rule_number    = 100
  rule_action    = "allow"
  protocol       = "tcp"
  cidr_block     = "10.0.0.0/8"
  from_port      = 443
  to_port        = 443
}

resource "aws_security_group" "it" {
  vpc_id = aws_vpc.it.id
  name   = "web"
}

resource "aws_security_group" "peer" {
  vpc_id = aws_vpc.it.id
  name   = "peer"
}

resource "aws_security_group_rule" "ranges" {
  security_group_id = aws_security_group.it.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = ["10.1.0.0/16", "10.2.0.0/16"]
  ipv6_cidr_blocks  = ["2001:db8::/48"]
}

resource "aws_security_group_rule" "all" {
  security_group_id = aws_security_group.it.id
  type              = "egress"
  protocol          = "-1"
  from_port         = 0
  to_port           = 0
  cidr_blocks       = ["10.0.0.0/8"]
}

resource "aws_security_group_rule" "self" {
  security_group_id = aws_security_group.it.id
  type              = "ingress"
  protocol          = "udp"
  from_port         = 53
  to_port           = 53
  self              = true
}

resource "aws_security_group_rule" "peer" {
  security_group_id        = aws_security_group.it.id
  type                     = "ingress"
  protocol                 = "tcp"
  from_port                = 22
  to_port                  = 22
  source_security_group_id = aws_security_group.peer.id
}

resource "aws_vpc_dhcp_options" "it" {
  domain_name = "example.test"
}

resource "aws_vpc_dhcp_options_association" "it" {
  vpc_id          = aws_vpc.it.id
  dhcp_options_id = aws_vpc_dhcp_options.it.id
}

resource "aws_vpc_endpoint" "it" {
  vpc_id       = aws_vpc.it.id
  service_name = "com.amazonaws.us-west-2.s3"
}

resource "aws_vpc_endpoint_route_table_association" "it" {
  vpc_endpoint_id = aws_vpc_endpoint.it.id
  route_table_id  = aws_route_table.it.id
}

resource "aws_wafv2_ip_set" "it" {
  name               = "office"
  scope              = "REGIONAL"
  ip_address_version = "IPV4"
  addresses          = ["192.0.2.0/24"]
}

resource "aws_wafv2_web_acl" "it" {
  name  = "front"
  scope = "REGIONAL"
  default_action {
    allow {}
  }
  visibility_config {
    metric_name                = "front"
    cloudwatch_metrics_enabled = false
    sampled_requests_enabled   = false
  }
}
