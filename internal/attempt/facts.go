package attempt

import (
	"path/filepath"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Releases gives the versions of the providers that are not local builds, by source.
func (a *Attempt) Releases() map[string]string {
	releases := map[string]string{}
	for _, p := range a.Session.Providers {
		if choice := a.Session.Choice(p); choice != "" && !filepath.IsAbs(choice) {
			releases[tfconfig.Name(p.Source)] = choice
		}
	}
	return releases
}

// Throwaway reports whether all that the attempt creates ends with its services.
func (a *Attempt) Throwaway() bool { return a.live != nil && a.live.throwaway }

// ImportID gives the ID by which an instance was imported, with any secret masked.
func (a *Attempt) ImportID(addr string) string {
	return a.Session.Secrets.Scrub(a.provenIDs[address.Key(addr)])
}

// Coverage says which arguments of the instances in a plan the attempt has verified.
func (a *Attempt) Coverage(baseline *plan.Snapshot) []result.Coverage {
	rows := coverage.OfRun(a.Root(), baseline, &a.Tally)
	for i := range rows {
		rows[i].Reason = a.Session.Secrets.Scrub(rows[i].Reason)
	}
	return rows
}
