package ids

import (
	"context"
	"errors"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// Refusal is an import that a provider would not make.
type Refusal struct {
	verify.ImportInstance
	// Err is the provider's error, or nil if it found no such object.
	Err error
}

// Target is what the import block gave.
func (r Refusal) Target() cloud.Target { return cloud.Target{ID: r.ID, Identity: r.Identity} }

// Refused tries imports that a plan left out, and returns those that fail by
// themselves. The engine's errors do not say which they are, and it also leaves out
// all that depends on one. The Search must be Refreshed.
func (s *Search) Refused(ctx context.Context, missing []verify.ImportInstance) ([]Refusal, error) {
	s.entries = map[string]*entry{}
	if _, _, err := s.planCreates(ctx, s.firstRequest()); err != nil {
		return nil, err
	}
	var refusals []Refusal
	for _, e := range s.open() {
		i := slices.IndexFunc(missing, func(m verify.ImportInstance) bool {
			return address.Key(m.Address) == address.Key(e.row.Address)
		})
		if i < 0 || e.resource == nil || missing[i].ID == "" && missing[i].Identity == nil {
			continue
		}
		refusal := Refusal{ImportInstance: missing[i]}
		refusal.Address = e.row.Address
		object, err := e.resource.reader.Fetch(ctx, e.resource.typeName, refusal.Target())
		if _, refused := errors.AsType[*protocol.Diagnostic](err); refused || err == nil && object.Value.IsNull() {
			refusal.Err = err
			refusals = append(refusals, refusal)
		}
	}
	return refusals, context.Cause(ctx)
}
