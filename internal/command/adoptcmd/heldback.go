package adoptcmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/search/inventory"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// heldBackError is an error even if --exclude-type accepts the failure, since those objects were asked for.
func heldBackError(objects []*object) error {
	held := lo.Filter(objects, func(o *object, _ int) bool { return o.isHeldBack() && !o.SetAside.InOtherRegion })
	if len(held) == 0 {
		return nil
	}
	text := fmt.Sprintf("held back %d of the objects, because a stack or another service may own them, and the listing "+
		"that would tell has failed. Run adopt again when that listing works", len(held))
	if o, found := lo.Find(held, func(o *object) bool { return o.SetAside.AcceptedBy != "" }); found {
		text += ", or pass --exclude-type " + o.SetAside.AcceptedBy + " if you know that nothing owns them"
	}
	return errors.New(text)
}

// reportRegions enters the regions that could not be asked in the report, and says what to do about them.
// They do not matter if a state manages all the global objects.
func reportRegions(
	objects []*object, failures []inventory.RegionFailure, report *result.Inventory, scrub func(string) string,
) error {
	held := lo.CountBy(objects, func(o *object) bool { return o.isHeldBack() && o.SetAside.InOtherRegion })
	if held == 0 {
		return nil
	}
	text := fmt.Sprintf("held back %d of the objects, because they are global and a stack in any region may own them", held)
	// A region that a policy forbids is kept apart from one that is in use and has failed this once.
	for _, group := range lo.PartitionBy(failures, func(f inventory.RegionFailure) bool { return f.Denied }) {
		first := group[0]
		names := lo.Uniq(lo.Map(group, func(f inventory.RegionFailure, _ int) string { return f.Region }))
		where, flag := "in "+first.Region+": ", strings.Join(names, ",")
		problem := "The search for stacks " + lo.Ternary(first.Denied, "was denied", "failed") + " in " +
			strings.Join(names, ", ")
		if slices.Contains(names, inventory.AllRegions) {
			where, flag, problem = "", "'"+inventory.AllRegions+"'", "The account's regions could not be listed"
		}
		report.Failures = append(report.Failures, result.ListingFailure{
			Provider: first.Block, Type: first.Type, Reason: scrub(where + first.Err.Error()),
		})
		text += fmt.Sprintf(".\n%s. %s, or pass --unused-region %s if you know that no stack there owns them",
			problem, lo.Ternary(first.Denied, "Use credentials that allow it", "Run adopt again"), flag)
	}
	return errors.New(text)
}
