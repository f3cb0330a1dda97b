package result

import "slices"

// Mutation is a change to one recorded reply that makes a provider crash. A real
// API may never give such a reply.
type Mutation struct {
	// Call names the request, such as "ec2 DescribeVpcs".
	Call string `json:"call"`
	// Path is the place in the reply's body, such as "Rules[*].Action". It is empty
	// for the whole reply.
	Path   string         `json:"path,omitempty"`
	Change MutationChange `json:"change"`
	// After counts the unchanged replies that the call gets first.
	After int `json:"after,omitempty"`
	// Also lists further changes, when no single one causes the crash.
	Also []Mutation `json:"also,omitempty"`
	// Confirmed is set when the crash was seen again under the real engine.
	Confirmed bool `json:"confirmed,omitempty"`
	// Recording is the folder of a recording that shows the crash, if one was asked for.
	Recording string `json:"recording,omitempty"`
}

// MutationChange says what a mutation does to its place in a reply.
type MutationChange string

// The changes.
const (
	// OmitObject leaves out an object or a list, and OmitField a single value.
	OmitObject  MutationChange = "omit-object"
	OmitField   MutationChange = "omit-field"
	EmptyList   MutationChange = "empty-list"
	EmptyObject MutationChange = "empty-object"
	NotFound    MutationChange = "not-found"
	NewEnum     MutationChange = "new-enum"
	NullValue   MutationChange = "null"
	NullElement MutationChange = "null-element"
)

// Rank is 0 for the change that real APIs make most often, and higher for rarer ones.
func (c MutationChange) Rank() int {
	return slices.Index([]MutationChange{OmitObject, EmptyList, OmitField, NotFound, EmptyObject, NewEnum, NullValue, NullElement}, c)
}

// rank orders findings by how likely their mutations are. m may be nil.
func (m *Mutation) rank() int {
	if m == nil {
		return 0
	}
	// Each further change makes a reply less likely than any single one does.
	return m.Change.Rank() + len(m.Also)*(NullElement.Rank()+1)
}

// CauseHang is a provider that did not answer a call, or repeated a request without end.
const CauseHang CrashCause = "hang"

// MutationSearch says how much of a recording's mutations was tried.
type MutationSearch struct {
	// Tried is less than Total when the search was cut short.
	Total int `json:"total"`
	Tried int `json:"tried"`
	// Inconclusive counts the tried ones that led to a call that the recording cannot answer.
	Inconclusive int `json:"inconclusive,omitempty"`
	// Unchanged names the calls whose bodies were not changed: those that only configure
	// the provider, and those in another format than JSON, XML or CBOR.
	Unchanged []string `json:"unchanged_calls,omitempty"`
	Seed      uint64   `json:"seed"`
}
