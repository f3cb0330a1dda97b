package verify_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/plantest"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/planfile"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func describe(findings []result.Finding, others []result.OtherChange) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Kind, " ", f.Resource, " ", f.Paths, " ", f.Cause))
	}
	for _, change := range others {
		lines = append(lines, change.Action+" "+change.Address)
	}
	return lines
}

func TestOwnPlan(t *testing.T) {
	for name, want := range map[string][]string{
		"held-back-replace":     {"error replace random_integer.port [max] [terraform_data.limit]", "update terraform_data.limit"},
		"ignored-import":        {"error skipped-import terraform_data.db [] []"},
		"knock-on":              {"error drift terraform_data.network [input] []", "error knock-on terraform_data.database [triggers_replace] [terraform_data.network]"},
		"prevent-destroy":       {"replace terraform_data.database", "the plan fails"},
		"replace-triggered-by":  {"error replace terraform_data.server [] [terraform_data.release]", "update terraform_data.release"},
		"same-object-destroyed": {"error duplicate terraform_data.new [] [terraform_data.old]"},
		"unrelated-destroy":     {"delete terraform_data.database", "update terraform_data.label"},
	} {
		t.Run(name, func(t *testing.T) {
			root, state := plantest.Open(t, filepath.Join("..", "..", "..", "testdata", "verdicts", name))
			var tally verify.Tally
			own, err := verify.PlanAsWritten(t.Context(), root, &tally, state)
			must(t, err)
			imported, others := own.Judge(&tally, own.Snapshot.Importing())
			must(t, own.ExplainCauses(t.Context(), root, &tally, imported))
			skipped := verify.SkippedImports{Root: root, Snapshot: own.Snapshot, State: state, Rules: &scenario.Scenario{}}
			must(t, skipped.Run(t.Context(), &tally, func(string) bool { return true }))
			got := describe(tally.Findings, others)
			if own.Failure(&tally) != nil {
				got = append(got, "the plan fails")
			}
			if difference := cmp.Diff(want, got); difference != "" {
				t.Error(difference)
			}
		})
	}
}

// entry makes an entry of a plan from words such as "import", "delete" and "id=a".
func entry(addr, words string) *tfjson.ResourceChange {
	values := map[string]any{}
	typeName, name, _ := strings.Cut(addr, ".")
	rc := &tfjson.ResourceChange{Address: addr, Mode: tfjson.ManagedResourceMode, Type: typeName, Name: name, Change: &tfjson.Change{Before: values, After: values}}
	for _, word := range strings.Fields(words) {
		if name, value, isValue := strings.Cut(word, "="); isValue {
			values[name] = value
		} else if word == "import" {
			rc.Change.Importing = &tfjson.Importing{ID: addr}
		} else {
			rc.Change.Actions = append(rc.Change.Actions, tfjson.Action(word))
		}
	}
	return rc
}

func judge(entries ...*tfjson.ResourceChange) *result.Report {
	saved := &planfile.Plan{Plan: &tfjson.Plan{ResourceChanges: entries}}
	report := &result.Report{Scenarios: []result.Scenario{verify.Scope{}.JudgeSavedPlan(saved, &scenario.Scenario{})}}
	report.Settle()
	return report
}

func TestDuplicatesCompareObjects(t *testing.T) {
	for name, c := range map[string]struct {
		imported, otherType, other string
		want                       result.Severity
	}{
		"destroyed":                     {"id=a", "t", "delete id=a", result.Error},
		"replaced":                      {"id=a", "t", "create delete id=a", result.Error},
		"forgotten":                     {"id=a", "t", "forget id=a", result.Warning},
		"replaced and forgotten":        {"id=a", "t", "create forget id=a", result.Warning},
		"imported twice":                {"id=a", "t", "import no-op id=a", result.Warning},
		"another object":                {"id=a", "t", "delete id=b", ""},
		"the same name in two regions":  {"id=a region=x", "t", "delete id=a region=y", ""},
		"the same name in two accounts": {"id=a arn=1:a", "t", "delete id=a arn=2:a", ""},
		"a type's other name":           {"id=a arn=x size=1", "t_v1", "delete id=a arn=x size=1", result.Error},
		"a part with its owner's id":    {"id=a arn=x size=1", "t_policy", "delete id=a arn=x policy=p", ""},
		"no id, and equal values":       {"name=a path=p", "t", "delete name=a path=p", result.Error},
		"no id, and other values":       {"name=a path=p", "t", "delete name=a path=q", ""},
		"an id that all objects have":   {"id=none result=a", "t", "delete id=none result=b", ""},
	} {
		var got result.Severity
		for _, f := range judge(entry("t.new", "import no-op "+c.imported), entry(c.otherType+".old", c.other)).Scenarios[0].Findings {
			if f.Kind == result.KindDuplicate && f.Resource == "t.new" {
				got = f.Severity
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestActionsOnAnImportOrUnknownOnesAreNeverClean(t *testing.T) {
	for _, c := range []struct {
		imported, other string
		exit            int
	}{
		{"no-op", "forget", 0}, {"no-op", "forget create", 0}, {"no-op", "archive", 1}, {"no-op", "", 1},
		{"forget", "no-op", 2}, {"create forget", "no-op", 2}, {"archive", "no-op", 2},
	} {
		if got := judge(entry("t.a", "import id=a "+c.imported), entry("t.b", "id=b "+c.other)).ExitCode(); got != c.exit {
			t.Errorf("%q on the import and %q elsewhere: exit %d, want %d", c.imported, c.other, got, c.exit)
		}
	}
}
