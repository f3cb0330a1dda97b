package main

import (
	"github.com/spf13/cobra"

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
		Short: "Destroy what an interrupted run left behind",
		Long: `Cleanup finishes the destroy of runs that were killed or gave up. It acts only on their records,
skips runs that are still in progress, and refuses when the endpoint, profile or credentials have changed.`,
		Example: "  tfroundtrip cleanup --dry-run\n  tfroundtrip cleanup",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return set.report(&out, with(runner.Cleanup, cleanup))
		},
	}
	set.register(cmd, "run", nil, "source", "cache-dir", "no-host", "destroy-timeout")
	out.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&cleanup.DryRun, "dry-run", false, "list what is left, and destroy nothing")
	flags.BoolVar(&cleanup.CredentialsRotated, "credentials-rotated", false, "confirm that changed credentials still belong to the same account")
	return cmd
}
