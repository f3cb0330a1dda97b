package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
)

// overriddenFlags maps a flag to those that have no effect beside it.
var overriddenFlags = map[string][]string{
	"save": {"source", "cache-dir", "verbose", "timings"},
	"all":  {"older-than"},
}

// warnOfIgnored tells of each flag of a command line that will have no effect. It
// quotes no value, which may be a secret.
func warnOfIgnored(cmd *cobra.Command, commandLine []string) error {
	given, err := flagValues(cmd, commandLine)
	if err != nil {
		return err
	}
	if differ(given["upgrade"]) {
		// Continuing would pass an upgrade that was never tried.
		return fmt.Errorf("--upgrade is given more than once, and %s tries one release at a time", cmd.Name())
	}
	warn := func(flag, text string) { cmd.PrintErrln("Warning: --"+flag, inert.Line(text)) }
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := given[flag.Name]
		if _, isList := flag.Value.(pflag.SliceValue); !isList && differ(values) {
			warn(flag.Name, "is given more than once; the last one wins.")
		}
		if flag.Name == "var" || flag.Name == "provider" {
			for _, name := range reassigned(values) {
				warn(flag.Name, "sets "+name+" more than once; the last one wins.")
			}
		}
		for _, other := range overriddenFlags[flag.Name] {
			if given[other] != nil && flag.Value.String() != "false" {
				warn(other, "has no effect with --"+flag.Name+".")
			}
		}
	})
	return nil
}

func differ(values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return value != values[0] })
}

// flagValues parses a command line again, since a flag keeps only its last value.
func flagValues(cmd *cobra.Command, commandLine []string) (map[string][]string, error) {
	given := map[string][]string{}
	flags := pflag.NewFlagSet(cmd.Name(), pflag.ContinueOnError)
	flags.AddFlagSet(cmd.Flags())
	err := flags.ParseAll(commandLine, func(flag *pflag.Flag, value string) error {
		given[flag.Name] = append(given[flag.Name], value)
		return nil
	})
	return given, err
}

// reassigned lists the names to which NAME=VALUE entries give more than one value.
func reassigned(entries []string) (names []string) {
	values := map[string]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if earlier, set := values[name]; set && earlier != value && !slices.Contains(names, name) {
			names = append(names, name)
		}
		values[name] = value
	}
	return names
}
