package probe

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// Refusal is a smallest set of arguments that the provider refuses: leaving out
// any one of them ends that error.
type Refusal struct {
	Items []hclgen.Item
	// Error is the provider's error.
	Error string
	// doubtful is set when leaving out any member brought another error. A provider that stops
	// at its first error may then only have hidden this one.
	doubtful bool
}

// search finds the refusals of one subject by leaving arguments out.
type search struct {
	subject *Subject
	// omitted holds the keys that are left out, and verdict the answer to the rest.
	omitted  []string
	verdict  lab.Verdict
	refusals []Refusal
	// stuck is set when no argument that can be left out ends an error.
	stuck bool
	// rechecked holds the keys that were put back once to settle a doubt.
	rechecked []string
}

func (s *search) variant(without ...string) lab.Variant {
	return s.subject.variant(append(slices.Clone(s.omitted), without...))
}

func (s *search) optional() []hclgen.Item {
	return slices.DeleteFunc(s.variant().Body.Items(), func(item hclgen.Item) bool { return item.Required })
}

// narrow runs all searches to their ends, side by side in the same plans.
func narrow(ctx context.Context, l *lab.Lab, searches []*search) error {
	for {
		searches = slices.DeleteFunc(slices.Clone(searches), func(s *search) bool { return s.stuck || s.verdict.Accepted() })
		if len(searches) == 0 {
			return nil
		}
		var variants []lab.Variant
		for _, s := range searches {
			for _, item := range s.optional() {
				variants = append(variants, s.variant(item.Key))
			}
		}
		verdicts, err := l.Try(ctx, variants, false)
		if err != nil {
			return err
		}
		var unknown []*search
		for _, s := range searches {
			items := s.optional()
			if !s.advance(items, verdicts[:len(items)]) {
				unknown = append(unknown, s)
			}
			verdicts = verdicts[len(items):]
		}
		// Accepting may put a doubtful argument back, which needs an answer too.
		for len(unknown) > 0 {
			if unknown, err = planCurrent(ctx, l, unknown); err != nil {
				return err
			}
		}
	}
}

func planCurrent(ctx context.Context, l *lab.Lab, searches []*search) (again []*search, err error) {
	variants := lo.Map(searches, func(s *search, _ int) lab.Variant { return s.variant() })
	verdicts, err := l.Try(ctx, variants, false)
	if err != nil {
		return nil, err
	}
	for i, s := range searches {
		s.verdict = verdicts[i]
		if s.recheck() {
			again = append(again, s)
		}
	}
	return again, nil
}

// advance takes the verdicts of leaving out each item in turn, and leaves out
// one member of each refusal. It reports whether s.verdict is still up to date.
func (s *search) advance(items []hclgen.Item, verdicts []lab.Verdict) bool {
	errors := s.subject.signatures(s.verdict)
	after := lo.Map(verdicts, func(v lab.Verdict, _ int) map[string]refusedArgument { return s.subject.signatures(v) })
	harmless := func(i int) bool { return lo.Every(lo.Keys(errors), lo.Keys(after[i])) }
	// Validation stops at the first error of each argument, and the plan waits for validation.
	hides := func(i int, c refusedArgument) bool {
		for signature, other := range after[i] {
			if _, old := errors[signature]; !old && c.argument != "" && other.argument == c.argument {
				return true
			}
		}
		return verdicts[i].Invalid && !s.verdict.Invalid
	}
	var found []Refusal
	for _, signature := range slices.Sorted(maps.Keys(errors)) {
		var fixes, clean []hclgen.Item
		for i, item := range items {
			if _, stays := after[i][signature]; !stays && !hides(i, errors[signature]) {
				fixes = append(fixes, item)
				if harmless(i) {
					clean = append(clean, item)
				}
			}
		}
		// A plan may stop at its first error, wherever that is.
		if !s.verdict.Invalid && len(clean) > 0 {
			fixes = clean
		}
		if len(fixes) > 0 {
			found = append(found, Refusal{Items: innermost(fixes), Error: errors[signature].text, doubtful: !s.verdict.Invalid && len(clean) == 0})
		}
	}
	if found = smallest(found); len(found) == 0 {
		s.stuck = true
		return true
	}
	s.refusals = append(s.refusals, found...)

	position := func(item hclgen.Item) int {
		return slices.IndexFunc(items, func(other hclgen.Item) bool { return other.Key == item.Key })
	}
	var chosen []hclgen.Item
	for _, r := range found {
		if !slices.ContainsFunc(chosen, r.holds) {
			chosen = append(chosen, r.likeliestToOmit(func(item hclgen.Item) bool { return harmless(position(item)) }))
			s.omitted = append(s.omitted, chosen[len(chosen)-1].Key)
		}
	}
	if len(chosen) > 1 {
		return false
	}
	s.verdict = verdicts[position(chosen[0])]
	return !s.recheck()
}

