package auditcmd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/internal/search/shrink"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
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
			s.Findings = append(s.Findings, fault.Finding)
		}
		au.secrets.ScrubScenario(&s)
		for i, fault := range r.Faults {
			fault.Finding = s.Findings[i]
			if au.What.Out != "" && unwritten == nil {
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
	if stopped != nil {
		report.Notes = append(report.Notes, "The same command continues from where this stopped.")
	}
	return report
}

// write writes the bug report of a fault, and gives the place of its fixture.
func (au *auditor) write(typeName string, fault audit.Fault) (*result.Location, error) {
	config, err := session.Read(au.dir, au.base.Engine)
	if err != nil {
		return nil, err
	}
	rules, err := au.rules(au.started.Engine, au.releases, func(name string) bool { return name == typeName })
	if err != nil {
		return nil, err
	}
	files := maps.Clone(au.files)
	delete(files, "suite.hcl")
	files[scenario.File] = shrink.File{Data: rules}
	expressions := sensitive.Find(config, au.schemas)
	expressions.AddTo(au.secrets, au.base.Values)
	files = files.Redact(config.Root.Dir, au.secrets, expressions)
	// What a variant sets is made up or public, but for the maintainer's values.
	text := func(earlier bool) []byte { return shrink.Scrub(fault.Text(earlier), au.secrets) }
	files["main.tf"] = shrink.File{Data: text(false)}

	f := au.Settle(result.Scenario{Findings: []result.Finding{fault.Finding}}).Findings[0]
	bug := shrink.Report{Finding: f, Engine: au.started.Engine, Providers: au.started.Providers, Fixture: files, ImportID: au.secrets.Scrub(fault.Outcome.ImportID)}
	if fault.Updates() {
		bug.Earlier = text(true)
	}
	dir := filepath.Join(au.What.Out, typeName, string(f.Kind)+"-"+f.Fingerprint[:8])
	before, _, _ := strings.Cut(string(files["main.tf"].Data), fmt.Sprintf("resource %q %q", typeName, strings.TrimPrefix(f.Resource, typeName+".")))
	return &result.Location{File: filepath.ToSlash(filepath.Join(dir, shrink.FixtureDir, "main.tf")), Line: 1 + strings.Count(before, "\n")}, bug.Write(dir)
}

// compare marks the findings against the baseline. A type that was out of reach then too
// is nothing new, and only an argument that has now been verified is fixed.
func (au *auditor) compare(report *result.Report) {
	baseline := au.What.Baseline
	if baseline == nil {
		return
	}
	row := func(r *result.Report, name string) (result.Coverage, bool) {
		i := slices.IndexFunc(r.Coverage, func(c result.Coverage) bool { return c.Type == name })
		if i < 0 {
			return result.Coverage{}, false
		}
		return r.Coverage[i], true
	}
	compare.Baseline(report, baseline)
	for i := range report.Scenarios {
		s := &report.Scenarios[i]
		now, _ := row(report, s.Name)
		if then, listed := row(baseline, s.Name); listed && au.finished && then.Importable == nil && s.Status == result.Errored {
			s.Status, s.Resources[0].Status = "", result.Skipped
		}
		s.Findings = slices.DeleteFunc(s.Findings, func(f result.Finding) bool {
			return f.Change == result.Fixed && !coverage.Verifies(now, f.Paths)
		})
	}
	report.Settle()
	for i := range report.Scenarios {
		if s := &report.Scenarios[i]; s.Status == result.Skipped {
			s.Reason = s.Resources[0].Reason
		}
	}
}
