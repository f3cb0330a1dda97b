package moves

import (
	"slices"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

func TestLostSecrets(t *testing.T) {
	t.Parallel()
	secret := &tfjson.SchemaAttribute{Sensitive: true, Computed: true}
	schema := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{
		"token": secret, "read_back": secret, "never_set": secret, "created_at": {Computed: true},
	}}
	read := attributes{"read_back": "b"}
	imported := &tfjson.ResourceChange{
		Address: "t.a", Type: "t", Mode: tfjson.ManagedResourceMode,
		Change: &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionNoop}, Before: read, After: read},
	}
	target := plan.NewSnapshot(&tfjson.Plan{ResourceChanges: []*tfjson.ResourceChange{imported}},
		func(string, tfjson.ResourceMode, string) *tfjson.SchemaBlock { return schema })
	stored := &tfjson.ResourceChange{
		Type: "t", Change: &tfjson.Change{Before: attributes{"token": "a", "read_back": "b", "never_set": "", "created_at": "c"}},
	}
	p := pair{
		from: &instance{root: &Root{}, ResourceChange: stored},
		to:   &instance{root: &Root{graph: depgraph.FromPlan(target)}, ResourceChange: imported},
	}
	if got := p.lostSecrets(target); !slices.Equal(got, []string{"token"}) {
		t.Errorf("got %q", got)
	}
}
