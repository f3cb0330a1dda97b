package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/runcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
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
	if options.rehearses() {
		return nil, errRehearseUpgrade
	}
	options.NoAdvice = true
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	sel, err := c.selectJobs(Suite{Paths: []string{cmp.Or(span.Path, ".")}, provider: span.Provider})
	if err != nil {
		return nil, err
	} else if len(sel.jobs) != 1 {
		return nil, fmt.Errorf("bisect takes one scenario on one engine, but the path and the engines select %d", len(sel.jobs))
	}
	b := &bisection{command: c, job: sel.jobs[0], span: span}
	if err := b.listReleases(ctx); err != nil {
		return nil, err
	}
	if err := c.AskApproval(ctx, jobsIn(sel.jobs)...); err != nil {
		return nil, err
	}

	outcome, fixture, err := b.onOneFixture(ctx)
	// What happens while creating shows only when each release creates.
	if (errors.Is(err, bisect.ErrEqualEnds) || errors.Is(err, errNoSharedFixture)) && len(fixture.Leftovers) == 0 {
		outcome, fixture, err = b.onOwnFixtures(ctx)
	}
	return b.report(ctx, outcome, fixture, err), nil
}

var errNoSharedFixture = errors.New("the releases cannot share one fixture")

type bisection struct {
	*command
	job      *job
	span     Range
	releases []string
}

func (b *bisection) listReleases(ctx context.Context) error {
	if b.job.Err != nil {
		return b.job.Err
	}
	for _, end := range []string{b.span.From, b.span.To} {
		if end != "" && !session.IsRelease(end) {
			return fmt.Errorf("bisect searches the releases between two versions, and %q is not a version", end)
		}
	}
	return b.withSession(ctx, b.job.with(b.span.Provider, b.span.From), func(s *session.Session) error {
		from, to, err := attempt.ResolveUpgrade(ctx, s, result.Upgrade{Provider: b.span.Provider, From: b.span.From, To: b.span.To})
		if err != nil {
			return err
		}
		first, err := version.NewSemver(from)
		if err != nil {
			return errors.New("bisect searches the releases between two versions, but the scenario names a local build; give a version with --from")
		}
		last := version.Must(version.NewSemver(to))
		if !first.LessThan(last) {
			return fmt.Errorf("the range must go upwards, and %s is not below %s", from, to)
		}
		provider, _ := s.Provider(b.span.Provider) // It has just been found.
		all, err := b.Cache.ProviderVersions(ctx, s.Engine, provider.Source)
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
		b.Progress.Log(b.job.Label, "trying "+release)
		return judge(release)
	}, func() error { return errors.Join(context.Cause(ctx), stop()) })
}

// onOneFixture creates the objects once, with the oldest release. fixture is the
// result of creating and destroying them.
func (b *bisection) onOneFixture(ctx context.Context) (outcome bisect.Outcome, fixture result.Scenario, err error) {
	if b.job.Scenario.Recording {
		// Nothing is created, and each release has the take that suits it.
		return outcome, fixture, errNoSharedFixture
	}
	name, from := b.span.Provider, b.releases[0]
	live := b.job.Live()
	live.Releases, err = len(b.releases), errNoSharedFixture
	fixture = b.Run(ctx, b.job.with(name, from).Spec, live, func(ctx context.Context, a *attempt.Attempt) error {
		live.DestroyWith(name, from, b.releases[len(b.releases)-1])
		before, createErr := live.Create(ctx)
		if createErr != nil || before.Partial {
			return createErr
		}
		created := a.Tally
		a.Tally = verify.Tally{}
		outcome, err = b.search(ctx, func() error { return nil }, func(release string) (*result.Scenario, error) {
			return a.TryRelease(ctx, name, release, &created, before)
		})
		return nil
	})
	if fixture.Status == result.Errored && errors.Is(err, errNoSharedFixture) {
		err = nil
	}
	return outcome, fixture, err
}

// onOwnFixtures runs the whole round trip for each release.
func (b *bisection) onOwnFixtures(ctx context.Context) (outcome bisect.Outcome, fixture result.Scenario, err error) {
	stop := func() error {
		if len(fixture.Leftovers) > 0 {
			return errors.New("one release could not destroy all that it created")
		}
		return nil
	}
	outcome, err = b.search(ctx, stop, func(release string) (*result.Scenario, error) {
		if err := stop(); err != nil {
			return nil, err
		}
		scenario, _ := runcmd.RoundTrip(ctx, b.Shared, b.job.WithRelease(b.span.Provider, release), b.job.Live())
		scenario = b.Settle(scenario)
		fixture = scenario
		fixture.Status, fixture.Reason, fixture.Findings = "", "", nil
		return &scenario, nil
	})
	return outcome, fixture, err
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
	shown := b.Settle(scenario)
	b.Progress.Done(&shown)
	report := b.NewReport(ctx, result.CommandBisect, []result.Scenario{scenario})
	report.FirstChanged = outcome.FirstChanged
	report.Bisect = &result.Bisect{
		Provider: b.span.Provider, From: b.releases[0], To: b.releases[len(b.releases)-1], Releases: len(b.releases),
		Steps: append([]result.BisectStep{}, outcome.Steps...), LastUnchanged: outcome.LastUnchanged, Candidates: outcome.Candidates,
	}
	if last, first := outcome.LastUnchanged, outcome.FirstChanged; first != "" {
		var hasRoom bool
		report.Bisect.Gap, hasRoom = bisect.Gap(last, first)
		if b.Source == string(install.CondaForge) && hasRoom {
			report.Notes = append(report.Notes, fmt.Sprintf("conda-forge lacks some releases, and has none between %s and %s. "+
				"To try any that the provider published between them, run bisect with --source official --from %[1]s --to %[2]s.", last, first))
		}
	}
	if len(outcome.Tracked) > 1 {
		note := "The first and the last release differ in several findings, and the answer is the first release that changes any of them. " +
			"To follow only one, give it to --finding:"
		for _, f := range outcome.Tracked {
			note += fmt.Sprintf(" %s (%s in %s)", f.Fingerprint, f.Kind, f.Resource)
		}
		report.Notes = append(report.Notes, note)
	}
	return report
}
