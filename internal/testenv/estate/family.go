package estate

import (
	"strconv"
	"strings"
)

// family is a type of parent object, with the ways to manage one kind of its children.
//
// In its texts, %N is the child's number, %V the version of its content, %PARENT an expression
// for the parent's key, and %OWNER a word for the parent. In an import ID, %KEY is that key and
// %MAKER the resource that made the child.
type family struct {
	name string
	// needs are the other objects that the parent or the children refer to.
	needs  []resource
	parent resource
	// key is the parent's attribute by which a child refers to it.
	key string
	// update changes the parent in place, and replacement forces a new one.
	update, replacement string
	// permanent is set if the parent cannot be deleted while it has children.
	// Otherwise deletable has the arguments that this takes, if any.
	permanent bool
	deletable string

	// forms are the resource types that manage a child. The first can be imported.
	forms []form
	// sibling is the second child, where a parent has only one of the kind.
	sibling *form
	// overwrites is set if creating a child that exists succeeds, and changes it.
	overwrites bool

	// inline gives the parent's arguments that manage these children, and no others.
	inline func(children ...int) string
	// notInline gives the parent's arguments that leave its children alone, if it needs any.
	notInline string
	// exclusive is a resource that deletes all the children but those that exclusiveOf lists.
	exclusive   *form
	exclusiveOf func(children ...int) string
}

// form is one resource type for a child. It has no id if it cannot be imported.
type form struct {
	typ, body, id string
}

func number(text string, n, version int) string {
	return strings.NewReplacer("%NAME", "%NAME", "%NET", "%NET", "%N", strconv.Itoa(n), "%V", strconv.Itoa(version)).
		Replace(text)
}

// each writes a text once for each child, between a start and an end.
func each(start, text, end string) func(...int) string {
	return func(children ...int) string {
		var items []string
		for _, n := range children {
			items = append(items, number(text, n, 1))
		}
		return start + strings.Join(items, "\n") + end
	}
}

// only is for a parent that has one child of the kind: another child is another version of it.
func only(text string) func(...int) string {
	return func(children ...int) string { return number(text, 1, children[0]) }
}

func policy(statement string) string {
	return `jsonencode({
Version = "2012-10-17"
Statement = [{ ` + statement + ` }]
})`
}

const (
	trustStatement = `Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" }`
	readStatement  = `Sid = "V%V", Effect = "Allow", Action = "s3:GetObject", Resource = "arn:aws:s3:::data-%N/*"`
	nameTag        = `tags = { Name = "%NAME" }`
)

// resourcePolicy lets the account do one thing to the object that has the policy.
func resourcePolicy(action, resource string) string {
	return "policy = " + policy(`Sid = "V%V", Effect = "Allow", Action = "`+action+`", Resource = "`+resource+
		`", Principal = { AWS = "arn:aws:iam::123456789012:root" }`)
}

var (
	vpc     = resource{"aws_vpc", "vpc", "cidr_block = \"%NET.0.0/16\"\n" + nameTag}
	gateway = resource{"aws_internet_gateway", "gateway", "vpc_id = aws_vpc.@_vpc.id\n" + nameTag}
	table   = resource{"aws_route_table", "table", "vpc_id = aws_vpc.@_vpc.id\n" + nameTag}
	role    = resource{"aws_iam_role", "role", "name = \"%NAME\"\nassume_role_policy = " + policy(trustStatement)}
	group   = resource{"aws_security_group", "group", `name = "%NAME"`}
	bucket  = resource{"aws_s3_bucket", "bucket", `bucket = "%NAME"`}
	topic   = resource{"aws_sns_topic", "topic", `name = "%NAME"`}
	logs    = resource{"aws_cloudwatch_log_group", "logs", `name = "%NAME"`}
	images  = resource{"aws_ecr_repository", "images", `name = "%NAME"`}
	timer   = resource{"aws_cloudwatch_event_rule", "timer", "name = \"%NAME\"\nschedule_expression = \"rate(1 hour)\""}
	team    = resource{"aws_iam_group", "team", `name = "%NAME"`}
	user    = resource{"aws_iam_user", "user", `name = "%NAME"`}

	policies = []resource{managedPolicy(1), managedPolicy(2)}
)

