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
	"strings"
	"time"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// replayer is a check of a take's configuration, whose providers reach only a
// Player. Like a check, it has no means to apply or destroy.
type replayer struct {
	checker
	job    *job
	take   *archive.Take
	entry  *ledger.Entry
	fence  *service.Fence
	player *traffic.Player
}

// maxReplays bounds the attempts at one replay.
const maxReplays = 3

// replay gives the result of a job that is a recording. upgrade may be nil.
func (w *shared) replay(ctx context.Context, j *job, upgrade *result.Upgrade) result.Scenario {
	return untilConnected(func() result.Scenario { return w.replayOnce(ctx, j, upgrade) })
}

// untilConnected repeats a replay in which a provider closed its own connection.
// On a busy machine a recorded answer can arrive before the AWS SDK has finished
// with its request, and the SDK then drops the connection and does not ask again.
func untilConnected(replay func() result.Scenario) (s result.Scenario) {
	const dropped = "use of closed network connection"
	for range maxReplays {
		s = replay()
		if !strings.Contains(s.Reason, dropped) && !slices.ContainsFunc(s.Resources, func(r result.Resource) bool { return strings.Contains(r.Reason, dropped) }) {
			break
		}
	}
	return s
}

func (w *shared) replayOnce(ctx context.Context, j *job, upgrade *result.Upgrade) result.Scenario {
	s := j.scenario
	r := &replayer{job: j}
	r.realRoot = &realRoot{shared: w, result: result.Scenario{
		Name: s.Name, Description: s.Description, Tags: s.Tags, Engine: j.engine, StartMS: time.Since(w.start).Milliseconds(),
	}}
	r.Upgrade, r.provenIDs = upgrade, map[string]string{}
	clock := session.NewClock(func(stage string) { w.Progress.Stage(j.label, stage) })

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	err := guarded(func() error {
		if err := cmp.Or(j.err, context.Cause(ctx)); err != nil {
			return err
		}
		if err := r.setUp(ctx, clock, func(miss traffic.Miss) { cancel(errors.New(miss.String())) }); err != nil {
			return err
		}
		ctx, cancel := limited(ctx, cmp.Or(w.Timeout, defaultTimeout), "timeout")
		defer cancel()
		if j.recording.Command == archive.ByCheck {
			return r.run(ctx)
		}
		return r.roundTrip(ctx)
	})
	r.finish(startFailure(&r.tally, result.StageValidate, err))
	r.result.DurationMS, r.result.Timings = clock.ElapsedMS(), clock.Timings()
	return r.result
}

func (r *replayer) setUp(ctx context.Context, clock *session.Clock, onMiss func(traffic.Miss)) (err error) {
	clock.Stage("install")
	if r.take, err = r.chooseTake(r.job, r.Upgrade); err != nil {
		return err
	}
	r.All, r.Resources = r.take.All, r.take.Resources
	exchanges, err := traffic.Load(r.take.Dir)
	if err != nil {
		return err
	}
	if r.rules, err = scenario.Recorded(r.take); err != nil {
		return err
	}
	stateDir, err := r.stateDir()
	if err != nil {
		return err
	}
	if r.entry, err = ledger.Begin(stateDir); err != nil {
		return err
	}
	options := r.takeOptions(r.job, r.take, r.entry.Dir)
	options.Clock = clock
	if r.session, err = session.Prepare(ctx, options); err != nil {
		return err
	}
	r.session.Note(fmt.Sprintf("The providers' calls were answered from a recording, made by `%s` of %s on %s.",
		r.job.recording.Command, r.job.recording.Name, r.take.Recorded))
	if r.take.Caveat != "" {
		r.session.Note("When it was recorded: " + r.take.Caveat)
	}
	if err := r.restore(); err != nil {
		return err
	}

	if r.fence, err = service.NewFence(filepath.Join(r.entry.Dir, "home")); err != nil {
		return err
	}
	if r.player, err = traffic.NewPlayer(exchanges, traffic.Options{Dir: r.entry.Dir, OnMiss: onMiss}); err != nil {
		return err
	}
	r.env = r.fence.Env(os.Environ(), nil)
	r.providerEnv = func(provider string, env []string) []string {
		// This is a start, as of another release.
		r.player.Rewind()
		return r.player.Env(provider, env)
	}
	return nil
}

