package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by release builds.
var version string

// toolVersion gives the release and the commit, as far as the build recorded them.
func toolVersion() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return version
	}
	return describeBuild(version, info)
}

// commitDigits is how much of a commit's hash Go puts in a version that it makes up.
const commitDigits = 12

func describeBuild(release string, info *debug.BuildInfo) string {
	text := cmp.Or(release, info.Main.Version)
	for _, setting := range info.Settings {
		commit := setting.Value[:min(len(setting.Value), commitDigits)]
		if setting.Key == "vcs.revision" && !strings.Contains(text, commit) {
			text += " (commit " + commit + ")"
		}
	}
	return text
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version and the commit",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "tfroundtrip", toolVersion())
			return err
		},
	}
}
