// Package checkcmd holds the steps of the commands that read a root module: check, with its
// --fix and --discover, and what discover and generate need to write a file for one.
package checkcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/ids"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Check is the steps that verify a root module's imports, live or from a recording.
// runner.CheckOptions documents the first five fields.
type Check struct {
	All       bool
	Resources []string
	Upgrade   *result.Upgrade
	Discover  bool
	NoChanges bool
	// Against, if set, is the root as it is at a git reference. Compare must then follow Steps.
	Against *roots.Exported
	// OtherRoots, if set, reads the states of the other roots of the check.
	OtherRoots func() []ids.OtherState

	// FirstPlan is the plan of the root module as written, once there is one.
	FirstPlan *plan.Snapshot
	// pending are the imports that the plan makes, and inState what is imported again.
	pending, inState []string
	// own is the engine's answer to the root as written, and reference that to the root at Against.
	own       *verify.OwnPlan
	reference *reference
	// compared is FirstPlan, once it is compared with another plan.
	compared *verify.ConfiguredPlan
}

// Steps plans the root module, judges its imports, and tries the upgrade if there is one.
func (c *Check) Steps(ctx context.Context, a *attempt.Attempt) (err error) {
	var to string
	switch {
	case c.Upgrade != nil:
		_, to, err = attempt.ResolveUpgrade(ctx, a.Session, *c.Upgrade)
		if errors.Is(err, attempt.ErrSameRelease) {
			return fmt.Errorf("%w %s; name the old release with --provider %s=VERSION", attempt.ErrSameRelease, to, c.Upgrade.Provider)
		} else if err != nil {
			return err
		}
	case c.NoChanges && (a.Targeted || a.SkipsRefresh):
		return errors.New("a plan with -target, -exclude or -refresh=false cannot show that nothing changes; take that argument out")
	case !c.reimports() && !c.Discover && !c.NoChanges && len(a.Session.Config.Imports()) == 0 &&
		!verify.HasPendingMoves(a.Session.Config, a.State):
		a.Result.Reason = "it has no import blocks; --all checks what is in state"
		return nil
	}
	if err := a.StartProviders(ctx); err != nil {
		return err
	}

	a.Clock.Stage("import")
	own, err := c.planOwn(ctx, a, to)
	if err != nil {
		return err
	}
	if err := c.choose(a, own.Snapshot); err != nil {
		return errors.Join(own.Err, err)
	}
	c.FirstPlan, a.RepairsUpgrade = own.Snapshot, c.Upgrade != nil
	var empty []verify.EmptyImport
	if err = c.judge(ctx, a, own); err == nil && c.Upgrade == nil {
		verify.RequireNoReplacement(&a.Tally, own.Snapshot, c.inState)
		empty, err = c.judgeSkipped(ctx, a, own)
	}
	if err == nil && own.Err == nil {
		err = reportUntargeted(ctx, a, own.Snapshot, c.covers)
	}
	if err == nil {
		err = findMissingImports(ctx, a, own.Snapshot, c)
	}
	a.ApplyRules()
	verify.RequireAbsent(&a.Tally, empty, a.Result.Discovered)
	if err = errors.Join(own.Failure(&a.Tally), err); err != nil || c.Upgrade == nil {
		return err
	}
	var upgraded *plan.Snapshot
	before := withStoredObjects(own.Snapshot, a.State)
	err = a.Upgrade(ctx, c.Upgrade.Provider, to, before, func(after *plan.Snapshot) error {
		upgraded = after
		return c.repeatImports(ctx, a, after)
	})
	return errors.Join(err, a.AdviseUpgrade(ctx, before, upgraded))
}

// withStoredObjects gives a plan whose state has the objects as they are stored. A new release
// will read those, and the old release's refresh may have changed their form, as from null to [].
func withStoredObjects(snapshot *plan.Snapshot, stored *tfstate.State) *plan.Snapshot {
	var addresses []string
	var objects []tfstate.Object
	index := stored.Index()
	for _, addr := range snapshot.Addresses() {
		object, isStored := index[address.Key(addr)]
		rc := snapshot.Changes[addr]
		if isStored && snapshot.Resources[addr] != nil && rc.PreviousAddress == "" && rc.Change.Importing == nil {
			addresses, objects = append(addresses, addr), append(objects, object)
		}
	}
	copied := *snapshot
	copied.State = snapshot.State.Without(addresses...).With(objects...)
	return &copied
}

// planOwn plans the root as written. If an upgrade is why that is refused, it gives the plan
// that shows what lies behind the refusal. to is the new release of Upgrade.
func (c *Check) planOwn(ctx context.Context, a *attempt.Attempt, to string) (_ *verify.OwnPlan, err error) {
	c.own, err = verify.PlanAsWritten(ctx, a.Root(), &a.Tally, a.State)
	a.Result.PlanFailed = c.own != nil && c.own.Failed() && c.Upgrade == nil
	switch {
	case !c.own.IsRefused():
	case c.Against != nil:
		return c.planBehindRefusals(ctx, a, err)
	case c.Upgrade != nil && c.own.Run.File == "" && !c.reimports() && !a.Targeted && !a.SkipsRefresh:
		return c.planWithNewRelease(ctx, a, to)
	}
	return c.own, err
}

