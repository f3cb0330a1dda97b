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
	checkWith := func(fixes *checkcmd.FixCollector) (*result.Report, error) {
		searching := check
		searching.fixes, fixes.Overrides, fixes.Resources = fixes, fix.Overrides, check.Resources
		return Check(ctx, searching, options)
	}
	first := &checkcmd.FixCollector{}
	report, err := checkWith(first)
	found := first
	if err == nil && !report.Interrupted && first.NeedsAnotherCheck() {
		found = &checkcmd.FixCollector{Planned: first}
		_, err = checkWith(found)
		report.Interrupted = ctx.Err() != nil
	}
	if err != nil {
		return nil, err
	} else if report.Interrupted {
		return &Fixed{Report: report}, nil
	}
	found.DropShared(options.VarFiles)
	found.TakeBlocks(first)
	all := found.All(report)
	patch := hcledit.Join(all.Diffs)
	if fix.DryRun || len(all.Rewrites) == 0 {
		found.Note(report, func(files string) string { return "--fix would edit " + files + "." + patchRemarks(patch) })
		return &Fixed{Report: report, Patch: patch.Text}, nil
	}

	if err := hcledit.WriteAll(all.Rewrites, started); err != nil {
		return nil, fmt.Errorf("--fix wrote nothing: %w", err)
	}
	// An edit may have ended an error that kept destroys and creates out of the first plan.
	later := &checkcmd.FixCollector{OnlyBlocks: true}
	edited, err := checkWith(later)
	if err == nil && !edited.Interrupted && later.HasBlocks() {
		found.TakeBlocks(later)
		later.TakeBlocks(later)
		if err = hcledit.WriteAll(later.All(report).Rewrites, started); err == nil {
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

func patchRemarks(patch hcledit.Patch) (remarks string) {
	if patch.Root != "" {
		remarks += " Apply the patch in " + patch.Root + ", where its paths start."
	}
	if patch.LacksContext {
		remarks += " A line next to an edit may hold a secret, so the patch has no context, and git apply needs --unidiff-zero."
	}
	return remarks
}
