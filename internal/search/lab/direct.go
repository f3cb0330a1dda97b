package lab

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// callsAtOnce is the engines' default parallelism.
const callsAtOnce = 10

// TryDirectly is Try, without deltas, for variants that are likely to be accepted. It needs
// no engine command if the provider accepts them all and plans no change. Any other
// answer is left to the engine.
func (l *Lab) TryDirectly(ctx context.Context, variants []Variant) ([]Verdict, error) {
	var inDoubt atomic.Bool
	var crashed atomic.Pointer[plan.Crash]
	var group errgroup.Group
	group.SetLimit(callsAtOnce)
	for _, v := range variants {
		group.Go(func() error {
			if inDoubt.Load() || lacksValue(v.Body) {
				inDoubt.Store(true)
			} else if unchanged, crash := l.Root.Unchanged(ctx, v.Object, v.Body.Value()); !unchanged {
				if inDoubt.Store(true); crash != nil {
					crashed.Store(&plan.Crash{Report: *crash})
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil || !inDoubt.Load() {
		return make([]Verdict, len(variants)), err
	}
	verdicts, err := l.Try(ctx, variants, false)
	if crash := crashed.Load(); crash != nil && err == nil {
		// The plan did not bring the crash back, but it did happen.
		l.Tally.AddCrashes(result.StageImport, []plan.Crash{*crash})
	}
	return verdicts, err
}

// lacksValue finds null for a required argument, which it is up to the engine to refuse.
func lacksValue(body hclgen.Body) bool {
	return slices.ContainsFunc(body.Items(), func(item hclgen.Item) bool { return !item.Block && item.Value.IsNull() })
}
