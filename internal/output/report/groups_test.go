package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/cause"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// groupedAudit has one cause in four types, a secret, and a known finding.
func groupedAudit() *result.Report {
	r := audited()
	add := func(typeName string, f result.Finding, a result.Attribute) {
		f.Severity, f.Stage, f.Resource, f.Paths, f.Attributes = result.Error, result.StageImport, typeName+".audit", []string{a.Path}, []result.Attribute{a}
		f.Declared = &result.Location{File: typeName + ".go", Line: 7}
		r.Scenarios = append(r.Scenarios, result.Scenario{
			Name: typeName, Engine: "terraform@1.15.5", Providers: map[string]string{"acme/toy": "1.2.3"},
			Resources: []result.Resource{{Address: f.Resource, Status: result.Passed}}, Findings: []result.Finding{f},
		})
	}
	add("toy_safe", result.Finding{Kind: result.KindDrift}, result.Attribute{Path: "pin", Sensitive: true})
	add("toy_kite", result.Finding{Kind: result.KindDrift, Expected: "a test ignores it"}, result.Attribute{Path: "tail", After: json.RawMessage(`1`)})
	for _, typeName := range []string{"toy_bag", "toy_box", "toy_cart", "toy_doll"} {
		add(typeName, result.Finding{Kind: result.KindReplace}, result.Attribute{Path: "room", After: json.RawMessage(`"<script>\u001b"`), ForcesReplacement: true})
	}
	r.Settle()
	cause.Group(r)
	return r
}

func TestAGroupIsShownOnceInEachFormat(t *testing.T) {
	for _, format := range Formats() {
		got := strings.Join(strings.Fields(rendered(t, format, groupedAudit(), Options{})), " ")
		wantAll(t, got, "toy_bag", "toy_doll", "toy_doll.go", "room is not read back")
		// SARIF has the fix in its rule too.
		if n := strings.Count(got, "RequiresReplaceIf"); n != 1 && format != SARIF || n == 0 {
			t.Errorf("%s gives the fix %d times", format, n)
		}
		if strings.Contains(got, "\x1b") || strings.Contains(got, "maintainers") || format == HTML && strings.Count(got, "<script>") != 1 {
			t.Errorf("%s has markup from a value, or speaks to a user:\n%s", format, got)
		}
	}
	if err := validateJSON(compileSchema(t), rendered(t, JSON, groupedAudit(), Options{})); err != nil {
		t.Error(err)
	}
}

func TestAnAuditOpensOnItsFindings(t *testing.T) {
	for _, format := range []Format{Text, Markdown, HTML} {
		rest := rendered(t, format, groupedAudit(), Options{})
		for _, next := range []string{"acme/toy 1.2.3", "room is not read back", "What no provider can mend", "pin", "Known", "toy_kite", "Coverage", "toy_train"} {
			var found bool
			if _, rest, found = strings.Cut(rest, next); !found {
				t.Fatalf("%s lacks %q, or has it too early", format, next)
			}
		}
	}
}

func TestANewFindingIsNotSetApart(t *testing.T) {
	r := groupedAudit()
	r.Scenarios[0].Findings[0].Change, r.Scenarios[2].Findings[0].Change = result.New, result.New
	for _, s := range r.Scenarios[3:] {
		s.Findings[0].Change = result.Unchanged
	}
	failing, rest, _ := strings.Cut(rendered(t, Text, r, Options{}), "Known")
	wantAll(t, failing, "Findings (2 groups)", "toy_safe", "toy_bag")
	wantAll(t, rest, "Unchanged (1 group)", "(3 findings in 3 types)", "toy_doll")
}
