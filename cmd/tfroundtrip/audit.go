package main

import (
	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newAuditCommand() *cobra.Command {
	var (
		set      settings
		out      output
		what     runner.AuditOptions
		baseline string
	)
	cmd := &cobra.Command{
		Use:   "audit NAME [PATH...]",
		Short: "Find which of a provider's types and arguments do not survive import",
		Long: `Audit writes fixtures for the resource types of provider NAME, gives their optional arguments values,
and takes them through the round trip of run. It creates and destroys thousands of objects.

With --from and --to, it makes the fixtures with the old release and tells what the new one breaks.
Only new findings fail then.

PATH holds a suite.hcl with the services to use, and any scenarios to start from.
A stopped audit continues where it stopped when the same command is given again.`,
		Example: `  tfroundtrip audit vault scenarios/vault --examples ../terraform-provider-vault --out findings
  tfroundtrip audit aws scenarios/aws --type 'aws_iam_*' --budget 30m --output html=audit.html
  tfroundtrip audit vault scenarios/vault --from 5.9.0 --to ./terraform-provider-vault --fixtures fixtures`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			what.Provider, what.Paths = args[0], args[1:]
			if baseline != "" {
				if what.Baseline, err = report.Read(baseline); err != nil {
					return err
				}
			}
			return set.report(&out, with(runner.Audit, what))
		},
	}
	set.register(cmd, "run", createFlags, "parallel")
	out.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&what.Examples, "examples", "", "a `checkout` of the provider, whose examples and documentation are read")
	flags.StringVar(&what.Values, "values", "", "a `file` of values to try")
	flags.StringSliceVar(&what.Types, "type", nil, "only the types that match this `pattern`, such as 'aws_iam_*'; may be repeated")
	flags.StringSliceVar(&what.ExcludeTypes, "exclude-type", nil, "leave out the types that match this `pattern`; may be repeated")
	flags.StringVar(&what.ChangedSince, "changed-since", "", "only the types whose source has changed since the branch left this git `ref`")
	flags.StringVar(&what.From, "from", "", "the old `VERSION`, latest, or a path, to compare with --to")
	flags.StringVar(&what.To, "to", "", "the new `VERSION`, latest, or a path")
	flags.StringVar(&what.Fixtures, "fixtures", "", "keep the fixtures of a comparison in this `folder`, and use those that are there")
	flags.DurationVar(&what.Budget, "budget", 0, "stop after this long")
	flags.BoolVar(&what.Restart, "restart", false, "forget the progress of a stopped audit, and search again for kept fixtures")
	flags.Uint64Var(&what.Seed, "seed", 0, "a `number` that chooses which arguments are set together")
	flags.StringVar(&what.Shard, "shard", "", "audit part `I/N` of the types")
	flags.StringVar(&baseline, "baseline", "", baselineUsage)
	flags.StringVar(&what.Out, "out", "", "write a scenario and a bug report for each finding into this new or empty `folder`")
	return cmd
}
