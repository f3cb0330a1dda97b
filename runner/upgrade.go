package runner

import (
	"cmp"
	"context"
	"errors"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/runcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Upgrade applies each scenario with one release of a provider, and tells what
// another release breaks or fixes. From and To are each a version, "latest" or
// the path of a local build; an empty From is what the lock file or the pin says.
func Upgrade(ctx context.Context, upgrade result.Upgrade, suite Suite, options Options) (*result.Report, error) {
	if upgrade.To == "" {
		return nil, errors.New("an upgrade needs the version to upgrade to; give it with --to")
	}
	if options.rehearses() {
		return nil, errRehearseUpgrade
	}
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	suite.provider = upgrade.Provider
	sel, err := c.selectJobs(suite)
	if err != nil {
		return nil, err
	}
	report, err := c.runJobs(ctx, result.CommandUpgrade, sel, func(ctx context.Context, j *job) result.Scenario {
		return c.upgrade(ctx, j.with(upgrade.Provider, upgrade.From), upgrade)
	})
	if err == nil {
		report.Upgrade = &upgrade
	}
	return report, err
}

func (c *command) upgrade(ctx context.Context, j *job, upgrade result.Upgrade) result.Scenario {
	if j.Scenario.Recording {
		recorded := j.Recorded
		recorded.Upgrade = &upgrade
		return runcmd.Replay(ctx, c.Shared, j.Spec, recorded)
	}
	live, triedNew := j.Live(), false
	scenario := c.Run(ctx, j.Spec, live, func(ctx context.Context, a *attempt.Attempt) error {
		from, to, err := attempt.ResolveUpgrade(ctx, a.Session, upgrade)
		if err != nil {
			return err
		}
		live.DestroyWith(upgrade.Provider, from, to)
		before, err := live.Create(ctx)
		if err == nil && !before.Partial {
			err = a.VerifyImports(ctx, before, before.Addresses())
		}
		if err != nil && !errors.Is(err, verify.ErrStoppedByFinding) {
			return err
		} else if err != nil || before.Partial {
			return errOldReleaseFails
		}
		a.ApplyRules()
		triedNew = true
		hadNoImporter := a.Tally.NoImporter
		err = a.Upgrade(ctx, upgrade.Provider, to, before, a.ImportAll(ctx))
		compare.ExcuseNewImporters(a.Tally.Findings, hadNoImporter)
		return err
	})
	if !triedNew {
		// The findings are those of the old release, so none of them is new.
		for i := range scenario.Findings {
			scenario.Findings[i].Change = result.Unchanged
		}
		scenario.Status, scenario.Reason = result.Errored, cmp.Or(scenario.Reason, errOldReleaseFails.Error())
	}
	return scenario
}

var errOldReleaseFails = errors.New("the old release cannot create and plan all of the scenario's resources, so the new release was not tried")
