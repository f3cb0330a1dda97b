// Package rootgen makes root modules from a seed, with terraform_data and random_integer,
// for tests that compare tfroundtrip with the plain engine. It imports nothing of the product.
package rootgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Root is a configuration in two versions. Before is applied, to make the prior state,
// and After is the one to plan.
type Root struct {
	// Workspace is empty for the default one.
	Workspace string

	resources []*resource
	// moduleRepeat is how the one module is called.
	moduleRepeat repeat
	// moduleAfter, if set, is in the call's depends_on.
	moduleAfter *resource
	random      *rand.Rand
	old         bool
}

// fate is what becomes of a resource from Before to After.
type fate int

const (
	kept fate = iota
	updated
	replaced
	created
	deleted
	moved
	removed
	imported
	importedWithDrift
	// importedInPart has one instance in state, and imports the other.
	importedInPart
	// importedAgain imports an object that another address has or imports.
	importedAgain
	// skipped and skippedForOther are in state, and have an import block all the same.
	skipped
	skippedForOther
)

// fates has each as often as it should be chosen.
var fates = []fate{
	kept, kept, kept, kept, updated, updated, replaced, created, deleted, moved, removed,
	imported, imported, imported, imported, imported, importedWithDrift, importedInPart, importedAgain, skipped, skippedForOther,
}

type repeat int

const (
	single repeat = iota
	counted
	forEach
)

// keys are the instance keys as they stand in an address.
func (r repeat) keys() []string {
	return [][]string{single: {""}, counted: {"[0]", "[1]"}, forEach: {`["a"]`, `["b"]`}}[r]
}

// link is the way in which a resource depends on another.
type link int

const (
	byValue link = iota
	byLocal
	// byForcingValue is a value whose change replaces the resource.
	byForcingValue
	byDependsOn
	byTrigger
	linkCount
)

type resource struct {
	typeName, name string
	inModule       bool
	repeat         repeat
	fate           fate
	on             *resource
	link           link
	// lifecycle arguments
	preventDestroy, createFirst, ignoreChanges bool
}

// New makes the root of a seed. With old set, it has nothing that Terraform 1.5 lacks.
func New(seed uint64, old bool) *Root {
	r := &Root{random: rand.New(rand.NewPCG(seed, 0)), old: old}
	if r.chance(5) {
		r.Workspace = "staging"
	}
	r.moduleRepeat = repeat(r.random.IntN(3))
	// The module's resources come between two groups of the root's, so that references cross both ways.
	first, inModule, last := 1+r.random.IntN(3), r.random.IntN(3), 1+r.random.IntN(2)
	for i := range first + inModule + last {
		r.add(i >= first && i < first+inModule)
	}
	if inModule > 0 && r.chance(5) && r.resources[0].in(after) {
		r.moduleAfter = r.resources[0]
	}
	return r
}

func (r *Root) chance(oneIn int) bool { return r.random.IntN(oneIn) == 0 }

func (r *Root) add(inModule bool) {
	res := &resource{
		typeName: "terraform_data", name: fmt.Sprintf("r%d", len(r.resources)), inModule: inModule,
		fate: fates[r.random.IntN(len(fates))], link: link(r.random.IntN(int(linkCount))),
		preventDestroy: r.chance(10), createFirst: r.chance(6), ignoreChanges: r.chance(6),
	}
	if r.chance(3) {
		res.typeName = "random_integer"
	}
	if r.chance(3) || res.fate == importedInPart {
		res.repeat = repeat(1 + r.random.IntN(2))
	}
	if r.old && res.fate == removed {
		res.fate = deleted
	}
	earlier := slices.DeleteFunc(slices.Clone(r.resources), func(other *resource) bool { return !other.in(after) })
	if len(earlier) > 0 && !r.chance(3) {
		res.on = earlier[r.random.IntN(len(earlier))]
		if res.on.inModule != inModule && (res.link == byTrigger || res.link == byDependsOn && inModule) {
			res.link = byValue
		}
	}
	r.resources = append(r.resources, res)
}

type version bool

const (
	before version = false
	after  version = true
)

func (res *resource) in(v version) bool {
	if v == after {
		return res.fate != deleted && res.fate != removed
	}
	return !slices.Contains([]fate{created, imported, importedWithDrift, importedAgain}, res.fate)
}

// local is the resource's address within its module.
func (res *resource) local(v version) string {
	if res.fate == moved && v == before {
		return res.typeName + ".old_" + res.name
	}
	return res.typeName + "." + res.name
}

// instance is an instance of After. module is its module's address and a dot, or empty.
type instance struct {
	*resource
	module, key string
}

func (i instance) address() string { return i.module + i.local(after) + i.key }

func (r *Root) instances(res *resource) (all []instance) {
	modules := []string{""}
	if res.inModule {
		modules = nil
		for _, key := range r.moduleRepeat.keys() {
			modules = append(modules, "module.m"+key+".")
		}
	}
	for _, module := range modules {
		for _, key := range res.repeat.keys() {
			all = append(all, instance{res, module, key})
		}
	}
	return all
}

// DependsOn lists the instances that an instance of After depends on, directly or not.
func (r *Root) DependsOn(addr string) (all []string) {
	for _, res := range r.resources {
		for _, i := range r.instances(res) {
			if i.address() == addr && res.in(after) {
				for _, direct := range r.direct(i) {
					all = append(append(all, direct.address()), r.DependsOn(direct.address())...)
				}
			}
		}
	}
	return all
}

func (r *Root) direct(from instance) (all []instance) {
	for _, res := range r.resources {
		wholeModule := res.inModule && !from.inModule && from.on != nil && from.on.inModule && from.link == byDependsOn
		if res.in(after) && (res == from.on || wholeModule || from.inModule && res == r.moduleAfter) {
			all = append(all, slices.DeleteFunc(r.instances(res), func(to instance) bool {
				return from.inModule && to.inModule && to.module != from.module
			})...)
		}
	}
	return all
}
