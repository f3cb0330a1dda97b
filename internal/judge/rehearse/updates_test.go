package rehearse

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestDoubtNeverGivesStateOnly(t *testing.T) {
	entry := func(actions ...tfjson.Action) *tfjson.ResourceChange {
		return &tfjson.ResourceChange{Change: &tfjson.Change{Actions: actions}}
	}
	updating, inPlace := &result.Finding{Action: "update"}, entry(tfjson.ActionUpdate)
	harmless := &update{effect: &result.Effect{Verdict: result.EffectStateOnly}}
	builtIn := entry(tfjson.ActionUpdate)
	builtIn.ProviderName = "terraform.io/builtin/terraform"
	for reason, d := range map[string]drift{
		"only updates":   {&result.Finding{Action: "create"}, entry(tfjson.ActionCreate), nil, nil},
		"also replace":   {updating, entry(tfjson.ActionDelete, tfjson.ActionCreate), nil, nil},
		"was not found":  {updating, inPlace, nil, nil},
		"built into":     {updating, builtIn, nil, nil},
		"follows from":   {&result.Finding{Action: "update", Cause: []string{"a.b"}}, inPlace, nil, []*update{harmless}},
		"action_trigger": {updating, inPlace, &tfconfig.Resource{ActsOnUpdate: true}, []*update{harmless}},
		"did not finish": {updating, inPlace, nil, []*update{harmless, {doubt: errTimeLimit}}},
	} {
		if got := d.effect(); got.Verdict != result.EffectUnknown || !strings.Contains(got.Reason, reason) {
			t.Errorf("effect = %+v, want unknown for %q", got, reason)
		}
	}
}
