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
Exit status 0 says that this plan succeeds, changes no object that it imports, and destroys none
that it moves. With --no-changes it says that the plan changes no object at all.
It takes no lock, and changes nothing in the backend or the cloud. Only --fix changes your files.`,
		Example: `  tfroundtrip check
  tfroundtrip check --fix                             write the live values that the configuration lacks
  tfroundtrip check --recursive envs --allow-empty    every root below envs
  tfroundtrip check --no-changes                      has anything drifted, or does a refactor change an object?
  tfroundtrip check --against origin/main             what does this branch add to the plan?
  tfroundtrip check --against origin/main --fix=all   write the edits that this branch's upgrade needs
  tfroundtrip check --resource aws_lb_listener.http   would it import cleanly if the state were lost?
  tfroundtrip check --upgrade aws=6.46.0              what would this provider release change?
  tfroundtrip check --plan plan.json                  no engine and no credentials`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if check.Roots, err = choose.resolve(args); err != nil {
				return err
			}
			if len(plans) > 0 && cmd.Flags().Changed("against") {
				return errors.New("--against has to plan the reference, which a saved plan does not hold; " +
					"give --no-changes and, as --baseline, the JSON report on the reference's plan")
			} else if len(plans) > 0 {
				return checkPlans(cmd, args, &out, runner.PlanOptions{
					Paths: plans, FailOn: result.Severity(set.failOn), ImportsOnly: check.ImportsOnly, AllowEmpty: choose.roots.AllowEmpty,
					NoChanges: check.NoChanges, Baseline: check.Roots.Baseline,
				})
			}
			if check.Against == "" && cmd.Flags().Changed("against") {
				return errors.New("--against takes a git reference, and was given an empty one")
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
	set.register(cmd, "root", planFlags, "keep", "no-probe", "no-advice", "parallel", "rehearse", "allow-state-only")
	registerRecord(cmd, &check.Record)
	out.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&check.All, "all", false, "also test whether each resource in state could be imported again")
	flags.StringArrayVar(&check.Resources, "resource", nil, "verify only the resource or module at this `ADDRESS`; may be repeated")
	flags.BoolVar(&check.NoChanges, "no-changes", false, "judge every change in the plan, not only imports and moves")
	flags.StringVar(&check.Against, "against", "", "as --no-changes, but fail only on what the plan of this git `REF` does not have")
	flags.BoolVar(&check.Discover, "discover", false, "also report each resource to be created whose object already exists")
	flags.BoolVar(&check.ImportsOnly, "imports-only", false, "fail if the plan does anything but import")
	flags.StringArrayVar(&plans, "plan", nil, "verify this saved plan or JSON plan `FILE` (- for standard input); may be repeated")
	flags.StringVar(&upgrade, "upgrade", "", "show what the provider release `NAME=VERSION|PATH` would change")
	flags.StringVar(&set.options.ImportMethod, "import-method", "", "how --all and --resource import: by id (default) or by identity")
	fix.register(cmd)
	choose.register(cmd)
	for _, other := range []string{"all", "resource", "upgrade", "record", "discover"} {
		cmd.MarkFlagsMutuallyExclusive("plan", other)
	}
	groupFlags(cmd,
		flagGroup{"What to verify", []string{"no-changes", "against", "all", "resource", "discover", "upgrade", "plan", "import-method"}},
		flagGroup{"What fails the check", []string{"fail-on", "imports-only", "allow-state-only", "allow-empty", "baseline"}},
		flagGroup{"Explaining and fixing", []string{"fix", "dry-run", "rehearse", "no-advice", "no-probe"}},
		flagGroup{"Many roots", []string{"recursive", "changed-since", "shard", "parallel"}},
		flagGroup{"Variables and programs", []string{"var", "var-file", "engine", "provider", "source", "cache-dir"}},
		flagGroup{"Reports and recordings", []string{"format", "output", "verbose", "timings", "record", "anonymize-accounts"}},
	)
	return cmd
}
