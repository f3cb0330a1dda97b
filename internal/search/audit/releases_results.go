package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Compared is the comparison of one type. Its coverage is that of the new release.
type Compared struct {
	Result
	Notes []string
	// Flaky is set when a difference showed only now and then.
	Flaky bool
}

// Removed is the result of a type that an earlier release had, and this one lacks.
func Removed(typ string) Result {
	f := result.Finding{
		Kind: result.KindInvalidConfig, Severity: result.Error, Stage: result.StageUpgrade,
		Resource: typ + "." + subjectName, Change: result.New,
		Summary: "the type was removed, so every configuration that has it is refused",
	}
	return Result{
		Resource: result.Resource{Address: f.Resource, Status: result.Passed}, Faults: []Fault{{Finding: f}},
		Coverage: result.Coverage{Type: typ, Reason: "the type was removed"},
	}
}

// Added is the result of a type that only the new release has.
func Added(typ string) Compared {
	const reason = "only the new release has this type, so there is nothing to compare"
	return Compared{Result: Result{
		Resource: result.Resource{Address: typ + "." + subjectName, Status: result.Skipped, Reason: reason},
		Coverage: result.Coverage{Type: typ, Reason: reason},
	}}
}

func (cm *Comparison) results(types []*compared, stopped error) []Compared {
	// A difference in a resource that another type's fixture needs is shown once, with its own type if that is
	// compared.
	found := map[string][]result.Finding{}
	for _, signature := range slices.Sorted(maps.Keys(cm.verdicts)) {
		v := cm.verdicts[signature]
		if v.certainty != confirmed || cm.isSideEffect(v) {
			continue
		}
		f, shownWith := v.check.describe(v.finding), v.check.Type
		if typ, _ := cutLast(f.Resource); slices.ContainsFunc(types, func(t *compared) bool { return t.Type == typ }) {
			f.Resource, shownWith = typ+"."+subjectName, typ
		}
		found[shownWith] = append(found[shownWith], f)
	}
	return lo.Map(types, func(t *compared, _ int) Compared {
		if cm.NewSchema.ResourceSchemas[t.Type] == nil {
			return Compared{Result: Removed(t.Type)}
		}
		return cm.result(t, found[t.Type], stopped)
	})
}

// isSideEffect reports whether a difference is only an unset argument going from null to a zero value, in a plan that
// has another confirmed difference. SDKv2 shows such a change only once the plan has some other one.
func (cm *Comparison) isSideEffect(v verdict) bool {
	c := v.check
	onlyZero := func(f result.Finding) bool {
		return f.Kind == result.KindDrift && f.Resource == c.address() && len(f.Attributes) > 0 &&
			lo.EveryBy(f.Attributes, func(a result.Attribute) bool {
				return string(a.Before) == "null" && slices.Contains([]string{"false", "0", `""`}, string(a.After)) &&
					!c.fixture.seed[0].has(c.argumentOf(a.Path))
			})
	}
	return onlyZero(v.finding) && slices.ContainsFunc(cm.claims(c), func(other result.Finding) bool {
		return other.Change == v.finding.Change && other.Stage == v.finding.Stage &&
			other.Resource == v.finding.Resource && !onlyZero(other) &&
			cm.verdicts[c.signature(other)].certainty == confirmed
	})
}

