package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// fixFlags are check's --fix and --dry-run.
type fixFlags struct {
	level  string
	dryRun bool
}

func (f *fixFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.level, "fix", "", "write the edits that add a missing value; --fix=all also replaces values that you wrote")
	flags.Lookup("fix").NoOptDefVal = "fills"
	flags.BoolVar(&f.dryRun, "dry-run", false, "with --fix, print the edits as a patch and change nothing")
	complete(cmd, "fix", "fills", "all")
	cmd.MarkFlagsMutuallyExclusive("fix", "plan")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "plan")
}

// check runs the check that the flags ask for.
func (f *fixFlags) check(ctx context.Context, check runner.CheckOptions, options runner.Options, out *output) (*result.Report, error) {
	switch {
	case f.level == "" && f.dryRun:
		return nil, errors.New("--dry-run goes with --fix; without --fix, check changes nothing anyway")
	case f.level == "":
		return runner.Check(ctx, check, options)
	case slices.Contains(check.Roots.Dirs, "all") && f.level == "fills":
		return nil, errors.New("--fix all is ambiguous: write --fix=all for every edit, or ./all for a folder of that name")
	case f.level != "fills" && f.level != "all":
		return nil, fmt.Errorf("--fix takes no value, or all, not %q", f.level)
	}
	fixed, err := runner.Fix(ctx, check, runner.FixOptions{Overrides: f.level == "all", DryRun: f.dryRun}, options)
	if err != nil {
		return nil, err
	}
	if f.dryRun {
		// Standard output has the patch alone, so that it can be piped to git apply.
		out.stream = os.Stderr
		_, err = os.Stdout.WriteString(fixed.Patch)
	}
	return fixed.Report, err
}
