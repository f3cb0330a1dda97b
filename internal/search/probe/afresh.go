package probe

import (
	"context"
	"os"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
)

// PlanAsNew plans valid variants as objects still to be created, which shows the
// values that the provider fills in by itself. It gives the planned values of
// each, or nil where the provider refused. A crash is such a refusal.
func (l *Lab) PlanAsNew(ctx context.Context, variants []Variant) ([]map[string]any, error) {
	planned := make([]map[string]any, len(variants))
	for first := 0; first < len(variants); first += maxVariants {
		end := min(first+maxVariants, len(variants))
		if err := l.afresh(ctx, variants[first:end], planned[first:end]); err != nil {
			return nil, err
		}
	}
	return planned, nil
}

func (l *Lab) afresh(ctx context.Context, variants []Variant, planned []map[string]any) error {
	if l.Budget <= 0 {
		return ErrBudget
	}
	l.Budget--
	request := engine.PlanRequest{NoRefresh: true, State: l.State}
	for i, v := range variants {
		s, err := l.stage(ctx, i, v)
		if err != nil {
			return err
		}
		defer os.Remove(s.file)
		request.Targets = append(request.Targets, s.address)
	}
	run, err := l.Session.Plan(ctx, request)
	if err != nil || run.File == "" {
		return err
	}
	plan, err := l.Session.Show(ctx, run)
	if err != nil {
		return err
	}
	changes := verify.NewSnapshot(plan, l.Session.Schema).Changes
	for i, addr := range request.Targets {
		if rc := changes[addr]; rc != nil {
			planned[i], _ = rc.Change.After.(map[string]any)
		}
	}
	return nil
}
