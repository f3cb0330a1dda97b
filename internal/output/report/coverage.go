package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// reasonWidth keeps a provider's errors from widening the table of coverage.
const reasonWidth = 90

var coverageHeader = []string{"Type", "Importable", "Arguments", "Set", "Verified", "Faulty", "Not reached"}

// coverageTable leaves out the reasons that are longer than width.
func (o Options) coverageTable(r *result.Report, width int) table {
	t := table{Title: "Coverage", Header: coverageHeader}
	for _, c := range r.Coverage {
		t.add(o.coverageCells(c, width)...)
	}
	return t
}

func (o Options) coverageCells(c result.Coverage, width int) []string {
	importable := "unknown"
	if c.Importable != nil {
		importable = map[bool]string{true: "yes", false: "no"}[*c.Importable]
	}
	rest := slices.DeleteFunc(slices.Clone(c.Arguments), func(a result.ArgumentCoverage) bool {
		return a.Status == result.ArgumentVerified || a.Status == result.ArgumentFaulty
	})
	slices.SortStableFunc(rest, func(a, b result.ArgumentCoverage) int { return cmp.Compare(a.Status, b.Status) })
	why := countBy(rest, func(a result.ArgumentCoverage) string { return string(a.Status) })
	if reason := sentence(c.Reason); len(reason) > width {
		why = "see below"
	} else if reason != "" {
		why = reason
	} else if o.Verbose {
		why = ""
		for _, group := range lo.PartitionBy(rest, func(a result.ArgumentCoverage) string { return string(a.Status) }) {
			var paths []string
			for _, a := range group {
				paths = append(paths, a.Path)
			}
			why = join("; ", why, string(group[0].Status)+": "+Options{}.list(paths))
		}
	}
	return []string{c.Type, importable, strconv.Itoa(c.Total), strconv.Itoa(c.Set), strconv.Itoa(c.Verified), strconv.Itoa(c.Faulty), why}
}

// showsCoverage reports whether the text and Markdown reports have the table.
func (o Options) showsCoverage(r *result.Report) bool { return styleOf(r).byType || o.Verbose }

// withoutQuietTypes leaves out the scenarios of an audit that say no more than their rows of coverage.
func (o Options) withoutQuietTypes(r *result.Report, views []scenarioView) []scenarioView {
	if !styleOf(r).byType || o.Verbose {
		return views
	}
	return slices.DeleteFunc(views, func(v scenarioView) bool { return len(v.Full)+len(v.Brief) == 0 && len(v.Scenario.Resources) > 0 })
}

func auditCounts(r *result.Report, t totals) string {
	findings := cmp.Or(t.findings(), "no findings") + wrapIfSet(" in ", countIfAny(len(r.Groups), "group"), "")
	if r.Upgrade != nil {
		// An audit that stopped has one more scenario, which gives the reason and is no type.
		types := slices.DeleteFunc(slices.Clone(r.Scenarios), func(s result.Scenario) bool {
			return !slices.ContainsFunc(r.Coverage, func(c result.Coverage) bool { return c.Type == s.Name })
		})
		compared := fmt.Sprintf("compared %d of %s", t.verified, count(len(types), "type")) +
			inParentheses(erroredAndSkipped(totalsOf(types...).scenarios))
		return join("; ", leftoverCount(t), findings, compared)
	}
	var sum result.Coverage
	reached, unimportable := 0, 0
	for _, c := range r.Coverage {
		if c.Importable != nil && *c.Importable {
			reached++
			sum.Total, sum.Set, sum.Verified, sum.Faulty = sum.Total+c.Total, sum.Set+c.Set, sum.Verified+c.Verified, sum.Faulty+c.Faulty
		} else if c.Importable != nil {
			unimportable++
		}
	}
	types := fmt.Sprintf("imported %d of %s", reached, count(len(r.Coverage), "type")) +
		inParentheses(ifAny(unimportable, "with no importer"), ifAny(len(r.Coverage)-reached-unimportable, "not reached"))
	arguments := fmt.Sprintf("set %d of their %s", sum.Set, count(sum.Total, "argument")) + inParentheses(ifAny(sum.Verified, "verified"), ifAny(sum.Faulty, "faulty"))
	return join("; ", leftoverCount(t), findings, types, arguments)
}

// coverageRow is a row of the page's map, with a tile for each argument.
type coverageRow struct {
	Cells []string
	Tiles []coverageTile
}

type coverageTile struct{ Path, Status, Reason string }

func coverageMap(r *result.Report) (rows []coverageRow) {
	for _, c := range r.Coverage {
		row := coverageRow{Cells: inertAll(Options{}.coverageCells(c, math.MaxInt))}
		for _, a := range c.Arguments {
			row.Tiles = append(row.Tiles, coverageTile{inert.Line(a.Path), inert.Line(string(a.Status)), sentence(a.Reason)})
		}
		rows = append(rows, row)
	}
	return rows
}
