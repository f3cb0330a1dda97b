package runner

import (
	"context"
	"errors"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/command/runcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/search/ids"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// CheckOptions say what Check verifies. By default that is the pending import and moved blocks.
type CheckOptions struct {
	// Dir is the root module; it defaults to the current folder.
	Dir string
	// Roots adds more root modules, or has them searched for.
	Roots Roots
	// All also imports again, in a private copy, all that is in state.
	All bool
	// Resources, if set, limits the check to these resources or modules, whether
	// they are pending or in state.
	Resources []string
	// Upgrade, if set, names a provider and the release to go To. Only what that
	// release makes new fails.
	Upgrade *result.Upgrade
	Record  Record
	// ImportsOnly fails the check if the plan does anything but import.
	ImportsOnly bool
	// Discover also looks for the object of each planned create, and reports those that exist.
	Discover bool
	// NoChanges judges every change in the plan. Imports, moves and forgets that change no object pass.
	NoChanges bool
	// Against, if set, is a git reference. It implies NoChanges, and only what the plan
	// of that reference does not have fails.
	Against string

	// fixes is set by Fix.
	fixes *checkcmd.FixCollector
	// exported has the roots as they are at Against, by their folders.
	exported map[string]roots.Exported
}

// Check verifies the imports of existing root modules. It changes nothing in
// the folders, the backend or the cloud.
func Check(ctx context.Context, check CheckOptions, options Options) (*result.Report, error) {
	if options.ImportMethod == verify.ByCommand {
		return nil, errors.New("check cannot use the import command, which writes state")
	}
	if options.rehearses() && check.Upgrade != nil {
		return nil, errRehearseUpgrade
	}
	check.NoChanges = check.NoChanges || check.Against != ""
	if check.NoChanges && (check.All || len(check.Resources) > 0 || check.Upgrade != nil || check.Record.Dir != "") {
		return nil, errors.New("--no-changes and --against judge the whole plan as it is, and do not go with --all, --resource, --upgrade or --record")
	}
	if err := check.Record.validate(options); err != nil {
		return nil, err
	} else if check.Record.Dir != "" && (check.Upgrade != nil || len(check.Record.Also) > 0) {
		return nil, errors.New("check records one release at a time; record into the same folder again with --provider")
	}
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	c.ImportsOnly, c.NoChanges = check.ImportsOnly, check.NoChanges
	sel, err := c.selectRoots(ctx, check)
	if err != nil {
		return nil, err
	}
	if check.Record.Dir != "" {
		if err := check.Record.recording(sel.jobs[0], archive.ByCheck).CheckTarget(sel.jobs[0].Spec); err != nil {
			return nil, err
		}
	}
	if check.Against != "" {
		return c.checkAgainst(ctx, sel, check)
	}
	return c.checkRoots(ctx, sel, check)
}

// checkAgainst keeps the reference's files in an entry of the ledger, where cleanup finds them if we are killed.
func (c *command) checkAgainst(ctx context.Context, sel *rootSelection, check CheckOptions) (_ *result.Report, err error) {
	entry, err := ledger.Begin(c.StateDir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, entry.Remove()) }()
	all := lo.Map(sel.jobs, func(j *job, _ int) roots.Root { return j.root })
	if check.exported, err = roots.Export(ctx, all, check.Against, c.VarFiles, entry.Dir); err != nil {
		return nil, err
	}
	return c.checkRoots(ctx, sel, check)
}

func (c *command) check(
	ctx context.Context, j *job, check CheckOptions, otherRoots func() []ids.OtherState,
) result.Scenario {
	recording := check.Record.recording(j, archive.ByCheck)
	root := attempt.RootSource{
		OneOfMany: j.oneOfMany, OnlyWithImports: (j.oneOfMany || check.Roots.AllowEmpty) && !check.looksBeyondImports(),
	}
	steps := &checkcmd.Check{
		All: check.All, Resources: check.Resources, Upgrade: check.Upgrade, Discover: check.Discover,
		NoChanges: check.NoChanges, OtherRoots: otherRoots,
	}
	if old, found := check.exported[j.root.Dir]; found {
		steps.Against = &old
	}
	outcome := c.Run(ctx, j.Spec, root, func(ctx context.Context, a *attempt.Attempt) (err error) {
		if a.Rules, err = scenario.Load(a.Session.Workspace.Source); err != nil {
			return err
		}
		check.fixes.Attach(a)
		err = steps.Record(ctx, a, recording)
		j.keepForOtherRoots(a, steps.FirstPlan)
		return err
	})
	steps.Compare(c.Shared, &outcome)
	runcmd.DescribeRecording(ctx, c.Shared, recording, j.Label, &outcome)
	return outcome
}
