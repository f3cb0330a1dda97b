package checkcmd

import (
	"context"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// reportUntargeted marks as not verified the pending imports that the user's own
// -target or -exclude keeps out of the plan, which does not mention them.
func reportUntargeted(ctx context.Context, a *attempt.Attempt, snapshot *plan.Snapshot, covers func(addr string) bool) error {
	if !a.Targeted {
		return nil
	}
	imports, err := verify.ExpandImports(ctx, a.Root(), snapshot.State, a.Session.Config.Imports())
	if err != nil {
		return err
	}
	inState, planned := a.State.Index(), map[string]bool{}
	for addr := range snapshot.Changes {
		planned[address.Key(addr)] = true
	}
	for _, imp := range imports {
		key := address.Key(imp.Address)
		if _, done := inState[key]; !done && !planned[key] && covers(imp.Address) && a.Tally.Status(imp.Address) == "" {
			a.Tally.Error(imp.Address, "the -target or -exclude of your own plan command leaves this import out")
		}
	}
	return nil
}
