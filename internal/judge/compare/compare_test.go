package compare

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func init() {
	// A later -rapid.seed on the command line still wins.
	_ = flag.Set("rapid.seed", "1")
}

// findings reads "KIND PATH... OPTION=VALUE...; ...". Unless an option says
// otherwise, each is an error on x.a at import.
func findings(text string) []result.Finding {
	var all []result.Finding
	for part := range strings.SplitSeq(text, ";") {
		words := strings.Fields(part)
		if len(words) == 0 {
			continue
		}
		f := result.Finding{Kind: result.Kind(words[0]), Severity: result.Error, Stage: result.StageImport, Resource: "x.a"}
		if f.Kind == result.KindCrash {
			f.Crash = &result.Crash{Provider: "hashicorp/aws", Function: "read"}
		}
		for _, word := range words[1:] {
			switch option, value, _ := strings.Cut(word, "="); option {
			case "severity":
				f.Severity = result.Severity(value)
			case "stage":
				f.Stage = result.Stage(value)
			case "on":
				f.Resource = value
			case "action":
				f.Action = value
			case "change":
				f.Change = result.Change(value)
			case "provider":
				f.Crash.Provider = value
			case "function":
				f.Crash.Function = value
			case "bystander":
				f.Crash.Bystanders = []string{value}
			default:
				f.Paths = append(f.Paths, word)
			}
		}
		all = append(all, f)
	}
	return all
}

func describe(all []result.Finding) string {
	var parts []string
	for _, f := range all {
		parts = append(parts, strings.Join(append([]string{string(f.Change), string(f.Kind)}, f.Paths...), " "))
	}
	return strings.Join(parts, "; ")
}

func always(result.Finding) bool { return true }

func TestFindings(t *testing.T) {
	for name, c := range map[string]struct{ old, current, want string }{
		"the same":                    {"drift a b", "drift b a", "unchanged drift b a"},
		"appears":                     {"", "drift a", "new drift a"},
		"goes":                        {"drift a", "", "fixed drift a"},
		"gains a path":                {"drift a", "drift a b", "new drift a b"},
		"loses a path":                {"drift a b", "drift a", "unchanged drift a"},
		"gains one and loses one":     {"drift a b", "drift b c", "new drift b c"},
		"other paths altogether":      {"drift a", "drift b", "new drift b; fixed drift a"},
		"gains severity":              {"exclusive a b severity=warning", "exclusive a b", "new exclusive a b"},
		"loses severity":              {"exclusive a b", "exclusive a b severity=warning", "unchanged exclusive a b"},
		"another resource":            {"drift a", "drift a on=x.b", "new drift a; fixed drift a"},
		"an update becomes a create":  {"drift a action=update", "drift action=create", "new drift"},
		"one of two sets goes":        {"exclusive a b; exclusive a c", "exclusive a c", "unchanged exclusive a c; fixed exclusive a b"},
		"the larger of two sets goes": {"exclusive a b c; exclusive a b", "exclusive a b", "unchanged exclusive a b; fixed exclusive a b c"},
		"a set of old members is new": {"exclusive a b; exclusive c d", "exclusive a b; exclusive a c", "unchanged exclusive a b; new exclusive a c; fixed exclusive c d"},

		"a crash on another resource and stage": {"crash", "crash on=x.b stage=apply provider=aws", "unchanged crash"},
		"a crash in another function":           {"crash on=x.b", "crash function=write", "new crash; fixed crash"},
		"an earlier crash hides a later one":    {"crash", "crash function=write stage=apply", "new crash"},
		"a crash hides its resource":            {"drift a", "crash", "new crash"},
		"a crash hides its bystanders":          {"drift a", "crash on=x.b bystander=x.a", "new crash"},
		"a crash with no culprit hides all":     {"drift a", "crash on=", "new crash"},
		"a crash in destroy hides nothing":      {"drift a", "crash stage=destroy", "new crash; fixed drift a"},
		"a refused import hides":                {"exclusive a b", "import-failed", "new import-failed"},
		"a refused configuration hides":         {"drift a", "invalid-config stage=upgrade on=", "new invalid-config"},
		"a drift that got worse":                {"drift a", "replace b", "new replace b"},
		"a replacement that got better":         {"replace a", "drift a", "new drift a; fixed replace a"},
		"a drift that became perpetual":         {"drift a", "drift a stage=replan", "new drift a"},
		"a drift hides a mismatch":              {"state-mismatch b severity=warning", "drift a", "new drift a"},

		"a stale expect is fixed":          {"", "stale-rule a", "fixed stale-rule a"},
		"a stale ignore is a finding":      {"", "stale-rule a severity=warning", "new stale-rule a"},
		"what was fixed is not in old":     {"drift a change=fixed", "", ""},
		"what was fixed and came back":     {"drift a change=fixed", "drift a", "new drift a"},
		"an earlier comparison is kept":    {"drift a", "drift a change=fixed; replace b on=x.b change=unchanged", "fixed drift a; unchanged replace b"},
		"new in an upgrade, but known now": {"drift a change=new", "drift a change=new", "unchanged drift a"},
	} {
		t.Run(name, func(t *testing.T) {
			old, current := findings(c.old), findings(c.current)
			if got := describe(Findings(old, current, always)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if !cmp.Equal(old, findings(c.old)) || !cmp.Equal(current, findings(c.current)) {
				t.Error("an input was changed")
			}
		})
	}
}

func TestNothingIsFixedUnverified(t *testing.T) {
	got := describe(Findings(findings("drift a"), findings("stale-rule a"), func(result.Finding) bool { return false }))
	if got != "new stale-rule a" {
		t.Errorf("got %q", got)
	}
}

func scenario(text string) result.Scenario {
	return result.Scenario{
		Name: "s", Engine: "terraform@1.7.5", Findings: findings(text),
		Resources: []result.Resource{{Address: "x.a", Status: result.Passed}, {Address: "x.b", Status: result.Passed}},
	}
}

func report(scenarios ...result.Scenario) *result.Report {
	r := &result.Report{Scenarios: scenarios}
	r.Settle()
	return r
}

func TestBaseline(t *testing.T) {
	for name, c := range map[string]struct {
		old, current string
		edit         func(*result.Scenario)
		want         string
		exit         int
	}{
		"nothing new":                      {old: "drift a", current: "drift a", want: "unchanged drift a"},
		"only the news fails":              {old: "drift a", current: "drift a; drift b on=x.b", want: "unchanged drift a; new drift b", exit: 2},
		"fixed":                            {old: "drift a", want: "fixed drift a"},
		"a fixed output":                   {old: "drift on=output.url action=output", want: "fixed drift"},
		"a newer engine":                   {old: "drift a", current: "drift a", edit: func(s *result.Scenario) { s.Engine = "terraform@1.15.5" }, want: "unchanged drift a"},
		"another engine":                   {old: "drift a", current: "drift a", edit: func(s *result.Scenario) { s.Engine = "tofu@1.11.5" }, want: "new drift a", exit: 2},
		"another scenario":                 {old: "drift a", current: "drift a", edit: func(s *result.Scenario) { s.Name = "t" }, want: "new drift a", exit: 2},
		"the scenario errored":             {old: "drift a", edit: func(s *result.Scenario) { s.Status = result.Errored }, exit: 1},
		"the resource errored":             {old: "drift a", edit: func(s *result.Scenario) { s.Resources[0].Status = result.Errored }, exit: 1},
		"the resource skipped":             {old: "drift a", edit: func(s *result.Scenario) { s.Resources[0].Status = result.Skipped }},
		"the resource vanished":            {old: "drift a", edit: func(s *result.Scenario) { s.Resources = s.Resources[1:] }},
		"a known crash blocks":             {old: "crash on=x.b; drift a", current: "crash on= stage=apply", want: "unchanged crash"},
		"an earlier baseline is forgotten": {current: "drift a change=unchanged; drift b on=x.b change=fixed", want: "new drift a", exit: 2},
		"no upgrade was run":               {old: "replace a stage=upgrade"},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario(c.current)
			if c.edit != nil {
				c.edit(&s)
			}
			r := report(s)
			Baseline(r, report(scenario(c.old)))
			if got := describe(r.Scenarios[0].Findings); got != c.want || r.ExitCode() != c.exit {
				t.Errorf("got %q and exit %d, want %q and %d", got, r.ExitCode(), c.want, c.exit)
			}
		})
	}
}

