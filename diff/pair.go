package diff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

// pair is both sides of one value, with all that is known about it.
type pair struct {
	path          Path
	shape         shape
	before, after any
	// unknown and each of marks mirror the value, with true at the parts that
	// are unknown or sensitive.
	unknown any
	marks   []any
	secrets secrets
	// resource is set at a resource's root, whose attribute names are no secret.
	resource bool
}

// asResource lets a resource that is created or deleted change attribute by attribute.
func (p pair) asResource() pair {
	p.before, _ = p.before.(map[string]any)
	p.after, _ = p.after.(map[string]any)
	p.resource = true
	return p.withSecrets()
}

func (p pair) changes() []Change {
	parts, divisible := p.parts()
	if !divisible {
		if !jsonvalue.AnyTrue(p.unknown) && p.equal(exact) {
			return nil
		}
		return []Change{p.change()}
	}
	var changes []Change
	for _, part := range parts {
		changes = append(changes, part.changes()...)
	}
	return changes
}

func (p pair) equal(ignore leniency) bool {
	return canonical(p.before, p.shape, ignore) == canonical(p.after, p.shape, ignore)
}

// change describes the pair as a whole.
func (p pair) change() Change {
	c := Change{Path: p.path, Unknown: jsonvalue.AnyTrue(p.unknown), Sensitive: p.holdsSecret()}
	if !c.Unknown && !p.equal(exact) {
		c.OnlyEmptiness = p.equal(ignoreEmptiness)
		c.OnlyJSONForm = p.equal(ignoreJSONForm)
	}
	if c.Unknown {
		c.KnownPartsDiffer = !mayBecome(p.before, p.after, p.unknown, p.shape)
		c.NotComputed = hasConfiguredUnknown(p.unknown, p.shape)
	}
	if !c.Sensitive {
		c.Before = encode(p.before)
		if !c.Unknown {
			c.After = encode(p.after)
		} else if c.KnownPartsDiffer {
			c.KnownAfter = encode(p.after)
		}
	}
	return c
}

// parts divides the pair, in the order of paths, unless a path must end here.
func (p pair) parts() (parts []pair, divisible bool) {
	if !p.resource && (p.unknown == true || marked(p.shape, p.marks)) {
		return nil, false
	}
	switch before := p.before.(type) {
	case map[string]any:
		if after, ok := p.after.(map[string]any); ok {
			return p.members(before, after)
		}
	case []any:
		if after, ok := p.after.([]any); ok && p.alignsByIndex(before, after) {
			for i := range before {
				parts = append(parts, p.part(Step{Kind: Index, Index: i}, p.shape.element(i)))
			}
			return parts, true
		}
	}
	return nil, false
}

func (p pair) members(before, after map[string]any) (parts []pair, divisible bool) {
	// A plan leaves unknown members out of after.
	unknown, _ := p.unknown.(map[string]any)
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)), slices.Collect(maps.Keys(unknown)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		step := Step{Kind: Attribute, Name: name}
		if p.shape.kind != kindObject {
			step.Kind = Key
			_, inBefore := before[name]
			_, inAfter := after[name]
			if inBefore != inAfter && before[name] == nil && after[name] == nil && !jsonvalue.AnyTrue(unknown[name]) {
				// A null element came or went: only the whole map shows that.
				return nil, false
			}
		}
		parts = append(parts, p.part(step, p.shape.member(name)))
	}
	return parts, true
}

func (p pair) alignsByIndex(before, after []any) bool {
	if len(before) != len(after) || p.shape.kind == kindSet {
		return false
	}
	if p.shape.kind == kindList {
		return true
	}
	return len(before) == 1 && jsonvalue.IsObject(before[0]) && jsonvalue.IsObject(after[0])
}

func (p pair) part(step Step, s shape) pair {
	part := pair{
		path: append(slices.Clip(p.path), step), shape: s,
		before: at(p.before, step), after: at(p.after, step),
		unknown: markAt(p.unknown, step), marks: marksAt(p.marks, step), secrets: p.secrets,
	}
	if p.resource {
		return part.withSecrets()
	}
	return part
}

// follow goes along one of a plan's replace paths as far as a Path may.
func (p pair) follow(steps []any) pair {
	if len(steps) == 0 {
		return p
	}
	parts, _ := p.parts()
	name, named := steps[0].(string)
	for _, part := range parts {
		step := part.path[len(p.path)]
		if step.Kind == Index && !named && fmt.Sprint(steps[0]) == fmt.Sprint(step.Index) ||
			step.Kind != Index && named && name == step.Name {
			return part.follow(steps[1:])
		}
	}
	if p.resource && named {
		return p.part(Step{Kind: Attribute, Name: name}, p.shape.member(name))
	}
	return p
}

// at is the part of a decoded JSON value that step selects, or nil.
func at(value any, step Step) any {
	switch value := value.(type) {
	case map[string]any:
		if step.Kind != Index {
			return value[step.Name]
		}
	case []any:
		if step.Kind == Index && step.Index < len(value) {
			return value[step.Index]
		}
	}
	return nil
}

// encode gives nil for a value that did not come from JSON.
func encode(value any) json.RawMessage {
	text, _ := jsonvalue.Marshal(value, "") // It is empty after an error.
	return bytes.TrimSpace(text)
}
