package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/search/bisect"
	"github.com/tfroundtrip/tfroundtrip/internal/search/shrink"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// ShrinkOptions say what Shrink reduces.
type ShrinkOptions struct {
	// Path is one scenario. Out must be a new or empty folder.
	Path, Out string
	// Finding is a kind, a resource, KIND:RESOURCE or a fingerprint. Of the findings
	// that it matches, errors first, the first is kept. Empty matches any error.
	Finding string
}

// Shrink reduces a scenario to the fewest blocks and arguments that keep a finding, and
// writes it with a bug report. Its report is that of the fixture that it wrote.
func Shrink(ctx context.Context, what ShrinkOptions, options Options) (*result.Report, error) {
	if err := shrink.CheckTarget(what.Out); err != nil {
		return nil, err
	}
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.close()
	sel, err := c.selectJobs(Suite{Paths: []string{cmp.Or(what.Path, ".")}})
	switch {
	case err != nil:
		return nil, err
	case len(sel.jobs) > 1:
		return nil, fmt.Errorf("shrink takes one scenario on one engine, and this names %d", len(sel.jobs))
	case sel.jobs[0].Scenario.Recording:
		return nil, errors.New("a recording cannot be shrunk, since it cannot create other objects; name the scenario that it was made from")
	case sel.jobs[0].Err != nil:
		return nil, sel.jobs[0].Err
	}
	s := &shrinking{command: c, what: what, original: sel.jobs[0]}
	if s.config, err = session.Read(s.original.Scenario.Dir, s.original.Engine); err != nil {
		return nil, err
	}
	if _, err := shrink.Read(s.config, nil, nil); err != nil {
		return nil, err
	}
	if s.original.risk != "" {
		s.original.risk += ", and will run again and again with arguments left out, so that defaults take their place"
	}
	if err := c.approve(ctx, sel.jobs); err != nil {
		return nil, err
	}
	outcome, notes, err := s.run(ctx)
	if err != nil {
		outcome.Status, outcome.Reason = result.Errored, err.Error()
	}
	c.Progress.Done(&outcome)
	report := c.report(ctx, "shrink", []result.Scenario{outcome})
	report.Notes = notes
	return report, nil
}

// shrinking is one call of Shrink.
type shrinking struct {
	*command
	what     ShrinkOptions
	original *job
	config   *tfconfig.Config
	finding  result.Finding
	runs     int

	// The rest is learnt from the runs.
	schemas   map[string]*tfjson.ProviderSchema
	releases  map[string]string
	importID  string
	throwaway bool
}

func (s *shrinking) run(ctx context.Context) (outcome result.Scenario, notes []string, err error) {
	s.NoAdvice = true
	var secrets *secret.Set
	s.original.disposable = true
	s.original.observe = func(a *attempt.Attempt) {
		secrets, s.releases, s.throwaway = a.Session.Secrets, a.Releases(), a.Throwaway()
		if a.Session.Started() {
			s.schemas, _ = a.Session.Schemas(ctx) // Without them, the finding is a crash at the start.
		}
	}
	outcome = s.Settle(s.roundTrip(ctx, s.original))
	i := slices.IndexFunc(outcome.Findings, func(f result.Finding) bool {
		return f.Kind != result.KindStaleRule && bisect.Selects(s.what.Finding, f) && (s.what.Finding != "" || f.Severity == result.Error)
	})
	switch {
	case i < 0 && outcome.Status == result.Errored || ctx.Err() != nil || len(outcome.Leftovers) > 0 && !s.throwaway:
		return outcome, nil, nil
	case i < 0 && s.what.Finding != "":
		return outcome, nil, fmt.Errorf("no finding matches %q, so there is nothing to shrink", s.what.Finding)
	case i < 0:
		return outcome, nil, errors.New("it has no error, so there is nothing to shrink; choose a warning with --finding")
	}
	s.finding = outcome.Findings[i]
	whole, err := s.read(outcome.Engine)
	if err != nil {
		return outcome, nil, err
	}
	expressions := sensitive.Find(s.config, s.schemas)
	expressions.AddTo(secrets, s.original.values)

	s.Vars, s.VarFiles, s.Keep = nil, nil, false
	s.NoProbe = s.finding.Kind != result.KindExclusive && s.finding.Kind != result.KindInvalidState
	var left []result.Leftover
	search := shrink.Search{Config: s.config, Fixture: whole, Schemas: s.schemas, Resource: s.finding.Resource}
	search.Keeps = func(fixture shrink.Fixture) (bool, error) {
		tried, err := s.try(ctx, fixture, "")
		if left = tried.Leftovers; len(left) > 0 && !s.throwaway {
			return false, errors.New("a smaller fixture left something behind")
		}
		// What lets the scenario be destroyed is needed too.
		return s.shows(tried) && len(left) <= len(outcome.Leftovers), cmp.Or(err, context.Cause(ctx))
	}
	smallest, stopped := search.Run()
	bug := shrink.Report{Finding: s.finding, Engine: outcome.Engine, Providers: outcome.Providers}
	bug.Fixture = smallest.Redact(s.config.Root.Dir, secrets, expressions)
	if bug.Fixture.Digest() != smallest.Digest() {
		bug.Notes = append(bug.Notes, "Secrets were replaced, each text by `"+shrink.Placeholder+"`.")
	}
	if stopped != nil {
		outcome.Leftovers, err = left, fmt.Errorf("the search was stopped, so the fixture may not be minimal: %w", stopped)
	} else {
		outcome, err = s.confirm(ctx, &bug)
	}
	if err != nil {
		bug.Notes = append(bug.Notes, "This fixture was not seen to have the fault as it is written here.")
	}
	if writeErr := bug.Write(s.what.Out); writeErr != nil {
		return outcome, nil, errors.Join(err, writeErr)
	}
	return outcome, []string{fmt.Sprintf("Wrote %s, after %d runs. Read it before you post it.", filepath.ToSlash(filepath.Join(s.what.Out, shrink.ReportFile)), s.runs+1)}, err
}