// recheck drops one doubtful refusal of an accepted search and puts its
// arguments back, to be found again with no other error in the way.
func (s *search) recheck() bool {
	i := slices.IndexFunc(s.refusals, func(r Refusal) bool {
		return r.doubtful && !slices.ContainsFunc(r.Items, func(item hclgen.Item) bool { return slices.Contains(s.rechecked, item.Key) })
	})
	if i < 0 || !s.verdict.Accepted() {
		return false
	}
	for _, item := range s.refusals[i].Items {
		s.rechecked = append(s.rechecked, item.Key)
		s.omitted = slices.DeleteFunc(s.omitted, func(key string) bool { return key == item.Key })
	}
	s.refusals = slices.Delete(s.refusals, i, i+1)
	return true
}

func (r Refusal) holds(item hclgen.Item) bool {
	return slices.ContainsFunc(r.Items, func(member hclgen.Item) bool { return member.Key == item.Key })
}

// likeliestToOmit picks the member that a person would most likely leave out.
func (r Refusal) likeliestToOmit(harmless func(hclgen.Item) bool) hclgen.Item {
	score := func(item hclgen.Item) (n int) {
		for _, good := range []bool{harmless(item), item.Deprecated, item.Computed} {
			n *= 2
			if good {
				n++
			}
		}
		return n
	}
	// Of equals, the last is taken.
	return lo.MaxBy(r.Items, func(item, best hclgen.Item) bool { return score(item) >= score(best) })
}

// innermost drops the blocks whose removal ends an error only because it removes another of the items.
func innermost(items []hclgen.Item) []hclgen.Item {
	return slices.DeleteFunc(slices.Clone(items), func(outer hclgen.Item) bool {
		return slices.ContainsFunc(items, func(inner hclgen.Item) bool { return inner.Key != outer.Key && diff.Covers(outer.Key, inner.Key) })
	})
}

// smallest drops the refusals that repeat or enclose another.
func smallest(refusals []Refusal) []Refusal {
	encloses := func(outer, inner Refusal) bool {
		return !slices.ContainsFunc(inner.Items, func(item hclgen.Item) bool {
			return !slices.ContainsFunc(outer.Items, func(o hclgen.Item) bool { return diff.Covers(o.Key, item.Key) })
		})
	}
	var kept []Refusal
	for i, r := range refusals {
		needless := false
		for j, other := range refusals {
			needless = needless || i != j && encloses(r, other) && (j < i || !encloses(other, r))
		}
		if !needless {
			kept = append(kept, r)
		}
	}
	return kept
}

// refusedArgument is an error, and the argument that it points at, if any.
type refusedArgument struct{ text, argument string }

// signatures maps each line of a verdict's errors, with the subject's own values
// taken out, to the whole error. Providers join several errors in one.
func (s *Subject) signatures(v lab.Verdict) map[string]refusedArgument {
	signatures := map[string]refusedArgument{}
	for i, d := range v.Errors {
		heading, lines := d.Summary, d.Detail
		if strings.TrimSpace(lines) == "" {
			heading, lines = "", d.Summary
		}
		for line := range strings.Lines(lines) {
			if line = strings.TrimSpace(line); line != "" {
				signature := s.ownValues.Replace(lab.Rename(heading+"|"+line, ""))
				signatures[signature] = refusedArgument{lab.Rename(d.Text(), "imported"), v.Arguments[i]}
			}
		}
	}
	return signatures
}
