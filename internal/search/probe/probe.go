// Package probe finds what a provider refuses in the state that it imported.
//
// Schemas do not carry conflict rules, and the rules change between releases.
// So it asks the provider: it writes the state as configuration, plans it, and
// leaves arguments out until the smallest refused sets are known.
package probe

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
	plansEmpty := map[*Subject]bool{}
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
		plansEmpty[subject] = plan.DeltaOf(rc, root.Schema(rc.ProviderName, rc.Mode, rc.Type)).Action == plan.NoChange && block != nil && !block.IgnoresChanges
	}

	// Each round of the search has a variant for each argument, and one plan holds only so many.
	arguments := 0
	for _, subject := range subjects {
		arguments += len(subject.Body.Items())
	}
	l := &lab.Lab{Root: root, State: state, Tally: t, Budget: minPlans * (1 + arguments/lab.MaxVariants)}
	crashes := len(t.Findings)
	err := Search(ctx, l, subjects)
	var tried map[*Subject]int
	if err == nil {
		tried, err = seekEmptyPlans(ctx, l, subjects, plansEmpty)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	crashed := len(t.Findings) > crashes
	for _, subject := range subjects {
		switch graded := tried != nil || plansEmpty[subject] || !subject.conflicts(); {
		case subject.Done() && graded:
			t.Findings = append(t.Findings, subject.findings(plansEmpty[subject], tried[subject])...)
		case crashed:
			t.Block(subject.Address, "a crash kept it from being probed")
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
	var distinct [][]string
	for _, choice := range slices.Concat([][]string{s.Omitted}, choices, [][]string{all}) {
		choice = slices.Compact(slices.Sorted(slices.Values(choice)))
		if !slices.ContainsFunc(distinct, func(seen []string) bool { return slices.Equal(seen, choice) }) {
			distinct = append(distinct, choice)
		}
	}
	return distinct
}

// seekEmptyPlans marks the conflicts for which some choice plans empty, and
// counts the configurations tried.
func seekEmptyPlans(ctx context.Context, l *lab.Lab, subjects []*Subject, plansEmpty map[*Subject]bool) (map[*Subject]int, error) {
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
	for i, v := range verdicts {
		plansEmpty[owners[i]] = plansEmpty[owners[i]] || v.Accepted() && v.Delta.Action == plan.NoChange
	}
	return tried, nil
}

var elementNumber = regexp.MustCompile(`\[\d+\]`)

// pathOf goes on into a set with [*], which tells the arguments of a pair apart
// and shows nothing of the element.
func pathOf(item hclgen.Item) string {
	return item.Path + elementNumber.ReplaceAllString(strings.TrimPrefix(item.Key, item.Path), "[*]")
}

func (s *Subject) findings(plansEmpty bool, tried int) []result.Finding {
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
		if !plansEmpty {
			f.Severity = result.Error
			f.Summary += fmt.Sprintf("; none of the %d ways tried of leaving some out plans empty", tried)
		}
		// Conflicts in several elements of a set share their paths.
		if !slices.ContainsFunc(findings, func(have result.Finding) bool { return slices.Equal(have.Paths, f.Paths) }) {
			findings = append(findings, f)
		}
	}
	if len(invalid.Paths) == 0 {
		invalid.Summary = "written as configuration, the imported state is refused whichever argument is left out"
		invalid.Help = "The provider probably wants an argument that the import did not fill in. Set it by hand in generated configuration."
	}
	if invalid.Detail != "" {
		findings = append(findings, invalid)
	}
	return findings
}
