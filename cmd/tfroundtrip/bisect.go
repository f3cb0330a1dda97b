package main

import (
	"github.com/spf13/cobra"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newBisectCommand() *cobra.Command {
	var (
		set  settings
		out  output
		span runner.Range
	)
	cmd := &cobra.Command{
		Use:   "bisect NAME [PATH] --from VERSION --to VERSION",
		Short: "Find the first release of a provider in which a result changes",
		Long: `Bisect searches the releases between two versions for the first in which a finding appears or disappears.
It can miss a fault that appears and disappears again between the two.`,
		Example: "  tfroundtrip bisect aws scenarios/aws/lb-listener --from 5.46.0 --to 5.100.0 --finding exclusive",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			span.Provider = args[0]
			span.Path = lo.FirstOrEmpty(args[1:])
			return set.report(&out, with(runner.Bisect, span))
		},
	}
	set.register(cmd, "release", createFlags, "keep", "no-probe")
	out.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&span.From, "from", "", "the older `VERSION` (default: the lock file or the pin)")
	flags.StringVar(&span.To, "to", "", "the newer `VERSION`, or latest")
	flags.StringVar(&span.Finding, "finding", "", "follow only this KIND, RESOURCE, KIND:RESOURCE or fingerprint")
	cobra.CheckErr(cmd.MarkFlagRequired("to"))
	return cmd
}
