package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newRunCommand() *cobra.Command {
	var (
		set    settings
		choose selector
		out    output
	)
	cmd := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Create a fixture, import it again, plan, and destroy it",
		Long: `Run applies each scenario, imports every resource again, plans, and destroys what it made.

A PATH is a folder of Terraform, or a folder below which scenario.hcl files are found.
It refuses a folder with a backend, state or import blocks: use check for those.`,
		Example: `  tfroundtrip run ./fixtures/queue
  tfroundtrip run scenarios --tags aws --provider aws=./terraform-provider-aws
  tfroundtrip run scenarios --baseline last.json --output json=new.json --output html=report.html`,
		RunE: func(_ *cobra.Command, paths []string) error {
			suite, err := choose.resolve(paths)
			if err != nil {
				return err
			}
			return set.report(&out, func(ctx context.Context, options runner.Options) (*result.Report, error) {
				return runner.Run(ctx, suite, options)
			})
		},
	}
	set.registerCreate(cmd)
	choose.register(cmd)
	out.register(cmd)
	return cmd
}
