package verify

import (
	"slices"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Notice holds the plan made after a change behind the engine's back against
// what the scenario says that it must show. before is the plan made until then.
func Notice(s *session.Session, t *Tally, notices []scenario.Notice, before, after *Snapshot) {
	t.Judge(result.StageChange, after.Addresses()...)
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
				if !gone && !noticed(s, addr, path, before, after) {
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
func noticed(s *session.Session, addr, path string, before, after *Snapshot) bool {
	now := after.Resources[addr]
	changes := diff.States(before.Resources[addr], now, s.Schema(now.ProviderName, now.Mode, now.Type))
	changes = append(changes, after.Deltas[addr].Minus(before.Deltas[addr]).Changes...)
	return slices.ContainsFunc(changes, func(c diff.Change) bool {
		return known(c) && (diff.Covers(path, c.Path.String()) || diff.Covers(c.Path.String(), path))
	})
}
