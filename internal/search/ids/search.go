// Package ids finds the existing objects that a configuration describes, and their
// import IDs. It only reads.
//
// It plans the root module, and asks the provider for candidates for each planned
// create and whether they fit. Then it plans again with the matches imported, which
// makes the arguments of their dependents known. A wrong match is worse than none,
// since the next apply would change somebody else's object.
package ids

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// parallelism is the engines' own default for calls to providers.
	parallelism = 10
	importsFile = "zz_tfroundtrip_discovered.tf"
)

// Search looks for the objects of one root module's planned creates. Close it after use.
type Search struct {
	*plan.Root
	Providers protocol.Providers
	// Tally takes the crashes of the engine's plans.
	Tally *verify.Tally
	State *tfstate.State
	// Refreshed says that State comes from a plan. It then holds what the root's own
	// import blocks gave, and those blocks are left out.
	Refreshed bool
	// Wanted, if set, limits the search to some addresses.
	Wanted func(addr string) bool
	// OtherStates, if set, reads the states whose objects belong to somebody else.
	OtherStates func(context.Context) ([]OtherState, error)

	sources *depgraph.Search
	readers map[string]*cloud.Reader
	// aliases has the provider configuration of each instance whose values do not tell it.
	aliases map[string]string
	clients []*protocol.Client

	entries map[string]*entry
	// instances has the addresses of the entries, by block.
	instances map[string][]string
	// unsearched has the blocks that get a new object which is not looked for, with the planned action.
	unsearched map[string]string
	// owners has the objects of the root's state and the matches, and elsewhere those of the other states.
	owners, elsewhere cloud.Owners
	// unreadState says why elsewhere may be incomplete.
	unreadState error
	// contested objects fit two resources, and go to neither. Learning of one undoes
	// a match that others may rest on, which sets mustRestart.
	contested   cloud.Owners
	mustRestart bool
}

// Result is the outcome of a search.
type Result struct {
	// Rows has one for each instance that was looked for, in order.
	Rows []result.Discovery
	// Imports has a target for each row that is found.
	Imports []verify.Target
	// Problems are the errors of the last plan, which may have left instances out.
	Problems []plan.Problem
}

// Run searches until no plan makes more known.
func (s *Search) Run(ctx context.Context) (*Result, error) {
	s.contested = cloud.Owners{}
	for {
		s.entries, s.mustRestart = map[string]*entry{}, false
		problems, err := s.planAndMatch(ctx)
		if err != nil {
			return nil, err
		}
		if s.mustRestart {
			continue
		}
		found := &Result{Problems: problems}
		for _, e := range s.sortedEntries() {
			// A provider's error may quote a secret, and a reason must stay on one line in a comment.
			e.row.Reason = strings.Join(strings.Fields(s.Secrets.Scrub(e.row.Reason)), " ")
			found.Rows = append(found.Rows, e.row)
		}
		found.Imports = s.imports()
		return found, nil
	}
}

// Close ends the connections to providers.
func (s *Search) Close() {
	for _, client := range s.clients {
		client.Close()
	}
}

func (s *Search) planAndMatch(ctx context.Context) ([]plan.Problem, error) {
	request := s.firstRequest()
	for {
		snapshot, run, err := s.planCreates(ctx, request)
		if err != nil {
			return nil, err
		}
		if s.elsewhere == nil && len(s.entries) > 0 {
			s.readOtherStates(ctx)
		}
		// An instance with unknown arguments is listed only when no plan can tell more.
		matched := s.match(ctx, func(e *entry) bool { return !e.isWaiting() })
		if !matched && !s.mustRestart {
			matched = s.match(ctx, func(*entry) bool { return true }) || s.inheritAbsence(ctx)
		}
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		if s.mustRestart || !matched {
			return run.Problems, nil
		}
		if !slices.ContainsFunc(s.open(), (*entry).isWaiting) && !run.Failed {
			s.inheritAbsence(ctx)
			return run.Problems, nil
		}
		if request, err = s.nextRequest(snapshot); err != nil {
			return nil, err
		}
	}
}

