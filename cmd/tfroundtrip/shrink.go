package main

import (
	"github.com/spf13/cobra"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newShrinkCommand() *cobra.Command {
	var (
		set  settings
		out  output
		what runner.ShrinkOptions
	)
	cmd := &cobra.Command{
		Use:   "shrink [PATH] --out DIR",
		Short: "Reduce a failing scenario to a minimal bug report",
		Long: `Shrink runs a scenario again and again with less in it, until nothing can be removed without losing
its finding. It writes that fixture, a recording where one can be made, and REPORT.md. It posts nothing.`,
		Example: "  tfroundtrip shrink scenarios/aws/sns-subscription --out bug\n  tfroundtrip shrink ./fixture --finding replace --out bug",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			what.Path = lo.FirstOrEmpty(args)
			return set.report(&out, with(runner.Shrink, what))
		},
	}
	set.register(cmd, "run", createFlags, "keep", "no-probe")
	out.register(cmd)
	cmd.Flags().StringVar(&what.Out, "out", "", "the new or empty `folder` to write")
	cmd.Flags().StringVar(&what.Finding, "finding", "", "keep this KIND, RESOURCE, KIND:RESOURCE or fingerprint (default: the first error)")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}
