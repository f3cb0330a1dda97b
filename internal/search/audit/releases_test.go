package audit

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func toyFixtures(t *testing.T, types ...string) (*Audit, []*Fixtures) {
	t.Helper()
	a := toyAudit(t, new(int))
	a.Types = types
	fixtures, err := a.Fixtures(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return a, fixtures
}

func toyDrift(stage result.Stage, path string) []result.Finding {
	return []result.Finding{{Kind: result.KindDrift, Severity: result.Error, Stage: stage, Paths: []string{path}}}
}

// toyRelease changes what the toy provider made of a variant in a pass. n counts its calls for that pass.
type toyRelease func(pass Pass, n int, v *Variant, upgrade *Upgrade)

func compareToys(t *testing.T, a *Audit, fixtures []*Fixtures, release toyRelease) (lines []string) {
	t.Helper()
	calls := map[string]int{}
	cm := &Comparison{Audit: a, NewSchema: a.Schema,
		Run: func(_ context.Context, pass Pass, variants []*Variant) (map[*Variant]Upgrade, error) {
			upgrades := map[*Variant]Upgrade{}
			toyRun(t, variants)
			for _, v := range variants {
				upgrade, key := Upgrade{Judged: pass == OldToNew || pass == OldToOld}, fmt.Sprint(pass == New, v.text())
				release(pass, calls[key], v, &upgrade)
				calls[key]++
				upgrades[v] = upgrade
			}
			return upgrades, nil
		}}
	results, err := cm.All(t.Context(), fixtures)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		lines = append(lines, fmt.Sprintf("%s %s, flaky %t", r.Coverage.Type, r.Resource.Status, r.Flaky))
		for _, fault := range r.Faults {
			if f := fault.Finding; f.Change != result.Unchanged {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s %s", f.Change, f.Kind, f.Stage,
					strings.Join(f.Paths, " "))))
			}
		}
	}
	return lines
}

func TestOnlyASteadyDifferenceIsBlamedOnTheNewRelease(t *testing.T) {
	const clean = "toy_box passed, flaky false"
	sets := func(v *Variant, name string) bool { return v.seed[0].arguments[name] != "" }
	losesDefaults := func(values ...string) toyRelease {
		return func(pass Pass, _ int, v *Variant, _ *Upgrade) {
			for i, value := range values {
				if pass == New && !sets(v, "left") && !sets(v, "right") {
					f := toyDrift(result.StageImport, []string{"left", "right"}[i])[0]
					f.Attributes = []result.Attribute{{Path: f.Paths[0], Before: []byte("null"), After: []byte(value)}}
					v.Outcome.Findings = append(v.Outcome.Findings, f)
				}
			}
		}
	}
	a, fixtures := toyFixtures(t, "toy_box")
	for name, test := range map[string]struct {
		release toyRelease
		want    []string
	}{
		"the same faults in both": {func(Pass, int, *Variant, *Upgrade) {}, []string{clean}},
		"a refusal that names no argument": {func(pass Pass, _ int, v *Variant, _ *Upgrade) {
			if pass == New && sets(v, "left") {
				v.Outcome = Outcome{Refusals: []Refusal{{Block: "toy_box.audit", Text: "400"}}}
			}
		}, []string{clean, "new invalid-config upgrade left"}},
		"a stricter validator": {func(pass Pass, _ int, v *Variant, _ *Upgrade) {
			if pass == New && len(v.seed[0].arguments["shelf"]) > 100 {
				v.Outcome = Outcome{Refusals: []Refusal{{Block: "toy_box.audit", Path: "shelf", Text: "too long"}}}
			}
		}, []string{clean, "new invalid-config upgrade shelf"}},
		"a replacement by a faulty argument": {func(pass Pass, _ int, v *Variant, _ *Upgrade) {
			if pass == New && v.earlier != nil && sets(v, "label") {
				v.Outcome = Outcome{Replaced: true, Refusals: []Refusal{{Block: "toy_box.audit"}}}
			}
		}, []string{clean, "new replace apply label"}},
		"a fixed fault": {func(pass Pass, _ int, v *Variant, _ *Upgrade) {
			if pass != New && sets(v, "right") {
				v.Outcome.Findings = append(v.Outcome.Findings, toyDrift(result.StageImport, "right")...)
			}
		}, []string{clean, "fixed drift import right"}},
		"a lost default": {losesDefaults("false"), []string{clean, "new drift import left"}},
		"two lost zero values": {losesDefaults("false", "0"),
			[]string{clean, "new drift import left", "new drift import right"}},
		"a zero value that shows beside a changed default": {losesDefaults("false", "true"),
			[]string{clean, "new drift import right"}},
		"a fault that both have by turns": {func(pass Pass, n int, v *Variant, _ *Upgrade) {
			if (pass == New) == (n%2 == 0) && sets(v, "right") {
				v.Outcome.Findings = append(v.Outcome.Findings, toyDrift(result.StageImport, "right")...)
			}
		}, []string{"toy_box passed, flaky true"}},
		"a fault that only the new one has, by turns": {func(pass Pass, n int, v *Variant, _ *Upgrade) {
			if pass == New && n%2 == 0 && sets(v, "right") {
				v.Outcome.Findings = append(v.Outcome.Findings, toyDrift(result.StageImport, "right")...)
			}
		}, []string{"toy_box errored, flaky true"}},
		"a change that any later plan shows": {func(_ Pass, _ int, _ *Variant, upgrade *Upgrade) {
			if upgrade.Judged {
				upgrade.Findings = toyDrift(result.StageUpgrade, "shelf")
			}
		}, []string{"toy_box passed, flaky true"}},
		"a change that only the new one plans": {func(pass Pass, _ int, _ *Variant, upgrade *Upgrade) {
			if pass == OldToNew {
				upgrade.Findings = toyDrift(result.StageUpgrade, "shelf")
			}
		}, []string{clean, "new drift upgrade shelf"}},
		"an upgrade with no verdict": {func(_ Pass, _ int, v *Variant, upgrade *Upgrade) {
			upgrade.Judged = upgrade.Judged && len(v.seed[0].arguments) > 1
		}, []string{"toy_box errored, flaky false"}},
		"an old release that creates nothing": {func(pass Pass, _ int, v *Variant, _ *Upgrade) {
			if pass != New {
				v.Outcome = Outcome{Refusals: []Refusal{{Block: "toy_box.audit", Text: "500"}}}
			}
		}, []string{"toy_box errored, flaky false"}},
	} {
		if difference := cmp.Diff(test.want, compareToys(t, a, fixtures, test.release)); difference != "" {
			t.Errorf("%s (-want +got):\n%s", name, difference)
		}
	}
}

func TestAStoppedComparisonPassesNothing(t *testing.T) {
	a, fixtures := toyFixtures(t, "toy_box", "toy_setting")
	stop := errors.New("the budget ran out")
	cm := &Comparison{Audit: a, NewSchema: a.Schema,
		Run: func(context.Context, Pass, []*Variant) (map[*Variant]Upgrade, error) { return nil, stop }}
	results, err := cm.All(t.Context(), fixtures)
	if !errors.Is(err, stop) || len(results) != 2 || results[0].Resource.Status != result.Errored ||
		results[1].Resource.Status != result.Errored {
		t.Errorf("got %+v, %v", results, err)
	}
}