func (s *Search) firstRequest() plan.Request {
	request := plan.Request{State: s.State, NoRefresh: s.Refreshed}
	if s.Refreshed {
		request.Edits = plan.RemoveImports(s.Config.Root.Imports)
	}
	return request
}

// nextRequest imports the matches into the last plan's state. A match that would
// change is held as it is, or else its values would be unknown to its dependents.
func (s *Search) nextRequest(last *plan.Snapshot) (plan.Request, error) {
	blocks, err := verify.ImportBlocks(s.imports())
	changing := map[*tfconfig.Resource]string{}
	for addr, e := range s.entries {
		if e.match != nil && (len(e.match.changes) > 0 || e.match.fit != exact) {
			changing[s.Config.Resource(addr)] = addr
		}
	}
	for addr, delta := range last.Deltas {
		// Holding a managed object that is to be replaced would lead the search to its old children.
		if s.entries[addr] == nil && delta.Action == plan.Replace {
			delete(changing, s.Config.Resource(addr))
		}
	}
	request := s.firstRequest()
	request.State, request.NoRefresh = last.State, true
	request.Files = verify.Freeze(s.Root, slices.Sorted(maps.Values(changing)))
	request.Files[filepath.Join(s.Config.Root.Dir, importsFile)] = blocks
	return request, err
}

// match searches for the open instances, and reports whether it found any. mayList
// says for which to continue to a listing when no lookup gives an answer.
func (s *Search) match(ctx context.Context, mayList func(*entry) bool) (matched bool) {
	var searches errgroup.Group
	searches.SetLimit(parallelism)
	open := slices.DeleteFunc(s.open(), func(e *entry) bool { return e.resource == nil })
	for _, e := range open {
		if e.findings == nil && !e.listed {
			e.listed = mayList(e)
			searches.Go(func() error {
				e.search(ctx)
				return nil
			})
		}
	}
	_ = searches.Wait() // Each entry keeps its own error.

	// A match takes its object from the others' candidates, which may leave one of them with one.
	for again := true; again; {
		again = false
		for _, e := range open {
			if e.match == nil {
				s.decide(e)
				again = again || e.match != nil
			}
		}
		matched = matched || again
	}
	return matched
}

func (s *Search) sortedEntries() []*entry {
	return slices.SortedFunc(maps.Values(s.entries), func(a, b *entry) int {
		return address.Compare(a.row.Address, b.row.Address)
	})
}

// open lists the instances that have no match yet.
func (s *Search) open() []*entry {
	return slices.DeleteFunc(s.sortedEntries(), func(e *entry) bool { return e.match != nil })
}

func (s *Search) imports() (targets []verify.Target) {
	for _, e := range s.sortedEntries() {
		if e.match == nil {
			continue
		}
		target := verify.Target{Address: e.row.Address, Method: verify.ByID, ID: e.match.target.ID}
		if target.ID == "" {
			target.Method, target.Identity = verify.ByIdentity, []byte(e.match.target.String())
		}
		targets = append(targets, target)
	}
	return targets
}

// Text gives the import blocks as a file.
func (r *Result) Text() ([]byte, error) {
	text := []byte("# Written by tfroundtrip discover. You can delete this file once the imports are applied.\n")
	rows := lo.KeyBy(r.Rows, func(row result.Discovery) string { return row.Address })
	var errs []error
	for _, target := range r.Imports {
		text = append(text, '\n')
		if caution := rows[target.Address].Reason; caution != "" {
			text = fmt.Appendf(text, "# Check that this object is yours: %s.\n", caution)
		}
		block, err := verify.ImportBlocks([]verify.Target{target})
		text, errs = append(text, block...), append(errs, err)
	}
	return text, errors.Join(errs...)
}
