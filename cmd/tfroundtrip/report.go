package main

import (
	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/cause"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func newReportCommand() *cobra.Command {
	var (
		out      output
		baseline string
	)
	cmd := &cobra.Command{
		Use:     "report FILE...",
		Short:   "Merge JSON reports, and render them in any format",
		Long:    "Report exits with the status that the whole run would have had. A missing or repeated shard is an error.",
		Example: "  tfroundtrip report shard-*.json --output html=report.html",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) (err error) {
			if err := out.check(); err != nil {
				return err
			}
			reports := make([]*result.Report, len(paths))
			for i, path := range paths {
				if reports[i], err = report.Read(path); err != nil {
					return err
				}
			}
			merged, err := report.Merge(reports...)
			if err != nil {
				return err
			}
			if baseline != "" {
				earlier, err := report.Read(baseline)
				if err != nil {
					return err
				}
				compare.Baseline(merged, earlier)
			}
			cause.Group(merged)
			return out.finish(merged)
		},
	}
	out.register(cmd)
	cmd.Flags().StringVar(&baseline, "baseline", "", baselineUsage)
	return cmd
}
