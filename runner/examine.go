package runner

import (
	"context"

	"github.com/tfroundtrip/tfroundtrip/internal/probe"
	"github.com/tfroundtrip/tfroundtrip/internal/session"
	"github.com/tfroundtrip/tfroundtrip/internal/verify"
)

// examine runs the searches that follow an import. baseline is a plan whose
// state holds all the imported addresses.
func (w *workshop) examine(ctx context.Context, s *session.Session, t *verify.Tally, baseline *verify.Snapshot, imported []verify.Imported) error {
	if w.NoProbe {
		s.Note("Exclusive attributes were not looked for.")
		return nil
	}
	s.Clock.Stage("probe")
	return probe.Run(ctx, s, t, baseline.State, imported, probe.DefaultBudget)
}
