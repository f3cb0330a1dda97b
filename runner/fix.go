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
// own folder. It repeats until nothing more can be fixed. It writes an edit only if no other
// workspace or var-file of the root module gets a worse plan from it. An error means that no file
// was changed, unless it says otherwise.
func Fix(ctx context.Context, check CheckOptions, fix FixOptions, options Options) (*Fixed, error) {
	switch {
	case check.Upgrade != nil:
		return nil, errors.New("--fix does not go with --upgrade: an edit for the new release may break the present one")
	case check.Record.Dir != "":
		return nil, errors.New("--fix does not go with --record")
	case options.NoAdvice:
		return nil, errors.New("--fix makes the advised edits, so it does not go with --no-advice")
	case len(options.Engines) > 1:
		return nil, errors.New("--fix takes one engine")
	}
	started, found := time.Now(), &checkcmd.FixCollector{Overrides: fix.Overrides, Resources: check.Resources}
	searching := check
	searching.fixes = found
	report, err := Check(ctx, searching, options)
	if err != nil {
		return nil, err
	}
	found.DropShared(options.VarFiles)
	all := found.All(report)
	if report.Interrupted {
		return &Fixed{Report: report}, nil
	}
	patch := hcledit.Join(all.Diffs)
	fixed := &Fixed{Report: report, Patch: patch.Text}
	if fix.DryRun || len(all.Rewrites) == 0 {
		found.Note(report, func(files string) string { return "--fix would edit " + files + "." + patchRemarks(patch) })
		return fixed, nil
	}

	if err := hcledit.WriteAll(all.Rewrites, started); err != nil {
		return nil, fmt.Errorf("--fix wrote nothing: %w", err)
	}
	if fixed.Report, err = Check(ctx, check, options); err != nil {
		return nil, fmt.Errorf("--fix edited %s, and then could not check the result: %w", all.Files(), err)
	}
	found.Note(fixed.Report, func(files string) string {
		return "--fix edited " + files + ". This is the result of checking the edited files."
	})
	return fixed, nil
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
