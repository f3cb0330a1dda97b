package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Check is the steps that verify a root module's imports, live or from a recording.
// Its exported fields are as in runner.CheckOptions.
type Check struct {
	All       bool
	Resources []string
	Upgrade   *result.Upgrade
	Discover  bool

	// baseline is the first plan, once there is one.
	baseline *plan.Snapshot
	// pending are the imports that the plan makes, and inState what is imported again.
	pending, inState []string
}

// Steps plans the root module, judges its imports, and tries the upgrade if there is one.
func (c *Check) Steps(ctx context.Context, a *Attempt) (err error) {
	var to string
	if c.Upgrade != nil {
		if _, to, err = ResolveUpgrade(ctx, a.Session, *c.Upgrade); err != nil {
			return err
		}
	} else if !c.reimports() && !c.Discover && len(a.Session.Config.Root.Imports) == 0 {
		a.Result.Reason = "it has no import blocks; --all checks what is in state"
		return nil
	}
	if err := a.StartProviders(ctx); err != nil {
		return err
	}

	a.Clock.Stage("import")
	snapshot, planErr := verify.PlanPending(ctx, a.Root(), &a.Tally, a.State)
	if snapshot == nil {
		return planErr
	}
	if err := c.choose(a, snapshot); err != nil {
		return errors.Join(planErr, err)
	}
	c.baseline, a.Result.UnrelatedChanges = snapshot, snapshot.Unrelated(c.pending)
	if err = c.judge(ctx, a, snapshot); err == nil {
		err = a.findMissingImports(ctx, snapshot, c.Discover, c.Resources)
	}
	a.ApplyRules()
	if err = errors.Join(planErr, err); err != nil || c.Upgrade == nil {
		return err
	}

	var upgraded *plan.Snapshot
	err = a.Upgrade(ctx, c.Upgrade.Provider, to, snapshot, func(after *plan.Snapshot) error {
		upgraded = after
		if len(c.pending) == 0 || len(c.inState) > 0 {
			return a.VerifyImports(ctx, after, slices.Concat(c.inState, c.pending))
		}
		snapshot, planErr := verify.PlanPending(ctx, a.Root(), &a.Tally, a.State)
		if snapshot == nil {
			return planErr
		}
		return errors.Join(planErr, c.judge(ctx, a, snapshot))
	})
	return errors.Join(err, a.adviseUpgrade(ctx, snapshot, upgraded))
}

func (c *Check) judge(ctx context.Context, a *Attempt, snapshot *plan.Snapshot) error {
	imported, err := verify.Pending(ctx, a.Root(), &a.Tally, snapshot, c.pending)
	if err != nil {
		return err
	}
	return a.VerifyImports(ctx, snapshot, c.inState, imported...)
}

func (c *Check) reimports() bool { return c.All || len(c.Resources) > 0 }

// choose picks the imports that are pending, and the resources in state to import again.
func (c *Check) choose(a *Attempt, snapshot *plan.Snapshot) error {
	for _, addr := range snapshot.Addresses() {
		change := snapshot.Changes[addr].Change
		switch {
		case len(c.Resources) > 0 && !slices.ContainsFunc(c.Resources, func(target string) bool { return address.Covers(target, addr) }):
		case change.Importing != nil:
			c.pending = append(c.pending, addr)
		case c.reimports() && snapshot.Resources[addr] != nil && !change.Actions.Delete() && !change.Actions.Forget():
			c.inState = append(c.inState, addr)
		}
	}
	chosen := slices.Concat(c.pending, c.inState, a.Tally.Addresses())
	for _, target := range c.Resources {
		if !slices.ContainsFunc(chosen, func(addr string) bool { return address.Covers(target, addr) }) {
			return fmt.Errorf("%s is neither in state nor the target of an import block", target)
		}
	}
	if len(c.pending)+len(c.inState) == 0 && c.Upgrade == nil {
		a.Result.Reason = "the targets of all its import blocks are in state already; --all checks those"
		if c.All {
			a.Result.Reason = "it has no state and no import blocks"
		}
	}
	return nil
}
