package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// table is a titled grid of escaped cells.
type table struct {
	Title  string
	Header []string
	Rows   [][]string
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, inertAll(cells)) }

func (t table) withoutEmptyColumns() table {
	kept := table{Title: t.Title, Rows: make([][]string, len(t.Rows))}
	for column, header := range t.Header {
		if slices.ContainsFunc(t.Rows, func(cells []string) bool { return cells[column] != "" }) {
			kept.Header = append(kept.Header, header)
			for i, cells := range t.Rows {
				kept.Rows[i] = append(kept.Rows[i], cells[column])
			}
		}
	}
	return kept
}

func inertAll(texts []string) []string {
	lines := make([]string, len(texts))
	for i, text := range texts {
		lines[i] = inert.Line(text)
	}
	return lines
}

const cleanupHint = "These objects may still exist, and may cost money. Run `tfroundtrip cleanup` to destroy them."

// leftoverTable never leaves out a row: each object may cost money.
func (o Options) leftoverTable(r *result.Report) table {
	t := table{Title: "Left behind", Header: []string{"Scenario", "Resource", "ID", "Why"}}
	for _, s := range r.Scenarios {
		for _, l := range s.Leftovers {
			t.add(s.Name, l.Address, cmp.Or(l.ID, "unknown"), o.clip(sentence(l.Reason), shortLine))
		}
	}
	return t
}

func (o Options) bisectTable(r *result.Report) table {
	t := table{Title: "Steps", Header: []string{"Step", "Release", "Result", "Time", "Remark"}}
	if r.Bisect == nil {
		return t
	}
	for i, step := range r.Bisect.Steps {
		remark := o.clip(sentence(step.Reason), shortLine)
		if step.Confirmation {
			remark = join("; ", "repeated to confirm", remark)
		}
		t.add(strconv.Itoa(i+1), step.Version, string(step.Verdict), elapsed(step.DurationMS), remark)
	}
	return t
}

func resourceTable(s *result.Scenario) table {
	t := table{Header: []string{"Resource", "Status", "Imported by"}}
	for _, r := range s.Resources {
		t.add(r.Address, string(r.Status), r.ImportMethod)
	}
	return t
}

// engineTables has a table for each scenario whose engines disagree, with a
// column for each engine.
func engineTables(r *result.Report) []table {
	var tables []table
	for _, runs := range lo.PartitionBy(r.Scenarios, folderKey) {
		if len(runs) < 2 {
			continue
		}
		t := table{Title: inert.Line("Engines differ on " + runs[0].Name), Header: []string{"Result"}}
		statuses := []string{"status"}
		for _, s := range runs {
			t.Header = append(t.Header, inert.Line(s.Engine))
			statuses = append(statuses, string(s.Status))
		}
		t.add(statuses...)
		addDifferingFindings(&t, runs)
		if len(t.Rows) > 1 || !allEqual(statuses[1:]) {
			tables = append(tables, t)
		}
	}
	return tables
}

// addDifferingFindings adds a row for each finding that the engines do not share.
func addDifferingFindings(t *table, runs []result.Scenario) {
	name := func(f result.Finding) string {
		return join(" ", string(f.Kind), wrapIfSet("in ", address.AnyInstance(f.Resource), ""),
			wrapIfSet("at ", Options{}.list(f.Paths), ""), wrapIfSet("(", string(f.Stage), ")"))
	}
	var names []string
	cells := map[string][]string{}
	for i, s := range runs {
		for _, group := range lo.PartitionBy(s.Findings, name) {
			key := name(group[0])
			if cells[key] == nil {
				names, cells[key] = append(names, key), absentCells(runs)
			}
			cells[key][i], _ = findingLabel(&group[0])
			if len(group) > 1 {
				cells[key][i] += fmt.Sprintf(" (%d)", len(group))
			}
		}
	}
	for _, key := range names {
		if !allEqual(cells[key]) {
			t.add(append([]string{key}, cells[key]...)...)
		}
	}
}

// absentCells says, for each engine, what it means that it did not report a finding.
func absentCells(runs []result.Scenario) []string {
	cells := slices.Repeat([]string{"-"}, len(runs))
	for i, s := range runs {
		if s.Status == result.Errored || s.Status == result.Skipped {
			cells[i] = "unknown"
		}
	}
	return cells
}

func allEqual(cells []string) bool { return len(slices.Compact(slices.Clone(cells))) <= 1 }

// timingTables has nothing unless timings were asked for.
func (o Options) timingTables(r *result.Report) []table {
	if !o.Timings {
		return nil
	}
	return lo.FlatMap(r.Scenarios, func(s result.Scenario, _ int) []table { return scenarioTimings(&s) })
}

// scenarioTimings say where a scenario's time went: by stage, with the engine
// commands of each below it, and by provider call, the slowest first.
func scenarioTimings(s *result.Scenario) []table {
	if s.Timings == nil {
		return nil
	}
	stages := table{
		Title:  inert.Line("Timings of " + s.Name + wrapIfSet(" (", join(", ", s.Engine, elapsed(s.DurationMS)), ")")),
		Header: []string{"Stage", "Engine command", "Runs", "Time"},
	}
	addSpans := func(stage, command string, spans []result.Span) {
		total := lo.SumBy(spans, func(span result.Span) int64 { return span.DurationMS })
		stages.add(stage, command, strconv.Itoa(len(spans)), duration(total))
	}
	byName := func(span result.Span) string { return span.Name }
	commands := slices.Clone(s.Timings.Commands)
	for _, stage := range lo.PartitionBy(s.Timings.Stages, byName) {
		addSpans(stage[0].Name, "", stage)
		elsewhere := func(command result.Span) bool { return command.Stage != stage[0].Name }
		for _, runs := range lo.PartitionBy(slices.DeleteFunc(slices.Clone(commands), elsewhere), byName) {
			addSpans("", runs[0].Name, runs)
		}
		commands = slices.DeleteFunc(commands, func(command result.Span) bool { return !elsewhere(command) })
	}
	for _, runs := range lo.PartitionBy(commands, byName) {
		addSpans("(other)", runs[0].Name, runs)
	}

	calls := table{Header: []string{"Provider", "Call", "Count", "Reused", "Time"}}
	for _, c := range slices.SortedStableFunc(slices.Values(s.Timings.Calls), func(a, b result.Calls) int {
		return cmp.Compare(b.DurationMS, a.DurationMS)
	}) {
		calls.add(c.Provider, c.Method, strconv.Itoa(c.Count), strconv.Itoa(c.Reused), duration(c.DurationMS))
	}
	return []table{stages, calls}
}
