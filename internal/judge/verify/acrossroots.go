package verify

import (
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// RootObjects are the objects in one root's own plan, kept to compare with other roots'.
type RootObjects struct {
	name    string
	index   ObjectIndex
	imports []*Object
	// locations has the block of each import.
	locations map[string]*result.Location
	// stateOnly holds the imports of resources that exist only in state.
	stateOnly map[string]bool
}

// NewRootObjects takes the root's name in the report, its own plan, and a way to find an address's line.
func NewRootObjects(name string, root *plan.Root, snapshot *plan.Snapshot, locate func(addr string) *result.Location) *RootObjects {
	r := &RootObjects{name: name, locations: map[string]*result.Location{}, stateOnly: map[string]bool{}}
	// A root that forgets an object hands it over safely.
	objects := slices.DeleteFunc(Objects(snapshot), func(o *Object) bool { return o.Delta.Action == plan.Forget || o.Delta.Forgets })
	for _, o := range objects {
		o.ProviderBlock = name + " " + o.ProviderBlock
		if o.Imported {
			r.imports = append(r.imports, o)
			r.locations[o.Address], r.stateOnly[o.Address] = locate(o.Address), root.IsOffline(o.Address)
		}
	}
	r.index = IndexObjects(objects)
	return r
}

// HasImports reports whether the plan imports anything. A nil r has no plan.
func (r *RootObjects) HasImports() bool { return r != nil && len(r.imports) > 0 }

// MayImportFrom reports false if a state is sure to hold none of the imported objects,
// so that its root need not be planned.
func (r *RootObjects) MayImportFrom(state *tfstate.State) bool {
	ids, types, typesWithoutID := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, stored := range state.Objects() {
		id := stored.ID()
		ids[id], types[stored.Type()] = true, true
		typesWithoutID[stored.Type()] = typesWithoutID[stored.Type()] || id == ""
	}
	return slices.ContainsFunc(r.imports, func(o *Object) bool {
		if o.id() == "" {
			return types[o.typeName]
		}
		return ids[o.id()] || typesWithoutID[o.typeName]
	})
}

// AddDuplicates adds to the root's findings one for each import whose object another root has too.
func (r *RootObjects) AddDuplicates(findings []result.Finding, others []*RootObjects) []result.Finding {
	for _, o := range r.imports {
		for _, other := range others {
			// Two roots that import one random value each get a copy, and share nothing.
			same := slices.DeleteFunc(other.index.Duplicates(o), func(twin *Object) bool { return twin.Imported && r.stateOnly[o.Address] })
			if len(same) > 0 {
				f := DuplicateFinding(o.Address, same)
				f.Summary, f.Location = "in the root "+other.name+", "+f.Summary, r.locations[o.Address]
				if !slices.ContainsFunc(same, func(o *Object) bool { return o.Imported || o.Deposed }) {
					f.Help = "To hand the object over, drop it from " + other.name + " with a `removed` block that has `destroy = false`."
				}
				if f.Severity == result.Error {
					f.Help = "Do not apply " + other.name + " as it is. " + f.Help
				}
				findings = addDuplicate(findings, f)
			}
		}
	}
	return findings
}

// addDuplicate joins two duplicates of one import, as they would have one fingerprint.
func addDuplicate(findings []result.Finding, f result.Finding) []result.Finding {
	i := slices.IndexFunc(findings, func(have result.Finding) bool {
		return have.Kind == f.Kind && have.Resource == f.Resource && have.Expected == "" && have.Change != result.Fixed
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
