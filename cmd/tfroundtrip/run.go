package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newRunCommand() *cobra.Command {
	var (
		set    settings
		choose selector
		out    output
		also   []string
	)
	cmd := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Create a fixture, import it again, plan, and destroy it",
		Long: `Run applies each scenario, imports every resource again, plans, and destroys what it made.

A PATH is a folder of Terraform, or a folder below which scenario.hcl files are found.
It refuses a folder with a backend, state or import blocks: use check for those.
A folder made by --record is replayed: nothing is created, and no cloud is reached.`,
		Example: `  tfroundtrip run ./fixtures/queue
  tfroundtrip run scenarios --tags aws --provider aws=./terraform-provider-aws
  tfroundtrip run scenarios --baseline last.json --output json=new.json --output html=report.html`,
		RunE: func(_ *cobra.Command, paths []string) error {
			suite, err := choose.resolve(paths)
			if err != nil {
				return err
			}
			for _, entry := range also {
				name, version, _ := strings.Cut(entry, "=")
				if name == "" || version == "" {
					return errors.New("--record-also takes NAME=VERSION or NAME=PATH")
				}
				suite.Record.Also = append(suite.Record.Also, runner.Release{Provider: name, Version: version})
			}
			return set.report(&out, with(runner.Run, suite))
		},
	}
	set.register(cmd, "scenario", createFlags, "keep", "no-probe", "no-advice", "parallel", "rehearse", "allow-state-only")
	choose.register(cmd)
	registerRecord(cmd, &choose.suite.Record)
	cmd.Flags().StringArrayVar(&also, "record-also", nil, "record this release too, on the same objects, as `NAME=VERSION`; may be repeated")
	out.register(cmd)
	return cmd
}
