package estate

// pair is a story of particular types that fits no family. It is told in two ways: near is true if
// the other resource concerns the imported object, and false if it concerns one like it.
type pair struct {
	name string
	tell func(p part, near bool)
}

var pairs = []pair{
	{"a default security group is adopted", func(p part, near bool) {
		rule := httpsRule("imported", "aws_vpc.@_vpc.default_security_group_id")
		p.keep(vpc, theirVPC)
		p.importOwn(rule, rule.pasted("id"))
		p.declare(resource{"aws_default_security_group", "default", "vpc_id = " + vpcIf(near) + ".id"})
	}},
	{"a default route table is adopted", func(p part, near bool) {
		route := resource{"aws_route", "imported", `route_table_id = aws_vpc.@_vpc.default_route_table_id
destination_cidr_block = "192.168.1.0/24"
gateway_id = aws_internet_gateway.@_gateway.id`}
		p.keep(vpc, theirVPC, gateway)
		p.importOwn(route, route.pasted("route_table_id")+"_192.168.1.0/24")
		p.declare(resource{
			"aws_default_route_table", "default", "default_route_table_id = " + vpcIf(near) + ".default_route_table_id",
		})
	}},
	{"a target group's older type name is destroyed", func(p part, near bool) {
		targets := func(typ, name, object string) resource {
			return resource{typ, name, `name = "@-` + object + `"
port = 80
protocol = "HTTP"
vpc_id = aws_vpc.@_vpc.id
lifecycle {
ignore_changes = [lambda_multi_value_headers_enabled, proxy_protocol_v2]
}`}
		}
		imported := targets("aws_lb_target_group", "imported", "web")
		old := targets("aws_alb_target_group", "old", "web")
		p.keep(vpc)
		if near {
			p.inState(old)
			p.importAs(imported, old.pasted("arn"))
			return
		}
		p.inState(targets(old.typ, old.name, "web2"))
		p.importOwn(imported, imported.pasted("arn"))
	}},
	{"a policy's own list of roles leaves the role out", func(p part, near bool) {
		listed := policies[1]
		if near {
			listed = policies[0]
		}
		list := resource{"aws_iam_policy_attachment", "list",
			"name = \"%NAME\"\nroles = [aws_iam_role.@_other.name]\npolicy_arn = " + listed.address() + ".arn"}
		attached := resource{"aws_iam_role_policy_attachment", "imported",
			"role = aws_iam_role.@_role.name\npolicy_arn = " + policies[0].address() + ".arn"}
		p.keep(policies[0], policies[1], role, role.named("other"), list)
		p.byHand(attached.with("depends_on = [" + list.address() + "]"))
		p.importAs(attached, "@-role/"+policies[0].pasted("arn"))
	}},
	{"a gateway that is attached inline is destroyed", func(p part, near bool) {
		attachment := resource{"aws_internet_gateway_attachment", "imported",
			"vpc_id = aws_vpc.@_vpc.id\ninternet_gateway_id = \"" + gateway.pasted("id") + `"`}
		p.keep(vpc, theirVPC)
		if near {
			p.inState(gateway)
		} else {
			p.keep(gateway)
			p.inState(inTheirVPC(gateway))
		}
		p.importAs(attachment, gateway.pasted("id")+":"+vpc.pasted("id"))
	}},
	{"a group's list of rule IDs is created", func(p part, near bool) {
		rule, other := httpsRule("imported", group.address()+".id"), group.named("other")
		p.keep(group, other)
		p.importOwn(rule, rule.pasted("id"))
		if near {
			other = group
		}
		p.declare(resource{"aws_vpc_security_group_rules_exclusive", "exclusive",
			"security_group_id = " + other.address() + ".id\ningress_rule_ids = []\negress_rule_ids = []"})
	}},
	{"a whole object's old address is destroyed", func(p part, near bool) {
		old := pick(p.Estate, settings...).resource
		imported := old.named("imported")
		p.inState(old)
		if near {
			imported.body = old.namedBody()
			p.importAs(imported, old.pasted("id"))
		} else {
			p.importOwn(imported, imported.pasted("id"))
		}
	}},
}

func httpsRule(name, groupID string) resource {
	return resource{"aws_vpc_security_group_ingress_rule", name, "security_group_id = " + groupID + `
ip_protocol = "tcp"
from_port = 443
to_port = 443
cidr_ipv4 = "10.0.0.0/8"`}
}

func vpcIf(near bool) string {
	if near {
		return vpc.address()
	}
	return theirVPC.address()
}
