package ids

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// inheritAbsence uses the absence of one object to decide on those that would point at it.
// A subnet of a new network, for example, cannot be looked for, and need not be.
// It reports whether ruling out a candidate in this way left some resource with a match.
func (s *Search) inheritAbsence(ctx context.Context) (matched bool) {
	for changed := true; changed; {
		changed = false
		for _, e := range s.open() {
			if e.resource != nil && e.row.Outcome == result.NotSearchable {
				s.inherit(ctx, e)
				changed, matched = changed || e.row.Outcome == result.Absent, matched || e.match != nil
			}
		}
	}
	return matched
}

func (s *Search) inherit(ctx context.Context, e *entry) {
	r := e.resource
	var absent []string
	for _, name := range r.arguments {
		if s.pointsAtAbsent(r, name) {
			absent = append(absent, name)
		}
	}
	if len(absent) == 0 {
		return
	}
	parents := lo.Filter(absent, func(name string, _ int) bool { return r.belongsTo(ctx, name) })
	if e.findings != nil {
		for _, c := range e.findings.candidates {
			c.cannotPointAt(absent, parents)
		}
		if s.decide(e); e.row.Outcome != result.NotSearchable || e.findings.hasCandidates() {
			return
		}
	}
	// A name that is unique under all parents may be taken under another one.
	if len(parents) > 0 && !slices.Contains(r.row.Exclusive, r.name) {
		sources := strings.Join(r.sources[parents[0]], " or ")
		s.concludeAbsent(e, fmt.Sprintf("its %s comes from %s, which does not exist yet", parents[0], sources))
	}
}

func (f *findings) hasCandidates() bool {
	return slices.ContainsFunc(f.candidates, func(c *candidate) bool { return c.fit != different })
}

// cannotPointAt notes that an existing object does not hold the ID of one that is yet to be created.
// arguments point at such objects, and parents are those of them that the resource belongs to.
func (c *candidate) cannotPointAt(arguments, parents []string) {
	for i := range c.facts {
		f := &c.facts[i]
		if f.relation != unknown || !slices.Contains(arguments, f.path) {
			continue
		}
		if f.role == roleSetting && slices.Contains(parents, f.path) && !c.uniqueName {
			f.role = roleParent
		}
		if f.role == roleParent || f.role == roleReference || f.role == roleValue {
			f.relation, c.changes = differs, append(c.changes, f.path)
			c.setFit()
		}
	}
}

// pointsAtAbsent reports whether an argument's value is shown to come from an object that does not exist.
func (s *Search) pointsAtAbsent(r *resource, argument string) bool {
	value, absent := ctyvalue.Attribute(r.config, argument), false
	for _, block := range r.sources[argument] {
		// A data source may be unknown only because its read is deferred.
		_, local := address.Split(block)
		if !value.IsWhollyKnown() && (s.unsearched[block] != "" || strings.HasPrefix(local, "data.") ||
			strings.HasPrefix(local, "ephemeral.")) {
			return false
		}
		for _, source := range s.entriesOf(block) {
			switch outcome := source.row.Outcome; {
			case value.IsWhollyKnown():
				// A known value may only share a map or a module with the absent object.
				if outcome == result.Absent && source.resource.isCalled(ctyvalue.Text(value)) {
					return true
				}
			case outcome == result.Absent:
				absent = true
			case outcome != result.Found:
				return false
			}
		}
	}
	return absent
}

// entriesOf gives the entries of a block's instances.
func (s *Search) entriesOf(block string) (entries []*entry) {
	for _, addr := range s.instances[block] {
		entries = append(entries, s.entries[addr])
	}
	return entries
}

// isCalled reports whether a value is the resource's name, or all that its identity requires.
func (r *resource) isCalled(value string) bool {
	name := r.name
	if identity := r.reader.Schemas.Identities[r.typeName]; name == "" && identity != nil {
		for attribute, a := range identity.Attributes {
			if a.RequiredForImport && name != "" {
				return false
			} else if a.RequiredForImport {
				name = attribute
			}
		}
	}
	return value != "" && ctyvalue.Text(ctyvalue.Attribute(r.config, name)) == value
}

// belongsTo reports whether an argument points at an object without which the resource's own cannot
// exist. That is so if it is part of the ID, or if it is a reference that cannot be changed in place.
func (r *resource) belongsTo(ctx context.Context, argument string) bool {
	value := ctyvalue.Attribute(r.config, argument)
	if argument == r.name || value.Type() != cty.String {
		return false
	}
	if slices.Contains(cloud.ArgumentsIn(r.row.ID), argument) || r.inIdentity(argument) {
		return true
	}
	// Google's references are named after their type, as "network" is, with no "_id".
	namedAfter := func(block string) bool {
		_, local := address.Split(block)
		return strings.Contains(local, "_"+argument+".")
	}
	if !cloud.IsReference(argument, value) && !slices.ContainsFunc(r.sources[argument], namedAfter) {
		return false
	}
	// Only a plan tells whether a change forces a replacement, so this plans one for a made-up object.
	prior := cty.UnknownAsNull(r.known).AsValueMap()
	for _, name := range []string{"id", argument} {
		if ctyvalue.Attribute(r.known, name).Type() == cty.String {
			prior[name] = cty.StringVal(unusedSuffix)
		}
	}
	_, replacing, err := r.reader.Plan(ctx, protocol.Object{TypeName: r.typeName, Value: cty.ObjectVal(prior)},
		r.config)
	return err == nil && slices.Contains(replacing, argument)
}

// waitsFor names the resources that must be settled before some unknown arguments are known.
func (s *Search) waitsFor(r *resource, arguments []string) string {
	var blocks []string
	for _, name := range arguments {
		for _, block := range r.sources[name] {
			unsettled := slices.ContainsFunc(s.entriesOf(block), func(e *entry) bool { return e.match == nil })
			_, local := address.Split(block)
			switch {
			case s.unsearched[block] != "":
				blocks = append(blocks, block+", which the plan would "+s.unsearched[block])
			case strings.HasPrefix(local, "data."), unsettled:
				blocks = append(blocks, block)
			}
		}
	}
	slices.Sort(blocks)
	unknown := "the plan does not know its " + strings.Join(arguments, " or ") + " yet"
	if len(blocks) == 0 {
		return unknown
	}
	return "it waits for " + strings.Join(slices.Compact(blocks), " and ") + ": " + unknown
}
