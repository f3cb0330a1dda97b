package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Record asks Run or Check for a recording, which Run can then replay.
type Record struct {
	// Dir must be new, empty or a recording of the same thing. Several scenarios
	// each get Dir/NAME. Empty records nothing.
	Dir string
	// AnonymizeAccounts replaces AWS account numbers.
	AnonymizeAccounts bool
	// Also lists more releases whose calls Run records, on the same objects.
	Also []Release
}

// Release names a provider, and a version, "latest" or the path of a local build.
type Release struct{ Provider, Version string }

func (r Record) validate(options Options) error {
	switch {
	case r.Dir == "" && (r.AnonymizeAccounts || len(r.Also) > 0):
		return errors.New("--anonymize-accounts and --record-also need --record")
	case r.Dir == "":
	case options.NoHost:
		return errors.New("recording needs the provider host; leave out --no-host")
	case len(options.Engines) > 1:
		return errors.New("a recording is made on one engine, and can be replayed on several")
	}
	return nil
}

// tape is a recording that is being made.
type tape struct {
	Record
	draft    archive.Draft
	recorder *traffic.Recorder
	// engine and choices name exactly the programs that ran.
	engine  string
	choices map[string]string
	saved   *archive.Saved
}

// checkTarget refuses a folder that the root module in dir cannot be recorded into.
func (r Record) checkTarget(origin archive.Origin, dir, engine string) error {
	config, err := session.Read(dir, engine)
	if err != nil {
		return err
	}
	return archive.CheckTarget(r.Dir, origin, config)
}

// open starts the recorder, paused, and gives the hook for the providers' environment.
func (t *tape) open(s *session.Session, env []string) (_ func(string, []string) []string, err error) {
	if t.recorder, err = traffic.NewRecorder(traffic.Options{Dir: s.Workspace.Base, Env: env}); err != nil {
		return nil, err
	}
	return t.recorder.Env, nil
}

func (t *tape) close() {
	if t != nil && t.recorder != nil {
		t.recorder.Close()
	}
}

// begin notes the configuration as it is now, and keeps the calls from here on.
// Providers must start afresh afterwards, for the calls that configure them.
func (t *tape) begin(s *session.Session, variables map[string]cty.Value) (err error) {
	if t.draft.Config, err = archive.Capture(s.Config, variables, s.Secrets, s.Workspace.Wrote); err != nil {
		return fmt.Errorf("recording: %w", err)
	}
	take := &t.draft.Take
	take.Recorded, take.Engine, take.Providers = time.Now().UTC().Format(time.DateOnly), s.Engine.String(), map[string][]string{}
	t.draft.Variables, t.engine, t.choices = variables, s.Engine.Path, map[string]string{}
	for _, p := range s.Providers {
		t.choices[tfconfig.Name(p.Source)] = s.Choice(p)
	}
	t.addReleases(s)
	t.recorder.Start()
	return nil
}

func (t *tape) addReleases(s *session.Session) {
	for source, release := range s.Versions() {
		if releases := t.draft.Take.Providers[source]; !slices.Contains(releases, release) {
			t.draft.Take.Providers[source] = append(releases, release)
		}
	}
}

// addImports notes the IDs that rules give to the addresses of a baseline.
func (t *tape) addImports(s *session.Session, baseline *verify.Snapshot, addresses []string, rules *scenario.Scenario, run scenario.Run, method string) error {
	targets, err := verify.Targets(s, &verify.Tally{}, baseline, addresses, rules, run, method)
	for _, target := range targets {
		t.draft.Take.Imports = append(t.draft.Take.Imports, archive.Import{Address: target.Address, Method: target.Method, ID: target.ID, Guessed: !target.Known})
	}
	t.draft.Rules = rules.Rules()
	return err
}

func (t *tape) save(ctx context.Context, s *session.Session) error {
	t.recorder.Pause()
	// A block that no plan has shown may hold secrets too.
	if s.LearnSecrets(ctx); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	saved, err := archive.Save(t.Dir, t.draft, t.recorder, traffic.Scrub{Secrets: s.Secrets.Values(), AnonymizeAccounts: t.AnonymizeAccounts})
	if err != nil {
		return fmt.Errorf("saving the recording: %w", err)
	}
	t.saved = &saved
	return nil
}

