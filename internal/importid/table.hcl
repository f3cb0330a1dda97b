aws_iam_user_policy_attachment = "${self.user}/${self.policy_arn}"
aws_iam_role_policy_attachment = "${self.role}/${self.policy_arn}"
aws_route_table_association    = "${coalesce(self.subnet_id, self.gateway_id)}/${self.route_table_id}"

random_password = self.result
