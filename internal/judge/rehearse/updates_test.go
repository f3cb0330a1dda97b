package rehearse

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestDoubtNeverGivesStateOnly(t *testing.T) {
	entry := func(actions ...tfjson.Action) *tfjson.ResourceChange {
		return &tfjson.ResourceChange{Change: &tfjson.Change{Actions: actions}}
	}
	updating, inPlace := &result.Finding{Action: "update"}, entry(tfjson.ActionUpdate)
	harmless := &update{effect: &result.Effect{Verdict: result.EffectStateOnly}}
	for reason, d := range map[string]drift{
		"only updates":   {&result.Finding{Action: "create"}, entry(tfjson.ActionCreate), nil},
		"also replace":   {updating, entry(tfjson.ActionDelete, tfjson.ActionCreate), nil},
		"was not found":  {updating, inPlace, nil},
		"follows from":   {&result.Finding{Action: "update", Cause: []string{"a.b"}}, inPlace, []*update{harmless}},
		"did not finish": {updating, inPlace, []*update{harmless, {doubt: errTimeLimit}}},
	} {
		if got := d.effect(); got.Verdict != result.EffectUnknown || !strings.Contains(got.Reason, reason) {
			t.Errorf("effect = %+v, want unknown for %q", got, reason)
		}
	}
}
