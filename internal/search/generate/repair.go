package generate

import (
	"context"
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/search/probe"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

const (
	// refused is the cost of a configuration that the provider does not accept.
	refused = math.MaxInt
	// replacement is the cost of a change that forces one; it outweighs all changes in place.
	replacement = 1000
)

// cost says how far a plan is from empty, which costs nothing.
func cost(v lab.Verdict) int {
	switch {
	case !v.Accepted():
		return refused
	case v.Delta.Action == plan.NoChange:
		return 0
	}
	total := 1
	for _, c := range v.Delta.Changes {
		switch {
		case c.ForcesReplacement:
			total += replacement
		case !c.Unknown && (!c.OnlyEmptiness || v.Delta.Action == plan.Update):
			total++
		}
	}
	return total
}

// candidate is a configuration for a resource, and the provider's answer to it.
type candidate struct {
	owner *resource
	settings
}

// with gives a candidate that differs from the resource's settings in its body.
func (r *resource) with(body hclgen.Body) *candidate {
	c := &candidate{owner: r, settings: r.settings}
	c.body, c.verdict = body, lab.Verdict{}
	// A placeholder goes with the block that holds it.
	c.placeholders = lo.Filter(c.placeholders, func(placeholder hclgen.Item, _ int) bool {
		return slices.ContainsFunc(body.Items(), func(item hclgen.Item) bool { return item.Key == placeholder.Key })
	})
	return c
}

func (g *Generator) try(ctx context.Context, candidates []*candidate) error {
	var variants []lab.Variant
	for _, c := range candidates {
		variants = append(variants, c.owner.variant(c.settings))
	}
	verdicts, err := g.lab.Try(ctx, variants, true)
	for i, v := range verdicts {
		candidates[i].verdict = v
	}
	return err
}

// dropRefused leaves out what the provider refuses. Of the ways to resolve conflicts
// it takes the one whose plan is nearest to empty.
func (g *Generator) dropRefused(ctx context.Context, resources []*resource) error {
	var subjects []*probe.Subject
	for _, r := range resources {
		r.subject.Omitted, r.subject.Refusals, r.subject.RemainingErrors = nil, nil, ""
		subjects = append(subjects, r.subject)
	}
	err := probe.Search(ctx, g.lab, subjects)
	var first, others []*candidate
	for _, r := range resources {
		r.body = r.subject.Body.Without(r.subject.Omitted...)
		first = append(first, r.with(r.body))
	}
	if err != nil {
		return err
	}
	if err := g.try(ctx, first); err != nil {
		return err
	}
	for _, c := range first {
		r := c.owner
		if r.verdict = c.verdict; cost(r.verdict) > 0 {
			for _, choice := range r.subject.Choices()[1:] {
				others = append(others, r.with(r.subject.Body.Without(choice...)))
			}
		}
	}
	_, err = g.improve(ctx, others)
	return err
}

// improve takes each resource's best candidate, and lists those that gained by it.
func (g *Generator) improve(ctx context.Context, candidates []*candidate) ([]*resource, error) {
	return g.improveBy(ctx, candidates, func(a, b lab.Verdict) bool { return cost(a) < cost(b) })
}

func (g *Generator) improveBy(ctx context.Context, candidates []*candidate, isBetter func(a, b lab.Verdict) bool) (
	improved []*resource, err error,
) {
	if err := g.try(ctx, candidates); err != nil {
		return nil, err
	}
	for _, c := range candidates {
		if r := c.owner; isBetter(c.verdict, r.verdict) {
			r.settings, improved = c.settings, append(improved, r)
		}
	}
	return slices.Compact(improved), nil
}

// repair works on the accepted configurations whose plans are not empty, for as
// long as an edit lowers their cost.
func (g *Generator) repair(ctx context.Context, resources []*resource) (err error) {
	for len(resources) > 0 && err == nil {
		var candidates []*candidate
		for _, r := range resources {
			for _, body := range r.repairs() {
				candidates = append(candidates, r.with(body))
			}
		}
		resources, err = g.improve(ctx, candidates)
	}
	return err
}

// repairs lists the edits to try at the paths that change: writing an empty value where
// the provider would put a default or null, and leaving out what it would rewrite.
func (r *resource) repairs() []hclgen.Body {
	var bodies []hclgen.Body
	all := r.body
	for _, item := range r.body.Blanks() {
		if isChanged(item, r.verdict.Delta) {
			bodies, all = append(bodies, r.body.With(item.Key, item.Value)), all.With(item.Key, item.Value)
		}
	}
	if len(bodies) > 1 {
		bodies = append(bodies, all)
	}
	for _, item := range r.body.Items() {
		if isChanged(item, r.verdict.Delta) && !item.Required {
			bodies = append(bodies, r.body.Without(item.Key))
		}
	}
	return bodies
}

// isChanged reports whether a plan changes an item, a part of it, or something that encloses it.
func isChanged(item hclgen.Item, delta plan.Delta) bool {
	return slices.ContainsFunc(delta.Changes, func(c diff.Change) bool {
		return diff.Covers(item.Path, c.Path.String()) || diff.Covers(c.Path.String(), item.Path)
	})
}
