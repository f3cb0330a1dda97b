package attempt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Recorded is the source for a recording, whose providers reach only a Player.
type Recorded struct {
	Folder *archive.Folder
	// Requirements are the providers that the recording's configurations name.
	Requirements []tfconfig.Requirement
	// Upgrade, if set, is tried after the replay.
	Upgrade *result.Upgrade

	// Open sets the rest.
	Take      *archive.Take
	Exchanges *traffic.Recording
	Player    *traffic.Player
	// unrecorded ends with the first call that has no recorded answer.
	unrecorded context.Context
}

// Replay gives the result of a recording.
func (s *Shared) Replay(ctx context.Context, spec Spec, r Recorded) result.Scenario {
	return s.Run(ctx, spec, &r, r.Steps)
}

// Open implements Source.
func (r *Recorded) Open(ctx context.Context, a *Attempt) error {
	options, err := r.SessionOptions(a.Shared, a.Spec)
	if err != nil {
		return err
	}
	if r.Exchanges, err = traffic.Load(r.Take.Dir); err != nil {
		return err
	}
	if a.Rules, err = scenario.Recorded(r.Take); err != nil {
		return err
	}
	if err := a.prepare(ctx, options); err != nil {
		return err
	}
	a.Session.Note(fmt.Sprintf("The providers' calls were answered from a recording, made by `%s` of %s on %s.", r.Folder.Command, r.Folder.Name, r.Take.Recorded))
	if r.Take.Caveat != "" {
		a.Session.Note("When it was recorded: " + r.Take.Caveat)
	}
	if err := r.restore(a); err != nil {
		return err
	}
	a.replies = r.Exchanges
	return r.openPlayer(a)
}

// restore gives the copy the take's variables, state and workspace. The user's
// TF_VAR_ variables are not for somebody else's configuration to read.
func (r *Recorded) restore(a *Attempt) (err error) {
	inputs := tfconfig.Inputs{Files: a.VarFiles, Flags: a.Vars}
	if inputs.Values, err = r.Take.Values(); err != nil {
		return err
	}
	if a.Variables, err = a.Session.SetVariables(inputs); err != nil {
		return err
	}
	var sources []tfaddr.Provider
	for _, p := range a.Session.Providers {
		sources = append(sources, p.Source)
	}
	if a.State, err = r.Take.State(sources); err != nil || r.Take.Workspace == "" {
		return err
	}
	return a.Session.Workspace.Select(r.Take.Workspace)
}

func (r *Recorded) openPlayer(a *Attempt) error {
	fence, err := service.NewFence(filepath.Join(a.entry.Dir, "home"))
	if err != nil {
		return err
	}
	var stop context.CancelFunc
	r.unrecorded, stop = context.WithCancel(context.Background())
	a.onClose(func() error { stop(); fence.Close(); return nil })
	player, err := traffic.NewPlayer(r.Exchanges, traffic.Options{Dir: a.entry.Dir, OnMiss: func(traffic.Miss) { stop() }})
	if err != nil {
		return err
	}
	r.Player, a.player, a.env = player, player, fence.Env(os.Environ(), nil)
	a.providerEnv = func(provider string, env []string) []string {
		// A provider is starting, so serve replies from the first.
		player.Rewind()
		return player.Env(provider, env)
	}
	a.onClose(func() error {
		// The providers stop first, so that no call comes after the misses are counted.
		a.Session.Stop()
		player.Close()
		if len(player.Misses()) == 0 {
			return nil
		}
		// A provider may have taken the player's refusal for anything, so no verdict stands.
		a.Tally, a.Result.Status = verify.Tally{}, ""
		verify.SetOtherChanges(&a.Result, nil)
		return r.describeMisses(a, player.Misses())
	})
	return nil
}

func (r *Recorded) describeMisses(a *Attempt, misses []traffic.Miss) error {
	lines, providers := map[string]bool{}, map[string]bool{}
	for _, miss := range misses {
		lines[miss.String()], providers[miss.Provider] = true, true
	}
	text := strings.Join(slices.Sorted(maps.Keys(lines)), "\n")
	for _, provider := range slices.Sorted(maps.Keys(providers)) {
		running, recorded := a.Session.Versions()[provider], r.Take.Providers[provider]
		if !slices.Contains(recorded, running) {
			text += fmt.Sprintf("\nIt was recorded with %s %s, not %s; record again into the same folder with that release.",
				provider, strings.Join(recorded, ", "), running)
		}
	}
	return errors.New(text)
}

// Steps repeats what the recorded command did, and stops at the first unrecorded call.
func (r *Recorded) Steps(ctx context.Context, a *Attempt) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.unrecorded, cancel)()
	if r.Folder.Command == archive.ByCheck {
		return (&Check{All: r.Take.All, Resources: r.Take.Resources, Upgrade: r.Upgrade}).Steps(ctx, a)
	}
	return r.repeatRun(ctx, a)
}

// repeatRun repeats what a run did from its last plan before the imports.
func (r *Recorded) repeatRun(ctx context.Context, a *Attempt) (err error) {
	var to string
	if r.Upgrade != nil {
		if _, to, err = ResolveUpgrade(ctx, a.Session, *r.Upgrade); err != nil {
			return err
		}
	}
	if err := a.StartProviders(ctx); err != nil {
		return err
	}
	stage := r.Take.Baseline
	a.Clock.Stage(string(stage))
	baseline, err := verify.PlanAndTally(ctx, a.Root(), &a.Tally, stage, plan.Request{State: a.State, Targets: r.Take.Resources})
	if err != nil {
		return err
	}
	if stage == result.StageReplan {
		verify.ReportChanges(&a.Tally, stage, baseline)
		if err := a.rehearse(ctx, baseline.Changes); err != nil {
			return err
		}
	} else {
		verify.SetOtherChanges(&a.Result, verify.ChangesOf(baseline))
	}
	recorded := map[string]bool{}
	for _, im := range r.Take.Imports {
		recorded[im.Address] = true
		if baseline.Changes[im.Address] == nil && a.Tally.Status(im.Address) == "" {
			a.Tally.Block(im.Address, "it was recorded, but is not in the plan")
		}
	}

	// What after_apply deleted was not imported then, and cannot be now.
	addresses := slices.DeleteFunc(baseline.Addresses(), func(addr string) bool {
		return stage == result.StageChange && baseline.Resources[addr] == nil && !recorded[addr]
	})
	imports := func(baseline *plan.Snapshot) error { return a.VerifyImports(ctx, baseline, addresses) }
	err = imports(baseline)
	a.ApplyRules()
	if err != nil || r.Upgrade == nil {
		return err
	}
	return a.Upgrade(ctx, r.Upgrade.Provider, to, baseline, imports)
}
