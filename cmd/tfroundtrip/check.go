package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newCheckCommand() *cobra.Command {
	var (
		set     settings
		out     output
		check   runner.CheckOptions
		fix     fixFlags
		choose  rootFlags
		plans   []string
		upgrade string
	)
	cmd := &cobra.Command{
		Use:   "check [DIR...]",
		Short: "Verify the imports of existing root modules, changing nothing",
		Long: `Check plans a root module as it is written, on a private copy of the folder and its state.
Exit status 0 says that this plan succeeds, and changes no object that it imports.
It takes no lock, and changes nothing in the backend or the cloud, nor without --fix in the folder.`,
		Example: `  tfroundtrip check
  tfroundtrip check --fix                             write the live values that the configuration lacks
  tfroundtrip check --recursive envs --allow-empty    every root below envs
  tfroundtrip check --resource aws_lb_listener.http   would it import cleanly if the state were lost?
  tfroundtrip check --upgrade aws=6.46.0              what would this provider release change?
  tfroundtrip check --plan plan.json                  no engine and no credentials`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(plans) > 0 {
				return checkPlans(cmd, args, &out, runner.PlanOptions{
					Paths: plans, FailOn: result.Severity(set.failOn), ImportsOnly: check.ImportsOnly, AllowEmpty: choose.roots.AllowEmpty,
				})
			}
			if check.Roots, err = choose.resolve(args); err != nil {
				return err
			}
			if upgrade != "" {
				name, to, _ := strings.Cut(upgrade, "=")
				if name == "" || to == "" {
					return errors.New("--upgrade takes NAME=VERSION or NAME=PATH")
				}
				check.Upgrade = &result.Upgrade{Provider: name, To: to}
			}
			return set.report(&out, func(ctx context.Context, options runner.Options) (*result.Report, error) {
				return fix.check(ctx, check, options, &out)
			})
		},
	}
	set.registerVerify(cmd)
	set.registerRehearse(cmd)
	registerRecord(cmd, &check.Record)
	out.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&check.All, "all", false, "also import again all that is in state")
	flags.StringArrayVar(&check.Resources, "resource", nil, "check only this resource or module `ADDRESS`, pending or in state; may be repeated")
	flags.BoolVar(&check.Discover, "discover", false, "also report each planned create whose object exists")
	flags.BoolVar(&check.ImportsOnly, "imports-only", false, "fail if the plan does anything but import")
	flags.StringArrayVar(&plans, "plan", nil, "judge a saved plan or its show -json `FILE` instead; - is standard input; may be repeated")
	flags.StringVar(&upgrade, "upgrade", "", "tell what another provider release changes, as `NAME=VERSION|PATH`")
	flags.StringVar(&set.options.ImportMethod, "import-method", "", "import what is in state by id (default) or identity")
	fix.register(cmd)
	choose.register(cmd)
	for _, other := range []string{"all", "resource", "upgrade", "record", "discover"} {
		cmd.MarkFlagsMutuallyExclusive("plan", other)
	}
	return cmd
}
