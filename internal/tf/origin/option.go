package origin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"
)

// Option is one way to reach a value. All its changes are needed.
type Option []Change

// maxOptions bounds the options for one value, whose parts multiply them.
const maxOptions = 24

func (o Option) empty() bool { return len(o) == 0 }

// Owner is that of the change that is furthest from the root module.
func (o Option) Owner() Owner {
	owner := InRoot
	for _, c := range o {
		owner = max(owner, c.Owner)
	}
	return owner
}

// Overrides reports whether any of the changes does.
func (o Option) Overrides() bool {
	return slices.ContainsFunc(o, func(c Change) bool { return c.Overrides })
}

func (o Option) within(r hcl.Range) bool {
	return slices.ContainsFunc(o, func(c Change) bool { return c.Range.Filename == r.Filename && r.ContainsOffset(c.Range.Start.Byte) })
}

func (o Option) key() string {
	keys := make([]string, len(o))
	for i, c := range o {
		keys[i] = c.Key()
	}
	return strings.Join(keys, "\n")
}

// allOf combines one option of each list in every way.
func allOf(lists ...[]Option) []Option {
	combined := []Option{nil}
	for _, list := range lists {
		var next []Option
		for _, option := range ranked(list) {
			for _, earlier := range combined {
				next = append(next, slices.Concat(earlier, option))
			}
		}
		// Where there are too many, those that keep to one file or call are the natural ones.
		slices.SortStableFunc(next, func(a, b Option) int {
			return cmp.Or(byOwner(a, b), a.holders()-b.holders())
		})
		combined = next[:min(len(next), maxOptions)]
	}
	return combined
}

// holders counts the variables, locals and arguments that an option changes.
func (o Option) holders() int {
	names := map[string]bool{}
	for _, c := range o {
		first, rest, _ := strings.Cut(c.Name, ".")
		if first == "local" {
			first, _, _ = strings.Cut(rest, ".")
		}
		names[first] = true
	}
	return len(names)
}

// ranked drops repeated options, and puts last those that change a child module.
func ranked(options []Option) []Option {
	options = lo.UniqBy(options, Option.key)
	slices.SortStableFunc(options, byOwner)
	return options
}

// inheritOverriding marks indirect options as overriding if the direct one is. A
// later argument of merge removes no text, but the user's value is given up all the same.
func inheritOverriding(direct, indirect []Option) []Option {
	if len(direct) == 0 || !direct[0].Overrides() || direct[0].Owner() > Outside {
		return indirect
	}
	for _, option := range indirect {
		for i := range option {
			if c := &option[i]; !c.Overrides {
				c.Overrides, c.Old = true, direct[0][0].Old
			}
		}
	}
	return indirect
}

// byOwner ranks a value that is given from outside with the root module's own.
func byOwner(a, b Option) int { return cmp.Compare(max(a.Owner(), Outside), max(b.Owner(), Outside)) }
