// Package shrinkcmd runs the shrink command: it takes the fixtures that package shrink proposes
// through round trips, and writes the bug report.
package shrinkcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/command/runcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/search/bisect"
	"github.com/tfroundtrip/tfroundtrip/internal/search/shrink"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Shrink reduces one scenario through many round trips, and writes its bug report.
type Shrink struct {
	*attempt.Shared
	Original *attempt.Job
	// Finding selects the finding to keep, and Out is the folder to write.
	Finding, Out string

	config  *tfconfig.Config
	finding result.Finding
	runs    int

	// The rest is learnt from the runs.
	schemas   map[string]*tfjson.ProviderSchema
	releases  map[string]string
	importID  string
	throwaway bool
}

// Check refuses a scenario that cannot be shrunk, before anything is created.
func (s *Shrink) Check() (err error) {
	if s.Original.Scenario.Recording {
		return errors.New("a recording cannot be shrunk, since it cannot create other objects; name the scenario that it was made from")
	} else if s.Original.Err != nil {
		return s.Original.Err
	}
	if s.config, err = session.Read(s.Original.Scenario.Dir, s.Original.Engine); err == nil {
		_, err = shrink.Read(s.config, nil, nil)
	}
	return err
}

// Run gives the result of the fixture that it wrote, and notes for the report. An error
// says why the result is not that of a minimal fixture.
func (s *Shrink) Run(ctx context.Context) (outcome result.Scenario, notes []string, err error) {
	s.Shared = s.With(func(o *attempt.Settings) { o.NoAdvice = true })
	var secrets *secret.Set
	observe := func(a *attempt.Attempt) {
		secrets, s.releases = a.Session.Secrets, a.Releases()
		if a.Session.Started() {
			s.schemas, _ = a.Session.Schemas(ctx) // Without them, the finding is a crash at the start.
		}
	}
	outcome = s.roundTrip(ctx, s.Original.Spec, "", observe)
	i := slices.IndexFunc(outcome.Findings, func(f result.Finding) bool {
		return f.Kind != result.KindStaleRule && bisect.Selects(s.Finding, f) && (s.Finding != "" || f.Severity == result.Error)
	})
	switch {
	case i < 0 && outcome.Status == result.Errored || ctx.Err() != nil || len(outcome.Leftovers) > 0 && !s.throwaway:
		return outcome, nil, nil //nolint:nilerr // The result says why it ends here.
	case i < 0 && s.Finding != "":
		return outcome, nil, fmt.Errorf("no finding matches %q, so there is nothing to shrink", s.Finding)
	case i < 0:
		return outcome, nil, errors.New("it has no error, so there is nothing to shrink; choose a warning with --finding")
	}
	s.finding = outcome.Findings[i]
	whole, err := s.read(outcome.Engine)
	if err != nil {
		return outcome, nil, err
	}
	expressions := sensitive.Find(s.config, s.schemas)
	expressions.AddTo(secrets, s.Original.Values)

	s.Vars, s.VarFiles, s.Keep = nil, nil, false
	// The probe is slow, and only these two kinds of finding come from it.
	s.NoProbe = s.NoProbe || s.finding.Kind != result.KindExclusive && s.finding.Kind != result.KindInvalidState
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
		bug.Notes = append(bug.Notes, "The fault was not confirmed with the fixture exactly as it is written here.")
	}
	if writeErr := bug.Write(s.Out); writeErr != nil {
		return outcome, nil, errors.Join(err, writeErr)
	}
	return outcome, []string{fmt.Sprintf("Wrote %s, after %d runs. Read it before you post it.", filepath.ToSlash(filepath.Join(s.Out, shrink.ReportFile)), s.runs+1)}, err
}

