package inventory

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
)

// The kinds of SetAside that the code tells apart. A provider's rules may give others.
const (
	kindDefault = "default"
	// KindService is for an object that another service owns.
	KindService = "service"
	// KindUnknown is for an object that is held back, since a listing that might show its owner has failed.
	KindUnknown = "unknown"
)

// setAside judges some objects and their ancestors. The given parents are taken as they are.
func (w *walk) setAside(ctx context.Context, objects []*Object) {
	// Each function judges one object, once, and gives what its children inherit.
	judges := map[*Object]func() *SetAside{}
	for _, o := range w.objects {
		judges[o] = sync.OnceValue(func() *SetAside {
			var inherited *SetAside
			if judgeParent := judges[o.Parent]; judgeParent != nil {
				inherited = judgeParent()
			}
			if inherited != nil && inherited.Kind != KindUnknown {
				o.SetAside = inherited
				return inherited
			}
			var isOpen bool
			if o.SetAside, isOpen = w.judge(ctx, o); inherited != nil {
				o.SetAside = cmp.Or(o.SetAside, inherited)
				return inherited
			}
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
// An object is free to adopt only if all that the rules ask about it could be read.
func (w *walk) judge(ctx context.Context, o *Object) (_ *SetAside, isOpen bool) {
	variables := w.variablesOf(o)
	var held *SetAside
	for _, rule := range w.knowledge.Rules {
		if rule.Types == nil && w.givenNames != nil || rule.Types != nil && !matchesAny(rule.Types, o.TypeName) {
			continue
		}
		if w.holds(ctx, rule, variables) {
			reason, _ := w.evaluate(ctx, rule.Reason, variables)
			return &SetAside{Kind: rule.Kind, Reason: ctyvalue.Text(reason)}, rule.Open
		}
		if rule.Types == nil && w.acceptsUnknownOwners() {
			continue
		}
		if failed := w.failedFor(ctx, rule.When.Expr, o); failed != "" && held == nil {
			held = &SetAside{
				Kind: KindUnknown, Reason: "held back, since the listing of " + failed + " failed",
				AcceptedBy: lo.Ternary(rule.Types == nil, w.knowledge.OwnersSource, ""),
			}
		}
	}
	if o.Name == "" && w.setsNothing(o) {
		return &SetAside{Kind: kindDefault, Reason: "the setting is empty"}, false
	}
	return held, false
}

// acceptsUnknownOwners takes no glob, which may have been meant only to leave some types out.
func (w *walk) acceptsUnknownOwners() bool {
	return w.knowledge.OwnersSource != "" && slices.Contains(w.options.ExcludeTypes, w.knowledge.OwnersSource)
}

func (w *walk) holds(ctx context.Context, rule listings.Rule, variables map[string]cty.Value) bool {
	if rule.When == nil {
		return true
	}
	value, err := w.evaluate(ctx, rule.When.Expr, variables)
	return err == nil && value.RawEquals(cty.True)
}

// shareOwners sets aside what one block shows as free, if another shows the same object with an owner or cannot
// tell.
func shareOwners(objects []*Object) {
	type key struct{ typeName, target, globalID string }
	keyOf := func(o *Object) key { return key{o.TypeName, o.Target.String(), o.globalID()} }
	kindOf := func(o *Object) string { return lo.FromPtr(o.SetAside).Kind }
	// An owner that is known takes the place of a doubt.
	for _, kind := range []string{KindService, KindUnknown} {
		shown := lo.GroupBy(lo.Filter(objects, func(o *Object, _ int) bool { return kindOf(o) == kind }), keyOf)
		for _, o := range objects {
			for a := o; a != nil && (o.SetAside == nil || kindOf(o) == KindUnknown && kind == KindService); a = a.Parent {
				same, found := lo.Find(shown[keyOf(a)], func(other *Object) bool {
					return other.Block != a.Block && (a.globalID() != "" || other.Value.RawEquals(a.Value))
				})
				if found {
					o.SetAside = same.SetAside
				}
			}
		}
	}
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
