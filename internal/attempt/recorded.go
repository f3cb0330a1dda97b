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
	// Unrecorded ends with the first call that has no recorded answer.
	Unrecorded context.Context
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
	r.Unrecorded, stop = context.WithCancel(context.Background())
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
