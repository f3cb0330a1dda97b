package advice

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// maxRenames bounds the new names that are tried for an argument that has gone.
const maxRenames = 3

// metaArguments are the engine's own, and in no schema. A module call also has callArguments.
var (
	metaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}
	callArguments = []string{"source", "version", "providers"}
)

// refusal is a resource block or a module call that a new release refuses, with its repairs.
type refusal struct {
	// address has no instance keys.
	address  string
	problems []plan.Problem
	// block is nil if the errors are not in a block that can be edited.
	block *origin.Block
	// schema has the variables of a called module as its attributes.
	schema *tfjson.SchemaBlock
	// old has the values of an instance before the upgrade, or the names of the module's variables then.
	old     values
	repairs []*repair
	// missing names a required argument for which no value is known.
	missing      string
	stillRefused bool
	// onTrial takes the place of the edit of tried, for one plan.
	tried   *repair
	onTrial repairEdit
	// advised is set if the repairs are offered to the user, and do not only serve to get a plan.
	advised bool
}

// repair is the edit of one argument, or of one type of nested block.
type repair struct {
	path string
	repairEdit
	alternatives []repairEdit
}

type repairEdit struct {
	option origin.Option
	// writes is the argument that gets a value, if any, and fromState is set if that is this environment's.
	writes    string
	fromState bool
	// likely is set if the live values speak for the edit. Any other alternative must improve the plan.
	likely bool
	// guess is set for taking out an argument that the schema still has.
	guess bool
}

func (ref *refusal) isCall() bool {
	_, local := address.Split(ref.address)
	return local == "" && ref.address != ""
}

// concerns reports whether the block may give an instance its values. A data source may reach any.
func (ref *refusal) concerns(addr string) bool {
	_, local := address.Split(ref.address)
	return strings.HasPrefix(local, "data.") || address.Covers(ref.address, addr)
}

// hasObjects reports whether the block has objects in a plan's state. Without any, no change proves nothing.
func (ref *refusal) hasObjects(snapshot *plan.Snapshot) bool {
	return slices.ContainsFunc(lo.Keys(snapshot.Resources), func(addr string) bool {
		return address.Covers(ref.address, addr)
	})
}

func (ref *refusal) changes() (changes []origin.Change) {
	for _, r := range ref.repairs {
		changes = append(changes, lo.Ternary(r == ref.tried, ref.onTrial, r.repairEdit).option...)
	}
	return changes
}

// added gives what a plan does to the block's resources, and the earlier plan did not.
func (ref *refusal) added(earlier, now *plan.Snapshot) map[string]plan.Delta {
	added := map[string]plan.Delta{}
	for addr, delta := range now.Deltas {
		if delta = delta.Minus(earlier.Deltas[addr]); delta.Action != plan.NoChange && ref.concerns(addr) {
			added[addr] = delta
		}
	}
	return added
}

// instance gives the address and the values of the first instance of the block in a plan's state.
func (ref *refusal) instance(snapshot *plan.Snapshot) (string, values) {
	for _, addr := range slices.Sorted(maps.Keys(snapshot.Resources)) {
		if address.Config(addr) == ref.address {
			return addr, snapshot.Resources[addr].AttributeValues
		}
	}
	return ref.address, nil
}

func (s *repairSearch) newRefusal(addr string, problems []plan.Problem) *refusal {
	ref := &refusal{address: addr, problems: problems}
	key, local := address.Split(addr)
	if module := s.Root.Config.Modules[key]; ref.isCall() && module != nil {
		ref.block, _ = s.tracer.Call(key) // A block in JSON syntax is not edited.
		ref.schema = &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}}
		ref.old = earlierVariables(s.Baseline, key)
		for name, variable := range module.Variables {
			required := variable.Default == cty.NilVal
			ref.schema.Attributes[name] = &tfjson.SchemaAttribute{Required: required, Optional: !required}
		}
	} else if provider, found := s.Root.Config.ResourceProvider(addr, s.Root.RegistryHost); found {
		mode := lo.Ternary(strings.HasPrefix(local, "data."), tfjson.DataResourceMode, tfjson.ManagedResourceMode)
		if schema := s.Root.Schema(provider.String(), mode, s.Root.Config.Resource(addr).Type); schema != nil {
			addr, ref.old = ref.instance(s.Baseline)
			ref.schema = schema
			ref.block, _ = s.tracer.Resource(addr)
		}
	}
	return ref
}

