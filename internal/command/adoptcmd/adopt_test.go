package adoptcmd

import (
	"errors"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfroundtrip/tfroundtrip/internal/search/inventory"
	"github.com/tfroundtrip/tfroundtrip/result"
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

func TestRegionsThatCannotBeAskedMatterOnlyForAnUnmanagedObject(t *testing.T) {
	failure := func(region string, denied bool) inventory.RegionFailure {
		return inventory.RegionFailure{Region: region, Failure: inventory.Failure{Err: errors.New("no"), Denied: denied}}
	}
	failures := []inventory.RegionFailure{failure("east", true), failure("north", false), failure("west", true)}
	held := &inventory.Object{SetAside: &inventory.SetAside{Kind: inventory.KindUnknown, InOtherRegion: true}}
	var report result.Inventory
	err := reportRegions([]*object{{Object: held, owner: "acme_role.ci"}}, failures, &report, strings.TrimSpace)
	if err != nil || len(report.Failures) > 0 {
		t.Errorf("got %v and %v", err, report.Failures)
	}
	objects := []*object{{Object: held}}
	err = errors.Join(
		reportRegions(objects, failures, &report, strings.TrimSpace),
		reportRegions(objects, []inventory.RegionFailure{failure(inventory.AllRegions, true)}, &report, strings.TrimSpace),
	)
	for _, want := range []string{"held back 1 ", "--unused-region east,west ", "--unused-region north ", "--unused-region '*' "} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is not in %v", want, err)
		}
	}
	if len(report.Failures) != 3 || report.Failures[0].Reason != "in east: no" {
		t.Errorf("got %v", report.Failures)
	}
}
