package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Upgrade applies each scenario with one release of a provider, and tells what
// another release breaks or fixes. From and To are each a version, "latest" or
// the path of a local build; an empty From is what the lock file or the pin says.
func Upgrade(ctx context.Context, upgrade result.Upgrade, suite Suite, options Options) (*result.Report, error) {
	if upgrade.To == "" {
		return nil, errors.New("an upgrade needs the version to go to")
	}
	w, err := openShared(options)
	if err != nil {
		return nil, err
	}
	defer w.close()
	suite.provider = upgrade.Provider
	sel, err := w.selectJobs(suite)
	if err != nil {
		return nil, err
	}
	report, err := w.runSuite(ctx, "upgrade", sel, func(ctx context.Context, j *job) result.Scenario {
		return w.upgrade(ctx, j.with(upgrade.Provider, upgrade.From), upgrade)
	})
	if err == nil {
		report.Upgrade = &upgrade
	}
	return report, err
}

func (w *shared) upgrade(ctx context.Context, j *job, upgrade result.Upgrade) result.Scenario {
	if j.scenario.Recording {
		return w.replay(ctx, j, &upgrade)
	}
	f := w.newFixture(j)
	f.within(ctx, func(ctx context.Context) error {
		from, to, err := resolveUpgrade(ctx, f.session, upgrade)
		if err != nil {
			return err
		}
		f.destroyWith(upgrade.Provider, from, to)
		before, err := f.create(ctx)
		if err == nil && !before.Partial {
			err = f.verifyImports(ctx, &f.tally, before)
		}
		if err != nil && !errors.Is(err, verify.ErrStoppedByFinding) {
			return err
		} else if err != nil || before.Partial {
			return errors.New("the old release cannot create and plan the whole fixture, so its upgrade cannot be verified")
		}
		f.applyRules(&f.tally)

		old := f.tally
		f.tally = verify.Tally{}
		f.result.Upgrade, err = switchProvider(ctx, f.session, upgrade.Provider, to, &old, &f.tally, before, func(after *verify.Snapshot) error {
			return f.verifyImports(ctx, &f.tally, after)
		})
		f.applyRules(&f.tally)
		markChanges(&old, &f.tally)
		f.result.Providers = f.session.Versions()
		return err
	})
	return f.finish()
}

// resolveUpgrade installs the new release before anything is created, and gives
// the exact choices for both.
func resolveUpgrade(ctx context.Context, s *session.Session, upgrade result.Upgrade) (from, to string, err error) {
	current, err := s.Provider(upgrade.Provider)
	if err != nil {
		return "", "", err
	}
	if to, err = s.Fetch(ctx, upgrade.Provider, upgrade.To); err != nil {
		return "", "", err
	}
	if from = s.Choice(current); from == to && upgrade.From == "" {
		s.Note(fmt.Sprintf("Both sides ran %s, since the configuration asks for that already; name the old release with --from.", to))
	}
	return from, to, nil
}

// destroyWith has the fixture destroyed by the first of some releases that can.
// Plans write no state, so it stays as the release that applied left it.
func (f *fixture) destroyWith(provider string, choices ...string) {
	for _, choice := range choices {
		f.destroyers = append(f.destroyers, func(ctx context.Context) error {
			_, err := f.session.UseProvider(ctx, provider, choice)
			return err
		})
	}
}

// switchProvider swaps the provider, judges the upgrade of the state in before, and
// has imports try the imports again. It enters all in t.
func switchProvider(ctx context.Context, s *session.Session, name, choice string, old, t *verify.Tally, before *verify.Snapshot,
	imports func(after *verify.Snapshot) error) (*result.Upgrade, error) {
	s.Clock.Stage("upgrade")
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
	var after *verify.Snapshot
	defer func() { verify.CarryOver(old, t, after) }()
	if _, err := s.UseProvider(ctx, name, choice); err != nil {
		return nil, startFailure(t, result.StageUpgrade, err)
	}
	ran.To = s.Versions()[source]
	schemas, err := s.Schemas(ctx)
	if err != nil {
		return ran, err
	}
	t.Findings = append(t.Findings, verify.SchemaChanges(oldSchemas[from.Source.String()], schemas[from.Source.String()])...)
	if after, err = verify.Upgrade(ctx, s, t, before); err != nil {
		return ran, err
	}
	return ran, imports(after)
}

// markChanges marks the findings of t against those of old, and adds the fixed ones.
func markChanges(old, t *verify.Tally) {
	earlier := slices.DeleteFunc(slices.Clone(old.Findings), func(f result.Finding) bool { return f.Kind == result.KindStaleRule })
	t.Findings = compare.Findings(earlier, t.Findings, func(f result.Finding) bool {
		return f.Kind == result.KindStaleRule || t.Status(f.Resource) != result.Errored && t.Judged(f.Resource, f.Stage)
	})
}
