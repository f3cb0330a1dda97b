package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// OwnPlan is the plan of a root module as its user wrote it.
type OwnPlan struct {
	WholePlan
	// Err says why the plan failed, where no finding or status does. The imports
	// that are in Snapshot can be judged all the same.
	Err error
	// Run is the engine's answer.
	Run plan.Run

	failed bool
	// protected are the refusals of prevent_destroy.
	protected []plan.Problem
}

// PlanAsWritten plans a root module with its own import blocks and arguments. It
// returns an error if there is no plan to judge, and then only Run is set, if that.
func PlanAsWritten(ctx context.Context, root *plan.Root, t *Tally, state *tfstate.State) (*OwnPlan, error) {
	request := plan.Request{State: state, AsWritten: true}
	run, err := root.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	own := &OwnPlan{failed: run.Failed}
	own.protected = slices.DeleteFunc(slices.Clone(run.Problems), func(p plan.Problem) bool { return !p.PreventDestroy })
	if len(own.protected) > 0 {
		// The refused plan leaves out all that depends on the protected resources.
		request.AllowDestroy = true
		if run, err = root.Plan(ctx, request); err != nil {
			return nil, err
		}
	}
	for i := range run.Crashes {
		nameImportCulprits(root.Config.Imports(), state, &run.Crashes[i])
	}
	own.Run = run
	snapshot, err := showRun(ctx, root, request, run)
	if err != nil {
		return own, err
	}
	// An error of an import or of a new resource spoils no other verdict in a saved plan.
	var outsideState []plan.Problem
	outsideState, run.Problems = lo.FilterReject(run.Problems, func(p plan.Problem, _ int) bool {
		return snapshot != nil && snapshot.Resources[p.Resource] == nil && !p.BrokenProtocol
	})
	if len(outsideState) > 0 {
		root.LearnSecrets(ctx)
		own.Err = suggestGenerate(root, errors.New("the plan failed: "+plan.Explain(outsideState)))
	}
	if own.Snapshot, err = tallyRun(ctx, root, t, result.StageImport, request, run, snapshot); err != nil {
		return own, suggestGenerate(root, err)
	}
	own.Graph = sync.OnceValue(func() *depgraph.Graph { return graphOf(root, own.Snapshot) })
	return own, nil
}

// graphOf keeps the expressions, which take much memory, only if there are new objects whose names they may tell.
func graphOf(root *plan.Root, snapshot *plan.Snapshot) *depgraph.Graph {
	creates := func(d plan.Delta) bool { return d.Action == plan.Create || d.Action == plan.Replace }
	if snapshot != nil && slices.ContainsFunc(lo.Values(snapshot.Deltas), creates) {
		return depgraph.WithExpressions(root.Config, snapshot.Plan.Variables)
	}
	return depgraph.FromConfig(root.Config)
}

func suggestGenerate(root *plan.Root, err error) error {
	if slices.ContainsFunc(root.Config.Root.Imports, func(imp tfconfig.Import) bool { return root.Config.Resource(imp.To) == nil }) {
		return errors.Join(err, errors.New("`tfroundtrip generate --out FILE` writes the configuration that import blocks lack"))
	}
	return err
}

// IsRefused reports whether the plan fails only on errors that name lines of the configuration. It takes nil.
func (p *OwnPlan) IsRefused() bool {
	return p != nil && len(p.Run.Problems) > 0 && len(p.Run.Crashes) == 0 &&
		!slices.ContainsFunc(p.Run.Problems, func(p plan.Problem) bool { return !IsRefusal(p) })
}

// Failed reports whether the engine refused the plan.
func (p *OwnPlan) Failed() bool { return p.failed }

// Failure says why the plan failed, unless findings that fail the check say so. It
// comes after the expect and ignore blocks, which cannot make a failed plan pass.
func (p *OwnPlan) Failure(t *Tally) error {
	if !p.failed {
		return nil
	}
	unreported := slices.DeleteFunc(slices.Clone(p.protected), func(refusal plan.Problem) bool { return p.noteRefusal(t, refusal) })
	clean := !slices.ContainsFunc(t.Findings, func(f result.Finding) bool { return f.Severity == result.Error }) && p.Err == nil
	const fails = "the root's own plan fails, so nothing can be applied"
	switch {
	case len(unreported) > 0 && clean && len(p.Snapshot.Importing()) > 0:
		return errors.New("the imports are clean, but " + fails + ":\n" + plan.Explain(unreported))
	case len(unreported) > 0:
		return errors.Join(p.Err, errors.New(fails+":\n"+plan.Explain(unreported)))
	case p.Err != nil:
		return p.Err
	case slices.ContainsFunc(t.Findings, func(f result.Finding) bool { return f.Fails(result.Error) }),
		slices.ContainsFunc(t.Addresses(), func(addr string) bool { return t.Status(addr) == result.Errored }):
		return nil
	}
	return errors.New(fails)
}

// noteRefusal adds a refusal to the findings on its resource, and reports whether
// failing findings cover every instance that it may be for.
func (p *OwnPlan) noteRefusal(t *Tally, refusal plan.Problem) (covered bool) {
	const note = "The plan fails on this, as prevent_destroy is set."
	reported := map[string]bool{}
	for i := range t.Findings {
		f := &t.Findings[i]
		destroyed := f.Kind == result.KindReplace || f.Kind == result.KindKnockOn && f.Severity == result.Error ||
			f.Stage == result.StagePlan && f.Action == string(plan.Delete)
		if destroyed && f.Fails(result.Error) && refusal.Resource != "" && address.Covers(refusal.Resource, f.Resource) {
			reported[f.Resource] = true
			if !strings.HasSuffix(f.Detail, note) {
				f.Detail = strings.TrimSpace(f.Detail + "\n" + note)
			}
		}
	}
	for addr, delta := range p.Snapshot.Deltas {
		if delta.Action.Destroys() && !reported[addr] && address.Covers(refusal.Resource, addr) {
			return false
		}
	}
	return len(reported) > 0
}

// nameImportCulprits finds the import blocks behind the calls that crashed: an import, or the
// read that follows it. The engine's errors for those have no address.
func nameImportCulprits(imports []tfconfig.Import, state *tfstate.State, c *plan.Crash) {
	named := len(c.Culprits) > 0
	for _, call := range c.Calls {
		inState := func(o tfstate.Object) bool { return o.Type() == call.TypeName && o.ID() == call.ObjectID }
		afterImport := call.Method == "ReadResource" && !named && !slices.ContainsFunc(state.Objects(), inState)
		if call.Role != crash.Culprit || call.Method != "ImportResourceState" && !afterImport {
			continue
		}
		ofType := slices.DeleteFunc(slices.Clone(imports), func(imp tfconfig.Import) bool {
			_, local := address.Split(imp.To)
			return !strings.HasPrefix(local, call.TypeName+".")
		})
		blocks := slices.DeleteFunc(slices.Clone(ofType), func(imp tfconfig.Import) bool {
			return imp.ID != "" && imp.ID != cmp.Or(call.ImportID, call.ObjectID)
		})
		if len(ofType) == 1 && afterImport {
			blocks = ofType // An object's id need not be its import ID.
		}
		if len(blocks) == 1 {
			c.Culprits = append(c.Culprits, cmp.Or(blocks[0].Instance, blocks[0].To))
		}
	}
}
