package auditcmd

import (
	"context"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func selected(what Options) ([]string, error) {
	au := &auditor{What: what}
	au.search.Schema = &tfjson.ProviderSchema{ResourceSchemas: map[string]*tfjson.Schema{"x_role": {}, "x_role_policy": {}, "x_user": {}}}
	_, err := au.selectTypes(context.Background())
	return au.search.Types, err
}

func TestTypesAreSelectedByPattern(t *testing.T) {
	for patterns, want := range map[string]string{
		"":               "x_role x_role_policy x_user",
		"x_role*":        "x_role x_role_policy",
		"x_user x_*r *e": "x_role x_user",
	} {
		if got, err := selected(Options{Types: strings.Fields(patterns)}); err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q selects %v, %v", patterns, got, err)
		}
	}
	if _, err := selected(Options{Types: []string{"x_role", "y_*"}}); err == nil || !strings.Contains(err.Error(), `"y_*" matches none`) {
		t.Errorf("a pattern that matches nothing: %v", err)
	}
}

func TestTypesAreExcludedByPattern(t *testing.T) {
	if got, err := selected(Options{Types: []string{"x_role*"}, ExcludeTypes: []string{"*_policy"}}); err != nil || !slices.Equal(got, []string{"x_role"}) {
		t.Errorf("got %v, %v", got, err)
	}
	for pattern, want := range map[string]string{"y_*": `--exclude-type "y_*" matches none`, "*": "leaves no type"} {
		if _, err := selected(Options{ExcludeTypes: []string{pattern}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", pattern, err)
		}
	}
}

func TestShardsHoldEachTypeOnce(t *testing.T) {
	var all []string
	for _, shard := range []string{"1/2", "2/2"} {
		types, err := selected(Options{Shard: shard})
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, types...)
	}
	slices.Sort(all)
	if !slices.Equal(all, []string{"x_role", "x_role_policy", "x_user"}) {
		t.Errorf("the shards hold %v", all)
	}
}

func TestOnlyAVerifiedArgumentIsFixed(t *testing.T) {
	report := func(status result.ArgumentStatus, findings ...result.Finding) *result.Report {
		r := &result.Report{
			Command: result.CommandAudit,
			Scenarios: []result.Scenario{{
				Name: "x_role", Resources: []result.Resource{{Address: "x_role.a", Status: result.Passed}}, Findings: findings,
			}},
			Coverage: []result.Coverage{{Type: "x_role", Importable: new(true), Arguments: []result.ArgumentCoverage{{Path: "ttl", Status: status}}}},
		}
		r.Settle()
		return r
	}
	drift := result.Finding{Kind: result.KindDrift, Severity: result.Error, Stage: result.StageImport, Resource: "x_role.a", Paths: []string{"ttl"}}
	for status, wantFixed := range map[result.ArgumentStatus]bool{result.ArgumentVerified: true, result.ArgumentUntried: false} {
		now := report(status)
		(&auditor{What: Options{Baseline: report(result.ArgumentFaulty, drift)}}).compareWithBaseline(now)
		fixed := slices.ContainsFunc(now.Scenarios[0].Findings, func(f result.Finding) bool { return f.Change == result.Fixed })
		if fixed != wantFixed {
			t.Errorf("an argument that is now %s gives %+v", status, now.Scenarios[0].Findings)
		}
	}
}
