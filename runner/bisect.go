package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/bisect"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Range says what Bisect searches.
type Range struct {
	// Path is one scenario; it defaults to the current folder.
	Path string
	// Provider is a local name or a source. From and To are versions or "latest";
	// an empty From is what the lock file or the pin says.
	Provider, From, To string
	// Finding, if set, is the kind, resource, "kind:resource" or fingerprint to follow.
	Finding string
}

// Bisect finds the first release of a provider in which a scenario's result changes.
func Bisect(ctx context.Context, span Range, options Options) (*result.Report, error) {
	options.NoAdvice = true
	w, err := openShared(options)
	if err != nil {
		return nil, err
	}
	defer w.close()
	suite := Suite{provider: span.Provider}
	if span.Path != "" {
		suite.Paths = []string{span.Path}
	}
	sel, err := w.selectJobs(suite)
	if err != nil {
		return nil, err
	} else if len(sel.jobs) != 1 {
		return nil, fmt.Errorf("bisect takes one scenario on one engine, and this makes %d", len(sel.jobs))
	}
	b := &bisection{shared: w, job: sel.jobs[0], span: span}
	if err := b.listReleases(ctx); err != nil {
		return nil, err
	}
	if err := w.approve(ctx, sel.jobs); err != nil {
		return nil, err
	}

	outcome, host, err := b.onOneFixture(ctx)
	// What happens while creating shows only when each release creates.
	if (errors.Is(err, bisect.ErrEqualEnds) || errors.Is(err, errNoSharedFixture)) && len(host.Leftovers) == 0 {
		outcome, host, err = b.onOwnFixtures(ctx)
	}
	return b.report(ctx, outcome, host, err), nil
}

var errNoSharedFixture = errors.New("the releases cannot share one fixture")

type bisection struct {
	*shared
	job      *job
	span     Range
	releases []string
}

func (b *bisection) listReleases(ctx context.Context) error {
	if b.job.err != nil {
		return b.job.err
	}
	for _, end := range []string{b.span.From, b.span.To} {
		if end != "" && !session.IsRelease(end) {
			return fmt.Errorf("bisect goes through releases, and %q is not a version", end)
		}
	}
	return b.inspectCopy(ctx, b.job.with(b.span.Provider, b.span.From), func(s *session.Session) error {
		from, to, err := resolveUpgrade(ctx, s, result.Upgrade{Provider: b.span.Provider, From: b.span.From, To: b.span.To})
		if err != nil {
			return err
		}
		first, err := version.NewSemver(from)
		if err != nil {
			return errors.New("bisect goes through releases, and the scenario names a local build; give --from")
		}
		last := version.Must(version.NewSemver(to))
		if !first.LessThan(last) {
			return fmt.Errorf("the range must go upwards, and %s is not below %s", from, to)
		}
		provider, _ := s.Provider(b.span.Provider) // It has just been found.
		all, err := b.cache.ProviderVersions(ctx, s.Engine, provider.Source)
		b.releases = []string{from}
		for _, v := range all {
			if v.GreaterThan(first) && v.LessThan(last) {
				b.releases = append(b.releases, v.String())
			}
		}
		b.releases = append(b.releases, to)
		return err
	})
}

func (b *bisection) search(ctx context.Context, stop func() error, judge bisect.Judge) (bisect.Outcome, error) {
	return bisect.Search(b.releases, b.span.Finding, func(release string) (*result.Scenario, error) {
		b.Progress.Log(b.job.label, "trying "+release)
		return judge(release)
	}, func() error { return errors.Join(context.Cause(ctx), stop()) })
}

