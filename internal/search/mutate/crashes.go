package mutate

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Crash is one place at which a provider dies or hangs.
type Crash struct {
	Report result.Crash
	// Triggers are ways to cause it under an engine, the likeliest first.
	Triggers []Trigger
}

// Trigger is a mutation, with the replies that make it.
type Trigger struct {
	Mutation    result.Mutation
	Substitutes map[int]traffic.Substitute
	// ResourceType is that of the Operation which crashed.
	ResourceType string
}

// SamePlace reports whether two crashes are in one function and line.
func SamePlace(a, b result.Crash) bool {
	return a.Provider == b.Provider && a.Function == b.Function && a.Line == b.Line
}

type crash struct {
	report result.Crash
	causes []batch
}

func (s *search) find(report result.Crash) *crash {
	return lo.FindOrElse(s.crashes, nil, func(c *crash) bool { return SamePlace(c.report, report) })
}

func (s *search) add(report result.Crash, op *operation, mutations []*mutation) {
	c := s.find(report)
	if c == nil {
		c = &crash{report: report}
		s.crashes = append(s.crashes, c)
	}
	c.causes = append(c.causes, batch{op, mutations})
}

// anyCause reports whether a test holds for a mutation that causes a crash by itself.
func (s *search) anyCause(test func(*operation, *mutation) bool) bool {
	return slices.ContainsFunc(s.crashes, func(c *crash) bool {
		return slices.ContainsFunc(c.causes, func(b batch) bool { return len(b.mutations) == 1 && test(b.op, b.mutations[0]) })
	})
}

// maxCauses bounds the mutations of one crash that are tried under an engine.
const maxCauses = 2

func (s *search) report() (crashes []Crash) {
	for _, c := range s.crashes {
		slices.SortStableFunc(c.causes, func(a, b batch) int {
			return cmp.Or(len(a.mutations)-len(b.mutations), slices.CompareFunc(a.mutations, b.mutations, compareMutations))
		})
		causes := slices.CompactFunc(c.causes, func(a, b batch) bool { return slices.Equal(a.mutations, b.mutations) })
		found := Crash{Report: c.report}
		for _, cause := range causes[:min(len(causes), maxCauses)] {
			found.Triggers = append(found.Triggers, s.trigger(cause.op, cause.mutations))
			if later := s.afterRefresh(cause); cause.op.IsImport && later[0].after > cause.mutations[0].after {
				found.Triggers = append(found.Triggers, s.trigger(cause.op, later))
			}
		}
		crashes = append(crashes, found)
	}
	return crashes
}

// afterRefresh delays changes until the import. A replay refreshes first, and a change
// that only crashes the import may make that refresh fail.
func (s *search) afterRefresh(cause batch) (delayed []*mutation) {
	for _, m := range cause.mutations {
		later := *m
		for _, op := range s.operations {
			if !op.IsImport {
				later.after += op.usual.requests[m.reply]
			}
		}
		delayed = append(delayed, &later)
	}
	return delayed
}

func (s *search) trigger(op *operation, mutations []*mutation) Trigger {
	var described []result.Mutation
	for _, m := range mutations {
		described = append(described, result.Mutation{Call: s.Replies[m.reply].Call, Path: m.at.String(), Change: m.change, After: m.after})
	}
	if len(described) > 1 {
		described[0].Also = described[1:]
	}
	return Trigger{Mutation: described[0], Substitutes: s.substitutes(mutations), ResourceType: op.ResourceType}
}
