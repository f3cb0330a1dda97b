package auditcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// release is the new side of a comparison.
type release struct {
	// from and to name exactly the two releases, where the user may have said "latest".
	from, to string
	schema   *tfjson.ProviderSchema
	// started has its version, and its crash if it does not start.
	started result.Scenario
}

// withOldRelease makes the old release of a comparison the one that is audited.
func withOldRelease(shared *attempt.Shared, what Options) *attempt.Shared {
	if what.From == "" {
		return shared
	}
	return shared.With(func(s *attempt.Settings) {
		s.Providers = lo.Assign(s.Providers, map[string]string{what.Provider: what.From})
	})
}

func (au *auditor) specWith(choice string) attempt.Spec {
	return au.base.WithRelease(au.What.Provider, choice).Spec
}

// openNewRelease asks the new release for its schema. chosen are the user's own choices of providers.
func (au *auditor) openNewRelease(ctx context.Context, chosen map[string]string) error {
	if slices.ContainsFunc(slices.Collect(maps.Keys(chosen)), func(name string) bool {
		return name == au.What.Provider || au.required.Matches(name)
	}) {
		return errors.New("--from and --to choose the releases of " + au.What.Provider + "; leave out its --provider")
	}
	r, quiet := &release{}, au.With(func(s *attempt.Settings) { s.Progress = attempt.Silent{} })
	r.started = quiet.Run(ctx, au.specWith(au.What.To), au.base.Disposable(),
		func(ctx context.Context, a *attempt.Attempt) error {
			provider, err := a.Session.Provider(au.What.Provider)
			if err != nil {
				return err
			}
			r.to = a.Session.Choice(provider)
			if r.from, err = a.Session.Fetch(ctx, au.What.Provider, au.What.From); err != nil {
				return err
			}
			schemas, err := a.AllSchemas(ctx)
			r.schema = schemas[provider.Source.String()]
			return err
		})
	if r.schema == nil && len(r.started.Findings) == 0 {
		return fmt.Errorf("the new release did not start: %s", r.started.Reason)
	}
	r.schema, au.newRelease = cmp.Or(r.schema, &tfjson.ProviderSchema{}), r
	return nil
}

// compareReleases takes the fixtures of the old release through both. budget ends with the user's budget.
func (au *auditor) compareReleases(ctx, budget context.Context) (*result.Report, error) {
	started := au.newRelease.started
	var report *result.Report
	if len(started.Findings) > 0 {
		started.Findings[0].Change = result.New
		report = au.NewReport(ctx, result.CommandAudit, []result.Scenario{started})
	} else {
		var store *audit.Store
		if au.What.Fixtures != "" {
			store = &audit.Store{Dir: au.What.Fixtures, Rewrite: au.What.Restart, Secrets: au.secrets}
		}
		fixtures, stopped := au.search.Fixtures(budget, store)
		if fixtures == nil && stopped != nil {
			return nil, stopped
		}
		// A search that has stopped may have left something behind, so nothing more is created.
		budget, stop := context.WithCancelCause(budget)
		defer stop(nil)
		if stopped != nil {
			stop(stopped)
		}
		comparison := &audit.Comparison{Audit: &au.search, NewSchema: au.newRelease.schema, Run: au.runPass}
		types, err := comparison.All(budget, fixtures)
		au.finished = cmp.Or(stopped, err) == nil
		report = au.reportComparison(ctx, types, cmp.Or(stopped, err))
	}
	source := tfconfig.Name(au.required.Source)
	report.Upgrade = &result.Upgrade{Provider: au.What.Provider, From: au.What.From, To: au.What.To}
	for i := range report.Scenarios {
		s := &report.Scenarios[i]
		s.Providers, s.Upgrade = started.Providers, &result.Upgrade{Provider: source,
			From: au.started.Providers[source], To: started.Providers[source]}
	}
	return report, nil
}

