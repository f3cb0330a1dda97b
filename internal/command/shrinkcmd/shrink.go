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
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/command/runcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/search/bisect"
	"github.com/tfroundtrip/tfroundtrip/internal/search/shrink"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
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
	// unrecorded is a note on why no recording was written.
	unrecorded string

	// The rest is learnt from the runs.
	schemas    map[string]*tfjson.ProviderSchema
	releases   map[string]string
	importID   string
	importForm importid.Form
	throwaway  bool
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
	observe := func(a *attempt.Attempt, _ *plan.Snapshot) {
		secrets, s.releases = a.Session.Secrets, a.Releases()
		if a.Session.Started() {
			s.schemas, _ = a.Session.Schemas(ctx) // Without them, the finding is a crash at the start.
		}
	}
	outcome = s.roundTrip(ctx, s.Original.Spec, nil, observe)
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
	// used are the providers of the smallest fixture so far.
	used := outcome.Providers
	search := shrink.Search{Config: s.config, Fixture: whole, Schemas: s.schemas, Resource: s.finding.Resource}
	search.Keeps = func(fixture shrink.Fixture) (bool, error) {
		tried, err := s.try(ctx, fixture, nil)
		if left = tried.Leftovers; len(left) > 0 && !s.throwaway {
			return false, errors.New("a smaller fixture left something behind")
		}
		// What lets the scenario be destroyed is needed too.
		keeps := s.shows(tried) && len(left) <= len(outcome.Leftovers)
		if keeps {
			used = tried.Providers
		}
		return keeps, cmp.Or(err, context.Cause(ctx))
	}
	smallest, stopped := search.Run()
	bug := shrink.Report{Finding: s.finding, Engine: outcome.Engine, Providers: used, Releases: lo.PickByKeys(s.releases, lo.Keys(used))}
	bug.Fixture = smallest.Redact(s.config.Root.Dir, secrets, expressions)
	if bug.Fixture.Digest() != smallest.Digest() {
		bug.Notes = append(bug.Notes, shrink.RedactionNote)
	}
	bug.Fixture.Pin(s.Original.Requirements, bug.Releases)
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
	file := filepath.ToSlash(filepath.Join(s.Out, shrink.ReportFile))
	wrote := fmt.Sprintf("Wrote %s, after %d runs. Read it before you post it.", file, s.runs+1)
	return outcome, lo.Compact([]string{wrote, s.unrecorded}), err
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
func (s *Shrink) try(ctx context.Context, fixture shrink.Fixture, recording *attempt.Recording) (result.Scenario, error) {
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
	outcome := s.roundTrip(ctx, s.spec(loaded), recording, func(a *attempt.Attempt, applied *plan.Snapshot) {
		if applied != nil {
			s.importID, s.importForm = a.ImportID(s.finding.Resource), a.ImportForm(applied.Resources[s.finding.Resource])
		}
	})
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

// roundTrip runs or replays a fixture under the approval of the original. recording may be nil.
func (s *Shrink) roundTrip(
	ctx context.Context, spec attempt.Spec, recording *attempt.Recording, afterDestroy func(*attempt.Attempt, *plan.Snapshot),
) result.Scenario {
	j := s.Inspect(spec)
	j.Risk = s.Original.Risk
	live := j.Disposable()
	live.Recording = recording
	outcome, _ := runcmd.ObservedRoundTrip(ctx, s.Shared, j, live, afterDestroy)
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
	outcome, err := s.try(ctx, bug.Fixture, nil)
	if err != nil {
		return outcome, err
	} else if !s.shows(outcome) {
		return outcome, errors.Join(errors.New("the fixture that was written does not show the finding: it may need a secret that was replaced, or the fault may be intermittent"),
			errorOf(outcome))
	}
	bug.Finding, bug.ImportID, bug.ImportForm = outcome.Findings[s.find(outcome)], s.importID, s.importForm
	var why string
	switch {
	case s.NoHost:
		why = "recording needs the provider host, which --no-host switches off"
	case len(outcome.Leftovers) > 0 && !s.throwaway:
		why = "the last run left something behind, so no further one was made"
	default:
		why, err = s.record(ctx, bug.Fixture, &outcome)
	}
	if bug.Recorded = why == ""; !bug.Recorded {
		s.unrecorded = "No recording was written: " + strings.TrimSuffix(why, ".") + "."
	}
	return outcome, err
}

// record runs a fixture once more and records that. If a replay does not show the finding, it removes the
// recording and says why. What the run leaves behind is added to outcome.
func (s *Shrink) record(ctx context.Context, fixture shrink.Fixture, outcome *result.Scenario) (why string, err error) {
	named := &scenario.Scenario{Name: s.Original.Scenario.Name}
	recording := attempt.NewRecording(filepath.Join(s.Out, shrink.RecordingDir), archive.ByRun, named)
	recorded, err := s.try(ctx, fixture, recording)
	if !s.throwaway {
		outcome.Leftovers = recorded.Leftovers
	}
	if recording.Saved == nil {
		why = cmp.Or(recorded.Reason, "a recording holds the calls of the imports, and this run ended before those")
	} else {
		why = s.replay(ctx, recording)
	}
	if why != "" {
		err = errors.Join(err, os.RemoveAll(recording.Dir))
	}
	return why, err
}

// replay says why a recording does not show the finding, or gives "" if it does.
func (s *Shrink) replay(ctx context.Context, recording *attempt.Recording) string {
	found, err := scenario.Discover([]string{recording.Dir})
	if err != nil {
		return err.Error()
	}
	// A replay runs most providers only when they are named.
	spec := s.spec(found.Scenarios[0])
	spec.Providers = s.releases
	replayed := s.roundTrip(ctx, spec, nil, func(*attempt.Attempt, *plan.Snapshot) {})
	silent := lo.Reject(recording.Saved.Silent, func(source string, _ int) bool { return providers.For(source).IsOffline() })
	switch {
	case s.shows(replayed):
		return ""
	case len(silent) > 0:
		return "no HTTP call of " + strings.Join(silent, ", ") + " came through the recorder, " +
			"as when a provider uses another protocol or ignores the proxy"
	case replayed.Status == result.Errored:
		reasons := lo.Map(replayed.Resources, func(r result.Resource, _ int) string {
			return lo.Ternary(r.Status == result.Errored, r.Reason, "")
		})
		return "its replay failed: " + strings.Join(lo.Uniq(lo.Compact(append([]string{replayed.Reason}, reasons...))), ": ")
	}
	return "its replay does not show the finding, which may need a secret that was replaced, or a step that a replay does not take"
}

func errorOf(outcome result.Scenario) error {
	if outcome.Status != result.Errored {
		return nil
	}
	return errors.New(outcome.Reason)
}
