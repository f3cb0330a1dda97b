package report

import (
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// audited is an audit whose texts would be markup if they were not escaped.
func audited() *result.Report {
	r := &result.Report{Command: "audit", Coverage: result.MergeCoverage(
		result.Coverage{Type: "toy_box", Provider: "acme/toy", Importable: new(true), Arguments: []result.ArgumentCoverage{
			{Path: "label", Set: true, Status: result.ArgumentFaulty}, {Path: "lid", Set: true, Status: result.ArgumentVerified},
			{Path: "size", Status: result.ArgumentRefused, Reason: "<script>no</script>"}, {Path: "weight", Status: result.ArgumentUntried},
		}},
		result.Coverage{Type: "toy_train", Provider: "acme/toy", Reason: "a | b <script>\x1b[31m"},
	)}
	r.Settle()
	return r
}

func TestCoverageInEachFormat(t *testing.T) {
	for format, want := range map[Format][]string{
		Text:     {"toy_box yes 4 2 1 1 1 refused, 1 untried", "imported 1 of 2 types (1 not reached); set 2 of their 4 arguments (1 verified, 1 faulty)"},
		Markdown: {"| yes | 4 | 2 | 1 | 1 |", "a `\\|` b"},
		HTML:     {`<i class="faulty" title="label: faulty">`, "<code>size</code> refused: &lt;script&gt;"},
	} {
		got := strings.Join(strings.Fields(rendered(t, format, audited(), Options{})), " ")
		wantAll(t, got, want...)
		if strings.Contains(got, "\x1b") {
			t.Errorf("%s has an escape code", format)
		}
	}
	if err := validateJSON(compileSchema(t), rendered(t, JSON, audited(), Options{})); err != nil {
		t.Error(err)
	}
}

func TestMergedCoverageKeepsEveryFault(t *testing.T) {
	other := &result.Report{Command: "audit", Coverage: []result.Coverage{{Type: "toy_box", Provider: "acme/toy", Reason: "not this time", Arguments: []result.ArgumentCoverage{
		{Path: "label", Set: true, Status: result.ArgumentVerified}, {Path: "size", Set: true, Status: result.ArgumentVerified},
	}}}}
	merged, err := Merge(other, audited())
	if err != nil {
		t.Fatal(err)
	}
	if box := merged.Coverage[0]; len(merged.Coverage) != 2 || !*box.Importable || box.Reason != "" || [4]int{box.Total, box.Set, box.Verified, box.Faulty} != [4]int{4, 3, 2, 1} {
		t.Errorf("%+v", merged.Coverage)
	}
}
