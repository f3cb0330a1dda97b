package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// check is what two releases made of one fixture.
type check struct {
	*compared
	fixture *Variant
	// before is the outcome with the old release and after that with the new one.
	before, after Outcome
	// upgrade is what the new release made of the objects of the old one.
	upgrade Upgrade
	// narrows is set if the fixture is only one change of another, and so may never have worked.
	narrows bool
	// dismissed has the signatures of the differences that did not show again.
	dismissed []string
}

// works reports whether the old release creates the fixture and can plan it, so that there is something to compare.
func (c *check) works() bool {
	return c.before.Created && !slices.ContainsFunc(c.before.Findings, func(f result.Finding) bool {
		return len(coverage.ChangedPaths(f)) == 0 && f.Stage != result.StageImport && f.Stage != result.StageDestroy
	})
}

// complete reports whether the new release got a verdict on all that the old one did.
func (c *check) complete() bool {
	return c.works() && c.upgrade.Judged && c.after.Created && c.after.answered() &&
		(c.after.Imported || !c.before.Imported)
}

// changes lists what the fixture updates, or else how it differs from the base.
func (c *check) changes() []setting {
	from := c.fixture.earlier
	if from == nil {
		from = c.all[0].seed
	}
	return slices.DeleteFunc(differences(from[0], c.fixture.seed[0], ""), func(s setting) bool {
		return c.argument(s.path) == nil
	})
}

// findings gives the check's findings, each about at most one argument, and marked new, fixed or unchanged.
func (c *check) findings() (all []result.Finding) {
	if !c.works() {
		return nil
	}
	before, after := c.byArgument(c.before.Findings), c.byArgument(c.after.Findings)
	for _, f := range slices.Concat(after, c.byArgument(c.upgrade.Findings), c.failures()) {
		switch {
		case f.Resource == c.address() && c.accountsFor(before, f):
			f.Change = result.Unchanged
		case f.Stage == result.StageImport && !c.before.Imported && f.Crash == nil:
			// An import that did not work before cannot have been broken.
			continue
		default:
			f.Change = result.New
		}
		all = append(all, f)
	}
	for _, f := range before {
		if c.complete() && (c.after.Imported || f.Stage != result.StageImport) && !c.accountsFor(after, f) {
			f.Change = result.Fixed
			all = append(all, f)
		}
	}
	return all
}

// failures gives findings for what the old release did and the new one does not do.
func (c *check) failures() (all []result.Finding) {
	add := func(kind result.Kind, stage result.Stage, summary, detail string) *result.Finding {
		all = append(all, result.Finding{Kind: kind, Severity: result.Error, Stage: stage, Resource: c.address(),
			Summary: summary, Detail: detail})
		return &all[len(all)-1]
	}
	switch o := c.after; {
	case o.Replaced:
		add(result.KindReplace, result.StageApply,
			"the old release made this change in place, and the new one destroys and recreates the object", "")
	case len(o.Refusals) > 0:
		for _, r := range o.Refusals {
			f := add(result.KindInvalidConfig, result.StageUpgrade,
				"the old release accepted this configuration, and the new one refuses it", r.Text)
			f.Resource, f.Paths = cmp.Or(r.Block, f.Resource), lo.Compact([]string{r.Path})
		}
	case c.before.Imported && o.NoImporter:
		add(result.KindImportFailed, result.StageImport,
			"the old release imported it, and the new one has no importer for the type", "")
	case c.before.Imported && o.Unverified != "" && len(o.Findings) == 0:
		add(result.KindImportFailed, result.StageImport, "the old release imported it, and the new one cannot",
			o.Unverified)
	}
	if c.after.Created && c.after.Undeleted != "" && c.before.Undeleted == "" {
		add(result.KindProviderError, result.StageDestroy, "the old release destroyed it, and the new one cannot",
			c.after.Undeleted)
	}
	return all
}

