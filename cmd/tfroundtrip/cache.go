package main

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func newCacheCommand() *cobra.Command {
	var (
		dir, format string
		prune       install.PruneOptions
	)
	show := func(cmd *cobra.Command, verb string, choose func(*install.Cache) ([]install.Entry, error)) error {
		if format != "text" && format != "json" {
			return fmt.Errorf("the format of a list is text or json, not %q", format)
		}
		cache, err := install.Open(install.Options{Dir: cmp.Or(dir, os.Getenv("TFROUNDTRIP_CACHE_DIR"))})
		if err != nil {
			return err
		}
		defer cache.Close()
		entries, err := choose(cache)
		if err != nil {
			return err
		}
		return writeEntries(cmd, format, verb, entries)
	}
	list := &cobra.Command{
		Use: "list", Short: "List what the cache holds", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return show(cmd, "in the cache", (*install.Cache).List) },
	}
	remove := &cobra.Command{
		Use: "prune", Short: "Remove what has not been used for a while, unless it is in use", Args: cobra.NoArgs,
		Example: "  tfroundtrip cache prune --older-than 24h\n  tfroundtrip cache prune --all",
		RunE: func(cmd *cobra.Command, _ []string) error {
			verb := map[bool]string{false: "removed", true: "would be removed"}[prune.DryRun]
			return show(cmd, verb, func(c *install.Cache) ([]install.Entry, error) { return c.Prune(prune) })
		},
	}
	remove.Flags().DurationVar(&prune.OlderThan, "older-than", 30*24*time.Hour, "remove what has not been used for this long")
	remove.Flags().BoolVar(&prune.All, "all", false, "remove all that is not in use")
	remove.Flags().BoolVar(&prune.DryRun, "dry-run", false, "only list what would be removed")

	cmd := &cobra.Command{Use: "cache", Short: "List or prune the cache of engines and providers", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.PersistentFlags().StringVar(&dir, "cache-dir", "", "the cache's `folder` [$TFROUNDTRIP_CACHE_DIR]")
	cmd.PersistentFlags().StringVar(&format, "format", "text", "text or json")
	cmd.AddCommand(list, remove)
	return cmd
}

func writeEntries(cmd *cobra.Command, format, verb string, entries []install.Entry) error {
	megabytes := func(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
	rows := [][]string{{"KIND", "NAME", "VERSION", "SOURCE", "SIZE", "LAST USED"}}
	var total int64
	for _, e := range entries {
		used := e.LastUsed.Format(time.DateOnly)
		if e.InUse {
			used = "in use"
		}
		rows, total = append(rows, []string{string(e.Kind), e.Name, e.Version, string(e.Source), megabytes(e.Bytes), used}), total+e.Bytes
	}
	defer fmt.Fprintln(cmd.ErrOrStderr(), megabytes(total), verb)
	return writeListing(cmd.OutOrStdout(), format, rows, struct {
		FormatVersion string          `json:"format_version"`
		Entries       []install.Entry `json:"entries"`
	}{result.FormatVersion, append([]install.Entry{}, entries...)})
}
