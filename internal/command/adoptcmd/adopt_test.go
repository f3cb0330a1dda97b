package adoptcmd

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfroundtrip/tfroundtrip/internal/search/inventory"
)

func TestAStandInFitsItsVariable(t *testing.T) {
	object := cty.Object(map[string]cty.Type{"port": cty.Number, "both": cty.Tuple([]cty.Type{cty.Bool, cty.String})})
	for _, want := range []cty.Type{cty.String, cty.DynamicPseudoType, cty.Map(cty.String), cty.Set(object)} {
		if _, err := convert.Convert(standIn(want), want); err != nil {
			t.Errorf("%s: %v", want.FriendlyName(), err)
		}
	}
}

func TestAnObjectThatIsHeldBackIsAnErrorUnlessItIsManaged(t *testing.T) {
	held := &inventory.Object{SetAside: &inventory.SetAside{Kind: inventory.KindUnknown, AcceptedBy: "acme_tags"}}
	objects := []*object{{Object: &inventory.Object{}}, {Object: held, owner: "acme_queue.jobs"}}
	if err := heldBackError(objects); err != nil {
		t.Error(err)
	}
	err := heldBackError(append(objects, &object{Object: held}))
	if err == nil || !strings.Contains(err.Error(), "held back 1 ") || !strings.Contains(err.Error(), "acme_tags") {
		t.Errorf("got %v", err)
	}
}
