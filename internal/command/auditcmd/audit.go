// Package auditcmd runs the audit command: it takes the variants that package audit makes
// through round trips, and reports on them.
package auditcmd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/internal/search/checkout"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Options say what to audit. runner.AuditOptions documents them, and converts to this type.
type Options struct {
	Provider         string
	Paths            []string
	Examples, Values string
	Types            []string
	Budget           time.Duration
	Restart          bool
	Seed             uint64
	Shard            string
	Baseline         *result.Report
	Out              string
	ExcludeTypes     []string
	ChangedSince     string
	From, To         string
	Fixtures         string
}

// A run of an audit makes small objects, and one that never ends holds up many others.
const (
	auditTimeout        = 10 * time.Minute
	auditDestroyTimeout = time.Minute
)

// auditor takes the variants of a provider's types through many round trips.
type auditor struct {
	*attempt.Shared
	What Options

	auditBase
	search audit.Audit
	shard  *result.Shard
	// source is nil unless a checkout was read.
	source *checkout.Index
	// newRelease is nil unless two releases are compared.
	newRelease *release
	// absent are the chosen types that the audited release lacks: the baseline or the new release has them.
	absent []string
	notes  []string
	// inspected are all the scenarios that were read, whose names --provider and --var may use.
	inspected []*attempt.Job
	// prefix keeps the names of this audit's objects apart from any others.
	prefix string
	// shown is the last tenth of the types that was logged.
	shown int

	mu             sync.Mutex
	runs, variants int
	leftovers      []result.Leftover
}

func (au *auditor) label() string { return "audit " + au.What.Provider }

// Run audits a provider. It asks for approval before it creates anything.
func Run(ctx context.Context, shared *attempt.Shared, what Options) (report *result.Report, err error) {
	au := &auditor{Shared: withOldRelease(shared, what), What: what}
	au.search = audit.Audit{Shuffle: what.Seed, Parallel: shared.Parallel, Run: au.run, Done: au.showProgress}
	defer au.close()
	if what.Examples != "" {
		au.source = checkout.NewIndex()
		if au.search.Examples, err = audit.ReadExamples(what.Examples, au.source.Read); err != nil {
			return nil, err
		}
	}
	if err := au.openBase(ctx); err != nil {
		return nil, err
	}
	if what.To != "" {
		if err := au.openNewRelease(ctx, shared.Providers); err != nil {
			return nil, err
		}
	}
	if au.shard, err = au.selectTypes(ctx); err != nil {
		return nil, err
	}
	if err := au.CheckNames("scenario", au.inspected); err != nil {
		return nil, err
	}
	if au.base.Risk != "" {
		au.base.Risk += ", and would create, change and destroy objects of every audited type, including account-wide settings"
	}
	if err := au.AskApproval(ctx, au.base); err != nil {
		return nil, err
	}
	return au.auditTypes(ctx)
}

// inspect reads a scenario on the audit's one engine.
func (au *auditor) inspect(s *scenario.Scenario) *attempt.Job {
	j := au.Inspect(attempt.Spec{Scenario: s, Engine: lo.FirstOr(au.Engines, s.Engine), Label: s.Name, SkipSearches: true})
	au.inspected = append(au.inspected, j)
	return j
}

// auditTypes audits the chosen types within the budget.
func (au *auditor) auditTypes(ctx context.Context) (*result.Report, error) {
	searchCtx := ctx
	if err := au.openJournal(); err != nil {
		return nil, err
	}
	if budget := au.What.Budget; budget > 0 {
		var cancel context.CancelFunc
		searchCtx, cancel = context.WithTimeoutCause(ctx, budget, fmt.Errorf("the budget of %s ran out", budget))
		defer cancel()
	}
	au.prefix = "x" + strings.ToLower(rand.Text()[:3])
	au.search.Isolated = au.throwaway
	au.showProgress(0)
	var r *result.Report
	if au.newRelease != nil {
		var err error
		if r, err = au.compareReleases(ctx, searchCtx); err != nil {
			return nil, err
		}
	} else {
		results, stopped := au.search.All(searchCtx)
		au.finished = stopped == nil
		r = au.report(ctx, append(results, lo.Map(au.absent, func(typ string, _ int) audit.Result { return audit.Removed(typ) })...), stopped)
	}
	r.Shard, r.Notes = au.shard, append(r.Notes, au.notes...)
	r.AllowEmpty = au.What.ChangedSince != "" && len(r.Scenarios) == 0
	au.compareWithBaseline(r)
	au.annotate(r)
	au.Progress.Done(&result.Scenario{Name: au.label(), Status: []result.Status{result.Passed, result.Errored, result.Failed}[r.ExitCode()]})
	return r, nil
}

// run takes variants through one round trip.
func (au *auditor) run(ctx context.Context, variants []*audit.Variant) error {
	return au.runWith(ctx, au.base.Spec, variants, func(*variantBatch) {})
}

// runWith is run with the providers that spec chooses. prepare may add steps to the batch.
func (au *auditor) runWith(ctx context.Context, spec attempt.Spec, variants []*audit.Variant, prepare func(*variantBatch)) error {
	au.mu.Lock()
	first := au.variants
	au.runs, au.variants = au.runs+1, au.variants+len(variants)
	au.mu.Unlock()
	var copies []audit.Copy
	for i, v := range variants {
		// Names always end in a digit. A fault that depends on a name's last letter would come and go between audits.
		number := strconv.Itoa(first + i)
		c := audit.Copy{Variant: v, Tag: "__" + number, Suffix: au.prefix + number}
		if v.Alone() {
			c.Tag = ""
		}
		copies = append(copies, c)
	}
	shared := au.With(func(s *attempt.Settings) {
		s.Progress, s.Timeout = attempt.Silent{}, cmp.Or(s.Timeout, au.base.Scenario.Timeout, auditTimeout)
		if au.throwaway {
			s.DestroyTimeout = cmp.Or(s.DestroyTimeout, au.base.Scenario.DestroyTimeout, auditDestroyTimeout)
		}
	})
	// Starting a server costs as much as a small round trip.
	live := au.base.Disposable()
	live.OwnServices = !variants[0].SharesServices()
	runIn := func(live *attempt.Live) ([]result.Leftover, error) {
		b := &variantBatch{Live: live, all: copies}
		prepare(b)
		return b.run(ctx, shared, spec)
	}
	left, err := runIn(live)
	if err != nil && !live.OwnServices && len(left) == 0 && ctx.Err() == nil {
		// An earlier variant may have killed the shared one.
		left, err = runIn(au.base.Disposable())
	}
	if len(left) > 0 {
		au.mu.Lock()
		defer au.mu.Unlock()
		au.leftovers = append(au.leftovers, left...)
		return errors.New("something could not be destroyed")
	} else if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (au *auditor) showProgress(done int) {
	total := max(len(au.search.Types), 1)
	counts := fmt.Sprintf("%d of %d types, %d variants in %d runs", done, len(au.search.Types), au.variants, au.runs)
	au.Progress.Stage(au.label(), attempt.ProgressBar(done, total)+" "+counts)
	if tenth := 10 * done / total; tenth > au.shown {
		au.shown = tenth
		au.Progress.Log(au.label(), counts)
	}
}