// byArgument splits findings so that each is about one argument, whichever others the fixture sets.
func (c *check) byArgument(findings []result.Finding) (all []result.Finding) {
	for _, f := range findings {
		if f.Location = nil; c.fixture.seed.find(f.Resource) == nil {
			f.Resource = c.address()
		}
		paths := coverage.ChangedPaths(f)
		if len(paths) == 0 {
			all = append(all, f)
		}
		for _, group := range lo.PartitionBy(paths, func(path string) string {
			return c.argumentIn(f.Resource, path)
		}) {
			part := f
			part.Paths = lo.Intersect(f.Paths, group)
			part.Attributes = lo.Filter(f.Attributes, func(a result.Attribute, _ int) bool {
				return slices.Contains(group, a.Path)
			})
			if len(part.Paths) == 0 {
				part.Kind, part.Action, part.Paths = result.KindDrift, "update", group
				part.Summary = "the plan would change this too, beside the replacement that another finding reports"
			}
			all = append(all, part)
		}
	}
	return all
}

// argumentIn gives the argument of one of the fixture's blocks that a path lies in, or the path if it is in none.
func (c *check) argumentIn(addr, path string) string {
	if b := c.fixture.seed.find(addr); b != nil && addr != c.address() {
		return cmp.Or(coverage.Of(coverage.Arguments(c.schemaOf(b)), path), path)
	}
	return c.argumentOf(path)
}

// accountsFor reports whether the findings of the other release have this one, or may have hidden it.
func (c *check) accountsFor(others []result.Finding, f result.Finding) bool {
	return slices.ContainsFunc(others, func(other result.Finding) bool {
		if len(f.Paths) == 0 || len(other.Paths) == 0 {
			// What stopped one release at a stage says nothing of how the other fares there.
			return other.Stage == f.Stage && len(other.Paths) == 0
		}
		// A perpetual diff shows at all later stages too.
		return (other.Stage == f.Stage || other.Stage == result.StageReplan) &&
			(other.Kind == f.Kind || other.Kind == result.KindReplace) &&
			c.argumentOf(other.Paths[0]) == c.argumentOf(f.Paths[0])
	})
}

// signature is equal for findings that are the same difference, in whichever fixtures they show.
func (c *check) signature(f result.Finding) string {
	typ, _ := cutLast(f.Resource)
	if f.Crash != nil {
		return fmt.Sprint(f.Change, " ", typ, " ", f.Crash.Function)
	}
	arguments := lo.Map(f.Paths, func(path string, _ int) string { return c.argumentIn(f.Resource, path) })
	return strings.Join(append([]string{string(f.Change), typ, string(f.Kind), string(f.Stage)}, lo.Uniq(arguments)...),
		" ")
}

// behaviour is equal for runs in which the old release did the same.
func (c *check) behaviour() string {
	o := c.before
	signatures := lo.Map(c.byArgument(o.Findings), func(f result.Finding, _ int) string { return c.signature(f) })
	return fmt.Sprint(o.Created, o.Imported, o.Undeleted == "", slices.Sorted(slices.Values(signatures)))
}

// oldReleaseHas reports whether the old release has a finding in any fixture of the type.
func (t *compared) oldReleaseHas(f result.Finding) bool {
	return slices.ContainsFunc(t.checks, func(c *check) bool {
		return c.accountsFor(c.byArgument(c.before.Findings), f)
	})
}

// narrowed gives a check for each one of the fixture's changes.
func (c *check) narrowed() (all []*check) {
	from := c.fixture.earlier
	if from == nil {
		from = c.all[0].seed
	}
	// A change may refer to blocks that only the fixture has.
	from = slices.Concat(from[:1], c.fixture.seed[1:], from[1:])
	for _, change := range c.changes() {
		v := c.fixture.again()
		v.seed = from.with(c.address(), change)
		c.places[v] = c.places[c.fixture]
		all = append(all, &check{compared: c.compared, fixture: v, narrows: true})
	}
	return all
}

// describe adds to a finding what a maintainer needs to repeat it.
func (c *check) describe(f result.Finding) result.Finding {
	t := trial{changes: []change{{settings: c.changes()}}}
	if c.fixture.earlier != nil {
		t.mode = updating
	}
	circumstances := "It happens with the smallest fixture of the type."
	if f.Resource != c.address() {
		circumstances = fmt.Sprintf("It shows in %s, which a fixture of %s needs.", f.Resource, c.Type)
	} else if len(c.changes()) > 0 {
		circumstances = c.circumstances(t)
	}
	f.Detail = strings.TrimSpace(circumstances + "\n" + f.Detail)
	f.Location = c.places[c.fixture]
	return f
}
