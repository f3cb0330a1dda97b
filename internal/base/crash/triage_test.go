package crash

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func triage(t testing.TB, texts ...string) *result.Report {
	t.Helper()
	var triage Triage
	for i, text := range texts {
		if err := triage.Add(fmt.Sprintf("%d.log", i+1), strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
	}
	return triage.Report()
}

func TestTriageGroupsEqualCrashesAcrossLogs(t *testing.T) {
	newer := strings.NewReplacer("3.6.0", "3.6.1", "string.go:90", "string.go:95").Replace(readLog(t, "terraform-plain"))
	report := triage(t, readLog(t, "terraform-plain"), readLog(t, "aws-import"), readLog(t, "tofu-debug"), newer, "all is well")
	s := report.Scenarios[0]
	if len(s.Findings) != 2 || report.ExitCode() != result.ExitFindings {
		t.Fatalf("exit %d with %+v", report.ExitCode(), s.Findings)
	}
	f := s.Findings[0]
	if diff := cmp.Diff([]result.Location{{File: "1.log", Line: 47}, {File: "3.log", Line: 11}, {File: "4.log", Line: 47}}, f.Crash.Seen); diff != "" {
		t.Error(diff)
	}
	if f.Crash.Provider != "hashicorp/random" || f.Resource != "" || !strings.Contains(f.Detail, "version 3.6.1, line 95") {
		t.Errorf("provider %q, resource %q, detail %q", f.Crash.Provider, f.Resource, f.Detail)
	}
	if !slices.Equal(s.Notes, []string{"5.log holds no crash."}) {
		t.Errorf("notes = %q", s.Notes)
	}
}

func TestTriageGivesTheFingerprintOfALiveCrash(t *testing.T) {
	logged := triage(t, readLog(t, "aws-import")).Scenarios[0].Findings[0]
	c, _ := Parse(logged.Crash.Stack)
	c.Provider = "hashicorp/aws"
	live := result.Report{Scenarios: []result.Scenario{{Findings: []result.Finding{Finding(c, result.StageImport, "aws_default_vpc.default")}}}}
	live.Settle()
	if got := live.Scenarios[0].Findings[0].Fingerprint; got != logged.Fingerprint {
		t.Errorf("live %s, logged %s", got, logged.Fingerprint)
	}
}

func TestTriageTellsTheStageFromTheCall(t *testing.T) {
	deleting := strings.ReplaceAll(readLog(t, "terraform-plain"), ").CreateResource(", ").DeleteResource(")
	for want, text := range map[result.Stage]string{
		result.StageValidate: readLog(t, "validate-json"),
		result.StageApply:    readLog(t, "terraform-plain"),
		result.StageImport:   readLog(t, "aws-import"),
		result.StageDestroy:  deleting,
		"":                   readLog(t, "written-0.12-interleaved"),
	} {
		if got := triage(t, text).Scenarios[0].Findings[0].Stage; got != want {
			t.Errorf("stage = %q, want %q", got, want)
		}
	}
}

func asJSON(t *testing.T, report *result.Report) string {
	t.Helper()
	data, err := json.Marshal(report)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTriageSaysWhatALogLacks(t *testing.T) {
	for name, test := range map[string]struct {
		text, want string
		exit       int
	}{
		"a stack":       {readLog(t, "written-0.11-no-stack"), "holds no stack", 2},
		"how to get it": {readLog(t, "tofu-colour"), "TF_LOG_PATH", 2},
		"a version":     {readLog(t, "tofu-colour"), "does not tell the version of random", 2},
		"a provider":    {readLog(t, "exit-plain"), "does not name the program", 2},
		"a crash":       {readLog(t, "no-crash-debug"), "1.log holds no crash", 0},
		"any text":      {"", "1.log is empty", 0},
		"the log":       {"See https://gist.github.com/acme/1f2e?token=abc.", "links to https://gist.github.com/acme/1f2e, which", 0},
	} {
		t.Run(name, func(t *testing.T) {
			report := triage(t, test.text)
			if text := asJSON(t, report); !strings.Contains(text, test.want) || report.ExitCode() != test.exit {
				t.Errorf("exit %d, want %d and %q in %s", report.ExitCode(), test.exit, test.want, text)
			}
		})
	}
}

func TestTriageScrubsSecrets(t *testing.T) {
	// Joined here so that secret scanners do not stumble over this file.
	const secret = "HUSH0123456789AB"
	const begin, end = "-----BEGIN RSA PRIVATE" + " KEY-----", "-----END RSA PRIVATE KEY-----"
	for name, text := range map[string]string{
		"AWS key ID":            "AKIA" + secret,
		"AWS secret key":        "aws_secret_access_key = " + secret,
		"AWS SDK struct":        `{SecretAccessKey:"` + secret + `"}`,
		"signed URL":            "https://s3.example/o?X-Amz-Signature=" + secret + "&x=1",
		"authorization header":  "Authorization: AWS4-HMAC-SHA256 x, y=" + secret,
		"header map":            "map[Authorization:[Basic " + secret + "]]",
		"bearer":                "sent Bearer " + secret,
		"private key":           begin + "\n" + secret + "\n" + end,
		"private key cut short": begin + "\n" + secret,
		"URL":                   "postgres://admin:p@" + secret + "@db.example/x",
		"pair":                  "password=" + secret,
		"variable":              "GITHUB_TOKEN=" + secret,
		"quoted with spaces":    `db_password = "a \" ` + secret + `"`,
		"JSON":                  `{"client_secret": "a ` + secret + `"}`,
		"escaped JSON":          `{\"token\":\"a ` + secret + `\"}`,
		"cty value":             `"password":cty.StringVal("a ` + secret + `")`,
		"connection string":     "AccountName=a;AccountKey=" + secret + "==;",
		"GitHub token":          "ghp_" + secret + secret,
		"JSON web token":        "eyJhbGciOiJ." + secret + ".abc",
	} {
		t.Run(name, func(t *testing.T) {
			stack := "\n\n" + goroutineOf(shopModule+"/cart.read", "/b/cart/cart.go")
			report := triage(t, "panic: first "+text+stack+"panic: second "+text+stack)
			if got := asJSON(t, report); strings.Contains(got, secret) || !strings.Contains(got, scrubbed) {
				t.Errorf("not scrubbed: %s", got)
			}
			if got := report.Scenarios[0].Findings[0].Crash.Stack; !strings.HasSuffix(got, stack[2:]) {
				t.Errorf("the frames were harmed: %s", got)
			}
		})
	}
}

func TestScrubDisarmsTerminalCommands(t *testing.T) {
	if got, want := Scrub("a\x1b]0;title\a\xff\n\té"), "a\uFFFD]0;title\uFFFD\uFFFD\n\té"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScrubLeavesStacksAlone(t *testing.T) {
	text := readLog(t, "aws-import") + goroutineOf(shopModule+"/secret.(*token).password", "/b/secret/token.go")
	if diff := cmp.Diff(text, Scrub(text)); diff != "" {
		t.Error(diff)
	}
}

func TestTriageBoundsWhatItKeeps(t *testing.T) {
	var text strings.Builder
	for i := range maxGroups + 5 {
		text.WriteString("panic: oops\n\n" + goroutineOf(shopModule+"/cart.same", "/b/cart/cart.go"))
		text.WriteString("panic: oops\n\n" + goroutineOf(fmt.Sprintf("%s/cart.f%d", shopModule, i), "/b/cart/cart.go"))
	}
	s := triage(t, text.String()).Scenarios[0]
	if len(s.Findings) != maxGroups || len(s.Notes) != 1 || !strings.Contains(s.Notes[0], "6 more") {
		t.Errorf("%d findings, notes %q", len(s.Findings), s.Notes)
	}
	if f := s.Findings[0]; len(f.Crash.Seen) != maxSeen || !strings.Contains(f.Detail, "105 times") {
		t.Errorf("%d places, detail %q", len(f.Crash.Seen), f.Detail)
	}
}

func FuzzTriage(f *testing.F) {
	for name := range logs {
		text := readLog(f, name)
		f.Add(text[max(0, len(text)-5000):])
	}
	f.Add("panic: a [recovered] panic: b goroutine 1 [running]: a.b(0x1) c.go:1 created by d e.go:2")
	f.Fuzz(func(t *testing.T, text string) {
		if c, found := Parse(text); found && c.Cause == "" {
			t.Errorf("no cause in %+v", c)
		}
		var triage Triage
		if triage.Add("log", strings.NewReader(text)) != nil {
			return
		}
		report := triage.Report()
		findings := report.Scenarios[0].Findings
		if want := min(len(findings), 1) * result.ExitFindings; report.ExitCode() != want {
			t.Errorf("exit %d with %d findings", report.ExitCode(), len(findings))
		}
		for _, f := range findings {
			if f.Resource != "" || len(f.Crash.Seen) == 0 || !utf8.ValidString(f.Summary+f.Detail+f.Crash.Stack) {
				t.Errorf("bad finding %+v of %+v", f, f.Crash)
			}
			if slices.ContainsFunc(f.Crash.Bystanders, func(a string) bool { return slices.Contains(f.Crash.Candidates, a) }) {
				t.Errorf("a bystander is a candidate: %+v", f.Crash)
			}
		}
	})
}
