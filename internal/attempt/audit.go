package attempt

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

	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/shard"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// AuditOptions are runner.AuditOptions.
type AuditOptions struct {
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

// Audit takes the variants of a provider's types through many round trips.
type Audit struct {
	*Shared
	What     AuditOptions
	Parallel int
	// Inspect reads the folder of a scenario, and applies the guards to it.
	Inspect func(*scenario.Scenario) Job

	auditBase
	search audit.Audit
	shard  *result.Shard
	// prefix keeps the names of this audit's objects apart from any others.
	prefix string
	// shown is the last tenth of the types that was logged.
	shown int

	mu             sync.Mutex
	runs, variants int
	leftovers      []result.Leftover
}

func (au *Audit) label() string { return "audit " + au.What.Provider }

// Open reads the inputs, asks the provider for its schema and chooses the types. It
// creates nothing, and gives the job that needs approval. Close must follow.
func (au *Audit) Open(ctx context.Context) (_ Job, err error) {
	au.search = audit.Audit{Shuffle: au.What.Seed, Parallel: au.Parallel, Run: au.run, Done: au.showProgress}
	if au.What.Examples != "" {
		if au.search.Examples, err = audit.ReadExamples(au.What.Examples); err != nil {
			return Job{}, err
		}
	}
	if err := au.openBase(ctx); err != nil {
		return Job{}, err
	}
	au.shard, err = au.selectTypes()
	return au.base, err
}

// Search audits the types within the budget, and adds to what report makes of their scenarios.
func (au *Audit) Search(ctx context.Context, report func([]result.Scenario) *result.Report) (*result.Report, error) {
	if err := au.openJournal(); err != nil {
		return nil, err
	}
	if budget := au.What.Budget; budget > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, budget, fmt.Errorf("the budget of %s ran out", budget))
		defer cancel()
	}
	au.prefix = "x" + strings.ToLower(rand.Text()[:3])
	au.showProgress(0)
	results, stopped := au.search.All(ctx)
	au.finished = stopped == nil
	r := au.report(report, results, stopped)
	r.Shard = au.shard
	au.compare(r)
	au.Progress.Done(&result.Scenario{Name: au.label(), Status: []result.Status{result.Passed, result.Errored, result.Failed}[r.ExitCode()]})
	return r, nil
}

// selectTypes chooses the types, and gives the shard's record if there is one.
func (au *Audit) selectTypes() (*result.Shard, error) {
	all := slices.Sorted(maps.Keys(au.search.Schema.ResourceSchemas))
	for _, pattern := range au.What.Types {
		matching := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
			matched, _ := path.Match(pattern, name) // A bad pattern matches nothing.
			return !matched
		})
		if len(matching) == 0 {
			return nil, fmt.Errorf("--type %q matches none of the %d resource types, such as %s", pattern, len(all), all[0])
		}
		au.search.Types = append(au.search.Types, matching...)
	}
	if au.search.Types = slices.Compact(slices.Sorted(slices.Values(au.search.Types))); len(au.What.Types) == 0 {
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
func (au *Audit) run(ctx context.Context, variants []*audit.Variant) error {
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
	shared := *au.Shared
	shared.Progress, shared.Timeout = Silent{}, cmp.Or(au.Timeout, au.base.Scenario.Timeout, auditTimeout)
	if au.throwaway {
		shared.DestroyTimeout = cmp.Or(au.DestroyTimeout, au.base.Scenario.DestroyTimeout, auditDestroyTimeout)
	}
	// Starting a server costs as much as a small round trip.
	live := au.base.disposable()
	live.OwnServices = !variants[0].SharesServices()
	left, err := shared.RunVariants(ctx, au.base.Spec, live, copies)
	if err != nil && !live.OwnServices && len(left) == 0 && ctx.Err() == nil {
		// An earlier variant may have killed the shared one.
		left, err = shared.RunVariants(ctx, au.base.Spec, au.base.disposable(), copies)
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

func (au *Audit) showProgress(done int) {
	const width = 20
	total := max(len(au.search.Types), 1)
	counts := fmt.Sprintf("%d of %d types, %d variants in %d runs", done, len(au.search.Types), au.variants, au.runs)
	bar := strings.Repeat("#", width*done/total)
	au.Progress.Stage(au.label(), fmt.Sprintf("[%-*s] %s", width, bar, counts))
	if tenth := 10 * done / total; tenth > au.shown {
		au.shown = tenth
		au.Progress.Log(au.label(), counts)
	}
}
