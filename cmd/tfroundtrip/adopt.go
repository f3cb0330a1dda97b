package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func newAdoptCommand() *cobra.Command {
	var (
		set      settings
		out      output
		request  runner.AdoptOptions
		tags     []string
		baseline string
	)
	cmd := &cobra.Command{
		Use:   "adopt [DIR]",
		Short: "Write import blocks and configuration for the objects that no state manages",
		Long: `Adopt lists the objects that the provider blocks of a root module reach, and subtracts those that are managed.
It writes the rest into new files in DIR, one for each service, and then checks them. DIR needs only a provider block.
It only reads the cloud, and overwrites no file. A provider cannot list all its types, so the list is never known to be whole.`,
		Example: `  tfroundtrip adopt --dry-run                        what does no state manage?
  tfroundtrip adopt --type 'aws_s3_*' --tag team=web
  tfroundtrip adopt --managed-in ..                  leave out what the other roots manage
  tfroundtrip adopt --dry-run --baseline last.json   what has been made by hand since then?`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			request.Dir = lo.FirstOrEmpty(args)
			if request.Tags, err = pairs("--tag takes KEY=VALUE", tags, true); err != nil {
				return err
			} else if len(request.Tags) < len(tags) {
				return errors.New("--tag names a key twice, and an object must have all the tags that are given")
			} else if slices.Contains(request.ManagedIn, "") {
				return errors.New("--managed-in takes a folder, and was given an empty name")
			}
			if baseline != "" {
				if request.Baseline, err = report.Read(baseline); err != nil {
					return err
				}
			}
			return set.report(&out, with(runner.Adopt, request))
		},
	}
	set.register(cmd, "root", installFlags,
		"var", "var-file", "fail-on", "timeout", "keep", "no-probe", "no-advice", "rehearse", "allow-state-only")
	out.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&request.Types, "type", nil, "only the resource types that match this `GLOB`, with their children; may be repeated")
	flags.StringArrayVar(&request.ExcludeTypes, "exclude-type", nil, "leave out the resource types that match this `GLOB`; may be repeated")
	flags.StringArrayVar(&tags, "tag", nil, "only the objects with the tag `KEY=VALUE`, with their children; may be repeated")
	flags.StringArrayVar(&request.ManagedIn, "managed-in", nil, "also subtract what the roots in and below this `DIR` manage; may be repeated")
	flags.StringSliceVar(&request.UnusedRegions, "unused-region", nil,
		"do not look for stacks in these `REGIONS`, which are names or globs with commas between them; may be repeated")
	flags.BoolVar(&request.DryRun, "dry-run", false, "write nothing, and report each unmanaged object as a finding")
	flags.StringVar(&baseline, "baseline", "", baselineUsage)
	groupFlags(cmd,
		flagGroup{"What to adopt", []string{"type", "exclude-type", "tag", "managed-in", "unused-region", "dry-run"}},
		flagGroup{"The check", []string{"baseline", "fail-on", "rehearse", "allow-state-only", "no-advice", "no-probe"}},
		flagGroup{"Variables and programs", []string{"var", "var-file", "engine", "provider", "source", "cache-dir"}},
		flagGroup{"Reports", []string{"format", "output", "verbose", "timings"}},
	)
	return cmd
}