// read gives the scenario as a fixture that needs no suite and no flags but for local builds.
func (s *Shrink) read(engine string) (shrink.Fixture, error) {
	rules, err := s.Original.Scenario.Flatten(engine, s.releases, func(blockType, label string, inSuite bool) bool {
		// Only a suite may have an import block for what is not there.
		return blockType != "expect" && (blockType != "import" || !inSuite || slices.ContainsFunc(s.config.Addresses(), func(addr string) bool {
			return scenario.Names(label, addr)
		}))
	})
	if err != nil {
		return nil, err
	}
	return shrink.Read(s.config, rules, s.Original.GivenValues())
}

// try runs a fixture as run would, with the approval of the original.
func (s *Shrink) try(ctx context.Context, fixture shrink.Fixture, recording string) (result.Scenario, error) {
	failed := result.Scenario{Name: s.Original.Scenario.Name}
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
	loaded.Name = s.Original.Scenario.Name
	outcome := s.roundTrip(ctx, s.spec(loaded), recording, func(a *attempt.Attempt) { s.importID = a.ImportID(s.finding.Resource) })
	for _, f := range outcome.Findings {
		if f.Location == nil {
			continue
		}
		// The lines are those of the fixture that is written.
		if at, err := filepath.Abs(f.Location.File); err == nil {
			rel, _ := filepath.Rel(loaded.Dir, at) // Both are absolute.
			f.Location.File = filepath.ToSlash(filepath.Join(s.Out, shrink.FixtureDir, rel))
		}
	}
	return outcome, nil
}

// roundTrip runs or replays a fixture under the approval of the original. If recordInto is not empty, it
// records the run into that folder. afterDestroy may be nil.
func (s *Shrink) roundTrip(ctx context.Context, spec attempt.Spec, recordInto string, afterDestroy func(*attempt.Attempt)) result.Scenario {
	j := s.Inspect(spec)
	j.Risk = s.Original.Risk
	live := j.Disposable()
	live.AfterDestroy = afterDestroy
	if recordInto != "" {
		live.Recording = attempt.NewRecording(recordInto, archive.ByRun, j.Scenario)
	}
	outcome, _ := runcmd.RoundTrip(ctx, s.Shared, j, live)
	if s.runs == 0 {
		s.throwaway = live.Throwaway
	}
	return s.Settle(outcome)
}

func (s *Shrink) spec(of *scenario.Scenario) attempt.Spec {
	return attempt.Spec{Scenario: of, Engine: s.Original.Engine, Label: s.Original.Label}
}

func (s *Shrink) find(outcome result.Scenario) int {
	return slices.IndexFunc(outcome.Findings, func(f result.Finding) bool { return f.Fingerprint == s.finding.Fingerprint })
}

func (s *Shrink) shows(outcome result.Scenario) bool { return s.find(outcome) >= 0 }

// confirm runs the fixture of a report as it will be written, and completes the report.
// It keeps a recording only if a replay shows the finding.
func (s *Shrink) confirm(ctx context.Context, bug *shrink.Report) (result.Scenario, error) {
	outcome, err := s.try(ctx, bug.Fixture, "")
	if err != nil {
		return outcome, err
	} else if !s.shows(outcome) {
		return outcome, errors.Join(errors.New("the fixture that was written does not show the finding: it may need a secret that was replaced, or the fault may be intermittent"),
			errorOf(outcome))
	}
	bug.Finding, bug.Providers, bug.ImportID = outcome.Findings[s.find(outcome)], outcome.Providers, s.importID
	if s.NoHost || len(outcome.Leftovers) > 0 && !s.throwaway {
		return outcome, nil
	}
	dir := filepath.Join(s.Out, shrink.RecordingDir)
	recorded, err := s.try(ctx, bug.Fixture, dir)
	if !s.throwaway {
		outcome.Leftovers = recorded.Leftovers
	}
	if archive.IsRecording(dir) {
		if replay, err := scenario.Discover([]string{dir}); err == nil {
			// A replay runs most providers only when they are named.
			spec := s.spec(replay.Scenarios[0])
			spec.Providers = s.releases
			bug.Recorded = s.shows(s.roundTrip(ctx, spec, "", nil))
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
