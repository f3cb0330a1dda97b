package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
)

// orphanGrace is how long an engine left by a killed run gets to save its state,
// first with its providers and then without.
const orphanGrace = 20 * time.Second

// enginePlugins lists the providers that the engine of a session started. The
// engine gives each the plugin protocol's public cookie.
func enginePlugins(work string) []int {
	plugins := proc.WithEnv("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2")
	return slices.DeleteFunc(proc.WithEnv(engineMarker, work), func(pid int) bool { return !slices.Contains(plugins, pid) })
}

// EndOrphans ends what a killed run with this private folder left running, in
// the order that lets its engine save its state.
func EndOrphans(ctx context.Context, work string) error {
	gone := func() bool {
		deadline := time.Now().Add(orphanGrace)
		for len(proc.WithEnv(engineMarker, work)) > len(enginePlugins(work)) {
			if ctx.Err() != nil || time.Now().After(deadline) {
				return false
			}
			time.Sleep(100 * time.Millisecond)
		}
		return true
	}
	// It is not interrupted: it may have had its one interrupt already.
	if !gone() && ctx.Err() == nil {
		_ = kill(enginePlugins(work)) // They may have ended meanwhile.
		gone()
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return KillOrphans(work)
}

// KillOrphans is EndOrphans for a run whose state is of no use.
func KillOrphans(work string) error { return kill(proc.WithEnv(runMarker, work)) }

func kill(pids []int) (err error) {
	for _, pid := range pids {
		err = errors.Join(err, proc.Kill(pid))
	}
	return err
}

// EndProvisioners ends what the engine's provisioners left running. No engine
// command may be under way.
func (s *Session) EndProvisioners() {
	if s.Workspace != nil {
		_ = kill(proc.WithEnv(engineMarker, s.Workspace.Base)) // They may have ended meanwhile.
	}
}
