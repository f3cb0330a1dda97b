// Package auditcmd runs the audit command: it takes the variants that package audit makes
// through round trips, and reports on them.
package auditcmd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/shard"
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
	au := &auditor{Shared: shared, What: what}
	au.search = audit.Audit{Shuffle: what.Seed, Parallel: shared.Parallel, Run: au.run, Done: au.showProgress}
	defer au.close()
	if what.Examples != "" {
		if au.search.Examples, err = audit.ReadExamples(what.Examples); err != nil {
			return nil, err
		}
	}
	if err := au.openBase(ctx); err != nil {
		return nil, err
	}
	if au.shard, err = au.selectTypes(); err != nil {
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
	au.showProgress(0)
	results, stopped := au.search.All(searchCtx)
	au.finished = stopped == nil
	r := au.report(ctx, results, stopped)
	r.Shard = au.shard
	au.compare(r)
	au.Progress.Done(&result.Scenario{Name: au.label(), Status: []result.Status{result.Passed, result.Errored, result.Failed}[r.ExitCode()]})
	return r, nil
}

// selectTypes chooses the types, and gives the shard's record if there is one.
func (au *auditor) selectTypes() (*result.Shard, error) {
	all := slices.Sorted(maps.Keys(au.search.Schema.ResourceSchemas))
	for _, pattern := range au.What.Types {
		matching := lo.Filter(all, func(name string, _ int) bool {
			matched, _ := path.Match(pattern, name) // A bad pattern matches nothing.
			return matched
		})
		if len(matching) == 0 {
			return nil, fmt.Errorf("--type %q matches none of the %d resource types, such as %s", pattern, len(all), all[0])
		}
		au.search.Types = append(au.search.Types, matching...)
	}
	au.search.Types = slices.Compact(slices.Sorted(slices.Values(au.search.Types)))
	if len(au.What.Types) == 0 {
		au.search.Types = all
	}
	if au.What.Shard == "" {
		return nil, nil
	}
	index, count, err := shard.Parse(au.What.Shard)
	if err != nil {
		return nil, err
	}
	var part *result.Shard
	au.search.Types, part = shard.Select(au.search.Types, index, count, nil)
	return part, nil
}

// run takes variants through one round trip.
func (au *auditor) run(ctx context.Context, variants []*audit.Variant) error {
	au.mu.Lock()
	first := au.variants
	au.runs, au.variants = au.runs+1, au.variants+len(variants)
	au.mu.Unlock()
	var copies []audit.Copy
	for i, v := range variants {
		number := strconv.FormatInt(int64(first+i), 36)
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
	left, err := runBatch(ctx, shared, au.base.Spec, live, copies)
	if err != nil && !live.OwnServices && len(left) == 0 && ctx.Err() == nil {
		// An earlier variant may have killed the shared one.
		left, err = runBatch(ctx, shared, au.base.Spec, au.base.Disposable(), copies)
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
