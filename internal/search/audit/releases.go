package audit

import (
	"context"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// repeats is how many copies of a fixture must show a difference before it gets a run of its own.
const repeats = 3

// Pass says which releases a run of a comparison uses.
type Pass int

// The passes. Each takes its variants through a round trip with the release that it names first.
const (
	Old Pass = iota
	New
	// OldToNew then plans and imports the same objects with the new release.
	OldToNew
	// OldToOld does so with the old release again. What that shows is no fault of the new one.
	OldToOld
)

// Upgrade is what a second release made of the objects of a variant.
type Upgrade struct {
	// Judged is set if it gave the variant's resource a verdict.
	Judged bool
	// Findings are those errors of any of the variant's blocks that the first release did not have.
	// Their addresses have no tag.
	Findings []result.Finding
}

// Comparison takes fixtures through two releases of a provider.
type Comparison struct {
	// Audit is that of the old release.
	Audit     *Audit
	NewSchema *tfjson.ProviderSchema
	// Run is as in Audit. If the pass has a second release, it also gives what that made of each variant.
	Run func(context.Context, Pass, []*Variant) (map[*Variant]Upgrade, error)

	// verdicts has what repeating a difference showed, by its signature.
	verdicts map[string]verdict
}

// compared is the comparison of one type. It has a search only for what that knows of the type.
type compared struct {
	*Fixtures
	*search
	checks []*check
}

type certainty int

const (
	// confirmed differences show every time.
	confirmed certainty = iota + 1
	// unsteadyBefore differences come and go, and the old release does not always do the same either.
	unsteadyBefore
	// unsteadyAfter differences come and go, though the old release was not seen to vary.
	unsteadyAfter
)

type verdict struct {
	certainty
	finding result.Finding
	// check showed the finding.
	check *check
}

// All gives a result for each type. If it is stopped, the error says why, and no unfinished type passes.
func (cm *Comparison) All(ctx context.Context, fixtures []*Fixtures) ([]Compared, error) {
	cm.verdicts = map[string]verdict{}
	var types []*compared
	var bases, others []*check
	for _, f := range fixtures {
		t := &compared{Fixtures: f, search: newSearch(cm.Audit.library(), f.Type, 0)}
		t.single, types = f.oneAtATime, append(types, t)
		if f.places == nil {
			f.places = map[*Variant]*result.Location{}
		}
		if len(f.all) > 0 && cm.NewSchema.ResourceSchemas[f.Type] != nil {
			t.checks = lo.Map(f.all, func(v *Variant, _ int) *check { return &check{compared: t, fixture: v} })
			bases = append(bases, t.checks[0])
		}
	}
	// What keeps a base from running would do so to all fixtures of its type, and to those that share their runs.
	err := cm.compare(ctx, bases)
	for _, base := range bases {
		if cm.isStopped(base) && len(base.checks) > 1 {
			base.notes = append(base.notes,
				"A new finding stops its smallest fixture, so the others were not compared.")
			base.checks = base.checks[:1]
		}
		others = append(others, base.checks[1:]...)
	}
	if err == nil {
		err = cm.compare(ctx, others)
	}
	return cm.results(types, err), err
}

func (cm *Comparison) isStopped(c *check) bool {
	return slices.ContainsFunc(cm.claims(c), func(f result.Finding) bool {
		stops := f.Kind == result.KindCrash || f.Kind == result.KindProviderError || f.Kind == result.KindInvalidConfig
		return stops && f.Change == result.New && cm.verdicts[c.signature(f)].certainty == confirmed
	})
}

// compare runs checks, narrows their differences down to single arguments, and confirms each difference once.
func (cm *Comparison) compare(ctx context.Context, checks []*check) error {
	if err := cm.observe(ctx, checks, OldToNew, false); err != nil {
		return err
	}
	doubtful := lo.Filter(checks, func(c *check, _ int) bool { return cm.isDoubtful(c) })
	if err := cm.observe(ctx, doubtful, OldToNew, true); err != nil {
		return err
	}
	narrowed := map[*check][]*check{}
	var parts []*check
	for _, c := range checks {
		needsPaths := func(f result.Finding) bool { return cm.needsPaths(c, f) }
		if len(c.changes()) > 1 && slices.ContainsFunc(c.findings(), needsPaths) {
			narrowed[c] = c.narrowed()
			c.checks, parts = append(c.checks, narrowed[c]...), append(parts, narrowed[c]...)
		}
	}
	if err := cm.observe(ctx, parts, OldToNew, false); err != nil {
		return err
	}
	whole := lo.Filter(checks, func(c *check, _ int) bool { return narrowed[c] == nil })
	if err := cm.confirmAll(ctx, append(whole, parts...)); err != nil {
		return err
	}
	// What no single change brings about is reported with all of them.
	for c, parts := range narrowed {
		ofParts := lo.FlatMap(parts, func(p *check, _ int) []result.Finding { return cm.claims(p) })
		for _, f := range cm.claims(c) {
			explains := func(part result.Finding) bool {
				return part.Kind == f.Kind && part.Stage == f.Stage && part.Change == f.Change
			}
			if len(f.Paths) > 1 && slices.ContainsFunc(ofParts, explains) {
				c.dismissed = append(c.dismissed, c.signature(f))
				c.checks = lo.Without(c.checks, c)
			}
		}
	}
	return cm.confirmAll(ctx, checks)
}

// isDoubtful reports whether a check failed with the old release or got no verdict, for which another variant may
// be to blame.
func (cm *Comparison) isDoubtful(c *check) bool { return !c.complete() && len(cm.claims(c)) == 0 }

// needsPaths reports whether a new finding names no argument, though the base does not have it.
func (cm *Comparison) needsPaths(c *check, f result.Finding) bool {
	_, general := cm.verdicts[c.signature(f)]
	return f.Change == result.New && len(f.Paths) == 0 && f.Crash == nil && f.Resource == c.address() && !general
}

// claims lists a check's new and fixed findings. One that names no argument is put down to the fixture's changes.
func (cm *Comparison) claims(c *check) (all []result.Finding) {
	for _, f := range c.findings() {
		if cm.needsPaths(c, f) {
			f.Paths = lo.Map(c.changes(), func(s setting, _ int) string { return s.path })
		}
		if f.Change != result.Unchanged && !slices.Contains(c.dismissed, c.signature(f)) {
			all = append(all, f)
		}
	}
	return all
}

// confirmAll gives each difference a verdict, on the smallest fixture that shows it again.
func (cm *Comparison) confirmAll(ctx context.Context, checks []*check) error {
	checks = slices.SortedStableFunc(slices.Values(checks), func(a, b *check) int {
		return bySize(a.fixture, b.fixture)
	})
	for {
		open, taken := map[*check][]result.Finding{}, map[string]bool{}
		for _, c := range checks {
			for _, f := range cm.claims(c) {
				if signature := c.signature(f); !taken[signature] && cm.verdicts[signature].certainty == 0 {
					taken[signature], open[c] = true, append(open[c], f)
				}
			}
		}
		chosen := lo.Filter(checks, func(c *check, _ int) bool { return open[c] != nil })
		if len(chosen) == 0 {
			return nil
		} else if err := cm.confirm(ctx, chosen, open); err != nil {
			return err
		}
	}
}

// confirm repeats checks: in copies, then alone, and then with the old release in the place of the new one.
func (cm *Comparison) confirm(ctx context.Context, checks []*check, open map[*check][]result.Finding) error {
	again := map[*check][]*check{}
	find := func(c *check, f result.Finding) (result.Finding, bool) {
		return lo.Find(cm.claims(c), func(other result.Finding) bool { return c.signature(other) == c.signature(f) })
	}
	showing := func(c *check, f result.Finding) int {
		return lo.CountBy(again[c], func(repeat *check) bool { _, shows := find(repeat, f); return shows })
	}
	for _, round := range []struct {
		copies int
		pass   Pass
		alone  bool
	}{{repeats, OldToNew, false}, {1, OldToNew, true}, {1, OldToOld, true}} {
		var copies []*check
		for _, c := range checks {
			// A difference that shows in the copies only now and then, or not at all, gets no further runs.
			steady := slices.ContainsFunc(open[c], func(f result.Finding) bool {
				return showing(c, f) >= min(len(again[c]), repeats)
			})
			if !steady || round.pass == OldToOld && len(c.upgrade.Findings) == 0 {
				continue
			}
			for range round.copies {
				repeat := &check{compared: c.compared, fixture: c.fixture}
				again[c], copies = append(again[c], repeat), append(copies, repeat)
			}
		}
		if err := cm.observe(ctx, copies, round.pass, round.alone); err != nil {
			return err
		}
		// Copies may upset each other, and a crash whose culprit is not known shows only alone.
		upset := lo.FlatMap(checks, func(c *check, _ int) []*check {
			return lo.Ternary(!round.alone && slices.ContainsFunc(again[c], cm.isDoubtful), again[c], nil)
		})
		if err := cm.observe(ctx, upset, round.pass, true); err != nil {
			return err
		}
	}
	verdicts := map[string]verdict{}
	for _, c := range checks {
		varies := slices.ContainsFunc(again[c], func(repeat *check) bool { return repeat.behaviour() != c.behaviour() })
		for _, f := range open[c] {
			v, count := verdict{finding: f, check: c}, showing(c, f)
			inControl := false
			if len(again[c]) > repeats+1 {
				_, inControl = find(again[c][repeats+1], f)
			}
			switch {
			case !inControl && count == repeats+1:
				v.certainty = confirmed
				v.finding, _ = find(again[c][repeats], f)
			case inControl || varies || count > 0 && c.oldReleaseHas(f):
				v.certainty = unsteadyBefore
			case count > 0:
				v.certainty = unsteadyAfter
			default:
				c.dismissed = append(c.dismissed, c.signature(f))
				c.before, c.after, c.upgrade = again[c][0].before, again[c][0].after, again[c][0].upgrade
				continue
			}
			verdicts[c.signature(f)] = v
		}
	}
	maps.Copy(cm.verdicts, verdicts)
	return nil
}

// observe runs checks with the new release and then with the old one. upgrade is the pass for the old
// release, and with OldToOld the new release does not run.
func (cm *Comparison) observe(ctx context.Context, checks []*check, upgrade Pass, alone bool) error {
	if upgrade == OldToNew {
		if err := cm.run(ctx, New, checks, alone); err != nil {
			return err
		}
	}
	// One configuration that the new release refuses would keep it from planning any other.
	refused, accepted := lo.FilterReject(checks, func(c *check, _ int) bool {
		return upgrade == OldToNew && !c.after.Created && c.after.answered()
	})
	if err := cm.run(ctx, upgrade, accepted, alone); err != nil {
		return err
	}
	return cm.run(ctx, Old, refused, alone)
}

// run packs checks into runs as the search does its variants, and gives them the outcomes.
func (cm *Comparison) run(ctx context.Context, pass Pass, checks []*check, alone bool) error {
	owners := map[*Variant]*check{}
	var tasks []*task
	for _, ofType := range lo.PartitionBy(checks, func(c *check) *compared { return c.compared }) {
		t := &task{search: ofType[0].search}
		for _, c := range ofType {
			v := c.fixture.again()
			v.alone, v.ImportForm = alone, c.idForm
			owners[v], t.waiting = c, append(t.waiting, v)
		}
		tasks = append(tasks, t)
	}
	scheduler := &Audit{Parallel: cm.Audit.Parallel, Isolated: cm.Audit.Isolated}
	scheduler.Run = func(ctx context.Context, variants []*Variant) error {
		upgrades, err := cm.Run(ctx, pass, variants)
		if err != nil {
			return err
		}
		for _, v := range variants {
			c := owners[v]
			if pass == New {
				c.after = v.Outcome
				continue
			}
			c.before, c.upgrade = v.Outcome, upgrades[v]
			if pass != Old && c.works() && !c.upgrade.Judged && len(c.upgrade.Findings) == 0 {
				// Another variant may have stopped the second release, so this one is tried in a smaller run.
				v.Outcome = Outcome{}
			}
		}
		return nil
	}
	if alone && !cm.Audit.Isolated {
		scheduler.Parallel = 1
	}
	for slices.ContainsFunc(tasks, func(t *task) bool { return len(t.waiting) > 0 }) {
		if err := scheduler.step(ctx, tasks); err != nil {
			return err
		}
	}
	return nil
}
