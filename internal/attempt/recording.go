package attempt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Recording keeps the calls of an attempt's providers, for Recorded to replay.
type Recording struct {
	Dir               string
	Origin            archive.Origin
	AnonymizeAccounts bool
	// Also lists more releases whose calls are recorded on the same objects.
	Also []result.Upgrade

	// Saved is set once the recording has been written. Engine and Choices name exactly the programs that ran.
	Saved   *archive.Saved
	Engine  string
	Choices map[string]string

	draft    archive.Draft
	recorder *traffic.Recorder
}

// NewRecording gives the recording that a command makes of a scenario.
func NewRecording(dir, command string, s *scenario.Scenario) *Recording {
	return &Recording{Dir: dir, Origin: archive.Origin{Command: command, Name: s.Name, Description: s.Description, Tags: s.Tags}}
}

// CheckTarget refuses a folder that the configuration of a spec cannot be recorded into.
func (r *Recording) CheckTarget(spec Spec) error {
	config, err := session.Read(spec.Scenario.Dir, spec.Engine)
	if err != nil {
		return err
	}
	return archive.CheckTarget(r.Dir, r.Origin, config)
}

// open installs all that will be recorded, and starts the recorder, paused. It
// comes before the providers start, and does nothing on a nil Recording.
func (r *Recording) open(ctx context.Context, a *Attempt) (err error) {
	if r == nil {
		return nil
	}
	r.Also = slices.DeleteFunc(slices.Clone(r.Also), func(also result.Upgrade) bool {
		// A provider that this scenario lacks is another scenario's.
		return a.requireProviders([]string{also.Provider}) != nil
	})
	for i, also := range r.Also {
		if r.Also[i].To, err = a.Session.Fetch(ctx, also.Provider, also.To); err != nil {
			return err
		}
	}
	if r.recorder, err = traffic.NewRecorder(traffic.Options{Dir: a.Session.Workspace.Base, Env: a.env}); err != nil {
		return err
	}
	a.recorder, a.providerEnv = r.recorder, r.recorder.Env
	// The recorder is closed last, since the destroy's calls go through it too.
	a.cleanUps = slices.Insert(a.cleanUps, 0, func() error {
		r.recorder.Close()
		for _, problem := range r.recorder.Problems() {
			a.Session.Note("While recording, " + problem + ".")
		}
		return nil
	})
	return nil
}

// begin notes the configuration as it is now, and keeps the calls from here on.
// The providers must start after it, so that the calls that configure them are kept.
func (r *Recording) begin(a *Attempt) (err error) {
	s := a.Session
	if r.draft.Config, err = archive.Capture(s.Config, a.Variables, s.Workspace.Wrote); err != nil {
		return fmt.Errorf("recording: %w", err)
	}
	take := &r.draft.Take
	take.Recorded, take.Engine, take.Providers = time.Now().UTC().Format(time.DateOnly), s.Engine.String(), map[string][]string{}
	r.draft.Origin, r.draft.Variables, r.Engine, r.Choices = r.Origin, a.Variables, s.Engine.Path, map[string]string{}
	for _, p := range s.Providers {
		r.Choices[tfconfig.Name(p.Source)] = s.Choice(p)
	}
	r.addReleases(s)
	r.recorder.Start()
	return nil
}

// beginRun is begin for a run, whose replay starts with the plan of a stage.
func (r *Recording) beginRun(a *Attempt, stage result.Stage, targets []string) (err error) {
	r.draft.Take.Baseline, r.draft.Take.Resources = stage, targets
	if r.draft.State, err = a.Session.State(); err != nil {
		return err
	}
	return r.begin(a)
}

func (r *Recording) addReleases(s *session.Session) {
	for source, release := range s.Versions() {
		if releases := r.draft.Take.Providers[source]; !slices.Contains(releases, release) {
			r.draft.Take.Providers[source] = append(releases, release)
		}
	}
}

// SaveRun follows the imports of a run, and does nothing on a nil Recording. Plans
// write no state, so other releases can make their calls on the same objects.
func (r *Recording) SaveRun(ctx context.Context, a *Attempt, baseline *plan.Snapshot) error {
	if r == nil {
		return nil
	}
	a.live.destroyWith = append(a.live.destroyWith, r.Choices)
	for _, also := range r.Also {
		a.Progress.Log(a.Spec.Label, "recording "+also.Provider+" "+also.To)
		if _, err := a.TryRelease(ctx, also.Provider, also.To, &verify.Tally{}, baseline); err != nil {
			return fmt.Errorf("recording %s %s: %w", also.Provider, also.To, err)
		}
		r.addReleases(a.Session)
	}
	return r.save(ctx, a, baseline, baseline.Addresses())
}

// BeginCheck starts to keep the calls of a check. It comes before the providers start.
func (r *Recording) BeginCheck(ctx context.Context, a *Attempt, all bool, resources []string) error {
	take := &r.draft.Take
	take.All, take.Resources, take.Workspace = all, resources, a.Session.Workspace.Selected
	if err := r.open(ctx, a); err != nil {
		return err
	}
	return r.begin(a)
}

// SaveCheck follows a check whose first plan imported pending, and which imported inState again.
func (r *Recording) SaveCheck(ctx context.Context, a *Attempt, first *plan.Snapshot, pending, inState []string) error {
	for _, addr := range pending {
		im := archive.Import{Address: addr, Method: verify.ByID, ID: first.Changes[addr].Change.Importing.ID}
		if im.ID == "" {
			im.Method = verify.ByIdentity
		}
		r.draft.Take.Imports = append(r.draft.Take.Imports, im)
	}
	// Save the refreshed state: the older one may hold secrets that no plan has shown us.
	r.draft.State = first.State.Without(first.Importing()...)
	return r.save(ctx, a, first, inState)
}

// save writes the recording, with the import IDs of the addresses that were imported again.
func (r *Recording) save(ctx context.Context, a *Attempt, baseline *plan.Snapshot, reimported []string) error {
	r.recorder.Pause()
	targets, err := a.targetsByRules(&verify.Tally{}, baseline, reimported)
	if err != nil {
		return err
	}
	for _, target := range targets {
		r.draft.Take.Imports = append(r.draft.Take.Imports, archive.Import{Address: target.Address, Method: target.Method, ID: target.ID, Guessed: !target.Known})
	}
	r.draft.Rules = a.Rules.Rules()
	redaction, err := redactionOf(ctx, a)
	if err != nil {
		return err
	}
	redaction.AnonymizeAccounts = r.AnonymizeAccounts
	saved, err := archive.Save(r.Dir, r.draft, r.recorder, redaction)
	if err != nil {
		return fmt.Errorf("saving the recording: %w", err)
	}
	r.Saved = &saved
	return nil
}

// redactionOf gathers the attempt's secrets, with those that no plan has shown: in
// provider blocks, in blocks with no instance, and in the parts that a value is built from.
func redactionOf(ctx context.Context, a *Attempt) (traffic.Redaction, error) {
	s := a.Session
	s.LearnSecrets(ctx)
	schemas, err := s.Schemas(ctx)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return traffic.Redaction{}, err
	}
	found := sensitive.Find(s.Config, schemas)
	found.AddTo(s.Secrets, a.Variables)
	return traffic.Redaction{Secrets: s.Secrets.Values(), IsPublic: s.Secrets.IsPublic, Filler: found.Filler()}, nil
}
