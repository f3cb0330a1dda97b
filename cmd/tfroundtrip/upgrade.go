package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newUpgradeCommand() *cobra.Command {
	var (
		set     settings
		choose  selector
		out     output
		upgrade result.Upgrade
	)
	cmd := &cobra.Command{
		Use:   "upgrade NAME [PATH...] --to VERSION",
		Short: "Show what an upgrade of a provider breaks or fixes",
		Long: `Upgrade applies each scenario with the old provider, plans that state with the new one,
and runs the import round trip under both. Only new findings fail.`,
		Example: `  tfroundtrip upgrade aws scenarios --from 5.100.0 --to 6.46.0
  tfroundtrip upgrade aws scenarios --to ./terraform-provider-aws --format markdown`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			suite, err := choose.resolve(args[1:])
			if err != nil {
				return err
			}
			upgrade.Provider = args[0]
			return set.report(&out, func(ctx context.Context, options runner.Options) (*result.Report, error) {
				return runner.Upgrade(ctx, upgrade, suite, options)
			})
		},
	}
	set.register(cmd, "scenario", createFlags, "keep", "no-probe", "no-advice", "parallel")
	choose.register(cmd)
	out.register(cmd)
	cmd.Flags().StringVar(&upgrade.From, "from", "", "the old `VERSION`, latest, or a path (default: the lock file or the pin)")
	cmd.Flags().StringVar(&upgrade.To, "to", "", "the new `VERSION`, latest, or a path")
	cobra.CheckErr(cmd.MarkFlagRequired("to"))
	return cmd
}