func TestBaselinePrefersTheSameEngineVersion(t *testing.T) {
	other := scenario("")
	other.Engine = "terraform@1.5.7"
	r := report(scenario("drift a"))
	Baseline(r, report(other, scenario("drift a")))
	if r.ExitCode() != result.ExitClean {
		t.Errorf("got %q", describe(r.Scenarios[0].Findings))
	}
}

func TestAScenarioThatDidNotRunIsNotedAndNotFixed(t *testing.T) {
	absent := scenario("drift a")
	absent.Name = "absent"
	whole, shard := report(scenario("")), report(scenario(""))
	shard.Shard = &result.Shard{Index: 1, Count: 2}
	Baseline(whole, report(absent))
	Baseline(shard, report(absent))
	if len(whole.Scenarios) != 1 || len(whole.Scenarios[0].Findings) != 0 || !strings.Contains(strings.Join(whole.Notes, ""), "absent") {
		t.Errorf("got %+v", whole)
	}
	if len(shard.Notes) != 0 {
		t.Errorf("a shard notes the other shards' scenarios: %q", shard.Notes)
	}
}

func TestARunAgainstItsOwnBaselineExitsZero(t *testing.T) {
	finding := rapid.Custom(func(t *rapid.T) string {
		words := []string{
			string(rapid.SampledFrom(result.Kinds()).Draw(t, "kind")),
			"stage=" + string(rapid.SampledFrom(result.Stages()).Draw(t, "stage")),
			rapid.SampledFrom([]string{"severity=error", "severity=warning"}).Draw(t, "severity"),
			rapid.SampledFrom([]string{"on=x.a", "on=x.b", "on=x.gone", "on="}).Draw(t, "resource"),
		}
		return strings.Join(slices.Concat(words, rapid.SliceOfN(rapid.StringMatching("[a-c]"), 0, 3).Draw(t, "paths")), " ")
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(finding, 0, 12).Draw(t, "findings"), ";")
		r := report(scenario(text))
		r.FailOn = result.Warning
		Baseline(r, report(scenario(text)))
		if got := r.Scenarios[0].Findings; r.ExitCode() != result.ExitClean || len(got) != len(findings(text)) {
			t.Fatalf("exit %d with %q", r.ExitCode(), describe(got))
		}
	})
}
