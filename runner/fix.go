package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// FixOptions say which edits Fix makes.
type FixOptions struct {
	// Overrides adds the edits that replace or remove what the user wrote to those
	// that only fill in a value.
	Overrides bool
	// DryRun leaves the files as they are.
	DryRun bool
}

// Fixed is the outcome of Fix.
type Fixed struct {
	// Report is of the root module as it is on disk at the end. Its notes list the edits.
	Report *result.Report
	// Patch has all the edits as one unified diff, and is empty if there are none.
	Patch string
}

// Fix is Check, and then writes the advised edits into the files in the root module's
// own folder, and the advised moved, removed and import blocks into a new file there. It repeats until nothing more can be fixed. It writes an edit only if no other
// workspace or var-file of the root module gets a worse plan from it. An error means that no file
// was changed, unless it says otherwise.
func Fix(ctx context.Context, check CheckOptions, fix FixOptions, options Options) (*Fixed, error) {
	switch {
	case check.Record.Dir != "":
		return nil, errors.New("--fix does not go with --record")
	case options.NoAdvice:
		return nil, errors.New("--fix makes the advised edits, so it does not go with --no-advice")
	case len(options.Engines) > 1:
		return nil, errors.New("--fix takes one engine")
	}
	started := time.Now()
	report, found, err := findFixes(ctx, check, checkcmd.FixScope{Overrides: fix.Overrides}, options)
	if err != nil {
		return nil, err
	} else if report.Interrupted {
		return &Fixed{Report: report}, nil
	}
	all := found.All(report)
	if fix.DryRun || len(all.Rewrites) == 0 {
		patch := hcledit.Join(all.Diffs)
		found.Note(report, func(files string) string { return "--fix would edit " + files + "." + patchRemarks(patch) })
		return &Fixed{Report: report, Patch: patch.Text}, nil
	}

	if err := hcledit.WriteAll(all.Rewrites, started); err != nil {
		return nil, fmt.Errorf("--fix wrote nothing: %w", err)
	}
	// An edit may have ended an error that kept the blocks from being proven.
	started = time.Now()
	edited, later, err := findFixes(ctx, check, checkcmd.FixScope{Overrides: fix.Overrides, OnlyAfterBlocks: true}, options)
	if err == nil && !edited.Interrupted && len(later.All(edited).Rewrites) > 0 {
		if err = hcledit.WriteAll(later.All(edited).Rewrites, started); err == nil {
			found.Add(later)
			all = found.All(report)
			edited, err = Check(ctx, check, options)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("--fix edited %s, and then could not finish: %w", all.Files(), err)
	}
	found.Note(edited, func(files string) string {
		note := "--fix edited " + files + ". This is the result of checking the edited files."
		if check.Upgrade != nil {
			note += " The edits are for the new release, and the present one may refuse them. " +
				"Raise the provider's version in the same commit."
		}
		return note
	})
	return &Fixed{Report: edited, Patch: hcledit.Join(all.Diffs).Text}, nil
}

// findFixes checks the roots as they are. If it finds blocks, it looks for the edits of values in
// a second check that has those blocks, so that one plan confirms them all.
func findFixes(
	ctx context.Context, check CheckOptions, scope checkcmd.FixScope, options Options,
) (*result.Report, *checkcmd.FixCollector, error) {
	first := &checkcmd.FixCollector{FixScope: scope, Resources: check.Resources}
	check.fixes = first
	report, err := Check(ctx, check, options)
	if err == nil && !report.Interrupted && first.NeedsAnotherCheck() {
		check.fixes = &checkcmd.FixCollector{FixScope: checkcmd.FixScope{Overrides: scope.Overrides}, Planned: first}
		_, err = Check(ctx, check, options)
		report.Interrupted = ctx.Err() != nil
	}
	check.fixes.DropShared(options.VarFiles)
	check.fixes.TakeBlocks(first)
	return report, check.fixes, err
}

func patchRemarks(patch hcledit.Patch) (remarks string) {
	if patch.Root != "" {
		remarks += " Apply the patch in " + patch.Root + ", where its paths start."
	}
	if patch.LacksContext {
		remarks += " A line next to an edit may hold a secret, so the patch has no context, and git apply needs --unidiff-zero."
	}
	return remarks
}
