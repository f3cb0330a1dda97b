# Much of a run is the provider waiting for objects to settle, and some never do.
parallelism     = 60
timeout         = "2m"
destroy_timeout = "10s"

service "moto" {
  packages = ["moto=5.1.22"]
  command  = ["moto_server", "-H", "127.0.0.1", "-p", self.port]
  env      = { AWS_ENDPOINT_URL = "http://127.0.0.1:${self.port}" }
}

# The import IDs of types that the built-in table lacks.
import "aws_api_gateway_method_settings" { id = "${self.rest_api_id}/${self.stage_name}/${self.method_path}" }
import "aws_api_gateway_model" { id = "${self.rest_api_id}/${self.name}" }
import "aws_apigatewayv2_integration_response" { id = "${self.api_id}/${self.integration_id}/${self.id}" }
import "aws_apigatewayv2_model" { id = "${self.api_id}/${self.id}" }
import "aws_apigatewayv2_route_response" { id = "${self.api_id}/${self.route_id}/${self.id}" }
import "aws_autoscaling_lifecycle_hook" { id = "${self.autoscaling_group_name}/${self.name}" }
import "aws_default_route_table" { id = "${self.vpc_id}" }
import "aws_ec2_subnet_cidr_reservation" { id = "${self.subnet_id}:${self.id}" }
import "aws_iam_server_certificate" { id = "${self.name}" }
import "aws_iam_user_ssh_key" { id = "${self.username}:${self.ssh_public_key_id}:${self.encoding}" }
import "aws_network_interface_sg_attachment" { id = "${self.network_interface_id}_${self.security_group_id}" }
import "aws_route53_records_exclusive" { id = "${self.zone_id}" }
import "aws_service_discovery_instance" { id = "${self.service_id}/${self.instance_id}" }
import "aws_service_discovery_private_dns_namespace" { id = "${self.id}:${self.vpc}" }
import "aws_ses_event_destination" { id = "${self.configuration_set_name}/${self.name}" }
import "aws_volume_attachment" { id = "${self.device_name}:${self.volume_id}:${self.instance_id}" }
import "aws_vpc_endpoint_security_group_association" { id = "${self.vpc_endpoint_id}/${self.security_group_id}" }
import "aws_vpc_security_group_rules_exclusive" { id = "${self.security_group_id}" }
import "aws_wafv2_regex_pattern_set" { id = "${self.id}/${self.name}/${self.scope}" }
import "aws_wafv2_rule_group" { id = "${self.id}/${self.name}/${self.scope}" }
