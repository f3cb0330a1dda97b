package main

import (
	"github.com/spf13/cobra"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newGenerateCommand() *cobra.Command {
	var (
		set     settings
		out     output
		request runner.GenerateOptions
	)
	cmd := &cobra.Command{
		Use:   "generate [DIR] --out FILE",
		Short: "Write the missing resource blocks for your import blocks",
		Long: `Generate writes a resource block for each import block that has none, so that the plan imports
the object and changes nothing. It works on a private copy of the folder and its state, and plans
the result before it writes it. It writes FILE and changes nothing else.`,
		Example: `  tfroundtrip generate --out imported.tf
  tfroundtrip generate infra --out infra/imported.tf --force`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			request.Dir = lo.FirstOrEmpty(args)
			return set.report(&out, with(runner.Generate, request))
		},
	}
	set.register(cmd, "root", planFlags, "keep")
	out.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&request.Out, "out", "", "the `FILE` to write, relative to the current folder")
	flags.BoolVar(&request.Force, "force", false, "replace FILE if it exists")
	return cmd
}
