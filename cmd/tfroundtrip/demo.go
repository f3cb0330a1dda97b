package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newDemoCommand() *cobra.Command {
	var (
		set  settings
		out  output
		save string
	)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show a real import bug, with no cloud account",
		Long: `Demo fetches Terraform and the AWS provider, and imports a load balancer listener from a recording.
The recording's answers came from moto, an AWS emulator, set up to answer as a public report shows AWS did.

It exits 0 when it shows the bug or, with --provider, when that release could be verified.`,
		Example: `  tfroundtrip demo
  tfroundtrip demo --provider aws=5.69.0
  tfroundtrip demo --save listener && tfroundtrip bisect aws listener --from 5.46.0 --to 5.100.0`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if save != "" {
				if err := runner.SaveDemo(save); err != nil {
					return err
				}
				_, err := fmt.Fprintf(cmd.ErrOrStderr(), "The recording is in %s; `tfroundtrip run %[1]s` replays it.\n", save)
				return err
			}
			if err := out.check(); err != nil {
				return err
			}
			var report *result.Report
			var shown bool
			if err := set.runInteractive(func(ctx context.Context, options runner.Options) (err error) {
				report, shown, err = runner.Demo(ctx, options)
				return err
			}); err != nil {
				return err
			}
			if err := out.write(report); err != nil || shown {
				return err
			}
			return exitStatus(result.ExitUnverified)
		},
	}
	set.register(cmd, "scenario", installFlags)
	out.register(cmd)
	cmd.Flags().StringVar(&save, "save", "", "only write the recording into a new `folder`, to edit, run or bisect")
	for _, other := range []string{"provider", "engine", "format", "output"} {
		cmd.MarkFlagsMutuallyExclusive("save", other)
	}
	return cmd
}
