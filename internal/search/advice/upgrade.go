package advice

import (
	"context"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Upgrade gives advice on the changes that a new provider release plans. The Baseline
// is the plan before the upgrade, and upgraded the one after it.
func (a *Adviser) Upgrade(ctx context.Context, t *verify.Tally, upgraded *plan.Snapshot) error {
	findings, objects := a.findings(t, result.StageUpgrade), upgraded.State.Index()
	request := plan.Request{State: upgraded.State.Without(upgraded.Importing()...), NoRefresh: true}
	if upgraded.Partial {
		request = plan.Request{State: a.Baseline.State}
	}
	var targets []*target
	for _, addr := range upgraded.Addresses() {
		delta := upgraded.Deltas[addr].Minus(a.Baseline.Deltas[addr])
		if len(findings[addr]) > 0 && (delta.Action == plan.Update || delta.Action == plan.Replace) {
			targets = append(targets, &target{
				change: upgraded.Changes[addr], delta: delta, object: objects[address.Key(addr)], findings: findings[addr],
			})
		}
	}
	if len(targets) > 0 {
		a.pending = a.newRound(providerUpgrade, upgraded, request, revision{}, targets)
		a.pending.advise(ctx, t)
	}
	return context.Cause(ctx)
}
