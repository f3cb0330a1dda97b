package parts

import (
	"slices"
	"testing"
)

const aws = "registry.terraform.io/hashicorp/aws"

func TestAPathCoversItsPartsAndWhatIsUnknown(t *testing.T) {
	bucket := Path{"bucket", "logs"}
	for _, tc := range []struct {
		outer, inner Path
		want         bool
	}{
		{bucket, Path{"bucket", "logs", "policy"}, true},
		{Path{"bucket", "logs", "policy"}, bucket, false},
		{Path{"bucket", "logs", "policy"}, Path{"bucket", "logs", "versioning"}, false},
		{bucket, Path{"bucket", "data", "policy"}, false},
		{bucket, Path{"bucket", Unknown, "policy"}, true},
	} {
		if got := tc.outer.Covers(tc.inner); got != tc.want {
			t.Errorf("%q covers %q: got %t", tc.outer, tc.inner, got)
		}
	}
}

func TestTheOldAndTheNewRuleTypeNameOneThing(t *testing.T) {
	old := For(aws).Describe("aws_security_group_rule", Values{Known: map[string]any{
		"security_group_id": "sg-1", "type": "ingress", "protocol": "6", "from_port": "443", "to_port": "443",
		"cidr_blocks": []any{"10.0.0.0/8", "192.168.0.0/16"},
	}})
	for cidr, want := range map[string]bool{"192.168.0.0/16": true, "172.16.0.0/12": false} {
		rule := For(aws).Describe("aws_vpc_security_group_ingress_rule", Values{Known: map[string]any{
			"id": "sgr-1", "security_group_id": "sg-1", "ip_protocol": "tcp", "from_port": "443", "to_port": "443", "cidr_ipv4": cidr,
		}})
		if old == nil || rule == nil {
			t.Fatalf("described as %+v and %+v", old, rule)
		}
		shared := slices.ContainsFunc(old.Paths, func(p Path) bool { return slices.ContainsFunc(rule.Paths, p.Covers) })
		if shared != want {
			t.Errorf("%s: the old rule has %q, and the new one %q", cidr, old.Paths, rule.Paths)
		}
	}
}

func TestAnUnknownTypeHasNoDescription(t *testing.T) {
	for _, source := range []string{aws, "registry.terraform.io/hashicorp/vault", "registry.terraform.io/hashicorp/kubernetes", "example.com/a/b"} {
		if d := For(source).Describe("no_such_type", Values{Known: map[string]any{"id": "1"}}); d != nil {
			t.Errorf("%s describes it as %+v", source, d)
		}
	}
}