func managedPolicy(n int) resource {
	body := "name = \"%NAME\"\npolicy = " + policy(number(readStatement, n, 1))
	return resource{"aws_iam_policy", "policy" + strconv.Itoa(n), body}
}

func subnetOf(name string, n int) resource {
	return resource{"aws_subnet", name, number("vpc_id = aws_vpc.@_vpc.id\ncidr_block = \"%NET.%N.0/24\"", n, 1)}
}

func securityGroupRules(direction string) family {
	const ports = "from_port = 44%N\nto_port = 44%N\ndescription = \"version %V\"\n"
	const oldRule = ports + "protocol = \"tcp\"\ncidr_blocks = [\"10.0.0.0/8\"]"
	return family{
		name: direction + " rule", parent: group, key: "id",
		update: `tags = { Team = "web" }`, replacement: `description = "new"`,
		forms: []form{
			{
				"aws_vpc_security_group_" + direction + "_rule",
				"security_group_id = %PARENT\n" + ports + "ip_protocol = \"tcp\"\ncidr_ipv4 = \"10.0.0.0/8\"",
				"{{%MAKER.security_group_rule_id}}",
			},
			{
				"aws_security_group_rule", "security_group_id = %PARENT\ntype = \"" + direction + "\"\n" + oldRule,
				"%KEY_" + direction + "_tcp_44%N_44%N_10.0.0.0/8",
			},
		},
		inline: each("", direction+" {\n"+oldRule+"\n}", ""),
	}
}

// inlinePolicies is for a role, a user or a group.
func inlinePolicies(kind string, parent resource) family {
	const name = `"read-%N"`
	f := family{
		name: kind + " policy", parent: parent, key: "name", overwrites: true, permanent: kind != "role",
		forms: []form{{
			"aws_iam_" + kind + "_policy", kind + " = %PARENT\nname = " + name + "\npolicy = " + policy(readStatement),
			"%KEY:read-%N",
		}},
		exclusive:   &form{typ: "aws_iam_" + kind + "_policies_exclusive", body: kind + "_name = %PARENT"},
		exclusiveOf: each("policy_names = [\n", name+",", "\n]"),
	}
	if kind == "role" {
		f.update, f.replacement = `description = "new"`, `path = "/new/"`
		f.inline = each("", "inline_policy {\nname = "+name+"\npolicy = "+policy(readStatement)+"\n}", "")
	}
	return f
}

// attachments is for a role, a user or a group.
func attachments(kind string, parent resource) family {
	const arn = "aws_iam_policy.@_policy%N.arn"
	const attached = "\npolicy_arn = " + arn
	f := family{
		name: kind + " attachment", needs: policies, parent: parent, key: "name", permanent: kind != "role",
		forms: []form{
			{"aws_iam_" + kind + "_policy_attachment", kind + " = %PARENT" + attached, "%KEY/{{" + arn + "}}"},
			{typ: "aws_iam_policy_attachment", body: "name = \"%NAME\"\n" + kind + "s = [%PARENT]" + attached},
		},
		exclusive:   &form{typ: "aws_iam_" + kind + "_policy_attachments_exclusive", body: kind + "_name = %PARENT"},
		exclusiveOf: each("policy_arns = [\n", arn+",", "\n]"),
	}
	if kind == "role" {
		f.update, f.replacement = `max_session_duration = 7200`, `path = "/new/"`
		f.inline = each("managed_policy_arns = [\n", arn+",", "\n]")
	}
	return f
}

