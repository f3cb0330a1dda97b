package providers

import (
	"slices"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

func TestVariablesOfAProvider(t *testing.T) {
	for _, tc := range []struct {
		provider, variable string
		want               bool
	}{
		{"aws", "AWS_PROFILE", true},
		{"hashicorp/awscc", "AWS_PROFILE", true},
		{"registry.opentofu.org/hashicorp/google-beta", "GOOGLE_PROJECT", true},
		{"alekc/kubectl", "KUBE_HOST", true},
		{"mongodb/mongodbatlas", "MONGODB_ATLAS_BASE_URL", true},
		{"integrations/github", "GITHUB_OWNER", true},
		{"integrations/github", "GIT_ASKPASS", false},
		{"hashicorp/vault", "AWS_PROFILE", false},
	} {
		if got := For(tc.provider).Reads(tc.variable); got != tc.want {
			t.Errorf("%s reads %s: got %t", tc.provider, tc.variable, got)
		}
	}
}

func TestOnlyTheExactSourceIsTrusted(t *testing.T) {
	for source, want := range map[string]bool{
		"hashicorp/aws": true, "registry.terraform.io/hashicorp/aws": true, "hashicorp/local": true,
		"aws": false, "somebody/aws": false, "example.com/hashicorp/aws": false, "hashicorp/external": false,
		"cyrilgdn/postgresql": false,
	} {
		if got := For(source).IsTrusted(); got != want {
			t.Errorf("%s is trusted: got %t", source, got)
		}
	}
}

func TestOverridesRegion(t *testing.T) {
	schema := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"region": {Optional: true, Computed: true}}}
	for _, tc := range []struct {
		provider, release string
		want              bool
	}{
		{"hashicorp/aws", "6.0.0-beta1", true},
		{"hashicorp/aws", "", true},
		{"hashicorp/aws", "5.100.0", false},
		{"hashicorp/google", "7.0.0", false},
	} {
		if got := For(tc.provider).OverridesRegion(tc.release, schema); got != tc.want {
			t.Errorf("%s %s: got %t", tc.provider, tc.release, got)
		}
	}
}

func TestIsolate(t *testing.T) {
	env := Isolate("127.0.0.1:9", "/empty")
	for name, want := range map[string]string{
		"AWS_EC2_METADATA_SERVICE_ENDPOINT": "http://127.0.0.1:9", "GCE_METADATA_HOST": "127.0.0.1:9",
		"AWS_CONFIG_FILE": "/empty/.aws/config", "ARM_USE_MSI": "false",
	} {
		if env[name] != want {
			t.Errorf("%s is %q, want %q", name, env[name], want)
		}
	}
}

func TestEveryRowIsValid(t *testing.T) {
	for _, row := range known().Providers {
		if len(row.Sources) == 0 || !slices.Contains([]Calls{"", CallsHTTP, CallsOther, CallsFiles, CallsNone}, row.Calls) {
			t.Errorf("the row of %v has calls = %q", row.Sources, row.Calls)
		}
	}
}

// No Go code names Consul: all of this comes from its block in providers.hcl.
func TestAProviderIsKnownFromDataAlone(t *testing.T) {
	facts := For("registry.terraform.io/hashicorp/consul")
	if !facts.Reads("CONSUL_HTTP_TOKEN") || !slices.Contains(facts.Scope, "datacenter") || !slices.Contains(facts.Scope, "namespace") {
		t.Errorf("got %+v", facts)
	}
	if got := Isolate("127.0.0.1:9", "/empty")["CONSUL_HTTP_ADDR"]; got != "http://127.0.0.1:9" {
		t.Errorf("a fenced scenario would call the user's own agent: CONSUL_HTTP_ADDR is %q", got)
	}
}
