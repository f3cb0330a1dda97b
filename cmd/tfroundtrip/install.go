package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newInstallCommand() *cobra.Command {
	var (
		set    settings
		choose selector
	)
	cmd := &cobra.Command{
		Use:     "install [PATH...]",
		Short:   "Fetch the engines, providers and services that folders need",
		Example: "  tfroundtrip install scenarios --source conda-forge",
		RunE: func(cmd *cobra.Command, paths []string) error {
			suite, err := choose.resolve(paths)
			if err != nil {
				return err
			}
			var installed []string
			err = set.runInteractive(func(ctx context.Context, options runner.Options) (err error) {
				installed, err = runner.Install(ctx, suite, options)
				return err
			})
			for _, name := range installed {
				fmt.Fprintln(cmd.OutOrStdout(), name)
			}
			return err
		},
	}
	set.register(cmd, "scenario", installFlags)
	choose.registerFilter(cmd)
	return cmd
}
