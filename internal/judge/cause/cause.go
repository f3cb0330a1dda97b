// Package cause sorts the findings of an audit into groups that have one cause, or need one kind of fix.
// It reads only their kinds, stages, paths and values, so the same findings always give the same groups.
package cause

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// sharedBy is how many types must have the same fault in an argument of one name before that is a
// cause of its own. They then nearly always share the code, so one change mends them all.
const sharedBy = 4

// cause is what the findings of a group have in common.
type cause struct {
	kind  result.Kind
	stage result.Stage
	// afterUpdate is set when creating the object with the same value works.
	afterUpdate bool
	// action is set for a drift that is no update.
	action string
	shape  shape
	// subject is an argument that many types share, or the function that crashed.
	subject string
}

// Group gives each finding of an audit its group, and lists the groups, the most harmful first.
// It may be called again, as after reports have been merged.
func Group(r *result.Report) {
	if r.Command != result.CommandAudit {
		return
	}
	causes, types := map[*result.Finding]cause{}, map[cause]map[string]bool{}
	for _, s := range r.Scenarios {
		for i := range s.Findings {
			c := causeOf(&s.Findings[i])
			if types[c] == nil {
				types[c] = map[string]bool{}
			}
			causes[&s.Findings[i]], types[c][s.Name] = c, true
		}
	}
	sizes := map[cause]int{}
	for f, c := range causes {
		if c.shape != "" && len(types[c]) < sharedBy {
			c.subject = ""
		}
		f.Group = c.name()
		sizes[c]++
	}
	ordered := lo.Keys(sizes)
	slices.SortFunc(ordered, func(a, b cause) int {
		return cmp.Or(a.harm()-b.harm(), sizes[b]-sizes[a], cmp.Compare(a.name(), b.name()))
	})
	r.Groups = lo.Map(ordered, func(c cause, _ int) result.Group { return c.describe() })
}

func causeOf(f *result.Finding) cause {
	c := cause{kind: f.Kind, stage: f.Stage}
	switch {
	case f.Crash != nil:
		return cause{kind: f.Kind, subject: f.Crash.Function[strings.LastIndex(f.Crash.Function, "/")+1:]}
	case f.Kind == result.KindDrift && f.Action != "" && f.Action != "update":
		c.action = f.Action
		return c
	case f.Kind != result.KindDrift && f.Kind != result.KindReplace, f.Stage == result.StageApply:
		return c
	}
	var paths []string
	c.shape, paths = principal(f)
	names := lo.Map(paths, func(path string, _ int) string { return nameOf(path) })
	if len(lo.Uniq(names)) == 1 && c.shape != shapeSecret && c.shape != shapeWriteOnlyVersion {
		c.subject = names[0]
	}
	if f.AfterUpdate && f.Stage == result.StageReplan {
		// The state keeps whatever the object was created with, so its shape says nothing.
		c.afterUpdate, c.shape = true, shapeOther
	} else if f.Stage == result.StageUpgrade {
		// The cause is the change to the provider, whatever the values are.
		c.shape = shapeOther
	}
	return c
}

// principal gives the shape that names a finding's cause, and the paths that have it.
func principal(f *result.Finding) (shape, []string) {
	attributes := attributesOf(f)
	first := foremost(lo.Map(attributes, func(a result.Attribute, _ int) shape { return shapeOf(a) }))
	return first, lo.FilterMap(attributes, func(a result.Attribute, _ int) (string, bool) { return a.Path, shapeOf(a) == first })
}

// Path gives the path that tells most about the cause of a finding, or "" if it has none.
func Path(f *result.Finding) string {
	_, paths := principal(f)
	return lo.FirstOrEmpty(append(paths, f.Paths...))
}

// attributesOf gives the changes that a finding is about. A replacement changes others too, only because it is one.
func attributesOf(f *result.Finding) []result.Attribute {
	return lo.Filter(f.Attributes, func(a result.Attribute, _ int) bool {
		return slices.ContainsFunc(f.Paths, func(path string) bool { return diff.Covers(path, a.Path) })
	})
}

// name is, for example, "import/drift/missing/namespace".
func (c cause) name() string {
	stage := lo.Ternary(c.afterUpdate, "update", string(c.stage))
	return strings.Join(lo.Compact([]string{stage, string(c.kind), c.action, string(c.shape), c.subject}), "/")
}

// unavoidable is never true of a replacement, which a provider can always suppress.
func (c cause) unavoidable() bool {
	return c.kind == result.KindDrift && c.stage == result.StageImport && (c.shape == shapeSecret || c.shape == shapeWriteOnlyVersion)
}

// harm grades a cause by what it does to a user, the worst first.
func (c cause) harm() int {
	destroys := c.kind == result.KindReplace || c.action != ""
	return slices.Index([]bool{
		// Objects are destroyed: without an import, and then after one.
		destroys && c.stage != result.StageImport,
		destroys,
		// Terraform cannot continue.
		c.kind == result.KindCrash,
		c.kind != result.KindDrift && c.kind != result.KindStaleRule && c.kind != result.KindSchemaChange,
		// Every plan has a change, or every user gets one.
		c.kind == result.KindDrift && c.stage != result.StageImport,
		// One plan has a change.
		c.kind == result.KindDrift && !c.unavoidable() && c.shape != shapeDefault && c.shape != shapeEmpty,
		c.kind != result.KindStaleRule && !c.unavoidable(),
		c.unavoidable(),
		true,
	}, true)
}