// earlierVariables has a key for each variable that a module had in an earlier plan.
func earlierVariables(earlier *plan.Snapshot, key string) values {
	if earlier.Plan.Config == nil {
		return nil
	}
	module := earlier.Plan.Config.RootModule
	for name := range strings.SplitSeq(key, ".") {
		if module == nil || module.ModuleCalls[name] == nil || module.ModuleCalls[name].Module == nil {
			return nil
		}
		module = module.ModuleCalls[name].Module
	}
	return lo.MapValues(module.Variables, func(*tfjson.ConfigVariable, string) any { return nil })
}

// extend adds the repairs that the schema calls for. Where it explains nothing, the arguments
// on the lines of the errors are taken out.
func (s *repairSearch) extend(ref *refusal, problems []plan.Problem) {
	if ref.block == nil {
		return
	}
	if len(ref.repairs) == 0 {
		ref.walk(ref.block, ref.schema, "", ref.removeLost)
		if s.writeRequired(ref); len(ref.repairs) > 0 {
			return
		}
	}
	ref.walk(ref.block, ref.schema, "", func(block *origin.Block, schema *tfjson.SchemaBlock, prefix string) {
		for _, name := range slices.Sorted(maps.Keys(block.Syntax.Body.Attributes)) {
			at := block.Syntax.Body.Attributes[name].SrcRange
			onLine := func(p plan.Problem) bool {
				return verify.ProblemFile(s.Root, p) == at.Filename && at.Start.Line <= p.Line && p.Line <= at.End.Line
			}
			repaired := slices.ContainsFunc(ref.changes(), func(c origin.Change) bool { return c.Range.Overlaps(at) })
			switch attribute := schema.Attributes[name]; {
			case attribute == nil || repaired || !slices.ContainsFunc(problems, onLine):
			case attribute.Required:
				ref.missing = prefix + name
			default:
				ref.add(prefix+name, repairEdit{option: block.Omit(name)[0], guess: true})
			}
		}
	})
}

func (ref *refusal) add(path string, e repairEdit) {
	ref.repairs = append(ref.repairs, &repair{path: path, repairEdit: e})
}

// walk visits a block, and those inside it that the schema has.
func (ref *refusal) walk(
	block *origin.Block, schema *tfjson.SchemaBlock, prefix string, visit func(*origin.Block, *tfjson.SchemaBlock, string),
) {
	schema = asWritten(schema, []*hclsyntax.Body{block.Syntax.Body})
	visit(block, schema, prefix)
	for _, name := range where(block.NestedTypes(), func(name string) bool { return schema.NestedBlocks[name] != nil }) {
		for _, inner := range block.Written(name) {
			ref.walk(inner, schema.NestedBlocks[name].Block, prefix+name+".", visit)
		}
	}
}

// removeLost takes out what a block has and its schema no longer takes.
func (ref *refusal) removeLost(block *origin.Block, schema *tfjson.SchemaBlock, prefix string) {
	isMeta := func(name string) bool {
		return prefix == "" && (slices.Contains(metaArguments, name) || ref.isCall() && slices.Contains(callArguments, name))
	}
	for _, name := range slices.Sorted(maps.Keys(block.Syntax.Body.Attributes)) {
		if !isSettable(schema.Attributes[name]) && !isMeta(name) {
			// An argument that has become a block, or the reverse, is still wanted.
			ref.add(prefix+name, repairEdit{option: block.Omit(name)[0], guess: schema.NestedBlocks[name] != nil})
		}
	}
	for _, name := range block.NestedTypes() {
		if schema.NestedBlocks[name] == nil && !isMeta(name) {
			ref.add(prefix+name, repairEdit{option: block.OmitNested(name), guess: isSettable(schema.Attributes[name])})
		}
	}
}

// writeRequired gives each argument that is now required its value in the state or, if it is
// new, the expression of the lost argument with the closest name.
func (s *repairSearch) writeRequired(ref *refusal) {
	for _, name := range ref.unwritten() {
		if !ref.schema.Attributes[name].Required {
			continue
		}
		lost := where(ref.repairs, func(r *repair) bool {
			return r.writes == "" && ref.block.Syntax.Body.Attributes[r.path] != nil
		})
		same := where(lost, func(r *repair) bool {
			return !blank(ref.old[name]) && reflect.DeepEqual(ref.old[r.path], ref.old[name])
		})
		if _, existed := ref.old[name]; existed {
			lost = same
		}
		if len(lost) > 0 {
			closest := slices.MinFunc(lost, func(a, b *repair) int { return distance(a.path, name) - distance(b.path, name) })
			closest.repairEdit = ref.rename(closest.path, name)
		} else if written := s.write(ref, name, ref.old[name]); len(written) > 0 {
			ref.add(name, written[0])
		} else {
			ref.missing = name
		}
	}
}

