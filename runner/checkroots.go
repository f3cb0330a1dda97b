package runner

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Roots chooses the root modules and Terragrunt units of a check.
type Roots struct {
	// Dirs are more folders, besides CheckOptions.Dir.
	Dirs []string
	// Recursive searches each folder for roots.
	Recursive bool
	// ChangedSince, if set, is a git reference. Only the roots that have changed since
	// the current branch left it are checked.
	ChangedSince string
	// Shard and Baseline are as in Suite.
	Shard    string
	Baseline *result.Report
	// AllowEmpty makes it a clean result that there is nothing to import.
	AllowEmpty bool
}

// rootSelection is the roots of one check, and their jobs.
type rootSelection struct {
	*selection
	// many is set when the check was asked for more than one root.
	many bool
	// allShards has the jobs of this shard and of the others.
	allShards []*job
	// unchanged has the jobs that --changed-since leaves out.
	unchanged []*job
}

// selectRoots finds the roots, and checks all that can be checked before an engine runs.
func (c *command) selectRoots(ctx context.Context, check CheckOptions) (*rootSelection, error) {
	dirs := check.Roots.Dirs
	if check.Dir != "" {
		dirs = append([]string{check.Dir}, dirs...)
	}
	sel := &rootSelection{
		selection: &selection{suite: Suite{Shard: check.Roots.Shard, Baseline: check.Roots.Baseline}},
		many:      check.Roots.Recursive || len(dirs) > 1,
	}
	switch {
	case sel.many && len(check.Resources) > 0:
		return nil, errors.New("--resource takes one root")
	case check.Record.Dir != "" && (sel.many || check.Roots.ChangedSince != "" || check.Roots.Shard != ""):
		return nil, errors.New("--record takes one root, and no --changed-since or --shard")
	case check.Upgrade != nil && check.Roots.Baseline != nil:
		return nil, errors.New("--upgrade compares two releases, so it takes no --baseline")
	}
	found, err := roots.Find(dirs, check.Roots.Recursive)
	if err != nil {
		return nil, err
	}
	sel.notes = found.Notes
	if check.fixes != nil {
		check.fixes.Roots, c.Added = found.Roots, check.fixes.Added()
	}
	for _, root := range found.Roots {
		jobs, err := c.jobsOf(&scenario.Scenario{Name: root.Name, Dir: root.Dir})
		if err != nil {
			return nil, err
		}
		for _, j := range jobs {
			j.root, j.Path, j.oneOfMany = root, root.Path, sel.many
		}
		sel.jobs = append(sel.jobs, jobs...)
	}
	if sel.many {
		if err := c.checkRootNames(sel, check.Upgrade); err != nil {
			return nil, err
		}
	}
	if ref := check.Roots.ChangedSince; ref != "" {
		if err := c.keepChanged(ctx, sel, found.Roots, ref); err != nil {
			return nil, err
		}
	}
	sel.allShards = slices.Clone(sel.jobs)
	return sel, sel.keepShard()
}

// checkRootNames refuses a variable or a provider that no root has. Under --upgrade it
// keeps the roots that use the provider.
func (c *command) checkRootNames(sel *rootSelection, upgrade *result.Upgrade) error {
	for _, j := range sel.jobs {
		config, err := session.Read(j.Scenario.Dir, j.Engine)
		if err != nil || j.root.Terragrunt {
			// What it has is not known yet, so it may have any.
			j.Variables, j.MayRequireMore = slices.Collect(maps.Keys(c.Vars)), true
			continue
		}
		j.learnNames(config)
	}
	if upgrade != nil {
		sel.suite.provider = upgrade.Provider
	}
	return errors.Join(c.checkNames(sel.jobs), c.keepProviderUsers(sel.selection))
}

// learnNames notes the variables and the providers of a root.
func (j *job) learnNames(config *tfconfig.Config) {
	requirements, err := config.Required()
	j.Variables, j.Requirements = slices.Collect(maps.Keys(config.Root.Variables)), requirements
	j.MayRequireMore = config.HasUnfetchedModules || err != nil
}

// keepForOtherRoots keeps what is needed of one root once all have been checked.
func (j *job) keepForOtherRoots(a *attempt.Attempt, planned *plan.Snapshot) {
	j.movable = checkcmd.NewMovable(a, planned)
	if !j.oneOfMany {
		return
	}
	j.learnNames(a.Session.Config)
	if planned != nil {
		j.objects = a.RootObjects(planned)
	}
}

// hasNothingToCheck reports whether a root can be skipped without running anything.
// A root that is checked alone is opened all the same, to fetch its modules and to
// tell of wrong flags, unless an empty result is expected.
func (sel *rootSelection) hasNothingToCheck(root roots.Root, check CheckOptions) bool {
	if root.MayImport() || check.looksBeyondImports() {
		return false
	}
	return sel.many || check.Roots.AllowEmpty
}

// looksBeyondImports reports whether a root with no import block has to be planned.
func (check CheckOptions) looksBeyondImports() bool {
	return check.All || check.NoChanges || check.Discover || len(check.Resources) > 0 || check.Upgrade != nil
}

// checkRoots checks the roots side by side, and then compares them with each other.
func (c *command) checkRoots(ctx context.Context, sel *rootSelection, check CheckOptions) (*result.Report, error) {
	otherRoots := c.otherRoots(ctx, sel)
	report, err := c.runJobs(ctx, result.CommandCheck, sel.selection, func(ctx context.Context, j *job) result.Scenario {
		if !sel.hasNothingToCheck(j.root, check) {
			return c.check(ctx, j, check, otherRoots(j))
		}
		return result.Scenario{Name: j.root.Name, Path: j.Path, Engine: j.Engine, Reason: "it has no import blocks"}
	})
	if err != nil {
		return nil, err
	}
	report.AllowEmpty, report.Upgrade, report.Against = check.Roots.AllowEmpty, check.Upgrade, check.Against
	// Only now are the names in Terragrunt units and remote modules known.
	if sel.many {
		if err := c.checkNames(sel.allShards); err != nil {
			for i := range report.Scenarios {
				if s := &report.Scenarios[i]; s.Status != result.Errored {
					s.Status, s.Reason = result.Errored, "a flag had no effect: "+err.Error()
				}
			}
		}
	}
	if sel.many && check.Upgrade == nil && !report.Interrupted {
		c.compareRoots(ctx, sel, report)
		report.Interrupted, report.DurationMS = ctx.Err() != nil, time.Since(c.Start).Milliseconds()
		report.Settle()
		if check.Roots.Baseline != nil {
			compare.Baseline(report, check.Roots.Baseline)
		}
	}
	c.findMoves(ctx, sel, report, check.fixes)
	return report, nil
}
