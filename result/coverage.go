package result

import (
	"cmp"
	"slices"
)

// Coverage says how much of one resource type was tried.
type Coverage struct {
	Type string `json:"type"`
	// Provider is a source such as "hashicorp/aws".
	Provider string `json:"provider"`
	// Importable is nil when no import of the type got an answer.
	Importable *bool `json:"importable,omitempty"`
	// Reason says why no instance of the type was verified.
	Reason string `json:"reason,omitempty"`
	// Total, Set, Verified and Faulty count Arguments.
	Total     int                `json:"total"`
	Set       int                `json:"set"`
	Verified  int                `json:"verified"`
	Faulty    int                `json:"faulty"`
	Arguments []ArgumentCoverage `json:"arguments"`
}

// ArgumentCoverage is the verdict on one argument or nested block.
type ArgumentCoverage struct {
	// Path has no indexes, as in "rule.action".
	Path string `json:"path"`
	// Required is set when the block around it must have it.
	Required bool `json:"required,omitempty"`
	// Set says that an object was made with it. An argument can be faulty without
	// that, as when an import loses its default.
	Set    bool           `json:"set,omitempty"`
	Status ArgumentStatus `json:"status"`
	// Reason says why it is neither verified nor faulty, where the status does not.
	Reason string `json:"reason,omitempty"`
}

// ArgumentStatus says how far an argument got.
type ArgumentStatus string

// The statuses of an argument.
const (
	// ArgumentUntried was given no value.
	ArgumentUntried ArgumentStatus = "untried"
	// ArgumentRefused had all its values refused, which is no fault.
	ArgumentRefused ArgumentStatus = "refused"
	// ArgumentUnjudged was given a value, and got no verdict.
	ArgumentUnjudged ArgumentStatus = "unjudged"
	// ArgumentVerified was set, and survived an import.
	ArgumentVerified ArgumentStatus = "verified"
	// ArgumentFaulty is in a finding, or brings one about.
	ArgumentFaulty ArgumentStatus = "faulty"
)

// MergeCoverage gives one row for each type, in order and with its counts. Of the
// statuses of one argument, the one that says most wins.
func MergeCoverage(rows ...Coverage) (merged []Coverage) {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b Coverage) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Provider, b.Provider))
	})
	for _, row := range rows {
		if n := len(merged); n == 0 || merged[n-1].Type != row.Type || merged[n-1].Provider != row.Provider {
			merged = append(merged, Coverage{Type: row.Type, Provider: row.Provider, Reason: row.Reason, Arguments: []ArgumentCoverage{}})
		}
		into := &merged[len(merged)-1]
		into.Reason, into.Arguments = min(into.Reason, row.Reason), append(into.Arguments, row.Arguments...)
		if into.Importable == nil || row.Importable != nil && *row.Importable {
			into.Importable = row.Importable
		}
	}
	for i := range merged {
		merged[i].count()
	}
	return merged
}

func (c *Coverage) count() {
	order := []ArgumentStatus{ArgumentUntried, ArgumentRefused, ArgumentUnjudged, ArgumentVerified, ArgumentFaulty}
	all := c.Arguments
	slices.SortFunc(all, func(a, b ArgumentCoverage) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), slices.Index(order, b.Status)-slices.Index(order, a.Status), cmp.Compare(a.Reason, b.Reason))
	})
	c.Arguments = []ArgumentCoverage{}
	for _, a := range all {
		if n := len(c.Arguments); n > 0 && c.Arguments[n-1].Path == a.Path {
			c.Arguments[n-1].Set = c.Arguments[n-1].Set || a.Set
		} else {
			c.Arguments = append(c.Arguments, a)
		}
	}
	c.Total = len(c.Arguments)
	for _, a := range c.Arguments {
		if a.Set {
			c.Set++
		}
		switch a.Status {
		case ArgumentVerified:
			c.Verified++
		case ArgumentFaulty:
			c.Faulty++
		}
	}
}
