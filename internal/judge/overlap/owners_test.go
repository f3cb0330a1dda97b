package overlap_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/overlap"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// thing is a resource type, a space, and the attributes as JSON.
type thing string

func (th thing) parts() (source, typeName, attributes string) {
	typeName, attributes, _ = strings.Cut(string(th), " ")
	provider, _, _ := strings.Cut(typeName, "_")
	return "registry.terraform.io/hashicorp/" + provider, typeName, attributes
}

// ownersOf puts the things in a state. The block of each has the given arguments.
func ownersOf(t *testing.T, things []thing, arguments string) *overlap.Owners {
	t.Helper()
	var stored []string
	var blocks strings.Builder
	for i, th := range things {
		source, typeName, attributes := th.parts()
		stored = append(stored, fmt.Sprintf(`{"mode": "managed", "type": %q, "name": "r%d", "provider": "provider[\"%s\"]",
			"instances": [{"attributes": %s}]}`, typeName, i, source, attributes))
		fmt.Fprintf(&blocks, "resource %q \"r%d\" {\n%s\n}\n", typeName, i, arguments)
	}
	state, err := tfstate.Parse([]byte(`{"version": 4, "resources": [` + strings.Join(stored, ",") + "]}"))
	must(t, err)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(blocks.String()), 0o600))
	config, err := tfconfig.Load(dir, false)
	must(t, err)
	var owners overlap.Owners
	must(t, owners.AddState("", state, config))
	return &owners
}

