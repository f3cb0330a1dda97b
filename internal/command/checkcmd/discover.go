package checkcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/backend"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/ids"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func newSearch(a *attempt.Attempt) *ids.Search {
	a.Clock.Stage("discover")
	return &ids.Search{
		Root: a.Root(), Providers: a.Session, Tally: &a.Tally, State: a.State,
		OtherStates: func(ctx context.Context) ([]ids.OtherState, error) { return otherWorkspaces(ctx, a) },
	}
}

func otherWorkspaces(ctx context.Context, a *attempt.Attempt) (states []ids.OtherState, _ error) {
	workspaces, err := backend.OtherWorkspaces(ctx, a.Session)
	for _, w := range workspaces {
		states = append(states, ids.OtherState{Name: "the workspace " + w.Name, State: w.State, Err: w.Err})
	}
	return states, err
}

// Discover looks for the objects of the planned creates, and enters the outcomes in the result.
func Discover(ctx context.Context, a *attempt.Attempt) (*ids.Result, error) {
	if err := a.StartProviders(ctx); err != nil {
		return nil, err
	}
	search := newSearch(a)
	defer search.Close()
	return runSearch(ctx, a, search)
}

func runSearch(ctx context.Context, a *attempt.Attempt, search *ids.Search) (*ids.Result, error) {
	if !a.Session.IsHosted() {
		return nil, errors.New("the search for existing objects needs the provider host")
	}
	found, err := search.Run(ctx)
	if err != nil {
		return nil, err
	}
	a.Result.Discovered = found.Rows
	inState := a.State.Index()
	for _, row := range found.Rows {
		switch row.Outcome {
		case result.Found:
			if _, gone := inState[address.Key(row.Address)]; gone {
				a.Tally.Error(row.Address, "its object exists, but the state still holds a deleted object at this "+
					"address, so the engine would ignore an import block; remove the address with `state rm` first")
			}
		case result.Ambiguous:
			a.Tally.Error(row.Address, "ambiguous: "+row.Reason)
		case result.NotSearchable:
			a.Tally.Error(row.Address, "not searchable: "+row.Reason)
		}
	}
	return found, nil
}

// findMissingImports explains what a check's plan does not import: the imports that
// a provider refused and, with c.Discover set, the creates whose objects exist.
func findMissingImports(ctx context.Context, a *attempt.Attempt, snapshot *plan.Snapshot, c *Check) error {
	if !c.Discover && (!snapshot.Partial || !a.Session.IsHosted()) {
		return nil
	}
	search := newSearch(a)
	defer search.Close()
	search.State, search.Refreshed = snapshot.State, true
	if c.OtherRoots != nil {
		search.OtherStates = func(ctx context.Context) ([]ids.OtherState, error) {
			workspaces, err := otherWorkspaces(ctx, a)
			return append(workspaces, c.OtherRoots()...), err
		}
	}

	missing, err := importsLeftOut(ctx, a, snapshot, c.covers)
	if err != nil {
		return err
	}
	var refusals []ids.Refusal
	if len(missing) > 0 {
		if refusals, err = search.Refused(ctx, missing); err != nil {
			return err
		}
	}
	if len(refusals) > 0 {
		if err := reportRefusals(ctx, a, search, refusals); err != nil {
			return err
		}
	}
	if !c.Discover {
		return nil
	}
	search.Wanted = func(addr string) bool {
		hasBlock := slices.ContainsFunc(missing, func(m verify.ImportInstance) bool {
			return address.Key(m.Address) == address.Key(addr)
		})
		return c.covers(addr) && !hasBlock && !a.Root().IsOffline(addr)
	}
	found, err := runSearch(ctx, a, search)
	if err != nil {
		return err
	}
	if len(found.Rows) == 0 && len(a.Session.Config.Imports()) == 0 && a.Result.Reason != "" {
		a.Result.Reason = "it has no import blocks, and its plan creates no object to look for"
	}
	return reportExisting(a, found)
}

