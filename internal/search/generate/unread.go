package generate

import (
	"context"
	"regexp"
	"slices"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// An import does not give some arguments, such as a function's code. No value for them is known to be
// right, so they go into ignore_changes. An argument that has a value in the imported state never does.

const placeholder = "not-imported"

// placeholdersFor lists values of a type to try, the plainest first. Providers validate
// some strings as JSON, as base64 or by their length.
func placeholdersFor(t cty.Type) []cty.Value {
	switch {
	case t == cty.String:
		texts := []string{placeholder, "{}", "bm90LWltcG9ydGVk", "Not-imported-0123456789-0123456789"}
		return lo.Map(texts, func(text string, _ int) cty.Value { return cty.StringVal(text) })
	case t == cty.Number:
		return []cty.Value{cty.Zero, cty.NumberIntVal(1)}
	case t == cty.Bool:
		return []cty.Value{cty.False}
	case t.IsMapType():
		return []cty.Value{cty.MapValEmpty(t.ElementType())}
	case t.IsCollectionType():
		return append([]cty.Value{cty.ListValEmpty(t.ElementType())},
			lo.Map(placeholdersFor(t.ElementType()), func(v cty.Value, _ int) cty.Value { return cty.ListVal([]cty.Value{v}) })...)
	}
	return nil
}

func (s settings) isPlaceholder(key string) bool {
	return slices.ContainsFunc(s.placeholders, func(item hclgen.Item) bool { return item.Key == key })
}

func (s settings) withPlaceholder(item hclgen.Item, value cty.Value) settings {
	s.body = s.body.With(item.Key, value)
	if !s.isPlaceholder(item.Key) {
		s.placeholders = append(slices.Clip(s.placeholders), item)
	}
	return s
}

// start forgets any earlier search, and gives each required argument that has no value a placeholder.
func (r *resource) start() {
	r.settings, r.leader = settings{body: r.whole}, nil
	items := r.whole.Items()
	for _, item := range items {
		// Some providers store an empty block for one that is absent. A placeholder in it would be noise.
		lacksValue := func(inner hclgen.Item) bool { return inner.Parent == item.Key && !inner.Block && inner.Value.IsNull() }
		if item.Block && !item.Required && slices.ContainsFunc(items, lacksValue) && holdsOnlyZeros(item, items) {
			r.body = r.body.Without(item.Key)
		}
	}
	for _, item := range r.body.Items() {
		if item.Required && !item.Block && item.Value.IsNull() {
			if values := placeholdersFor(item.Value.Type()); len(values) > 0 {
				r.settings = r.withPlaceholder(item, values[0])
			}
		}
	}
	r.subject.Body = r.body
}

var word = regexp.MustCompile(`\w+`)

// supplyRequired works on the blocks that the provider refuses whatever is left out. It tries
// placeholders for the arguments that the errors name, for as long as that ends an error.
func (g *Generator) supplyRequired(ctx context.Context, resources []*resource) error {
	for {
		var candidates []*candidate
		for _, r := range resources {
			named := slices.Clone(r.verdict.Arguments)
			for _, d := range r.verdict.Errors {
				named = append(named, word.FindAllString(d.Text(), -1)...)
			}
			for _, item := range slices.Concat(r.placeholders, r.body.Unset()) {
				if !slices.Contains(named, item.Name) {
					continue
				}
				for _, value := range placeholdersFor(item.Value.Type()) {
					candidates = append(candidates, &candidate{owner: r, settings: r.withPlaceholder(item, value)})
				}
			}
		}
		var err error
		if resources, err = g.improveBy(ctx, candidates, hasFewerErrors); err != nil || len(resources) == 0 {
			return err
		}
		// An error that has ended may have hidden others, which leaving an argument out would end.
		for _, r := range resources {
			for _, item := range r.body.Items() {
				if r.isPlaceholder(item.Key) {
					r.subject.Body = r.subject.Body.With(item.Key, item.Value)
				}
			}
		}
		before := lo.SliceToMap(resources, func(r *resource) (*resource, lab.Verdict) { return r, r.verdict })
		if err := g.dropRefused(ctx, resources); err != nil {
			return err
		}
		resources = lo.Reject(resources, func(r *resource, _ int) bool { return hasFewerErrors(before[r], r.verdict) })
	}
}

// hasFewerErrors counts any errors of a plan as fewer than those of validation, which comes first.
func hasFewerErrors(a, b lab.Verdict) bool {
	if a.Invalid != b.Invalid {
		return b.Invalid
	}
	return len(a.Errors) < len(b.Errors)
}

// ignoreUnread ignores the optional arguments that have no value in the imported state, and that the
// plan changes whatever the block says. Mostly it would give them their defaults.
func (g *Generator) ignoreUnread(ctx context.Context, resources []*resource) (err error) {
	for len(resources) > 0 && err == nil {
		var candidates []*candidate
		for _, r := range resources {
			// A change from null to an empty value is mostly a side effect of another change.
			changes := r.verdict.Delta.Causes()
			if others := lo.Reject(changes, func(c diff.Change, _ int) bool { return c.OnlyEmptiness }); len(others) > 0 {
				changes = others
			}
			paths := lo.FilterMap(changes, func(c diff.Change, _ int) (string, bool) { return c.Path.String(), r.isUnread(c) })
			if c := r.with(r.body); len(paths) > 0 {
				c.unread = slices.Concat(c.unread, paths)
				candidates = append(candidates, c)
			}
		}
		resources, err = g.improve(ctx, candidates)
	}
	return err
}

// isUnread reports whether a change is to an argument for which the import gave nothing. A new key in a
// map, or a computed value, is a real change that the provider block asks for, as with default tags.
func (r *resource) isUnread(c diff.Change) bool {
	if c.Sensitive || c.Unknown || slices.ContainsFunc(c.Path, func(step diff.Step) bool { return step.Kind == diff.Key }) {
		return false
	}
	attribute := r.referent.Schema.Attributes[c.Path[0].Name]
	if attribute != nil && (!attribute.Optional || attribute.Computed && !c.OnlyEmptiness) {
		return false
	}
	before, err := stdlib.JSONDecode(cty.StringVal(string(c.Before)))
	if err != nil {
		return false
	}
	for _, value := range cty.DeepValues(before) {
		if !value.IsNull() && !value.CanIterateElements() && !value.RawEquals(cty.StringVal("")) {
			return false
		}
	}
	return true
}
