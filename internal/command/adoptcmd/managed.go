package adoptcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/backend"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/overlap"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Managed holds the objects that some root modules manage. The zero value is empty.
type Managed struct {
	owners overlap.Owners
	// states begins with the one that the adoption goes into.
	states []result.ReadState
}

// Read adds the objects of a root module: those in the states of all its workspaces, and those that its
// import blocks name. After an error any object may be managed.
func (m *Managed) Read(ctx context.Context, a *attempt.Attempt) error {
	state, err := stateAfterImports(ctx, a)
	if err != nil {
		return err
	}
	others, err := backend.OtherWorkspaces(ctx, a.Session)
	if err != nil {
		return err
	}
	for _, w := range append([]backend.Workspace{{Name: backend.Selected(a.Session), State: state}}, others...) {
		read := result.ReadState{Root: a.Result.Name, Workspace: w.Name}
		if w.Err == nil {
			read.Objects = len(w.State.Objects())
			w.Err = m.owners.AddState(m.label(read), w.State, a.Session.Config)
		}
		if w.Err != nil {
			return fmt.Errorf("the state of the workspace %s could not be read: %w", w.Name, w.Err)
		}
		m.states = append(m.states, read)
	}
	if len(m.states) == 1+len(others) && len(others) > 0 {
		a.Root().Note("This root has other workspaces, and they read the same files. " +
			"Unless you limit the new blocks to this workspace, each of the others would import the same objects.")
	}
	return nil
}

// label is empty for the first state.
func (m *Managed) label(state result.ReadState) string {
	if len(m.states) == 0 {
		return ""
	}
	return "the root " + state.Root + ", workspace " + state.Workspace
}

// stateAfterImports adds the objects of the pending import blocks to a root's state. One object can have
// several import IDs, so only the import shows which object a block names.
func stateAfterImports(ctx context.Context, a *attempt.Attempt) (*tfstate.State, error) {
	config, inState := a.Session.Config, a.State.Index()
	blocks := slices.DeleteFunc(config.Imports(), func(block tfconfig.Import) bool {
		return lo.HasKey(inState, address.Key(block.Instance))
	})
	if len(blocks) == 0 {
		return a.State, nil
	}
	if err := a.StartProviders(ctx); err != nil {
		return nil, err
	}
	a.Clock.Stage("import")
	lacksResource := slices.ContainsFunc(blocks, func(b tfconfig.Import) bool { return config.Resource(b.To) == nil })
	request := plan.Request{State: a.State, NoRefresh: true, GenerateConfig: lacksResource}
	snapshot, run, err := a.Root().PlanAndShow(ctx, request)
	if err != nil {
		return nil, err
	} else if !run.Failed {
		return snapshot.State, nil
	}
	// A plan that fails for another reason may still have made every import.
	if snapshot != nil {
		imported := snapshot.State.Index()
		instances, err := verify.ExpandImports(ctx, a.Root(), snapshot.State, blocks)
		isImported := func(imp verify.ImportInstance) bool { return lo.HasKey(imported, address.Key(imp.Address)) }
		if err == nil && lo.EveryBy(instances, isImported) {
			return snapshot.State, nil
		}
	}
	return nil, fmt.Errorf("its import blocks could not be planned: %w", planFailure(ctx, a, run))
}

func planFailure(ctx context.Context, a *attempt.Attempt, run plan.Run) error {
	if len(run.Crashes) > 0 {
		return errors.New("a provider crashed: " + run.Crashes[0].Report.Message)
	}
	a.Root().LearnSecrets(ctx)
	return errors.New(plan.Explain(run.Problems))
}
