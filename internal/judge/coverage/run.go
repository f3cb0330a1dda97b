package coverage

import (
	"cmp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// OfRun gives a row for each instance in the plan that a round trip began with. The
// tally must still have the findings that ignore blocks take out.
func OfRun(root *plan.Root, baseline *plan.Snapshot, t *verify.Tally) (rows []result.Coverage) {
	for _, addr := range baseline.Addresses() {
		r := baseline.Resources[addr]
		if r == nil || root.Config.Resource(addr) == nil {
			continue
		}
		source, err := tfaddr.ParseProviderSource(r.ProviderName)
		schema := root.Schema(r.ProviderName, r.Mode, r.Type)
		if err != nil || source.IsBuiltIn() || schema == nil {
			continue
		}
		in := instance{StateResource: r, plan: baseline.Plan, arguments: Arguments(schema), block: root.Config.Resource(addr)}
		row := in.row(t)
		row.Provider = tfconfig.Name(source)
		rows = append(rows, row)
	}
	return result.MergeCoverage(rows...)
}

type instance struct {
	*tfjson.StateResource
	plan      *tfjson.Plan
	arguments []Argument
	block     *tfconfig.Resource
}

func (in instance) row(t *verify.Tally) result.Coverage {
	row := result.Coverage{Type: in.Type}
	var faulty []string
	unjudged := ""
	switch {
	case slices.Contains(t.NoImporter, in.Address):
		row.Importable, row.Reason = new(false), NoImporter
	case t.Status(in.Address) == result.Passed:
		row.Importable = new(true)
	default:
		row.Reason, _, _ = strings.Cut(cmp.Or(t.Resource(in.Address).Reason, "its import was not judged"), "\n")
	}
	if in.block.IgnoresChanges {
		unjudged = "its block has ignore_changes"
	}
	for _, f := range t.Findings {
		if f.Resource != in.Address || f.Severity != result.Error {
			continue
		} else if len(f.Paths) == 0 {
			unjudged = "a finding hides it"
		}
		for _, path := range ChangedPaths(f) {
			faulty = append(faulty, Of(in.arguments, path))
		}
	}
	for _, a := range in.arguments {
		set, sure := in.sets(a)
		entry := result.ArgumentCoverage{Path: a.Path, Required: a.Required, Set: set && sure, Status: result.ArgumentUnjudged}
		switch {
		case slices.Contains(faulty, a.Path):
			entry.Status = result.ArgumentFaulty
		case !set:
			entry.Status = result.ArgumentUntried
		case row.Reason != "":
		case !sure:
			entry.Reason = "its value may be the provider's default"
		case slices.ContainsFunc(faulty, func(path string) bool { return Within(a.Path, path) || Within(path, a.Path) }):
			entry.Reason = "a finding is in the same block"
		case unjudged != "":
			entry.Reason = unjudged
		default:
			entry.Status = result.ArgumentVerified
		}
		row.Arguments = append(row.Arguments, entry)
	}
	return row
}

// NoImporter is the reason of a type that cannot be imported.
const NoImporter = "it has no importer"

// ChangedPaths lists all that a finding shows to change. The paths of a replacement
// are only those that force it.
func ChangedPaths(f result.Finding) []string {
	paths := slices.Clone(f.Paths)
	for _, a := range f.Attributes {
		paths = append(paths, a.Path)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// sets reports whether the configuration gives an argument a value. A plan does not
// show what an expression came to, so where that may be null the answer is not sure.
func (in instance) sets(a Argument) (set, sure bool) {
	steps := strings.Split(a.Path, ".")
	if in.plan.Config == nil {
		// No plan with the configuration was shown, so nothing was imported either.
		return hasValue(in.AttributeValues, steps), false
	}
	key, local := address.Split(in.Address)
	module := in.plan.Config.RootModule
	for name := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' }) {
		if module.ModuleCalls[name] == nil {
			return false, true
		}
		module = module.ModuleCalls[name].Module
	}
	i := slices.IndexFunc(module.Resources, func(r *tfjson.ConfigResource) bool { return r.Address == local })
	if i < 0 || !hasValue(in.AttributeValues, steps) {
		return false, true
	}
	for _, x := range expressions(module.Resources[i].Expressions, steps) {
		mayBeNull := slices.ContainsFunc(x.References, func(reference string) bool {
			kind, name, _ := strings.Cut(reference, ".")
			if variable := in.plan.Variables[name]; kind == "var" && key == "" && variable != nil {
				return variable.Value == nil
			}
			return kind == "var" || kind == "local" || kind == "each"
		})
		if a.Block == nil && x.ConstantValue == nil {
			// A plan shows a function's call on constants just as it shows null.
			values := in.block.Evaluated(a.Name())
			if len(values) > 0 && !slices.ContainsFunc(values, func(v cty.Value) bool { return !v.IsNull() }) {
				continue
			}
			mayBeNull = len(values) == 0
		}
		set, sure = true, sure || a.Required || !mayBeNull
	}
	return set, sure
}

func expressions(in map[string]*tfjson.Expression, steps []string) (found []*tfjson.Expression) {
	x := in[steps[0]]
	if x == nil || x.ExpressionData == nil {
		return nil
	} else if len(steps) == 1 {
		return []*tfjson.Expression{x}
	}
	for _, block := range x.NestedBlocks {
		found = append(found, expressions(block, steps[1:])...)
	}
	return found
}

// hasValue reports whether decoded state holds anything but null at a path.
func hasValue(value any, steps []string) bool {
	if len(steps) == 0 {
		return value != nil
	}
	switch v := value.(type) {
	case map[string]any:
		return hasValue(v[steps[0]], steps[1:])
	case []any:
		return slices.ContainsFunc(v, func(element any) bool { return hasValue(element, steps) })
	}
	return false
}
