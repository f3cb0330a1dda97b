package main

import (
	"github.com/spf13/cobra"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newDiscoverCommand() *cobra.Command {
	var (
		set     settings
		out     output
		request runner.DiscoverOptions
	)
	cmd := &cobra.Command{
		Use:   "discover [DIR] --out FILE",
		Short: "Write import blocks for the existing objects that a configuration describes",
		Long: `Discover looks for the object behind each resource that the plan would create, and checks the imports that it finds.
Where several objects fit, it lists them and writes no block. It only reads: it writes FILE and changes nothing else.`,
		Example: `  tfroundtrip discover --out imports.tf
  tfroundtrip discover infra --out infra/imports.tf --force`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			request.Dir = lo.FirstOrEmpty(args)
			return set.report(&out, with(runner.Discover, request))
		},
	}
	set.register(cmd, "root", planFlags, "keep", "no-probe", "no-advice")
	out.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&request.Out, "out", "", "the `FILE` to write, relative to the current folder")
	flags.BoolVar(&request.Force, "force", false, "replace FILE if it exists")
	return cmd
}