var families = []family{
	securityGroupRules("ingress"),
	securityGroupRules("egress"),
	inlinePolicies("role", role),
	inlinePolicies("user", user),
	attachments("role", role),
	attachments("group", team),
	{
		name: "group member", parent: team, key: "name", permanent: true,
		needs: []resource{user.named("user1"), user.named("user2")},
		forms: []form{
			{
				"aws_iam_user_group_membership", "user = aws_iam_user.@_user%N.name\ngroups = [%PARENT]",
				"@-user%N/%KEY",
			},
			{
				typ:  "aws_iam_group_membership",
				body: "name = \"%NAME\"\ngroup = %PARENT\nusers = [aws_iam_user.@_user%N.name]",
			},
		},
	},
	{
		name: "user's group", parent: user, key: "name", needs: []resource{team.named("team1"), team.named("team2")},
		forms: []form{{
			"aws_iam_user_group_membership", "user = %PARENT\ngroups = [aws_iam_group.@_team%N.name]", "%KEY/@-team%N",
		}},
	},
	{
		name: "instance profile", parent: role, key: "name",
		update: `description = "new"`, replacement: `path = "/new/"`,
		forms: []form{{"aws_iam_instance_profile", "name = \"@-%OWNER-%N\"\nrole = %PARENT", "{{%MAKER.name}}"}},
	},
	{
		name: "table association", parent: table, key: "id", permanent: true,
		// A subnet has one table, so each parent has subnets of its own.
		needs: []resource{
			vpc, subnetOf("table1", 1), subnetOf("table2", 2), subnetOf("other1", 3), subnetOf("other2", 4),
		},
		forms: []form{{
			"aws_route_table_association", "route_table_id = %PARENT\nsubnet_id = aws_subnet.@_%OWNER%N.id",
			"{{%MAKER.subnet_id}}/%KEY",
		}},
	},
	{
		name: "route", needs: []resource{vpc, gateway}, parent: table, key: "id",
		forms: []form{{"aws_route", `route_table_id = %PARENT
destination_cidr_block = "192.168.%N.0/24"
gateway_id = aws_internet_gateway.@_gateway.id`, "%KEY_192.168.%N.0/24"}},
		inline: each("", `route {
cidr_block = "192.168.%N.0/24"
gateway_id = aws_internet_gateway.@_gateway.id
}`, ""),
	},
	{
		name: "network ACL rule", needs: []resource{vpc}, key: "id",
		parent: resource{"aws_network_acl", "acl", "vpc_id = aws_vpc.@_vpc.id\n" + nameTag},
		forms: []form{{"aws_network_acl_rule", `network_acl_id = %PARENT
rule_number = 10%N
rule_action = "allow"
protocol = "6"
cidr_block = "10.0.0.0/8"
from_port = 44%N
to_port = 44%N`, "%KEY:10%N:6:false"}},
		inline: each("", `ingress {
rule_no = 10%N
action = "allow"
protocol = "6"
cidr_block = "10.0.0.0/8"
from_port = 44%N
to_port = 44%N
}`, ""),
	},
	{
		name: "EC2 tag", parent: group, key: "id", permanent: true, overwrites: true,
		forms:     []form{{"aws_ec2_tag", "resource_id = %PARENT\nkey = \"Cost%N\"\nvalue = \"v%V\"", "%KEY,Cost%N"}},
		inline:    each("tags = {\n", `Cost%N = "v%V"`, "\n}"),
		notInline: "lifecycle {\nignore_changes = [tags, tags_all]\n}",
	},
	{
		name: "bucket policy", parent: bucket, key: "bucket", update: `tags = { Team = "web" }`, overwrites: true,
		forms: []form{{"aws_s3_bucket_policy", "bucket = %PARENT\n" + resourcePolicy("s3:GetObject", "*"), "%KEY"}},
		sibling: &form{
			typ: "aws_s3_bucket_public_access_block", body: "bucket = %PARENT\nblock_public_acls = %V == 1",
		},
		inline: only(resourcePolicy("s3:GetObject", "*")),
	},
	{
		name: "bucket CORS", parent: bucket, key: "bucket", update: `tags = { Team = "web" }`, overwrites: true,
		forms: []form{{"aws_s3_bucket_cors_configuration", "bucket = %PARENT\n" + corsRule, "%KEY"}},
		sibling: &form{
			typ: "aws_s3_bucket_ownership_controls",
			body: `bucket = %PARENT
rule {
object_ownership = %V == 1 ? "BucketOwnerPreferred" : "ObjectWriter"
}`,
		},
		inline: only(corsRule),
	},
	{
		name: "bucket object", parent: bucket, key: "bucket", deletable: "force_destroy = true", overwrites: true,
		forms: []form{
			{"aws_s3_object", bucketObject, "%KEY/file-%N"},
			{typ: "aws_s3_bucket_object", body: bucketObject},
		},
	},
	{
		name: "topic policy", parent: topic, key: "arn", update: `display_name = "new"`, overwrites: true,
		forms: []form{{"aws_sns_topic_policy", "arn = %PARENT\n" + resourcePolicy("sns:Publish", "*"), "%KEY"}},
		sibling: &form{typ: "aws_sns_topic_subscription", body: `topic_arn = %PARENT
protocol = "sqs"
endpoint = "arn:aws:sqs:us-east-1:123456789012:@-queue"
raw_message_delivery = %V == 1`},
		inline: only(resourcePolicy("sns:Publish", "*")),
	},
	{
		name: "log stream", parent: logs, key: "name", update: "retention_in_days = 7",
		forms: []form{{
			"aws_cloudwatch_log_stream", "log_group_name = %PARENT\nname = \"stream-%N\"", "%KEY:stream-%N",
		}},
	},
	{
		name: "repository policy", parent: images, key: "name", overwrites: true,
		update: `image_tag_mutability = "IMMUTABLE"`,
		forms: []form{{
			"aws_ecr_repository_policy", "repository = %PARENT\npolicy = " +
				policy(`Sid = "V%V", Effect = "Allow", Action = "ecr:ListImages", Principal = "*"`), "%KEY",
		}},
		sibling: &form{typ: "aws_ecr_lifecycle_policy", body: `repository = %PARENT
policy = jsonencode({
rules = [{
rulePriority = 1
action = { type = "expire" }
selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = %V0 }
}]
})`},
	},
	{
		name: "event target", parent: timer, key: "name", update: `description = "new"`,
		permanent: true, overwrites: true,
		forms: []form{{"aws_cloudwatch_event_target", `rule = %PARENT
target_id = "target-%N"
arn = "arn:aws:sqs:us-east-1:123456789012:@-queue-%N-v%V"`, "%KEY/target-%N"}},
	},
	{
		name: "pool group", parent: resource{"aws_cognito_user_pool", "pool", `name = "%NAME"`}, key: "id",
		forms: []form{{
			"aws_cognito_user_group", "user_pool_id = %PARENT\nname = \"group-%N\"\ndescription = \"version %V\"",
			"%KEY/group-%N",
		}},
	},
	{
		name: "API route", key: "id", update: `description = "new"`,
		parent: resource{"aws_apigatewayv2_api", "api", "name = \"%NAME\"\nprotocol_type = \"HTTP\""},
		forms: []form{{
			"aws_apigatewayv2_route", "api_id = %PARENT\nroute_key = \"GET /path%N\"\noperation_name = \"version%V\"",
			"%KEY/{{%MAKER.id}}",
		}},
	},
}

