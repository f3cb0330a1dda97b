package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// shortGroup is how many findings of a group get a row, unless verbose. The types of the rest are named.
	shortGroup = 8
	// changeWidth is the room for a finding's values in its row.
	changeWidth = 60
)

// groupSection holds the groups of an audit that a maintainer treats alike.
type groupSection struct {
	Title, Intro string
	// Brief is set when its groups get one line each, unless verbose.
	Brief  bool
	Groups []groupView
}

// groupView is what every format says about the findings that have one cause and one label. Its findingView
// shows one of them as an example, with the group's title and fix. Its strings are escaped by package inert.
type groupView struct {
	findingView
	Name string
	// Size is, for example, "7 findings in 5 types".
	Size string
	// Members has a row for each finding, or for the first few. MoreTypes names the types of the others.
	Members   table
	MoreTypes string
	members   []member
}

// member is a finding of a resource type.
type member struct {
	result.Finding
	scenario *result.Scenario
}

// isGrouped reports whether a finding is shown with its group, and not with its scenario.
func isGrouped(r *result.Report, f *result.Finding) bool { return f.Group != "" && len(r.Groups) > 0 }

// sourceOf gives the line that the maintainer would change, or else that of the fixture.
func sourceOf(f *result.Finding) *result.Location { return cmp.Or(f.Declared, f.Location) }

func (o Options) groupSections(r *result.Report) []groupSection {
	const (
		failing = iota
		unavoidable
		warnings
		known
		fixed
		unchanged
	)
	sections := []groupSection{
		failing:     {Title: "Findings"},
		unavoidable: {Title: "What no provider can mend", Intro: "An import cannot read what the API does not give back."},
		warnings:    {Title: "Warnings"},
		known:       {Title: "Known", Intro: "ImportStateVerifyIgnore lists these, so they do not fail the audit.", Brief: true},
		fixed:       {Title: "Fixed", Brief: true},
		unchanged:   {Title: "Unchanged", Intro: "These were there before, so they do not fail the audit.", Brief: true},
	}
	members := map[string][]member{}
	for i, s := range r.Scenarios {
		for _, f := range s.Findings {
			if isGrouped(r, &f) {
				members[f.Group] = append(members[f.Group], member{f, &r.Scenarios[i]})
			}
		}
	}
	groups := slices.Clone(r.Groups)
	// A report that somebody has edited may lack a description.
	for _, name := range slices.Sorted(slices.Values(lo.Keys(members))) {
		groups = append(groups, result.Group{Name: name, Title: name})
	}
	for _, g := range lo.UniqBy(groups, func(g result.Group) string { return g.Name }) {
		for _, alike := range lo.PartitionBy(members[g.Name], func(m member) string { return lo.T2(findingLabel(&m.Finding)).A }) {
			section := failing
			switch f := alike[0]; {
			case f.Change == result.Fixed:
				section = fixed
			case f.Expected != "":
				section = known
			case f.Change == result.Unchanged:
				section = unchanged
			case f.Severity == result.Warning:
				section = warnings
			case g.Unavoidable && f.Change != result.New:
				section = unavoidable
			}
			sections[section].Groups = append(sections[section].Groups, o.groupView(g, alike))
		}
	}
	return slices.DeleteFunc(sections, func(s groupSection) bool { return len(s.Groups) == 0 })
}

func (o Options) groupViews(r *result.Report) []groupView {
	return lo.FlatMap(o.groupSections(r), func(s groupSection, _ int) []groupView { return s.Groups })
}