// unwritten lists the arguments that the block could be given.
func (ref *refusal) unwritten() []string {
	return where(slices.Sorted(maps.Keys(ref.schema.Attributes)), func(name string) bool {
		return isSettable(ref.schema.Attributes[name]) && name != "id" && ref.block.Syntax.Body.Attributes[name] == nil &&
			!slices.Contains(ref.block.NestedTypes(), name) && !ref.writes(name)
	})
}

func (ref *refusal) writes(name string) bool {
	return slices.ContainsFunc(ref.repairs, func(r *repair) bool { return r.writes == name })
}

func (ref *refusal) rename(name, to string) repairEdit {
	return repairEdit{option: ref.block.Rename(name, to)[0], writes: to}
}

// write lists the ways to give an argument a value from the state. A secret is never written.
func (s *repairSearch) write(ref *refusal, name string, value any) []repairEdit {
	if value == nil {
		return nil
	}
	converted, sensitive := (&draft{schema: ref.schema}).convert(name, value)
	if sensitive || converted.IsNull() || s.Root.Secrets.InArgument(name, converted) {
		return nil
	}
	options := where(ref.block.Set(name, converted), func(o origin.Option) bool { return len(o) > 0 })
	return lo.Map(options, func(o origin.Option, _ int) repairEdit {
		return repairEdit{option: o, writes: name, fromState: true, likely: true}
	})
}

// addAlternatives lists, for each argument that was taken out, the edits that would keep it.
func (s *repairSearch) addAlternatives(ref *refusal, accepted *plan.Snapshot) {
	_, live := ref.instance(accepted)
	for _, r := range ref.repairs {
		switch {
		case r.writes != "" || ref.block.Syntax.Body.Attributes[r.path] == nil:
		case isSettable(ref.schema.Attributes[r.path]):
			r.alternatives = s.write(ref, r.path, live[r.path])
		default:
			r.alternatives = s.successors(ref, r, live)
		}
		r.alternatives = where(r.alternatives, func(e repairEdit) bool { return e.option.Owner() != origin.InFetchedModule })
		r.alternatives = r.alternatives[:min(len(r.alternatives), maxRenames)]
	}
}

// successors lists the arguments that may have taken the place of a lost one, the likely ones first.
func (s *repairSearch) successors(ref *refusal, lost *repair, live values) []repairEdit {
	names, value := ref.unwritten(), ref.old[lost.path]
	slices.SortStableFunc(names, func(a, b string) int { return distance(a, lost.path) - distance(b, lost.path) })
	var likely, others []repairEdit
	for _, name := range names {
		_, existed := ref.old[name]
		renamed, related := ref.rename(lost.path, name), sharesWord(name, lost.path)
		switch {
		case live[name] == lost.path && lost.option[0].Reference == "" && ref.block.Value(lost.path).RawEquals(cty.True):
			// A flag has become a value of another argument, as with vpc = true and domain = "vpc".
			for _, e := range s.write(ref, name, live[name]) {
				e.option, e.fromState = slices.Concat(lost.option, e.option), false
				likely = append(likely, e)
			}
		case !blank(value) && reflect.DeepEqual(live[name], value) && related && !existed:
			renamed.likely = true
			likely = append(likely, renamed)
		case !existed || related && (ref.isCall() || reflect.DeepEqual(live[name], value)):
			others = append(others, renamed)
		}
	}
	return append(likely, others...)
}

func distance(a, b string) int {
	// A shared word says more than a few letters do.
	return levenshtein.Distance(a, b, nil) + lo.Ternary(sharesWord(a, b), 0, len(a)+len(b))
}

func sharesWord(a, b string) bool { return lo.Some(strings.Split(a, "_"), strings.Split(b, "_")) }

// tryNext puts the next alternative on trial, and reports whether there is one. One that
// is not likely is tried only while the plan has changes that it could end.
func (ref *refusal) tryNext(hasChanges bool) bool {
	for _, r := range ref.repairs {
		r.alternatives = where(r.alternatives, func(e repairEdit) bool {
			return (e.likely || hasChanges) && !ref.writes(e.writes)
		})
		if len(r.alternatives) > 0 {
			ref.tried, ref.onTrial = r, r.alternatives[0]
			return true
		}
	}
	return false
}

// endTry keeps or rejects the alternative on trial. With neither, it will be tried again.
func (ref *refusal) endTry(keep, reject bool) {
	if r := ref.tried; keep {
		r.repairEdit, r.alternatives = ref.onTrial, nil
	} else if reject {
		r.alternatives = r.alternatives[1:]
	}
	ref.tried = nil
}
