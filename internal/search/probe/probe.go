// Package probe finds what a provider refuses in the state that it imported.
//
// Schemas do not carry conflict rules, and the rules change between releases.
// So it asks the provider: it writes the state as configuration, plans it, and
// leaves arguments out until the smallest refused sets are known.
package probe

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// minPlans is the number of plans that probing may take, for few resources.
	minPlans = 24
	// maxChoices bounds the ways tried of choosing between conflicting arguments.
	maxChoices = 16
)

// Run probes imported resources and enters the findings. state is the
// baseline's. A resource whose search does not come to an end is not passed.
func Run(ctx context.Context, root *plan.Root, t *verify.Tally, state *tfstate.State, imported []verify.Imported) error {
	var subjects []*Subject
	plansEmpty, changed := map[*Subject]bool{}, map[*Subject][]string{}
	for _, im := range imported {
		rc := im.Change
		before, _ := rc.Change.Before.(map[string]any)
		after, _ := rc.Change.After.(map[string]any)
		subject, err := NewSubject(rc.Address, im.Object, before, after, root.Schema(rc.ProviderName, rc.Mode, rc.Type))
		if err != nil {
			t.Error(rc.Address, "its imported state could not be written as configuration: "+err.Error())
			continue
		}
		subjects = append(subjects, subject)
		// The user's own configuration may be the one that plans empty.
		block := root.Config.Resource(rc.Address)
		delta := plan.DeltaOf(rc, root.Schema(rc.ProviderName, rc.Mode, rc.Type))
		plansEmpty[subject] = delta.Action == plan.NoChange && block != nil && !block.IgnoresChanges
		changed[subject] = pathsOf(delta.Causes())
	}

	// Each round of the search has a variant for each argument, and one plan holds only so many.
	arguments := lo.SumBy(subjects, func(s *Subject) int { return len(s.Body.Items()) })
	l := &lab.Lab{Root: root, State: state, Tally: t, Budget: minPlans * (1 + arguments/lab.MaxVariants)}
	crashes := len(t.Findings)
	err := Search(ctx, l, subjects)
	var tried map[*Subject]int
	if err == nil {
		tried, err = seekEmptyPlans(ctx, l, subjects, plansEmpty, changed)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	crashed := len(t.Findings) > crashes
	for _, subject := range subjects {
		switch graded := tried != nil || plansEmpty[subject] || !subject.conflicts(); {
		case subject.Done() && graded:
			t.Findings = append(t.Findings, subject.findings(plansEmpty[subject], changed[subject], tried[subject])...)
		case crashed:
			t.Block(subject.Address, "the provider crashed before it could be searched for exclusive attributes")
		default:
			t.Error(subject.Address, "the search for exclusive attributes did not finish: "+err.Error())
		}
	}
	return nil
}

func (s *Subject) conflicts() bool {
	return slices.ContainsFunc(s.Refusals, func(r Refusal) bool { return len(r.Items) > 1 })
}

// Choices lists ways to leave out one argument of each refusal, or all of them.
// The first is the one that the search took.
func (s *Subject) Choices() [][]string {
	choices := [][]string{nil}
	var all []string
	for _, r := range s.Refusals {
		var next [][]string
		for _, item := range r.Items {
			all = append(all, item.Key)
			for _, choice := range choices {
				next = append(next, append(slices.Clone(choice), item.Key))
			}
		}
		choices = next[:min(len(next), maxChoices)]
	}
	choices = slices.Concat([][]string{s.Omitted}, choices, [][]string{all})
	for i, choice := range choices {
		choices[i] = slices.Compact(slices.Sorted(slices.Values(choice)))
	}
	return lo.UniqBy(choices, func(choice []string) string { return strings.Join(choice, "\n") })
}

// seekEmptyPlans marks the conflicts for which some choice plans empty, and
// counts the configurations tried. Where the user's plan changes nothing, perhaps
// by ignore_changes, changed gets what the choices change.
func seekEmptyPlans(ctx context.Context, l *lab.Lab, subjects []*Subject, plansEmpty map[*Subject]bool, changed map[*Subject][]string) (map[*Subject]int, error) {
	var variants []lab.Variant
	var owners []*Subject
	tried := map[*Subject]int{}
	for _, s := range subjects {
		if plansEmpty[s] || !s.conflicts() {
			continue
		}
		for _, choice := range s.Choices() {
			variants, owners = append(variants, s.variant(choice)), append(owners, s)
			tried[s]++
		}
	}
	verdicts, err := l.Try(ctx, variants, true)
	if err != nil {
		return nil, err
	}
	byChoices := map[*Subject][]string{}
	for i, v := range verdicts {
		if len(changed[owners[i]]) == 0 {
			byChoices[owners[i]] = append(byChoices[owners[i]], pathsOf(v.Delta.Causes())...)
		}
		plansEmpty[owners[i]] = plansEmpty[owners[i]] || v.Accepted() && v.Delta.Action == plan.NoChange
	}
	maps.Copy(changed, byChoices)
	return tried, nil
}

func pathsOf(changes []diff.Change) []string {
	return lo.Map(changes, func(c diff.Change, _ int) string { return c.Path.String() })
}

// overlap reports whether a path of one list is at, above or below one of the other.
func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(x string) bool {
		return slices.ContainsFunc(b, func(y string) bool { return diff.Covers(x, y) || diff.Covers(y, x) })
	})
}

var elementNumber = regexp.MustCompile(`\[\d+\]`)

// pathOf continues into a set with [*], which tells the arguments of a pair apart
// and shows nothing of the element.
func pathOf(item hclgen.Item) string {
	return item.Path + elementNumber.ReplaceAllString(strings.TrimPrefix(item.Key, item.Path), "[*]")
}

// findings makes a conflict an error only if its own paths are among those that plans change.
func (s *Subject) findings(plansEmpty bool, changed []string, tried int) []result.Finding {
	base := result.Finding{Severity: result.Warning, Stage: result.StageImport, Resource: s.Address}
	invalid := base
	invalid.Kind, invalid.Detail = result.KindInvalidState, s.RemainingErrors
	invalid.Summary = "the imported state holds values that the provider refuses as configuration"
	var findings []result.Finding
	for _, r := range s.Refusals {
		var paths, names []string
		for _, item := range r.Items {
			paths, names = append(paths, pathOf(item)), append(names, item.Name)
		}
		if len(r.Items) == 1 {
			invalid.Paths, invalid.Detail = append(invalid.Paths, paths...), strings.TrimSpace(invalid.Detail+"\n"+r.Error)
			continue
		}
		f := base
		f.Kind, f.Paths, f.Detail = result.KindExclusive, slices.Compact(slices.Sorted(slices.Values(paths))), r.Error
		f.Summary = "the imported state holds " + strings.Join(names, " and ") + ", which the provider refuses together"
		if !plansEmpty && overlap(f.Paths, changed) {
			f.Severity = result.Error
			f.Summary += fmt.Sprintf(". tfroundtrip tried %d configurations that leave one or more of them out, and none gave \"No changes\"", tried)
		}
		// Conflicts in several elements of a set share their paths.
		if !slices.ContainsFunc(findings, func(have result.Finding) bool { return slices.Equal(have.Paths, f.Paths) }) {
			findings = append(findings, f)
		}
	}
	if len(invalid.Paths) == 0 {
		invalid.Summary = "the provider refuses the imported state as configuration, whichever argument is left out"
		invalid.Help = "The provider probably wants an argument that the import did not fill in. Set it by hand in generated configuration."
	}
	if invalid.Detail != "" {
		findings = append(findings, invalid)
	}
	return findings
}
