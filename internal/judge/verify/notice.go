package verify

import (
	"slices"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// CheckNotices reports each change that after_apply made, by the scenario's notice
// blocks, and that the plan missed. before and after are the plans around the hook.
func CheckNotices(root *plan.Root, t *Tally, notices []scenario.Notice, before, after *plan.Snapshot) {
	t.MarkJudged(result.StageChange, after.Addresses()...)
	for _, addr := range after.Addresses() {
		gone := after.Resources[addr] == nil
		f := result.Finding{Kind: result.KindUndetectedChange, Severity: result.Error, Stage: result.StageChange, Resource: addr}
		announced := false
		for _, n := range notices {
			if !n.Covers(addr) {
				continue
			}
			announced = announced || n.Gone
			if n.Gone && !gone {
				f.Summary = "the object was deleted, and the plan did not notice"
			}
			for _, path := range n.Paths {
				if !gone && !noticed(root, addr, path, before, after) {
					f.Summary, f.Paths = "the object was changed, and the plan did not notice", append(f.Paths, path)
				}
			}
		}
		switch {
		case f.Summary != "" && announced:
			t.Add(f)
			t.Block(addr, "after_apply deleted it")
		case f.Summary != "":
			t.Add(f)
		case gone && announced:
			t.Set(result.Resource{Address: addr, Status: result.Passed})
		case gone && before.Resources[addr] != nil:
			t.Error(addr, "it is gone after after_apply; if that is meant, add a notice block with gone = true")
		}
	}
}

// noticed reports whether the plan changes a path, or its refresh saw it change.
func noticed(root *plan.Root, addr, path string, before, after *plan.Snapshot) bool {
	now := after.Resources[addr]
	changes := diff.States(before.Resources[addr], now, root.Schema(now.ProviderName, now.Mode, now.Type))
	changes = append(changes, after.Deltas[addr].Minus(before.Deltas[addr]).Changes...)
	return slices.ContainsFunc(changes, func(c diff.Change) bool {
		return !c.Unknown && (diff.Covers(path, c.Path.String()) || diff.Covers(c.Path.String(), path))
	})
}
