package inventory

import (
	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/overlap"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// Listing gives listed objects the form in which package overlap compares them with a state's.
// The zero value is empty.
type Listing struct {
	listing *overlap.Listing
	added   map[*Object]*overlap.Object
}

// Add enters an object and its ancestors, each only once. source is the full address of their provider.
// The result's Values are nil if a state could not hold them.
func (l *Listing) Add(o *Object, source string) *overlap.Object {
	if o == nil || l.added[o] != nil {
		return l.added[o]
	}
	if l.listing == nil {
		l.listing, l.added = overlap.NewListing(), map[*Object]*overlap.Object{}
	}
	var values map[string]any
	_ = jsonvalue.Unmarshal(ctyvalue.ToJSON(o.Value), &values) // An error leaves values nil.
	l.added[o] = l.listing.Add(source, o.Block, o.TypeName, values, ctyvalue.ToJSON(o.Identity), l.Add(o.Parent, source))
	return l.added[o]
}
