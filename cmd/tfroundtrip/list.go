package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func newListCommand() *cobra.Command {
	var (
		choose selector
		format string
	)
	cmd := &cobra.Command{
		Use:     "list [PATH...]",
		Short:   "List scenarios, with their tags and descriptions",
		Example: "  tfroundtrip list scenarios --tags iam,s3",
		RunE: func(cmd *cobra.Command, paths []string) error {
			found, err := scenario.Discover(paths)
			if err != nil {
				return err
			}
			scenarios, err := scenario.Filter(found.Scenarios, choose.suite.Tags, choose.suite.Pattern)
			if err != nil {
				return err
			}
			for _, note := range found.Notes {
				fmt.Fprintln(cmd.ErrOrStderr(), inert.Line(note))
			}
			type entry struct {
				Name        string   `json:"name"`
				Description string   `json:"description,omitempty"`
				Tags        []string `json:"tags,omitempty"`
			}
			listing := struct {
				FormatVersion string  `json:"format_version"`
				Scenarios     []entry `json:"scenarios"`
			}{FormatVersion: result.FormatVersion}
			rows := [][]string{{"NAME", "TAGS", "DESCRIPTION"}}
			for _, s := range scenarios {
				listing.Scenarios = append(listing.Scenarios, entry{s.Name, s.Description, s.Tags})
				rows = append(rows, []string{s.Name, strings.Join(s.Tags, ","), s.Description})
			}
			return writeListing(cmd.OutOrStdout(), format, rows, listing)
		},
	}
	choose.registerFilter(cmd)
	cmd.Flags().StringVar(&format, "format", "text", "text or json")
	return cmd
}

// writeListing writes rows as a table, or document as JSON.
func writeListing[T any](w io.Writer, format string, rows [][]string, document T) error {
	switch format {
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(document)
	case "text":
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, row := range rows {
			for i := range row {
				row[i] = inert.Line(row[i])
			}
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
		return table.Flush()
	}
	return fmt.Errorf("the format of a list is text or json, not %q", format)
}
