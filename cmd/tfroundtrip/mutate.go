package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newMutateCommand() *cobra.Command {
	var (
		set    settings
		choose selector
		out    output
		mutate runner.MutateOptions
	)
	cmd := &cobra.Command{
		Use:   "mutate RECORDING...",
		Short: "Change recorded replies, to find a provider's crashes",
		Long: `Mutate repeats the imports of a recording many times, with a reply changed in a way that real
APIs do: a field left out, an empty list, a null, "not found". It reports each place at which the
provider then panics or hangs. An error message from the provider is no finding.

A RECORDING is a folder made by --record, or a folder above several. No cloud is reached.`,
		Example: `  tfroundtrip run scenarios/aws/iam-role --record recorded
  tfroundtrip mutate recorded --out crashes
  tfroundtrip mutate recordings --provider aws=./terraform-provider-aws --budget 10m --baseline last.json`,
		RunE: func(_ *cobra.Command, paths []string) error {
			suite, err := choose.resolve(paths)
			if err != nil {
				return err
			}
			return set.report(&out, func(ctx context.Context, options runner.Options) (*result.Report, error) {
				return runner.Mutate(ctx, suite, mutate, options)
			})
		},
	}
	set.register(cmd, "recording", installFlags, "parallel")
	choose.registerFilter(cmd)
	flags := cmd.Flags()
	flags.DurationVar(&mutate.Budget, "budget", 0, "stop searching after this long, over all recordings (default: try everything)")
	flags.Uint64Var(&mutate.Seed, "seed", 0, "a `number` that orders the mutations, and so chooses those within a budget")
	flags.DurationVar(&mutate.HangLimit, "hang-limit", 0, "how long a provider may be silent before it is taken to hang (default 30s)")
	flags.StringVar(&mutate.Out, "out", "", "write a recording of each crash into this new `folder`")
	flags.StringVar(&choose.suite.Shard, "shard", "", "search part `I/N` of the recordings")
	flags.StringVar(&choose.baseline, "baseline", "", "an earlier JSON `report`; only a crash that is new against it fails")
	out.register(cmd)
	return cmd
}
