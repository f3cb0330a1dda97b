package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

// savedPlanFlags are the flags of check that mean something with --plan.
var savedPlanFlags = []string{"plan", "fail-on", "imports-only", "no-changes", "allow-empty", "baseline", "format", "output", "verbose", "timings"}

// checkPlans is check --plan. Each argument is one more plan, or the root module's folder.
func checkPlans(cmd *cobra.Command, args []string, out *output, options runner.PlanOptions) error {
	for _, arg := range args {
		if info, err := os.Stat(arg); err != nil || !info.IsDir() {
			options.Paths = append(options.Paths, arg)
		} else if options.Dir != "" {
			return fmt.Errorf("--plan takes one folder, for its scenario.hcl, but %s and %s were given", options.Dir, arg)
		} else {
			options.Dir = arg
		}
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(savedPlanFlags, flag.Name) {
			cmd.PrintErrf("tfroundtrip: --%s has no effect with --plan\n", flag.Name)
		}
	})
	if err := out.check(); err != nil {
		return err
	}
	report, err := runner.CheckPlans(options)
	if err != nil {
		return err
	}
	return out.finish(report)
}