// planRecordings gives each job its folder, before anything is created.
func (w *shared) planRecordings(sel *selection) error {
	record := sel.suite.Record
	if err := record.validate(w.Options); err != nil || record.Dir == "" {
		return err
	}
	for _, also := range record.Also {
		if !slices.ContainsFunc(sel.jobs, func(j *job) bool { return j.mayUse(also.Provider) }) {
			return fmt.Errorf("no scenario uses a provider called %q", also.Provider)
		}
	}
	several := len(sel.jobs) > 1 || sel.shard != nil
	if several && archive.Is(record.Dir) {
		return fmt.Errorf("%s is the recording of one scenario, and this run has several; record into a new folder", record.Dir)
	}
	for _, j := range sel.jobs {
		switch {
		case j.scenario.Recording && !several:
			return fmt.Errorf("%s is a recording, and only a live run can be recorded", j.scenario.Name)
		case j.scenario.Recording || j.err != nil:
			continue
		}
		if j.record = record; several {
			j.record.Dir = filepath.Join(record.Dir, j.scenario.Name)
		}
		if slices.ContainsFunc(sel.jobs, func(outer *job) bool { return strings.HasPrefix(j.scenario.Name, outer.scenario.Name+"/") }) {
			return fmt.Errorf("%s lies inside another scenario, and a recording cannot; record it by itself", j.scenario.Name)
		}
		if err := j.record.checkTarget(j.origin(), j.scenario.Dir, j.engine); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) origin() archive.Origin {
	return archive.Origin{Command: archive.ByRun, Name: j.scenario.Name, Description: j.scenario.Description, Tags: j.scenario.Tags}
}

// openTape comes before the providers start, and installs all that will be recorded.
func (f *fixture) openTape(ctx context.Context) (err error) {
	if f.job.record.Dir == "" {
		return nil
	}
	f.tape = &tape{Record: f.job.record, draft: archive.Draft{Origin: f.job.origin()}}
	f.tape.Also = nil
	for _, also := range f.job.record.Also {
		if _, err := f.session.Requirement(also.Provider); err != nil {
			continue // It is another scenario's.
		}
		if also.Version, err = f.session.Fetch(ctx, also.Provider, also.Version); err != nil {
			return err
		}
		f.tape.Also = append(f.tape.Also, also)
	}
	f.providerEnv, err = f.tape.open(f.session, f.env)
	return err
}

// beforePlan begins the recording if the plan of this stage is the last before the imports.
func (f *fixture) beforePlan(stage result.Stage, targets []string) (err error) {
	if f.tape == nil || stage == result.StageReplan && len(f.job.scenario.AfterApply) > 0 {
		return nil
	}
	f.tape.draft.Take.Baseline, f.tape.draft.Take.Resources = stage, targets
	if f.tape.draft.State, err = f.session.State(); err != nil {
		return err
	}
	return f.tape.begin(f.session, f.variables)
}

// saveTape follows the imports. Plans write no state, so other releases can
// make their calls on the same objects.
func (f *fixture) saveTape(ctx context.Context, baseline *verify.Snapshot) error {
	if f.tape == nil {
		return nil
	}
	s := f.job.scenario
	if err := f.tape.addImports(f.session, baseline, baseline.Addresses(), s, f.run, cmp.Or(f.ImportMethod, s.ImportMethod)); err != nil {
		return err
	}
	restore := func(ctx context.Context) (err error) {
		for source, choice := range f.tape.choices {
			_, useErr := f.session.UseProvider(ctx, source, choice)
			err = errors.Join(err, useErr)
		}
		return err
	}
	f.destroyers = append(f.destroyers, restore)
	for _, also := range f.tape.Also {
		f.Progress.Log(f.job.label, "recording "+also.Provider+" "+also.Version)
		var unreported verify.Tally
		_, err := switchProvider(ctx, f.session, also.Provider, also.Version, &verify.Tally{}, &unreported, baseline, func(after *verify.Snapshot) error {
			return f.verifyImports(ctx, &unreported, after)
		})
		if err != nil && !errors.Is(err, verify.ErrStoppedByFinding) {
			return fmt.Errorf("recording %s %s: %w", also.Provider, also.Version, err)
		}
		f.tape.addReleases(f.session)
	}
	return f.tape.save(ctx, f.session)
}

// newCheckTape is nil when nothing is to be recorded.
func newCheckTape(check CheckOptions, options Options) (*tape, error) {
	switch err := check.Record.validate(options); {
	case err != nil || check.Record.Dir == "":
		return nil, err
	case check.Upgrade != nil || len(check.Record.Also) > 0:
		return nil, errors.New("check records one release at a time; record into the same folder again with --provider")
	}
	dir, err := filepath.Abs(check.Dir)
	if err != nil {
		return nil, err
	}
	origin := archive.Origin{Command: archive.ByCheck, Name: filepath.Base(dir)}
	return &tape{Record: check.Record, draft: archive.Draft{Origin: origin}}, check.Record.checkTarget(origin, dir, cmp.Or(options.Engines...))
}

// record is run, and keeps the calls on a tape that may be nil.
func (c *checker) record(ctx context.Context, t *tape) (err error) {
	if t == nil {
		return c.run(ctx)
	}
	if c.providerEnv, err = t.open(c.session, os.Environ()); err != nil {
		return err
	}
	defer t.close()
	if err := t.begin(c.session, c.variables); err != nil {
		return err
	}
	runErr := c.run(ctx)
	if c.baseline == nil || ctx.Err() != nil {
		return runErr
	}
	pending, inState, err := c.choose(c.baseline)
	if err != nil {
		return runErr // It has said the same.
	}
	take := &t.draft.Take
	take.All, take.Resources = c.All, c.Resources
	if name, _ := os.ReadFile(workspaceSelection(c.session)); string(name) != "default" {
		take.Workspace = string(name)
	}
	for _, addr := range pending {
		im := archive.Import{Address: addr, Method: verify.ByID, ID: c.baseline.Changes[addr].Change.Importing.ID}
		if im.ID == "" {
			im.Method = verify.ByIdentity
		}
		take.Imports = append(take.Imports, im)
	}
	// Only of the refreshed state have all the secrets been seen.
	t.draft.State = c.baseline.State.Without(c.baseline.Importing()...)
	if err := t.addImports(c.session, c.baseline, inState, c.rules, scenario.Run{}, c.ImportMethod); err != nil {
		return errors.Join(runErr, err)
	}
	return errors.Join(runErr, t.save(ctx, c.session))
}
