package auditcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// report gives each type a scenario and a row, and writes the bug reports.
func (au *auditor) report(ctx context.Context, results []audit.Result, stopped error) *result.Report {
	var scenarios []result.Scenario
	var rows []result.Coverage
	var unwritten error
	for _, r := range results {
		s := result.Scenario{Name: r.Coverage.Type, Engine: au.started.Engine, Providers: au.started.Providers, Resources: []result.Resource{r.Resource}}
		for _, fault := range r.Faults {
			fault.Finding.AfterUpdate = fault.Variant != nil && fault.Updates()
			s.Findings = append(s.Findings, fault.Finding)
		}
		s.Findings = append(s.Findings, au.staleIgnores(r)...)
		au.secrets.ScrubScenario(&s)
		for i, fault := range r.Faults {
			fault.Finding = s.Findings[i]
			if au.What.Out != "" && fault.Variant != nil && unwritten == nil {
				s.Findings[i].Location, unwritten = au.write(s.Name, fault)
			}
		}
		r.Coverage.Provider, r.Coverage.Reason = tfconfig.Name(au.required.Source), au.secrets.Scrub(r.Coverage.Reason)
		for i := range r.Coverage.Arguments {
			r.Coverage.Arguments[i].Reason = au.secrets.Scrub(r.Coverage.Arguments[i].Reason)
		}
		scenarios, rows = append(scenarios, s), append(rows, r.Coverage)
	}
	if err := errors.Join(stopped, unwritten); err != nil {
		scenarios = append(scenarios, result.Scenario{
			Name: strings.TrimSpace(au.label() + " " + au.What.Shard), Engine: au.started.Engine, Status: result.Errored, Reason: au.secrets.Scrub(err.Error()), Leftovers: au.leftovers,
		})
	}
	report := au.NewReport(ctx, result.CommandAudit, scenarios)
	report.Coverage = result.MergeCoverage(rows...)
	report.Notes = append(slices.Clone(au.started.Notes), fmt.Sprintf("Tried %d variants in %d runs.", au.variants, au.runs))
	if n := au.search.Journal.Len(); n > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("This continued an earlier audit, which had tried %d variants. Use --restart to begin again.", n))
	}
	if stopped != nil && au.newRelease != nil {
		report.Notes = append(report.Notes, "The same command continues the search for fixtures, but compares them from "+
			"the start. If the time was too short, give more, or choose fewer types.")
	} else if stopped != nil {
		report.Notes = append(report.Notes, "The same command continues from where this stopped.")
	}
	return report
}
