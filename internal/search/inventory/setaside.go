package inventory

import (
	"context"
	"errors"
	"sync"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
)

// The kinds of SetAside that do not come from a provider's rules.
const (
	kindDefault = "default"
	kindUnknown = "unknown"
)

// setAside judges some objects and their ancestors. The given parents are taken as they are.
func (w *walk) setAside(ctx context.Context, objects []*Object) {
	// Each function judges one object, once, and gives what its children inherit.
	judges := map[*Object]func() *SetAside{}
	for _, o := range w.objects {
		judges[o] = sync.OnceValue(func() *SetAside {
			if judgeParent := judges[o.Parent]; judgeParent != nil {
				if o.SetAside = judgeParent(); o.SetAside != nil {
					return o.SetAside
				}
			}
			var isOpen bool
			o.SetAside, isOpen = w.judge(ctx, o)
			return lo.Ternary(isOpen, nil, o.SetAside)
		})
	}
	// A rule may have to read a fact.
	var judging errgroup.Group
	judging.SetLimit(maxPerService)
	for _, o := range objects {
		judging.Go(func() error {
			judges[o]()
			return nil
		})
	}
	_ = judging.Wait() // Nothing fails.
}

// judge applies the rules to one object. Those for every type look for other owners, and a given parent has none.
func (w *walk) judge(ctx context.Context, o *Object) (_ *SetAside, isOpen bool) {
	variables := w.variablesOf(o)
	for _, rule := range w.knowledge.Rules {
		if rule.Types == nil && w.givenNames != nil || rule.Types != nil && !matchesAny(rule.Types, o.TypeName) {
			continue
		}
		holds, err := w.holds(ctx, rule, variables)
		switch {
		case holds:
			reason, _ := w.evaluate(ctx, rule.Reason, variables)
			return &SetAside{Kind: rule.Kind, Reason: cloud.Text(reason)}, rule.Open
		case errors.Is(err, errUnread) && rule.Types != nil:
			// One denied call would leave nothing to adopt if this held for the rules for every type too.
			return &SetAside{Kind: kindUnknown, Reason: "what tells whether the cloud made it could not be read"}, false
		}
	}
	if o.Name == "" && w.setsNothing(o) {
		return &SetAside{Kind: kindDefault, Reason: "the setting is empty"}, false
	}
	return nil, false
}

func (w *walk) holds(ctx context.Context, rule listings.Rule, variables map[string]cty.Value) (bool, error) {
	if rule.When == nil {
		return true, nil
	}
	value, err := w.evaluate(ctx, rule.When.Expr, variables)
	return err == nil && value.RawEquals(cty.True), err
}

// variablesOf gives what a rule's expressions can see.
func (w *walk) variablesOf(o *Object) map[string]cty.Value {
	tags := lo.MapValues(cloud.TagsOf(o.Value, cloud.AllTags), func(v, _ string) cty.Value { return cty.StringVal(v) })
	variables := map[string]cty.Value{
		"self": o.Value, "type": cty.StringVal(o.TypeName), "name": cty.StringVal(o.Name), "tags": cty.ObjectVal(tags),
	}
	if o.Parent != nil {
		variables["parent"] = o.Parent.Value
	}
	return variables
}

// setsNothing reports whether a child has no argument but the one that names its parent. Many importers
// give such an object for a setting that was never made.
func (w *walk) setsNothing(o *Object) bool {
	schema, l := w.schemas.Resources[o.TypeName], w.links[o.TypeName]
	for _, name := range cloud.AttributeNames(o.Value) {
		a := schema.Attributes[name]
		isArgument := a == nil || a.Required || a.Optional
		if isArgument && name != l.argument && name != "id" && name != "region" && !isBlank(o.attribute(name)) {
			return false
		}
	}
	return l.parent != ""
}

// isBlank reports whether a value holds only nulls, zeros and empty strings, at any depth.
func isBlank(value cty.Value) bool {
	if value.IsNull() || !value.CanIterateElements() {
		return cloud.IsUnset(value)
	}
	return lo.EveryBy(value.AsValueSlice(), isBlank)
}