const (
	corsRule     = "cors_rule {\nallowed_methods = [\"GET\"]\nallowed_origins = [\"https://v%V.example.com\"]\n}"
	bucketObject = "bucket = %PARENT\nkey = \"file-%N\"\ncache_control = \"max-age=%V\""
)

// pickFamily gives a family that suits the estate's provider block and the test.
func (e *Estate) pickFamily(suits func(family) bool) family {
	var choices []family
	for _, f := range families {
		if suits(f) && (e.buckets || f.parent.typ != bucket.typ) {
			choices = append(choices, f)
		}
	}
	return pick(e, choices...)
}

// child is a resource for one child of a parent, with what an import of it needs.
type child struct {
	form
	name    string
	n       int
	version int
	parent  resource
	key     string
	// pastedKey writes the parent's key as a constant, so that nothing ties the child to the parent.
	pastedKey bool
}

func (f family) child(parent resource, name string, n int) child {
	c := child{form: f.forms[0], name: name, n: n, version: 1, parent: parent, key: f.key}
	if n != 1 && f.sibling != nil {
		c.form = *f.sibling
	}
	return c
}

func (c child) inVersion(version int) child {
	c.version = version
	return c
}

func (c child) resource() resource {
	parent := c.parent.address() + "." + c.key
	if c.pastedKey {
		parent = `"` + c.parent.pasted(c.key) + `"`
	}
	body := strings.NewReplacer("%PARENT", parent, "%OWNER", c.parent.name).Replace(number(c.body, c.n, c.version))
	return resource{c.typ, c.name, body}
}

// importID is the ID by which to import, in this form, the child that maker made.
func (c child) importID(maker resource) string {
	return strings.NewReplacer("%KEY", c.parent.pasted(c.key), "%MAKER", maker.address()).Replace(number(c.id, c.n, 1))
}
