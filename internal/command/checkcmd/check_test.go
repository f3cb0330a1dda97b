package checkcmd

import (
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// mixedPlan imports a.imported, creates a.created, destroys a.destroyed and leaves module.m.a.kept as it is.
func mixedPlan() *plan.Snapshot {
	entry := func(addr string, action tfjson.Action) *tfjson.ResourceChange {
		return &tfjson.ResourceChange{Address: addr, Mode: tfjson.ManagedResourceMode, Change: &tfjson.Change{Actions: tfjson.Actions{action}}}
	}
	imported := entry("a.imported", tfjson.ActionNoop)
	imported.Change.Importing = &tfjson.Importing{ID: "1"}
	prior := &tfjson.StateModule{}
	for _, addr := range []string{"a.imported", "a.destroyed", "module.m.a.kept"} {
		prior.Resources = append(prior.Resources, &tfjson.StateResource{Address: addr, Mode: tfjson.ManagedResourceMode})
	}
	return plan.NewSnapshot(&tfjson.Plan{
		PriorState: &tfjson.State{Values: &tfjson.StateValues{RootModule: prior}},
		ResourceChanges: []*tfjson.ResourceChange{
			imported, entry("a.created", tfjson.ActionCreate), entry("a.destroyed", tfjson.ActionDelete), entry("module.m.a.kept", tfjson.ActionNoop),
		},
	}, func(string, tfjson.ResourceMode, string) *tfjson.SchemaBlock { return nil })
}

func TestWhatACheckChooses(t *testing.T) {
	for name, tc := range map[string]struct {
		check            Check
		pending, inState string
	}{
		"by default":        {Check{}, "a.imported", ""},
		"--all":             {Check{All: true}, "a.imported", "module.m.a.kept"},
		"--resource module": {Check{Resources: []string{"module.m"}}, "", "module.m.a.kept"},
		"--resource import": {Check{Resources: []string{"a.imported"}}, "a.imported", ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := tc.check
			err := c.choose(&attempt.Attempt{}, mixedPlan())
			if err != nil || !slices.Equal(c.pending, strings.Fields(tc.pending)) || !slices.Equal(c.inState, strings.Fields(tc.inState)) {
				t.Errorf("pending %v, in state %v, %v", c.pending, c.inState, err)
			}
		})
	}
}

func TestAResourceThatCannotBeImportedAgainIsRefused(t *testing.T) {
	for _, addr := range []string{"a.created", "a.destroyed", "a.mistyped"} {
		c := Check{Resources: []string{"a.imported", addr}}
		if err := c.choose(&attempt.Attempt{}, mixedPlan()); err == nil || !strings.HasPrefix(err.Error(), addr+" is neither") {
			t.Errorf("%s: got %v", addr, err)
		}
	}
}
