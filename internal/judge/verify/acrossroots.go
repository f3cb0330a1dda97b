package verify

import (
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/overlap"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// RootObjects are the objects in one root's own plan, kept to compare with other roots'.
type RootObjects struct {
	name    string
	objects *overlap.Root
	imports []*overlap.Object
	// locations has the block of each import.
	locations map[string]*result.Location
}

// NewRootObjects takes the root's name in the report, its own plan, and a way to find an address's line.
func NewRootObjects(
	name string, root *plan.Root, snapshot *plan.Snapshot, locate func(addr string) *result.Location,
) *RootObjects {
	graph := graphOf(root, snapshot) // The copy's files are gone by the time that roots are compared.
	r := &RootObjects{name: name, locations: map[string]*result.Location{}}
	r.objects = overlap.NewRoot(snapshot, func() *depgraph.Graph { return graph })
	r.imports = r.objects.Imports()
	for _, o := range r.imports {
		r.locations[o.Address] = locate(o.Address)
	}
	return r
}

// HasImports reports whether the plan imports anything. A nil r has no plan.
func (r *RootObjects) HasImports() bool { return r != nil && len(r.imports) > 0 }

// MayImportFrom reports false if no plan of a state can concern the imported objects,
// so that its root need not be planned.
func (r *RootObjects) MayImportFrom(state *tfstate.State) bool {
	return overlap.MayHold(state, r.imports)
}

// AddDuplicates adds to the root's findings those for the imports whose objects another root manages or changes.
func (r *RootObjects) AddDuplicates(findings []result.Finding, others []*RootObjects) []result.Finding {
	for _, o := range r.imports {
		for _, other := range others {
			found := slices.DeleteFunc(other.objects.Find(o), func(found overlap.Overlap) bool {
				// A root that forgets an object hands it over safely. Two roots that import one random value each get a copy.
				return !found.Harms && found.Other.Forgets() || found.Other.Imported && o.IsOffline()
			})
			for _, f := range duplicateFindings(o.Address, found, other.name) {
				f.Location = r.locations[o.Address]
				findings = addDuplicate(findings, f)
			}
		}
	}
	return findings
}

// addDuplicate joins two duplicates of one import, as they would have one fingerprint.
func addDuplicate(findings []result.Finding, f result.Finding) []result.Finding {
	i := slices.IndexFunc(findings, func(have result.Finding) bool {
		return have.Kind == f.Kind && have.Resource == f.Resource && slices.Equal(have.Paths, f.Paths) &&
			have.Expected == "" && have.Change != result.Fixed
	})
	if i < 0 {
		return append(findings, f)
	}
	worse, lesser := findings[i], f
	if worse.Severity != result.Error && f.Severity == result.Error {
		worse, lesser = lesser, worse
	}
	worse.Detail = strings.TrimSpace(worse.Detail + "\nAlso, " + lesser.Summary + ".\n" + lesser.Detail)
	findings[i] = worse
	return findings
}
