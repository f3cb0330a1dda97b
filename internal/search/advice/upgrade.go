package advice

import (
	"context"
	"maps"
	"slices"

	"github.com/agext/levenshtein"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// maxRenames bounds the new names that are tried for an argument that has gone.
const maxRenames = 3

// metaArguments are the engine's own, and in no provider's schema.
var metaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}

// Upgrade gives advice to the tally's findings on a new provider release. The Baseline
// is the plan before the upgrade, and upgraded the one after it, or nil if that failed.
func (a *Adviser) Upgrade(ctx context.Context, t *verify.Tally, upgraded *plan.Snapshot) error {
	findings, snapshot := a.findings(t, result.StageUpgrade), a.Baseline
	// Only a refresh fills in the attributes that the release adds.
	request := plan.Request{State: a.Baseline.State}
	if upgraded != nil && !upgraded.Partial {
		snapshot, request = upgraded, plan.Request{State: upgraded.State, NoRefresh: true}
	}
	var targets []*target
	for _, addr := range a.Baseline.Addresses() {
		// An invalid block is named without its keys. Its first instance stands for it.
		own := slices.Concat(findings[addr], findings[address.Config(addr)])
		delete(findings, address.Config(addr))
		found := &target{change: a.Baseline.Changes[addr], findings: slices.Compact(own)}
		if upgraded != nil && upgraded.Changes[addr] != nil {
			found.change, found.delta = upgraded.Changes[addr], upgraded.Deltas[addr].Minus(a.Baseline.Deltas[addr])
		}
		if len(own) > 0 && (found.refused() || found.delta.Action == plan.Update || found.delta.Action == plan.Replace) {
			targets = append(targets, found)
		}
	}
	if len(targets) == 0 {
		return nil
	}
	if upgraded != nil {
		objects := upgraded.State.Index()
		for _, found := range targets {
			found.object = objects[address.Key(found.address())]
		}
	}
	a.newRound(providerUpgrade, snapshot, request, revision{}, targets).advise(ctx, t)
	return context.Cause(ctx)
}

// refused reports whether the new release refuses the target's block.
func (t *target) refused() bool {
	return slices.ContainsFunc(t.findings, func(f *result.Finding) bool { return f.Kind == result.KindInvalidConfig })
}

// repairs lists the edits for a refused block. An argument that the schema has lost is
// renamed to one that it has gained, or else removed, and one that it now requires is
// written. Where the schema explains nothing, the argument on the error's line is removed.
func (r *round) repairs(t *target) [][]step {
	schema, body := r.schema(t.change), t.block.Syntax.Body
	state, _ := t.change.Change.Before.(values)
	unknown := func(name string) bool {
		return schema.Attributes[name] == nil && schema.NestedBlocks[name] == nil && !slices.Contains(metaArguments, name)
	}
	lost := where(slices.Sorted(maps.Keys(body.Attributes)), unknown)
	var common []step
	for _, name := range where(t.block.NestedTypes(), unknown) {
		nested, _ := t.block.Nested(name)
		for _, block := range nested {
			common = append(common, step{path: name, direct: true, options: block.Remove()})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Attributes)) {
		if _, existed := state[name]; schema.Attributes[name].Required && body.Attributes[name] == nil && existed {
			common = append(common, r.requiredStep(t, name, state[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		at := body.Attributes[name].SrcRange
		onLine := func(f *result.Finding) bool {
			return f.Location != nil && at.Start.Line <= f.Location.Line && f.Location.Line <= at.End.Line
		}
		if len(lost)+len(common) == 0 && schema.Attributes[name] != nil && slices.ContainsFunc(t.findings, onLine) {
			common = append(common, step{path: name, direct: true, options: t.block.Unset(name)})
		}
	}

	var candidates [][]step
	for rank := range maxRenames + 1 {
		steps, renamed := slices.Clone(common), false
		for _, name := range lost {
			s := step{path: name, direct: true, options: t.block.Omit(name)}
			if names := newArguments(schema, state, name); rank < min(len(names), maxRenames) && t.block.Syntax.Body.Attributes[names[rank]] == nil {
				s.options, renamed = t.block.Rename(name, names[rank]), true
			}
			steps = append(steps, s)
		}
		if renamed || rank == maxRenames {
			candidates = append(candidates, steps)
		}
	}
	return candidates
}

func (r *round) requiredStep(t *target, name string, value any) step {
	s := step{path: name, direct: true}
	d := &draft{schema: r.schema(t.change)}
	switch converted, sensitive := d.convert(name, value); {
	case sensitive || r.Root.Secrets.InArgument(name, converted):
		s.obstacle = obstacle{kind: needsSecret, path: name}
	case converted.IsNull():
		s.obstacle = obstacle{kind: needsValue, path: name}
	default:
		s.options = t.block.Set(name, converted)
	}
	return s
}

// newArguments lists those that the old state has no place for, the most like a name first.
func newArguments(schema *tfjson.SchemaBlock, state values, like string) []string {
	names := where(slices.Sorted(maps.Keys(schema.Attributes)), func(name string) bool {
		_, existed := state[name]
		return !existed && (schema.Attributes[name].Required || schema.Attributes[name].Optional)
	})
	slices.SortStableFunc(names, func(a, b string) int { return levenshtein.Distance(a, like, nil) - levenshtein.Distance(b, like, nil) })
	return names
}