func (au *auditor) reportComparison(ctx context.Context, types []audit.Compared, stopped error) *result.Report {
	for _, typ := range au.absent {
		types = append(types, audit.Added(typ))
	}
	report := au.report(ctx, lo.Map(types, func(t audit.Compared, _ int) audit.Result { return t.Result }), stopped)
	for i, t := range types {
		s := &report.Scenarios[i]
		s.Flaky, s.Notes = t.Flaky, append(s.Notes, t.Notes...)
		if s.Status == result.Skipped {
			// A scenario keeps a reason of its own only if it has no resources.
			s.Resources, s.Reason = []result.Resource{}, t.Resource.Reason
		}
		au.secrets.ScrubScenario(s)
	}
	return report
}

// runPass implements audit.Comparison.Run.
func (au *auditor) runPass(ctx context.Context, pass audit.Pass,
	variants []*audit.Variant) (map[*audit.Variant]audit.Upgrade, error) {
	first, other := au.newRelease.from, au.newRelease.to
	switch pass {
	case audit.New:
		first, other = other, first
	case audit.OldToOld:
		other = first
	case audit.Old, audit.OldToNew:
	}
	upgrades := map[*audit.Variant]audit.Upgrade{}
	err := au.runWith(ctx, au.specWith(first), variants, func(b *variantBatch) {
		b.DestroyWith(au.What.Provider, first)
		if !au.throwaway {
			b.DestroyWith(au.What.Provider, other)
		}
		b.then = func(ctx context.Context, b *variantBatch) error {
			if pass == audit.New || pass == audit.Old {
				b.noteFailedDeletes()
				return nil
			}
			return b.upgrade(ctx, au.What.Provider, other, upgrades)
		}
	})
	au.mu.Lock()
	defer au.mu.Unlock()
	au.Progress.Stage(au.label(), fmt.Sprintf("comparing the releases, %d variants in %d runs", au.variants, au.runs))
	return upgrades, err
}

// upgrade plans and imports the batch's objects with another release. It leaves the verdicts of the first as they are.
func (b *variantBatch) upgrade(ctx context.Context, provider, choice string,
	upgrades map[*audit.Variant]audit.Upgrade) error {
	a, first := b.attempt, b.attempt.Tally
	defer func() { a.Tally = first }()
	b.noteFailedDeletes()
	var imported []string
	for _, c := range b.all {
		if first.Status(c.Address()) == result.Passed {
			imported = append(imported, c.Address())
		}
	}
	// The release may be the same, and what its processes remember could hide a change.
	a.Session.RestartProviders()
	err := a.Upgrade(ctx, provider, choice, b.applied, func(after *plan.Snapshot) error {
		return a.VerifyImports(ctx, after, lo.Intersect(imported, after.Addresses()))
	})
	if err != nil && !errors.Is(err, verify.ErrStoppedByFinding) {
		return err
	}
	second := result.Scenario{Findings: a.Tally.Findings}
	a.Session.LocateAndRedact(&second)
	for _, c := range b.all {
		upgrade := audit.Upgrade{Judged: a.Tally.Status(c.Address()) != "" &&
			a.Tally.Judged(c.Address(), result.StageUpgrade)}
		for _, f := range second.Findings {
			if f.Change == result.New && f.Severity == result.Error &&
				(c.Owns(f.Resource) || c.Alone() && f.Resource == "") {
				f.Resource = strings.TrimSuffix(f.Resource, c.Tag)
				upgrade.Findings = append(upgrade.Findings, f)
			}
		}
		upgrades[c.Variant] = upgrade
	}
	return nil
}

// noteFailedDeletes marks the variants that the first release could not destroy, though the other one then did.
func (b *variantBatch) noteFailedDeletes() {
	readVerdicts := b.AfterDestroy
	b.AfterDestroy = func(a *attempt.Attempt) {
		readVerdicts(a)
		run, _ := b.Creator.Journal() // Without it, only what was left behind is known.
		for _, c := range b.all {
			failed := func(e plan.Event) bool {
				return e.Address == c.Address() && e.Type == "apply_errored" && e.Action == "delete"
			}
			if slices.ContainsFunc(run.Events, failed) {
				// The error of a delete may name no resource.
				problems := lo.Filter(run.Problems, func(p plan.Problem, _ int) bool {
					return p.Resource == c.Address() || p.Resource == ""
				})
				c.Outcome.Undeleted = a.Session.Secrets.Scrub(cmp.Or(plan.Explain(problems), "its delete failed"))
			}
		}
	}
}
