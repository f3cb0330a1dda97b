package session

import (
	"context"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Creator is a started session that may also create and destroy. The host
// forwards a change only during its Apply and Destroy.
type Creator struct {
	*Session
	abort context.Context
}

// NewCreator allows changes. When abort ends, an interrupted change no longer
// waits for its providers.
func NewCreator(abort context.Context, s *Session) *Creator {
	return &Creator{Session: s, abort: abort}
}

// Apply creates the configuration's resources. Run.Events are good even with an error.
func (c *Creator) Apply(ctx context.Context) (plan.Run, error) {
	return c.write(ctx, func(w *engine.Writer) (engine.Outcome, error) { return w.Apply(ctx) })
}

// Destroy destroys all that is in the state.
func (c *Creator) Destroy(ctx context.Context, refresh bool) (plan.Run, error) {
	return c.write(ctx, func(w *engine.Writer) (engine.Outcome, error) { return w.Destroy(ctx, refresh) })
}

func (c *Creator) write(ctx context.Context, command func(*engine.Writer) (engine.Outcome, error)) (plan.Run, error) {
	// Providers that were killed to end the last command must run again.
	if c.killed.Swap(false) {
		c.RestartProviders()
	}
	// prevent_destroy would keep us from destroying what we create.
	if err := c.Edit(c.preventDestroy(), "false"); err != nil {
		return plan.Run{}, err
	}
	// An apply cannot read the originals as a plan does, and a later cleanup must not need them.
	if c.Workspace.FileUse().ReadsFiles() || c.hasProvisioners() {
		if err := c.Workspace.CopySurroundings(); err != nil {
			return plan.Run{}, err
		}
	}
	return c.execute(ctx, func() (engine.Outcome, error) {
		if c.host != nil {
			c.host.SetReadOnly(false)
			defer c.host.SetReadOnly(true)
		}
		return command(engine.NewWriter(c.abort, c.reader))
	})
}

func (c *Creator) hasProvisioners() bool {
	return slices.ContainsFunc(c.Config.Addresses(), func(addr string) bool { return c.Config.Resource(addr).HasProvisioners })
}

// Import runs the import command on a copy of state, and returns the new state.
func (c *Creator) Import(ctx context.Context, state *tfstate.State, addr, id string) (after *tfstate.State, run plan.Run, err error) {
	run, err = c.execute(ctx, func() (outcome engine.Outcome, err error) {
		after, outcome, err = engine.NewWriter(c.abort, c.reader).Import(ctx, state, addr, id)
		return outcome, err
	})
	return after, run, err
}

// Journal gives the events and errors of every apply and destroy in this work
// folder, those of a killed process included.
func (c *Creator) Journal() (plan.Run, error) {
	outcome, err := engine.Journal(c.Workspace.Base)
	return plan.Run{Events: outcome.Events, Problems: c.problems(outcome)}, err
}

// Started reports whether the engine can be run.
func (s *Session) Started() bool { return s.reader != nil }

// State reads the copy's own state.
func (s *Session) State() (*tfstate.State, error) {
	return tfstate.Read(s.Workspace.StatePath())
}