// planWithNewRelease is for a root that has been edited for the new release, so that the old one
// refuses it. With no plan to compare with, it goes on as --no-changes does.
func (c *Check) planWithNewRelease(ctx context.Context, a *attempt.Attempt, to string) (*verify.OwnPlan, error) {
	from := a.Session.Versions()
	provider, err := a.Session.UseProvider(ctx, c.Upgrade.Provider, to)
	if err != nil {
		return nil, err
	}
	name := tfconfig.Name(provider.Source)
	a.Result.Upgrade = &result.Upgrade{Provider: name, From: from[name], To: a.Session.Versions()[name]}
	a.Session.Note("The present release refuses the configuration, so only the new one planned it. " +
		"Every change in that plan is reported, whether it comes from the upgrade or not.")
	c.Upgrade, c.NoChanges, a.Tally = nil, true, verify.Tally{}
	return c.planOwn(ctx, a, to)
}

// Record runs the steps, and saves their calls even if they find faults. The recording may be nil.
func (c *Check) Record(ctx context.Context, a *attempt.Attempt, r *attempt.Recording) error {
	if r == nil {
		return c.Steps(ctx, a)
	}
	if err := r.BeginCheck(ctx, a, c.All, c.Resources); err != nil {
		return err
	}
	err := c.Steps(ctx, a)
	if c.FirstPlan == nil || ctx.Err() != nil {
		return err
	}
	return errors.Join(err, r.SaveCheck(ctx, a, c.FirstPlan, c.pending, c.inState))
}

// judge takes the verdicts from the root's own plan. The plans that follow only add to them.
func (c *Check) judge(ctx context.Context, a *attempt.Attempt, own *verify.OwnPlan) error {
	imported, others := own.Judge(&a.Tally, c.pending)
	var changed []verify.Imported
	if c.Upgrade == nil {
		changed, others = own.JudgeChanges(&a.Tally, verify.Scope{All: c.NoChanges, Root: a.Root(), Covers: c.covers}, others)
		defer a.Tally.PassJudged()
	}
	if c.Against != nil && !own.Failed() {
		others = c.sortOutOld(ctx, a, changed, others)
	}
	verify.SetOtherChanges(&a.Result, others)
	if err := own.ExplainCauses(ctx, a.Root(), &a.Tally, imported); err != nil {
		return err
	}
	return a.VerifyImports(ctx, own.Snapshot, c.inState, append(imported, changed...)...)
}

// judgeSkipped reports the import blocks that the plan does not act on, and returns those that are empty.
func (c *Check) judgeSkipped(ctx context.Context, a *attempt.Attempt, own *verify.OwnPlan) ([]verify.EmptyImport, error) {
	skipped := verify.SkippedImports{Root: a.Root(), Snapshot: own.Snapshot, State: a.State, Rules: a.Rules, Variables: a.Variables}
	if err := skipped.Run(ctx, &a.Tally, c.covers); err != nil || own.Snapshot.Partial {
		return nil, err
	}
	empty, err := skipped.FindEmpty(ctx, &a.Tally, c.covers)
	if len(empty) > 0 && len(c.pending)+len(c.inState) == 0 {
		a.Result.Reason = "it imports nothing: " + empty[0].String()
	}
	return empty, err
}

// repeatImports judges the same imports with a new provider release, whose plan is after.
func (c *Check) repeatImports(ctx context.Context, a *attempt.Attempt, after *plan.Snapshot) error {
	if len(c.pending) == 0 {
		return a.VerifyImports(ctx, after, c.inState)
	}
	own, err := verify.PlanAsWritten(ctx, a.Root(), &a.Tally, a.State)
	if err != nil {
		return err
	}
	err = c.judge(ctx, a, own)
	return errors.Join(own.Failure(&a.Tally), err)
}

func (c *Check) covers(addr string) bool { return covers(c.Resources, addr) }

// covers reports whether an address is among those of --resource. Without that flag, all are.
func covers(limits []string, addr string) bool {
	return len(limits) == 0 || slices.ContainsFunc(limits, func(limit string) bool { return address.Covers(limit, addr) })
}

func (c *Check) reimports() bool { return c.All || len(c.Resources) > 0 }

// choose picks the imports that are pending, and the resources in state to import again.
func (c *Check) choose(a *attempt.Attempt, snapshot *plan.Snapshot) error {
	for _, addr := range snapshot.Addresses() {
		change := snapshot.Changes[addr].Change
		switch {
		case !c.covers(addr):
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
	if len(c.pending)+len(c.inState) == 0 && c.Upgrade == nil && !c.NoChanges {
		a.Result.Reason = "the targets of all its import blocks are in state already; --all checks those"
		if c.All {
			a.Result.Reason = "it has no state and no import blocks"
		}
	}
	return nil
}
