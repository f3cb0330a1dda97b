package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
)

func newTriageCommand() *cobra.Command {
	var out output
	cmd := &cobra.Command{
		Use:   "triage [LOG...]",
		Short: "Explain the provider crashes in logs",
		Long:  "Triage reads crash logs, TF_LOG files, -json output, CI logs and pasted bug reports. With no LOG, or -, it reads standard input.",
		Example: `  tfroundtrip triage crash.log
  terraform apply 2>&1 | tfroundtrip triage --format markdown`,
		RunE: func(_ *cobra.Command, paths []string) error {
			if err := out.check(); err != nil {
				return err
			}
			if len(paths) == 0 && isTerminal(os.Stdin) {
				return errors.New("name a log, pipe one in, or give - to paste one")
			} else if len(paths) == 0 {
				paths = []string{"-"}
			}
			var triage crash.Triage
			for _, path := range paths {
				if err := addLog(&triage, path); err != nil {
					return err
				}
			}
			return out.finish(triage.Report())
		},
	}
	out.register(cmd)
	return cmd
}

func addLog(triage *crash.Triage, path string) error {
	if path == "-" {
		return triage.Add("standard input", os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return triage.Add(path, file)
}
