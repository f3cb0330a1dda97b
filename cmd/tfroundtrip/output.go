package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// output holds the flags of a command that writes a report.
type output struct {
	format           string
	files            []string
	verbose, timings bool

	stdout  report.Format
	targets []target
	// stream, if set, takes the report in the place of standard output.
	stream *os.File
}

type target struct {
	format report.Format
	path   string
}

func (o *output) register(cmd *cobra.Command) {
	names := lo.Map(report.Formats(), func(format report.Format, _ int) string { return string(format) })
	flags := cmd.Flags()
	flags.StringVar(&o.format, "format", "text", "the report on standard output: "+strings.Join(names, ", "))
	flags.StringArrayVar(&o.files, "output", nil, "also write a report, as `FORMAT=FILE`; may be repeated")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "show every warning, value and stack in full")
	flags.BoolVar(&o.timings, "timings", false, "show where the time went")
	complete(cmd, "format", names...)
}

func complete(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// check refuses a report that could not be written, before any work is done.
func (o *output) check() (err error) {
	if o.stdout, err = report.ParseFormat(o.format); err != nil {
		return err
	}
	for _, file := range o.files {
		name, path, _ := strings.Cut(file, "=")
		if path == "" {
			return fmt.Errorf("--output takes FORMAT=FILE, not %q", file)
		}
		format, err := report.ParseFormat(name)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(o.targets, func(earlier target) bool { return earlier.path == path }) {
			return fmt.Errorf("--output names %s twice", path)
		}
		if err := report.CheckWritable(path); err != nil {
			return err
		}
		o.targets = append(o.targets, target{format, path})
	}
	return nil
}

// write writes every report, the files first, since standard output may be closed.
func (o *output) write(r *result.Report) error {
	if r.ToolVersion == "" {
		r.ToolVersion = toolVersion()
	}
	options := report.Options{Verbose: o.verbose, Timings: o.timings}
	var errs []error
	for _, t := range o.targets {
		errs = append(errs, report.WriteFile(t.path, t.format, r, options))
	}
	stream := cmp.Or(o.stream, os.Stdout)
	options.Color = colored(stream)
	return errors.Join(append(errs, report.Write(stream, o.stdout, r, options))...)
}

// finish writes a report and ends the command with its exit status.
func (o *output) finish(r *result.Report) error {
	if err := o.write(r); err != nil {
		return err
	}
	return exitStatus(r.ExitCode())
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func colored(file *os.File) bool { return isTerminal(file) && os.Getenv("NO_COLOR") == "" }
