package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	targetGroup = `"arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/50dc6c495c0c9188"`
	frozenPath  = "testdata/format-1.0.json"
)

func settled(r result.Report) *result.Report {
	r.Settle()
	return &r
}

func runOf(scenarios ...result.Scenario) *result.Report {
	return settled(result.Report{Command: "run", Scenarios: scenarios})
}

// scenario has one resource, x.a, which passes unless a finding is about it.
func scenario(name string, findings ...result.Finding) result.Scenario {
	return result.Scenario{Name: name, Engine: "terraform@1.15.5", Resources: resources("x.a"), Findings: findings}
}

func erroredScenario(name string) result.Scenario {
	return result.Scenario{Name: name, Engine: "terraform@1.15.5", Status: result.Errored, Reason: "the service did not start"}
}

func resources(addresses ...string) []result.Resource {
	var all []result.Resource
	for _, address := range addresses {
		all = append(all, result.Resource{Address: address, Status: result.Passed, ImportMethod: "id"})
	}
	return all
}

func drift(resource string, attributes ...result.Attribute) result.Finding {
	f := result.Finding{
		Kind: result.KindDrift, Severity: result.Error, Stage: result.StageImport, Action: "update",
		Resource: resource, Attributes: attributes,
	}
	for _, a := range attributes {
		f.Paths = append(f.Paths, a.Path)
	}
	return f
}