// importsLeftOut lists the imports whose objects are not in a failed plan's state.
func importsLeftOut(
	ctx context.Context, a *attempt.Attempt, snapshot *plan.Snapshot, covered func(addr string) bool,
) ([]verify.ImportInstance, error) {
	if !snapshot.Partial {
		return nil, nil
	}
	instances, err := verify.ExpandImports(ctx, a.Root(), snapshot.State, a.Session.Config.Root.Imports)
	objects := snapshot.State.Index()
	return slices.DeleteFunc(instances, func(imp verify.ImportInstance) bool {
		_, imported := objects[address.Key(imp.Address)]
		// One that has a status already crashed the provider, and must not be tried again.
		return imported || !covered(imp.Address) || a.Tally.Status(imp.Address) != ""
	}), err
}

// reportRefusals gives each refused import a finding at its block, with the ID that a search proposes.
func reportRefusals(ctx context.Context, a *attempt.Attempt, search *ids.Search, refusals []ids.Refusal) error {
	search.Wanted = func(addr string) bool {
		return slices.ContainsFunc(refusals, func(r ids.Refusal) bool { return r.Address == addr })
	}
	found, err := search.Run(ctx)
	if err != nil {
		return err
	}
	for _, refusal := range refusals {
		at, said := a.Root().Location(refusal.Block.Range), "no such object exists"
		if refusal.Err != nil {
			said = refusal.Err.Error()
		}
		if plan.Classify(said).Environment {
			a.Tally.Error(refusal.Address,
				fmt.Sprintf("the import at %s:%d could not be tried: %s", at.File, at.Line, said))
			continue
		}
		a.Tally.Error(refusal.Address, fmt.Sprintf("the import at %s:%d was refused", at.File, at.Line))
		f := result.Finding{
			Kind: result.KindImportFailed, Severity: result.Error, Stage: result.StageImport,
			Resource: refusal.Address, Location: at,
			Summary: "the provider refused to import " + refusal.Target().String(), Detail: said,
		}
		i := slices.IndexFunc(found.Rows, func(row result.Discovery) bool { return row.Address == refusal.Address })
		f.Help = verify.RefusalHelp(a.Session.Config, refusal.Block, said)
		if i >= 0 && found.Rows[i].Outcome == result.Found {
			f.Help = proposal(found.Rows[i])
		} else if i >= 0 && !plan.Classify(said).NoImporter {
			f.Help = strings.TrimSpace(f.Help + " " + proposal(found.Rows[i]))
		}
		a.Tally.Add(f)
	}
	return nil
}

func proposal(row result.Discovery) string {
	switch row.Outcome {
	case result.Found:
		return "The object that this resource describes imports as " + row.ID + ". Put that in the import block."
	case result.Absent:
		return "No existing object fits this resource: " + row.Reason + ". If it is new, delete the import block."
	case result.Ambiguous:
		var candidates []string
		for _, c := range row.Candidates {
			candidates = append(candidates, c.ID)
		}
		return "The search for the right ID was ambiguous: " + row.Reason +
			". Look at " + strings.Join(candidates, ", ") + "."
	}
	return "The right ID could not be searched for: " + row.Reason + "."
}

func reportExisting(a *attempt.Attempt, found *ids.Result) error {
	for _, target := range found.Imports {
		block, err := verify.ImportBlocks([]verify.Target{target})
		if err != nil {
			return err
		}
		a.Tally.Set(result.Resource{Address: target.Address, Status: result.Passed})
		a.Tally.MarkJudged(result.StageImport, target.Address)
		a.Tally.Add(result.Finding{
			Kind: result.KindAlreadyExists, Severity: result.Error, Stage: result.StageImport, Resource: target.Address,
			Summary: "the plan would create it, but its object exists", Detail: strings.TrimSpace(string(block)),
			Help: "Add this import block. `tfroundtrip discover --out FILE` writes them all.",
		})
	}
	return nil
}