func (o Options) groupView(g result.Group, members []member) groupView {
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.scenario.Name, b.scenario.Name) })
	example := slices.MinFunc(members, func(a, b member) int { return len(a.Attributes) - len(b.Attributes) })
	v := groupView{findingView: o.findingView(example.Finding), Name: inert.Line(g.Name), members: members}
	v.Title, v.Size = sentence(g.Title), count(len(members), "finding")+" in "+count(len(typesOf(members)), "type")
	v.Where = inert.Line(join(", ", example.scenario.Name, fileAndLine(sourceOf(&example.Finding))))
	// The usual advice is for the provider's users.
	v.Why, v.Todo, v.Example = "", sentence(g.Fix), nil
	if example.Change == result.Fixed {
		v.Todo = ""
	} else if example.Expected != "" {
		v.Label = "known"
	}
	if example.Declared != nil && example.Location != nil {
		v.Facts = addFact(v.Facts, "Fixture", fileAndLine(example.Location))
	}
	v.Brief = inert.Line(typesAndPaths(members))
	if len(members) == 1 {
		return v
	}
	v.Summary = "For example, in " + inert.Line(example.scenario.Name) + ": " + v.Summary
	v.Where = ""
	shown := members
	if !o.Verbose && len(members) > shortGroup+1 {
		shown = members[:shortGroup]
		v.MoreTypes = inert.Line(strings.Join(lo.Without(typesOf(members), typesOf(shown)...), ", "))
	}
	v.Members = table{Header: []string{"Type", "Argument", "Source", "Finding"}}
	for _, m := range shown {
		v.Members.add(m.scenario.Name, o.list(mainPaths(&m.Finding)), fileAndLine(sourceOf(&m.Finding)), o.briefChange(&m.Finding))
	}
	v.Members = v.Members.withoutEmptyColumns()
	return v
}

func typesOf(members []member) []string {
	return lo.UniqMap(members, func(m member, _ int) string { return m.scenario.Name })
}

// typesAndPaths gives, for example, "a (ttl, max_ttl), b (period)". It names a path that all have only once.
func typesAndPaths(members []member) string {
	pathsOf := func(some []member) []string {
		return lo.Uniq(lo.FlatMap(some, func(m member, _ int) []string { return mainPaths(&m.Finding) }))
	}
	if paths := pathsOf(members); len(paths) == 1 {
		return paths[0] + " in " + strings.Join(typesOf(members), ", ")
	}
	return strings.Join(lo.Map(lo.PartitionBy(members, func(m member) string { return m.scenario.Name }), func(ofType []member, _ int) string {
		return ofType[0].scenario.Name + inParentheses(pathsOf(ofType)...)
	}), ", ")
}

// mainAttributes leaves out what changes only along with the rest: in a replacement, all that does
// not force it, and in SDKv2, a null that becomes false or 0.
func mainAttributes(f *result.Finding) []result.Attribute {
	main := lo.Reject(f.Attributes, func(a result.Attribute, _ int) bool {
		if f.Kind == result.KindReplace {
			return !a.ForcesReplacement
		}
		return string(a.Before) == "null" && (string(a.After) == "false" || string(a.After) == "0")
	})
	return lo.CoalesceSliceOrEmpty(main, f.Attributes)
}

func mainPaths(f *result.Finding) []string {
	return lo.CoalesceSliceOrEmpty(lo.Map(mainAttributes(f), func(a result.Attribute, _ int) string { return a.Path }), f.Paths)
}

// briefChange gives the values of a finding on one line, or else what it says.
func (o Options) briefChange(f *result.Finding) string {
	var changes []string
	for _, a := range mainAttributes(f) {
		after := lo.Ternary(a.Unknown, unknownValue, parseValue(a.After).inline)
		change := o.clip(parseValue(a.Before).inline, changeWidth/2) + " -> " + o.clip(after, changeWidth/2)
		changes = append(changes, lo.Ternary(a.Sensitive, "(sensitive value)", change))
	}
	if len(changes) == 0 {
		return o.clip(sentence(join(" ", withFullStop(f.Summary), f.Detail)), 2*shortLine)
	}
	return o.clip(strings.Join(changes, ", "), changeWidth+len(" -> "))
}

// groupText is a group as plain text, for the formats that embed it.
func (o Options) groupText(g groupView) string {
	return o.plainText(func(w *textWriter) { w.groupBody(0, g) })
}

// auditedProvider gives, for example, "hashicorp/vault 5.9.0".
func auditedProvider(r *result.Report) string {
	if !styleOf(r).byType {
		return ""
	}
	names := lo.UniqMap(r.Scenarios, func(s result.Scenario, _ int) string { return providers(&s) })
	return inert.Line(lo.FirstOrEmpty(lo.Compact(names)))
}