func TestOwnersOfListedObjects(t *testing.T) {
	const (
		role         = `aws_iam_role {"id": "app", "name": "app", "arn": "arn:aws:iam::111111111111:role/app"}`
		otherAccount = `aws_iam_role {"id": "app", "name": "app", "arn": "arn:aws:iam::222222222222:role/app"}`
		rolePolicy   = `aws_iam_role_policy {"id": "app:all", "role": "app", "name": "all"}`
		group        = `aws_security_group {"id": "sg-0123456789abcdef0"}`
		rule         = `aws_vpc_security_group_ingress_rule {"id": "sgr-0123456789abcdef0", "ip_protocol": "tcp",
			"security_group_id": "sg-0123456789abcdef0", "from_port": 443, "to_port": 443, "cidr_ipv4": "10.0.0.0/8"}`
		oldRule = `aws_security_group_rule {"id": "sgrule-1", "type": "ingress", "protocol": "6", "from_port": %d,
			"to_port": 443, "security_group_id": "sg-0123456789abcdef0", "cidr_blocks": ["10.1.0.0/16", "10.0.0.0/8"]}`
		balancer = `{"id": "arn:aws:elasticloadbalancing:us-east-1:111111111111:loadbalancer/app/a/1",
			"arn": "arn:aws:elasticloadbalancing:us-east-1:111111111111:loadbalancer/app/a/1"}`
		table   = `acme_table {"id": "orders", "name": "orders", "replica": []}`
		replica = `acme_table_replica {"id": "orders/eu", "table_name": "orders"}`
		topic   = `google_pubsub_topic {"id": "projects/p/topics/t", "name": "t", "project": "p"}`
		member  = `google_pubsub_topic_iam_member {"id": "projects/p/topics/t/roles/a/user:u", "etag": "2", "project": "p",
			"topic": "projects/p/topics/t", "role": "roles/a", "member": "user:u"}`
	)
	for name, c := range map[string]struct {
		state     []thing
		arguments string
		// listed is an object and its descendants, of which the last is asked about.
		listed  []thing
		managed bool
	}{
		"the same object":                 {[]thing{role}, "", []thing{role}, true},
		"its namesake in another account": {[]thing{otherAccount}, "", []thing{role}, false},
		"a child":                         {[]thing{role, rolePolicy}, "", []thing{role, rolePolicy}, true},
		"a child in another account":      {[]thing{otherAccount, rolePolicy}, "", []thing{role, rolePolicy}, false},
		"a child in an unknown account":   {[]thing{rolePolicy}, "", []thing{role, rolePolicy}, true},
		"a child that the block lacks":    {[]thing{role}, "", []thing{role, rolePolicy}, false},
		"an inline child":                 {[]thing{role}, "inline_policy {}", []thing{role, rolePolicy}, true},
		"a child in a dynamic block":      {[]thing{group}, `dynamic "ingress" {}`, []thing{group, rule}, true},
		"another inline argument":         {[]thing{group}, "egress = []", []thing{group, rule}, false},
		"the parent of a managed child":   {[]thing{rolePolicy}, "", []thing{role}, false},
		"a rule of the older type":        {[]thing{thing(fmt.Sprintf(oldRule, 443))}, "", []thing{group, rule}, true},
		"another rule of the older type":  {[]thing{thing(fmt.Sprintf(oldRule, 80))}, "", []thing{group, rule}, false},
		"a type's other name":             {[]thing{"aws_alb " + balancer}, "", []thing{"aws_lb " + balancer}, true},
		"a default group's rule": {
			[]thing{`aws_default_security_group {"id": "sg-0123456789abcdef0"}`}, "", []thing{group, rule}, true,
		},
		"an exclusive list": {
			[]thing{`aws_iam_role_policies_exclusive {"role_name": "app", "policy_names": ["all"]}`}, "policy_names = []",
			[]thing{role, rolePolicy}, true,
		},
		"another setting with the same id": {
			[]thing{`aws_s3_bucket_versioning {"id": "logs", "bucket": "logs"}`}, "",
			[]thing{`aws_s3_bucket_policy {"id": "logs", "bucket": "logs"}`}, false,
		},
		"a name in another region": {
			[]thing{`aws_cloudwatch_log_group {"id": "app", "name": "app", "region": "eu-west-1"}`}, "",
			[]thing{`aws_cloudwatch_log_group {"id": "app", "name": "app", "region": "us-east-1"}`}, false,
		},
		"an instance's own disk": {
			[]thing{`aws_instance {"id": "i-1", "root_block_device": [{"volume_id": "vol-1", "delete_on_termination": true}]}`},
			"", []thing{`aws_ebs_volume {"id": "vol-1"}`}, true,
		},
		"another provider for the cloud": {
			[]thing{`awscc_ec2_vpc {"id": "vpc-0123456789abcdef0"}`}, "", []thing{`aws_vpc {"id": "vpc-0123456789abcdef0"}`}, true,
		},
		"an undescribed type":                {[]thing{topic}, "", []thing{topic}, true},
		"an undescribed inline child":        {[]thing{table}, "replica {}", []thing{table, replica}, true},
		"an undescribed child that it lacks": {[]thing{table}, `name = "orders"`, []thing{table, replica}, false},
		"an id that was made up": {
			[]thing{`acme_table_replica {"id": "20240101", "table_name": "orders"}`}, "", []thing{table, replica}, true,
		},
		"a member by its project's number": {
			[]thing{`google_pubsub_topic_iam_member {"id": "x", "etag": "1", "project": "42", "topic": "projects/42/topics/t",
				"role": "roles/a", "member": "user:u"}`}, "", []thing{topic, member}, true,
		},
		"a member of a binding": {
			[]thing{`google_pubsub_topic_iam_binding {"topic": "t", "role": "roles/a"}`}, "", []thing{topic, member}, true,
		},
		"a member of another role": {
			[]thing{`google_pubsub_topic_iam_binding {"topic": "t", "role": "roles/b"}`}, "", []thing{topic, member}, false,
		},
		"a member of a policy": {[]thing{`google_pubsub_topic_iam_policy {"topic": "t"}`}, "", []thing{topic, member}, true},
		"one id in two parents": {
			[]thing{`acme_table_index {"id": "main", "table_name": "users"}`}, "",
			[]thing{table, `acme_table_index {"id": "main", "table_name": "orders"}`}, false,
		},
		"another endpoint in a link": {
			[]thing{`acme_disk {"id": "d", "self_link": "https://example.com/beta/d"}`}, "",
			[]thing{`acme_disk {"id": "d", "self_link": "https://example.com/v1/d"}`}, true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			listing := overlap.NewListing()
			var last *overlap.Object
			for _, th := range c.listed {
				source, typeName, attributes := th.parts()
				var values map[string]any
				decoder := json.NewDecoder(strings.NewReader(attributes))
				decoder.UseNumber()
				must(t, decoder.Decode(&values))
				last = listing.Add(source, "", typeName, values, nil, last)
			}
			if owners := ownersOf(t, c.state, c.arguments).Of(last); len(owners) > 0 != c.managed {
				t.Errorf("got %d owners", len(owners))
			}
		})
	}
}
