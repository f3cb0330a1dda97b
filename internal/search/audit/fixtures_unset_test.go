package audit

import (
	"context"
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestAnArgumentThatIsFaultyWhenUnsetGetsAFixture(t *testing.T) {
	a := toyAudit(t, new(int))
	a.Types = []string{"toy_box"}
	a.Run = func(_ context.Context, variants []*Variant) error {
		toyRun(t, variants)
		for _, v := range variants {
			if v.Outcome.Imported {
				v.Outcome.Findings = append(v.Outcome.Findings,
					result.Finding{Kind: result.KindReplace, Severity: result.Error, Stage: result.StageImport, Paths: []string{"left"}})
			}
		}
		return nil
	}
	fixtures := lo.Must(a.Fixtures(t.Context(), nil))[0].all
	if !slices.ContainsFunc(fixtures, func(v *Variant) bool { return v.seed[0].has("left") }) {
		t.Errorf("none of the %d fixtures sets the argument", len(fixtures))
	}
}