// read gives the scenario as a fixture that needs no suite and no flags but for local builds.
func (s *shrinking) read(engine string) (shrink.Fixture, error) {
	rules, err := s.original.Scenario.Flatten(engine, s.releases, func(blockType, label string, inSuite bool) bool {
		// Only a suite may have an import block for what is not there.
		return blockType != "expect" && (blockType != "import" || !inSuite || slices.ContainsFunc(s.config.Addresses(), func(addr string) bool {
			return scenario.Names(label, addr)
		}))
	})
	if err != nil {
		return nil, err
	}
	return shrink.Read(s.config, rules, s.original.givenValues())
}

// givenValues are the values of the job's variables that its scenario.hcl and suites do not give.
func (j *job) givenValues() map[string]cty.Value {
	fromRules, _ := j.Scenario.Variables(j.Scenario.TrialRun()) // A run reports the errors.
	values := maps.Clone(j.values)
	maps.DeleteFunc(values, func(name string, value cty.Value) bool {
		return fromRules[name] != cty.NilVal && fromRules[name].RawEquals(value)
	})
	return values
}

// try runs a fixture as run would, with the approval of the original.
func (s *shrinking) try(ctx context.Context, fixture shrink.Fixture, recording string) (result.Scenario, error) {
	failed := result.Scenario{Name: s.original.Scenario.Name}
	dir, err := os.MkdirTemp("", "tfroundtrip-shrink-")
	if err != nil {
		return failed, err
	}
	defer os.RemoveAll(dir)
	if err := fixture.Write(dir); err != nil {
		return failed, err
	}
	loaded, err := scenario.LoadAlone(dir)
	if err != nil {
		failed.Status, failed.Reason = result.Errored, err.Error()
		return failed, nil //nolint:nilerr // It only lacks the finding.
	}
	s.runs++
	loaded.Name = s.original.Scenario.Name
	j := &job{Spec: attempt.Spec{Scenario: loaded, Engine: s.original.Engine, Label: s.original.Label}, record: Record{Dir: recording}}
	j.Err = j.inspect(s.Inputs())
	j.risk, j.disposable = s.original.risk, true
	j.observe = func(a *attempt.Attempt) { s.importID = a.ImportID(s.finding.Resource) }
	outcome := s.Settle(s.roundTrip(ctx, j))
	for _, f := range outcome.Findings {
		if f.Location == nil {
			continue
		}
		// The lines are those of the fixture that is written.
		if at, err := filepath.Abs(f.Location.File); err == nil {
			rel, _ := filepath.Rel(loaded.Dir, at) // Both are absolute.
			f.Location.File = filepath.ToSlash(filepath.Join(s.what.Out, shrink.FixtureDir, rel))
		}
	}
	return outcome, nil
}

func (s *shrinking) find(outcome result.Scenario) int {
	return slices.IndexFunc(outcome.Findings, func(f result.Finding) bool { return f.Fingerprint == s.finding.Fingerprint })
}

func (s *shrinking) shows(outcome result.Scenario) bool { return s.find(outcome) >= 0 }

// confirm runs the fixture of a report as it will be written, and completes the report.
// It keeps a recording only if a replay shows the finding.
func (s *shrinking) confirm(ctx context.Context, bug *shrink.Report) (result.Scenario, error) {
	outcome, err := s.try(ctx, bug.Fixture, "")
	if err != nil {
		return outcome, err
	} else if !s.shows(outcome) {
		return outcome, errors.Join(errors.New("the fixture that was written does not show the finding: it may need a secret that was replaced, or the fault may come and go"),
			errorOf(outcome))
	}
	bug.Finding, bug.Providers, bug.ImportID = outcome.Findings[s.find(outcome)], outcome.Providers, s.importID
	if s.NoHost || len(outcome.Leftovers) > 0 && !s.throwaway {
		return outcome, nil
	}
	dir := filepath.Join(s.what.Out, shrink.RecordingDir)
	recorded, err := s.try(ctx, bug.Fixture, dir)
	if !s.throwaway {
		outcome.Leftovers = recorded.Leftovers
	}
	if archive.IsRecording(dir) {
		if sel, err := s.selectJobs(Suite{Paths: []string{dir}}); err == nil {
			sel.jobs[0].Label = s.original.Label
			bug.Recorded = s.shows(s.Settle(s.roundTrip(ctx, sel.jobs[0])))
		}
	}
	if !bug.Recorded {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return outcome, err
}

func errorOf(outcome result.Scenario) error {
	if outcome.Status != result.Errored {
		return nil
	}
	return errors.New(outcome.Reason)
}