// onOneFixture creates the objects once, with the oldest release. host is the
// result of that fixture.
func (b *bisection) onOneFixture(ctx context.Context) (outcome bisect.Outcome, host result.Scenario, err error) {
	if b.job.scenario.Recording {
		// Nothing is created, and each release has the take that suits it.
		return outcome, host, errNoSharedFixture
	}
	name, from := b.span.Provider, b.releases[0]
	f := b.newFixture(b.job.with(name, from))
	// The limit is for one release, and each may have to be fetched first.
	f.timeLimits = len(b.releases)
	err = errNoSharedFixture
	f.within(ctx, func(ctx context.Context) error {
		f.destroyWith(name, from, b.releases[len(b.releases)-1])
		before, createErr := f.create(ctx)
		if createErr != nil || before.Partial {
			return createErr
		}
		created := f.tally
		f.tally = verify.Tally{}
		outcome, err = b.search(ctx, func() error { return nil }, func(release string) (*result.Scenario, error) {
			return f.judgeRelease(ctx, name, release, &created, before)
		})
		return nil
	})
	if host = f.finish(); host.Status == result.Errored && errors.Is(err, errNoSharedFixture) {
		err = nil
	}
	return outcome, host, err
}

// judgeRelease gives the result of one release on objects that exist already.
func (f *fixture) judgeRelease(ctx context.Context, name, release string, created *verify.Tally, before *verify.Snapshot) (*result.Scenario, error) {
	var t verify.Tally
	ran, err := switchProvider(ctx, f.session, name, release, created, &t, before, func(after *verify.Snapshot) error {
		return f.verifyImports(ctx, &t, after)
	})
	if err != nil && !errors.Is(err, verify.ErrStoppedByFinding) {
		return nil, errors.New(f.session.Secrets.Scrub(err.Error()))
	}
	// Schemas are compared with the step before, which means nothing here.
	t.Findings = slices.DeleteFunc(t.Findings, func(f result.Finding) bool { return f.Kind == result.KindSchemaChange })
	f.applyRules(&t)
	scenario := result.Scenario{Upgrade: ran, Providers: f.session.Versions()}
	t.Fill(&scenario)
	f.session.LocateAndRedact(&scenario)
	scenario = f.settle(scenario)
	return &scenario, nil
}

// onOwnFixtures runs the whole round trip for each release.
func (b *bisection) onOwnFixtures(ctx context.Context) (outcome bisect.Outcome, host result.Scenario, err error) {
	stop := func() error {
		if len(host.Leftovers) > 0 {
			return errors.New("a release left something behind")
		}
		return nil
	}
	outcome, err = b.search(ctx, stop, func(release string) (*result.Scenario, error) {
		if err := stop(); err != nil {
			return nil, err
		}
		scenario := b.settle(b.roundTrip(ctx, b.job.with(b.span.Provider, release)))
		host = scenario
		host.Status, host.Reason, host.Findings = "", "", nil
		return &scenario, nil
	})
	return outcome, host, err
}

// report shows the findings on the far side of the boundary against the near side.
func (b *bisection) report(ctx context.Context, outcome bisect.Outcome, scenario result.Scenario, err error) *result.Report {
	if after := outcome.After; after != nil {
		observed := func(findings []result.Finding) []result.Finding {
			return slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return f.Kind == result.KindStaleRule })
		}
		scenario.Providers, scenario.Resources = after.Providers, after.Resources
		scenario.Findings = append(scenario.Findings,
			compare.Findings(observed(outcome.Before.Findings), observed(after.Findings), func(result.Finding) bool { return true })...)
	}
	if err != nil {
		scenario.Status, scenario.Reason = result.Errored, err.Error()
	}
	shown := b.settle(scenario)
	b.Progress.Done(&shown)
	report := b.shared.report(ctx, "bisect", []result.Scenario{scenario})
	report.FirstChanged = outcome.FirstChanged
	report.Bisect = &result.Bisect{
		Provider: b.span.Provider, From: b.releases[0], To: b.releases[len(b.releases)-1], Releases: len(b.releases),
		Steps: append([]result.BisectStep{}, outcome.Steps...), LastUnchanged: outcome.LastUnchanged, Candidates: outcome.Candidates,
	}
	if len(outcome.Tracked) > 1 {
		note := "The ends differ in several findings, and the answer is the first release that changes any; pick one with --finding:"
		for _, f := range outcome.Tracked {
			note += fmt.Sprintf(" %s (%s in %s)", f.Fingerprint, f.Kind, f.Resource)
		}
		report.Notes = append(report.Notes, note)
	}
	return report
}