func attribute(path, before, after string) result.Attribute {
	return result.Attribute{Path: path, Before: json.RawMessage(before), After: json.RawMessage(after)}
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func rendered(t testing.TB, format Format, r *result.Report, opts Options) string {
	t.Helper()
	var b strings.Builder
	if err := Write(&b, format, r, opts); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func listener() result.Scenario {
	at := &result.Location{File: "aws/lb-listener/main.tf", Line: 31}
	changed := drift("aws_lb_listener.http", attribute("default_action[0].target_group_arn", targetGroup, "null"))
	changed.Location = at
	return result.Scenario{
		Name: "aws/lb-listener", Description: "A listener that forwards to one target group", Tags: []string{"aws", "elb"},
		Engine: "terraform@1.7.5", Providers: map[string]string{"hashicorp/aws": "5.46.0"}, DurationMS: 6400,
		Resources: resources("aws_lb_listener.http", "aws_subnet.a", "aws_vpc.main"),
		Findings: []result.Finding{changed, {
			Kind: result.KindExclusive, Severity: result.Error, Stage: result.StageImport, Resource: "aws_lb_listener.http",
			Paths: []string{"default_action[0].forward", "default_action[0].target_group_arn"}, Location: at,
			Detail: "Invalid Attribute Combination\nOnly one of \"target_group_arn\" or \"forward\" can be specified.",
			Advice: &result.Advice{Tried: 3, Summary: "None of the 3 edits tried plans empty. An apply would remove target_group_arn; ignore_changes would hide that and any later change of target."},
		}, {
			Kind: result.KindExclusive, Severity: result.Warning, Stage: result.StageImport, Resource: "aws_subnet.a",
			Paths: []string{"availability_zone", "availability_zone_id"},
		}, {
			Kind: result.KindInvalidState, Severity: result.Warning, Stage: result.StageImport, Resource: "aws_subnet.a",
			Paths: []string{"enable_lni_at_device_index"}, Attributes: []result.Attribute{attribute("enable_lni_at_device_index", "0", "")},
		}},
		Timings: &result.Timings{
			Stages: []result.Span{
				{Name: "validate", DurationMS: 400}, {Name: "apply", StartMS: 400, DurationMS: 2600}, {Name: "replan", StartMS: 3000, DurationMS: 500},
				{Name: "import", StartMS: 3500, DurationMS: 1700}, {Name: "destroy", StartMS: 5200, DurationMS: 1200},
			},
			Commands: []result.Span{
				{Name: "init", DurationMS: 50}, {Name: "apply", Stage: "apply", StartMS: 400, DurationMS: 2500},
				{Name: "plan", Stage: "import", StartMS: 3500, DurationMS: 700}, {Name: "plan", Stage: "import", StartMS: 4300, DurationMS: 800},
			},
			Calls: []result.Calls{
				{Provider: "hashicorp/aws", Method: "GetProviderSchema", Count: 9, Reused: 8, DurationMS: 90},
				{Provider: "hashicorp/aws", Method: "ApplyResourceChange", Count: 6, DurationMS: 3100},
			},
		},
	}
}

func crashFinding() result.Finding {
	return result.Finding{
		Kind: result.KindCrash, Severity: result.Error, Stage: result.StageApply, Resource: "random_string.code",
		Summary: "provider hashicorp/random 3.6.0 panicked in random.generateRandomBytes (string.go:90)",
		Crash: &result.Crash{
			Provider: "hashicorp/random", Version: "3.6.0", Message: "crypto/rand: argument to Int is <= 0", Cause: result.CausePanic,
			Function: "random.generateRandomBytes", File: "internal/random/string.go", Line: 90, Call: "ApplyResourceChange",
			Stack:      "goroutine 41 [running]:\ncrypto/rand.Int(...)\n\tcrypto/rand/util.go:64\nrandom.generateRandomBytes(...)\n\tinternal/random/string.go:90",
			Bystanders: []string{"random_uuid.other"},
		},
	}
}

// nightly has a scenario of every sort.
func nightly() *result.Report {
	password := drift("random_password.db",
		result.Attribute{Path: "special", Before: []byte("true"), After: []byte("false"), ForcesReplacement: true},
		result.Attribute{Path: "result", Sensitive: true},
		result.Attribute{Path: "id", Before: []byte(`"none"`), Unknown: true})
	password.Kind, password.Action, password.Paths = result.KindReplace, "", []string{"special"}
	password.Location = &result.Location{File: "random/password/main.tf", Line: 8}
	password.Advice = &result.Advice{
		Found: true, Tried: 2, Summary: "Set special = true.",
		Diff: "--- main.tf\n+++ main.tf\n@@ -9,2 +9,2 @@\n   length  = 16\n-  special = false\n+  special = true\n",
	}
	const policy = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["s3:GetObject"],"Resource":"arn:aws:s3:::logs/*"}]}`
	perpetual := drift("aws_iam_policy.read", attribute("policy", jsonString(policy), jsonString(strings.Replace(policy, `["s3:GetObject"]`, `"s3:GetObject"`, 1))))
	perpetual.Stage = result.StageReplan
	known := drift("random_id.server", attribute("keepers", "{}", "null"))
	known.Expected = "https://example.com/issues/384"

	return settled(result.Report{
		Command: "run", ToolVersion: "1.0.0", DurationMS: 14200, Notes: []string{"Providers from conda-forge cannot be checked against a lock file."},
		Scenarios: []result.Scenario{
			{
				Name: "aws/iam", Engine: "terraform@1.7.5", Findings: []result.Finding{perpetual}, DurationMS: 5100, StartMS: 6500,
				Resources: append(resources("aws_iam_policy.read"),
					result.Resource{Address: "aws_iam_user.ci", Status: result.Errored, Reason: "The guessed ID was refused. Add to scenario.hcl:\nimport \"aws_iam_user.ci\" {\n  id = self.name\n}"}),
				Leftovers: []result.Leftover{{Address: "aws_iam_user.ci", ID: "ci-4f2a", Reason: "destroy stopped at its time limit"}},
				Timings:   &result.Timings{Stages: []result.Span{{Name: "apply", DurationMS: 900}, {Name: "destroy", StartMS: 900, DurationMS: 4200}}},
			},
			listener(),
			{Name: "random/apply-panic", Engine: "terraform@1.7.5", Resources: resources("random_string.code"), Findings: []result.Finding{crashFinding()}},
			{Name: "random/keepers", Engine: "terraform@1.7.5", Resources: resources("random_id.server"), Findings: []result.Finding{known}, Attempts: 2, Flaky: true},
			{Name: "random/password", Engine: "terraform@1.7.5", Resources: resources("random_password.db"), Findings: []result.Finding{password}},
			{Name: "time/static", Engine: "terraform@1.7.5", Resources: resources("time_static.now"), DurationMS: 640},
			{Name: "tls/certificate", Engine: "terraform@1.7.5", Resources: []result.Resource{
				{Address: "tls_private_key.ca", Status: result.Skipped, Reason: "its type has no importer"},
				{Address: "tls_self_signed_cert.ca", Status: result.Skipped, Reason: "its type has no importer"},
			}},
		},
	})
}

func upgraded() *result.Report {
	replaced := drift("tls_self_signed_cert.ca", result.Attribute{Path: "max_path_length", After: []byte("-1"), ForcesReplacement: true})
	replaced.Kind, replaced.Action, replaced.Stage, replaced.Change = result.KindReplace, "", result.StageUpgrade, result.New
	fixed, unchanged := drift("x.a", attribute("one", "1", "2")), drift("x.b", attribute("two", "1", "2"))
	fixed.Change, unchanged.Change = result.Fixed, result.Unchanged
	return settled(result.Report{
		Command: "upgrade", Upgrade: &result.Upgrade{Provider: "tls", From: "4.1.0", To: "latest"},
		Scenarios: []result.Scenario{{
			Name: "tls/upgrade", Engine: "terraform@1.15.5", Providers: map[string]string{"hashicorp/tls": "4.2.0"},
			Upgrade:   &result.Upgrade{Provider: "hashicorp/tls", From: "4.1.0", To: "4.2.0"},
			Resources: resources("tls_self_signed_cert.ca", "x.a", "x.b"),
			Findings: []result.Finding{replaced, fixed, unchanged, {
				Kind: result.KindSchemaChange, Severity: result.Warning, Stage: result.StageUpgrade, Change: result.New,
				Resource: "tls_private_key", Paths: []string{"rsa_bits"}, Summary: "rsa_bits is deprecated.",
			}},
		}},
	})
}

func bisected() *result.Report {
	gone := listener().Findings[1]
	gone.Change = result.Fixed
	return settled(result.Report{
		Command: "bisect", FirstChanged: "5.69.0",
		Bisect: &result.Bisect{Provider: "hashicorp/aws", From: "5.46.0", To: "5.100.0", Releases: 64, LastUnchanged: "5.68.0", Steps: []result.BisectStep{
			{Version: "5.73.0", Verdict: result.BisectChanged, DurationMS: 9100},
			{Version: "5.59.0", Verdict: result.BisectSkipped, Reason: "it could not be installed"},
			{Version: "5.68.0", Verdict: result.BisectUnchanged, DurationMS: 8000},
			{Version: "5.69.0", Verdict: result.BisectChanged, DurationMS: 8300},
			{Version: "5.68.0", Verdict: result.BisectUnchanged, Confirmation: true, DurationMS: 1200},
		}},
		Scenarios: []result.Scenario{scenario("aws/lb-listener", gone)},
	})
}

func triaged() *result.Report {
	f := crashFinding()
	f.Crash.Seen = []result.Location{{File: "crash.log", Line: 212}}
	return settled(result.Report{Command: "triage", Scenarios: []result.Scenario{{Name: "crash.log", Findings: []result.Finding{f}}}})
}

func onTwoEngines() *result.Report {
	tofu := scenario("db")
	tofu.Engine = "tofu@1.11.5"
	return runOf(scenario("db", drift("x.a", attribute("size", "1", "2"))), tofu)
}

func samples() map[string]*result.Report {
	return map[string]*result.Report{
		"nightly": nightly(), "upgrade": upgraded(), "bisect": bisected(), "triage": triaged(), "engines": onTwoEngines(), "estate": estate(),
	}
}

func wantAll(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func wantNone(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%.3000s", part, text)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	wantAll(t, err.Error(), parts...)
}