// restore gives the copy the take's variables, state and workspace. The user's
// TF_VAR_ variables are not for a stranger's configuration to read.
func (r *replayer) restore() (err error) {
	inputs := tfconfig.Inputs{Files: r.VarFiles, Flags: r.Vars}
	if inputs.Values, err = r.take.Values(); err != nil {
		return err
	}
	if r.variables, err = r.session.SetVariables(inputs); err != nil {
		return err
	}
	var sources []tfaddr.Provider
	for _, p := range r.session.Providers {
		sources = append(sources, p.Source)
	}
	if r.state, err = r.take.State(sources); err != nil || r.take.Workspace == "" {
		return err
	}
	selection := workspaceSelection(r.session)
	return errors.Join(
		os.MkdirAll(filepath.Join(r.session.Workspace.Dir, "terraform.tfstate.d", r.take.Workspace), 0o700),
		os.MkdirAll(filepath.Dir(selection), 0o700), os.WriteFile(selection, []byte(r.take.Workspace), 0o600))
}

// workspaceSelection is the file in which the copy names a workspace other than the default.
func workspaceSelection(s *session.Session) string {
	return filepath.Join(s.Workspace.Dir, ".terraform", "environment")
}

// roundTrip repeats what a run did from its last plan before the imports.
func (r *replayer) roundTrip(ctx context.Context) (err error) {
	var to string
	if r.Upgrade != nil {
		if _, to, err = resolveUpgrade(ctx, r.session, *r.Upgrade); err != nil {
			return err
		}
	}
	if err := r.start(ctx); err != nil {
		return err
	}
	stage := r.take.Baseline
	r.session.Clock.Stage(string(stage))
	baseline, err := verify.PlanAndTally(ctx, r.session, &r.tally, stage, engine.PlanRequest{State: r.state, Targets: r.take.Resources})
	if err != nil {
		return err
	}
	if stage == result.StageReplan {
		verify.ReportChanges(&r.tally, stage, baseline)
	} else {
		r.result.UnrelatedChanges = baseline.Unrelated(nil)
	}
	for _, im := range r.take.Imports {
		if baseline.Changes[im.Address] == nil && r.tally.Status(im.Address) == "" {
			r.tally.Block(im.Address, "it was recorded, but is not in the plan")
		}
	}

	// What after_apply deleted was not imported then, and cannot be now.
	addresses := slices.DeleteFunc(baseline.Addresses(), func(addr string) bool {
		return stage == result.StageChange && baseline.Resources[addr] == nil &&
			!slices.ContainsFunc(r.take.Imports, func(im archive.Import) bool { return im.Address == addr })
	})
	r.session.Clock.Stage("import")
	err = r.reimport(ctx, &r.tally, baseline, addresses, nil)
	r.applyRules()
	if err != nil || r.Upgrade == nil {
		return err
	}
	return r.upgrade(ctx, to, baseline, nil, addresses)
}

func (r *replayer) finish(err error) {
	if r.session != nil {
		// No call may come after the misses have been counted.
		r.session.Stop()
	}
	if r.player != nil {
		r.player.Close()
		if misses := r.player.Misses(); len(misses) > 0 {
			// A provider may have taken the refusal for anything.
			r.tally, r.result.UnrelatedChanges, err = verify.Tally{}, nil, r.missed(misses)
		}
	}
	if r.fence != nil {
		r.fence.Close()
	}
	recordFailure(&r.result, err)
	r.tally.Fill(&r.result)
	if r.session != nil {
		r.session.Finish(&r.result)
	}
	if r.entry != nil {
		recordFailure(&r.result, r.closeWork(r.entry, r.session, &r.result))
	}
}

func (r *replayer) missed(misses []traffic.Miss) error {
	lines, providers := map[string]bool{}, map[string]bool{}
	for _, miss := range misses {
		lines[miss.String()], providers[miss.Provider] = true, true
	}
	text := strings.Join(slices.Sorted(maps.Keys(lines)), "\n")
	for _, provider := range slices.Sorted(maps.Keys(providers)) {
		running, recorded := r.session.Versions()[provider], r.take.Providers[provider]
		if !slices.Contains(recorded, running) {
			text += fmt.Sprintf("\nIt was recorded with %s %s, not %s; record again into the same folder with that release.",
				provider, strings.Join(recorded, ", "), running)
		}
	}
	return errors.New(text)
}