func (cm *Comparison) result(t *compared, findings []result.Finding, stopped error) Compared {
	r := Compared{Notes: t.notes, Result: Result{Resource: result.Resource{Address: t.address(), Status: result.Passed},
		Coverage: t.coverage()}}
	var doubt, blocker string
	var unusable []*check
	seen := map[string]bool{}
	for _, c := range t.checks {
		explained := false
		for _, f := range cm.claims(c) {
			what := strings.TrimSpace(fmt.Sprintf("%s in %s %s", f.Kind, f.Resource, strings.Join(f.Paths, ", ")))
			switch certainty := cm.verdicts[c.signature(f)].certainty; {
			case f.Change != result.New:
				continue
			case certainty == unsteadyBefore:
				r.Flaky, r.Notes = true, append(r.Notes,
					"This also depends on chance or time with the old release, so it is not counted: "+what+".")
			case certainty == unsteadyAfter:
				r.Flaky, doubt = true, "this shows with the new release only now and then, so it is neither blamed nor ruled out: "+what
			case f.Resource != t.address() && !c.complete():
				blocker = "a new finding keeps it from being compared: " + what
			}
			explained = true
		}
		for _, f := range c.findings() {
			if signature := c.signature(f); f.Change == result.Unchanged && !seen[signature] {
				seen[signature], findings = true, append(findings, c.describe(f))
			}
		}
		switch {
		case explained || c.complete() || c.narrows:
		case !c.works() && c.before.answered():
			unusable = append(unusable, c)
		default:
			doubt = cmp.Or(doubt, "one of its fixtures got no verdict: "+c.whyNot())
		}
	}
	switch {
	case stopped != nil:
		doubt = "not all of its fixtures were compared: " + stopped.Error()
	case len(t.checks) == 0:
		doubt = "it has no fixture to compare: " + t.unreached
	case len(unusable) == len(t.checks):
		doubt = "none of its fixtures works with the old release: " + unusable[0].whyNot()
	case len(unusable) > 0:
		r.Notes = append(r.Notes, fmt.Sprintf("%d of its %d fixtures do not work with the old release, so they were not compared. The first gave: %s",
			len(unusable), len(t.checks), unusable[0].whyNot()))
	}
	r.Notes = lo.Uniq(r.Notes)
	switch fails := slices.ContainsFunc(findings, func(f result.Finding) bool { return f.Change == result.New }); {
	case doubt != "" && (!fails || stopped != nil):
		r.Resource.Status, r.Resource.Reason = result.Errored, doubt
	case blocker != "" && !fails:
		r.Resource.Status, r.Resource.Reason = result.Skipped, blocker
	case doubt != "":
		r.Notes = append(r.Notes, "It may have more findings, as "+doubt)
	}
	if r.Coverage.Importable == nil {
		r.Coverage.Reason = cmp.Or(r.Resource.Reason, "the new release did not import it")
	}
	warnings := verify.TypeSchemaChanges(t.Type, schemaOf(cm.Audit.Schema, "resource", t.Type),
		schemaOf(cm.NewSchema, "resource", t.Type))
	for _, f := range append(findings, warnings...) {
		r.Faults = append(r.Faults, Fault{Finding: f})
	}
	return r
}

// whyNot says what kept a check from being complete.
func (c *check) whyNot() string {
	switch {
	case !c.works() && len(c.before.Findings) > 0:
		return c.before.Findings[0].Summary
	case !c.works():
		return c.before.why()
	case !c.upgrade.Judged:
		return cmp.Or(c.before.Failure, "the new release did not plan the state of the old one")
	}
	return c.after.why()
}

// coverage has an entry for each check that says something of an argument. result.MergeCoverage makes one of them.
func (t *compared) coverage() result.Coverage {
	row := result.Coverage{Type: t.Type}
	for _, a := range t.arguments {
		row.Arguments = append(row.Arguments, a.entry)
	}
	for _, c := range t.checks {
		switch {
		case c.after.Imported:
			row.Importable, row.Reason = new(true), ""
		case c.after.NoImporter && row.Importable == nil:
			row.Importable, row.Reason = new(false), coverage.NoImporter
		}
		changed := t.changed(c.after.Findings)
		for _, a := range t.arguments {
			entry := result.ArgumentCoverage{Path: a.Path, Required: a.Required, Set: c.after.Created &&
				c.fixture.seed[0].has(a.Path)}
			switch {
			case slices.Contains(changed, a.Path):
				entry.Status = result.ArgumentFaulty
			case entry.Set && c.after.Imported:
				entry.Status = result.ArgumentVerified
			case entry.Set:
				entry.Status = result.ArgumentUnjudged
			case slices.ContainsFunc(c.after.Refusals, func(r Refusal) bool {
				return r.Path == a.Path && r.Block == t.address()
			}):
				entry.Status, entry.Reason = result.ArgumentRefused, c.after.why()
			default:
				continue
			}
			row.Arguments = append(row.Arguments, entry)
		}
	}
	return row
}
