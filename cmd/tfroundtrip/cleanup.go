package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newCleanupCommand() *cobra.Command {
	var (
		set     settings
		out     output
		cleanup runner.CleanupOptions
	)
	cmd := &cobra.Command{
		Use:   "cleanup",
		Short: "Destroy what an earlier run created and left",
		Long: `Cleanup finishes the destroy of runs that were killed or gave up. It acts only on their records,
leaves living runs alone, and refuses when the endpoint, profile or credentials have changed.`,
		Example: "  tfroundtrip cleanup --dry-run\n  tfroundtrip cleanup",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return set.report(&out, func(ctx context.Context, options runner.Options) (*result.Report, error) {
				return runner.Cleanup(ctx, cleanup, options)
			})
		},
	}
	set.registerCache(cmd)
	out.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&cleanup.DryRun, "dry-run", false, "only name what is left")
	flags.BoolVar(&cleanup.CredentialsRotated, "credentials-rotated", false, "the credentials have changed, but lead to the same account")
	flags.BoolVar(&set.options.NoHost, "no-host", false, "use the plain engine, without the provider host")
	flags.DurationVar(&set.options.DestroyTimeout, "destroy-timeout", 0, "the time limit of one destroy (default 15m)")
	flags.BoolVar(&set.autoApprove, "auto-approve", false, "has no effect: cleanup never asks")
	return cmd
}
