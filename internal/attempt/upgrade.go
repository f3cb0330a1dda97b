package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// ImportStep repeats the imports after a change of provider, given the new provider's plan.
type ImportStep func(after *plan.Snapshot) error

// ErrSameRelease is the error of an upgrade to the release that is in use.
var ErrSameRelease = errors.New("there is no upgrade to check, since the release in use is already")

// ResolveUpgrade installs the new release before anything is created, and gives
// the exact choices for both.
func ResolveUpgrade(ctx context.Context, s *session.Session, upgrade result.Upgrade) (from, to string, err error) {
	current, err := s.Provider(upgrade.Provider)
	if err != nil {
		return "", "", err
	}
	if to, err = s.Fetch(ctx, upgrade.Provider, upgrade.To); err != nil {
		return "", "", err
	}
	if from = s.Choice(current); from == to && upgrade.From == "" {
		return from, to, fmt.Errorf("%w %s; name the old release with --from", ErrSameRelease, to)
	}
	return from, to, nil
}

// Upgrade verifies the objects of before with another release, and marks each
// finding as new, fixed or unchanged against those made so far.
func (a *Attempt) Upgrade(ctx context.Context, provider, choice string, before *plan.Snapshot, imports ImportStep) (err error) {
	old, t := a.Tally, &a.Tally
	a.Tally = verify.Tally{}
	a.Result.Upgrade, err = a.switchProvider(ctx, provider, choice, &old, before, imports)
	// The destroy may switch back to the old release.
	a.Result.Providers = a.Session.Versions()
	for _, addr := range before.Addresses() {
		if t.Status(addr) == "" && before.Resources[addr] != nil && t.Judged(addr, result.StageUpgrade) {
			t.Set(result.Resource{Address: addr, Status: result.Passed})
		}
	}
	a.ApplyRules()
	earlier := slices.DeleteFunc(slices.Clone(old.Findings), func(f result.Finding) bool { return f.Kind == result.KindStaleRule })
	t.Findings = compare.Findings(earlier, t.Findings, func(f result.Finding) bool {
		return f.Kind == result.KindStaleRule || t.Status(f.Resource) != result.Errored && t.Judged(f.Resource, f.Stage)
	})
	return err
}

// TryRelease gives the result of one release on objects that exist already, and
// leaves the attempt's own verdicts as they are. created has those of the apply.
func (a *Attempt) TryRelease(ctx context.Context, provider, choice string, created *verify.Tally, before *plan.Snapshot) (*result.Scenario, error) {
	defer func(own verify.Tally) { a.Tally = own }(a.Tally)
	a.Tally = verify.Tally{}
	ran, err := a.switchProvider(ctx, provider, choice, created, before, a.ImportAll(ctx))
	if err != nil && !errors.Is(err, verify.ErrStoppedByFinding) {
		return nil, errors.New(a.Session.Secrets.Scrub(err.Error()))
	}
	// Schemas were compared with the release tried last, which means nothing here.
	a.Tally.Findings = slices.DeleteFunc(a.Tally.Findings, func(f result.Finding) bool { return f.Kind == result.KindSchemaChange })
	a.ApplyRules()
	outcome := result.Scenario{Upgrade: ran, Providers: a.Session.Versions()}
	a.Tally.Fill(&outcome)
	a.Session.LocateAndRedact(&outcome)
	return new(a.Settle(outcome)), nil
}

// ImportAll is the step that imports every resource of a plan again.
func (a *Attempt) ImportAll(ctx context.Context) ImportStep {
	return func(baseline *plan.Snapshot) error { return a.VerifyImports(ctx, baseline, baseline.Addresses()) }
}

// switchProvider swaps a provider, plans the state of before with it, and repeats
// the imports. old has the verdicts of the release before.
func (a *Attempt) switchProvider(ctx context.Context, name, choice string, old *verify.Tally, before *plan.Snapshot, imports ImportStep) (*result.Upgrade, error) {
	s, t := a.Session, &a.Tally
	a.Clock.Stage("upgrade")
	from, err := s.Provider(name)
	if err != nil {
		return nil, err
	}
	source := tfconfig.Name(from.Source)
	ran := &result.Upgrade{Provider: source, From: s.Versions()[source]}
	oldSchemas, err := s.Schemas(ctx)
	if err != nil {
		return nil, err
	}
	var after *plan.Snapshot
	defer func() { verify.CarryOver(old, t, after) }()
	if _, err := s.UseProvider(ctx, name, choice); err != nil {
		return nil, a.crashAtStart(result.StageUpgrade, err)
	}
	ran.To = s.Versions()[source]
	schemas, err := s.Schemas(ctx)
	if err != nil {
		return ran, err
	}
	t.Findings = append(t.Findings, verify.SchemaChanges(s.Config, oldSchemas[from.Source.String()], schemas[from.Source.String()])...)
	after, err = verify.Upgrade(ctx, a.Root(), t, before)
	if a.RepairsUpgrade && (err == nil || errors.Is(err, verify.ErrStoppedByFinding)) {
		if repaired, repairErr := a.Repair(ctx, result.StageUpgrade, before, before.State); repairErr != nil {
			return ran, repairErr
		} else if repaired {
			after, err = verify.Upgrade(ctx, a.Root(), t, before)
		}
	}
	if err != nil {
		return ran, err
	}
	return ran, imports(after)
}
