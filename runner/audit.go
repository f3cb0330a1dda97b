package runner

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
	"github.com/tfroundtrip/tfroundtrip/internal/search/shrink"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/shard"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// AuditOptions say what Audit tries.
type AuditOptions struct {
	// Provider is a local name or a source.
	Provider string
	// Paths hold the suite whose services and provider settings are used, and scenarios
	// to start from. They default to the current folder.
	Paths []string
	// Examples is a checkout of the provider, and Values a file of values to try. Either may be empty.
	Examples, Values string
	// Types are patterns, in which * is any text. With none, all types are audited.
	Types []string
	// Budget, if not 0, is when to stop. The same audit goes on from there.
	Budget time.Duration
	// Restart forgets the progress of a stopped audit.
	Restart bool
	// Seed, if not 0, changes which arguments are set together.
	Seed uint64
	// Shard and Baseline are as in Suite.
	Shard    string
	Baseline *result.Report
	// Out, if set, is a new or empty folder for a bug report on each finding.
	Out string
}

// A run of an audit makes small objects, and one that never ends holds up many others.
const (
	auditTimeout        = 10 * time.Minute
	auditDestroyTimeout = time.Minute
)

// Audit writes and runs fixtures for the types and arguments of a provider. Its report
// has a scenario for each type.
func Audit(ctx context.Context, what AuditOptions, options Options) (*result.Report, error) {
	if err := what.validate(options); err != nil {
		return nil, err
	}
	options.NoProbe, options.NoAdvice = true, true
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.close()
	au := &auditing{command: c, what: what, label: "audit " + what.Provider, search: audit.Audit{Shuffle: what.Seed, Parallel: c.parallel()}}
	if what.Examples != "" {
		if au.search.Examples, err = audit.ReadExamples(what.Examples); err != nil {
			return nil, err
		}
	}
	defer au.closeBase()
	if err := au.openBase(ctx); err != nil {
		return nil, err
	}
	part, err := au.selectTypes()
	if err != nil {
		return nil, err
	}
	if err := au.approve(ctx, []*job{au.base}); err != nil {
		return nil, err
	}
	if err := au.openJournal(); err != nil {
		return nil, err
	}
	limited := ctx
	if what.Budget > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, what.Budget, fmt.Errorf("the budget of %s ran out", what.Budget))
		defer cancel()
	}
	au.search.Run, au.search.Done, au.prefix = au.run, au.showProgress, "x"+strings.ToLower(rand.Text()[:3])
	au.showProgress(0)
	results, stopped := au.search.All(limited)
	au.finished = stopped == nil
	report := au.report(ctx, results, stopped)
	report.Shard = part
	au.compare(report)
	c.Progress.Done(&result.Scenario{Name: au.label, Status: []result.Status{result.Passed, result.Errored, result.Failed}[report.ExitCode()]})
	return report, nil
}

func (what AuditOptions) validate(options Options) error {
	switch {
	case what.Provider == "":
		return errors.New("name the provider to audit")
	case len(options.Engines) > 1:
		return errors.New("an audit runs on one engine")
	case options.rehearses():
		return errors.New("an audit does not rehearse; run the scenario of a finding for that")
	case what.Budget < 0:
		return errors.New("a budget cannot be negative")
	case what.Out != "":
		return shrink.CheckTarget(what.Out)
	}
	return nil
}

// auditing is one call of Audit.
type auditing struct {
	*command
	auditBase
	what   AuditOptions
	label  string
	search audit.Audit
	// prefix keeps the names of this audit's objects apart from any others.
	prefix string
	// shown is the last tenth of the types that was logged.
	shown int

	mu             sync.Mutex
	runs, variants int
	leftovers      []result.Leftover
}

// selectTypes chooses the types, and gives the shard's record if there is one.
func (au *auditing) selectTypes() (*result.Shard, error) {
	all := slices.Sorted(maps.Keys(au.search.Schema.ResourceSchemas))
	for _, pattern := range au.what.Types {
		matching := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
			matched, _ := path.Match(pattern, name) // A bad pattern matches nothing.
			return !matched
		})
		if len(matching) == 0 {
			return nil, fmt.Errorf("--type %q matches none of the %d resource types, such as %s", pattern, len(all), all[0])
		}
		au.search.Types = append(au.search.Types, matching...)
	}
	if au.search.Types = slices.Compact(slices.Sorted(slices.Values(au.search.Types))); len(au.what.Types) == 0 {
		au.search.Types = all
	}
	if au.what.Shard == "" {
		return nil, nil
	}
	index, count, err := shard.Parse(au.what.Shard)
	if err != nil {
		return nil, err
	}
	var part *result.Shard
	au.search.Types, part = shard.Select(au.search.Types, index, count, nil)
	return part, nil
}

// run takes variants through one round trip.
func (au *auditing) run(ctx context.Context, variants []*audit.Variant) error {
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
	shared.Progress, shared.Timeout = silent{}, cmp.Or(au.Timeout, au.base.Scenario.Timeout, auditTimeout)
	if au.throwaway {
		shared.DestroyTimeout = cmp.Or(au.DestroyTimeout, au.base.Scenario.DestroyTimeout, auditDestroyTimeout)
	}
	// Starting a server costs as much as a small round trip.
	live := au.base.live()
	live.OwnServices = !variants[0].SharesServices()
	left, err := shared.RunVariants(ctx, au.base.Spec, live, copies)
	if err != nil && !live.OwnServices && len(left) == 0 && ctx.Err() == nil {
		// An earlier variant may have killed the shared one.
		left, err = shared.RunVariants(ctx, au.base.Spec, au.base.live(), copies)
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

func (au *auditing) showProgress(done int) {
	const width = 20
	total := max(len(au.search.Types), 1)
	counts := fmt.Sprintf("%d of %d types, %d variants in %d runs", done, len(au.search.Types), au.variants, au.runs)
	bar := strings.Repeat("#", width*done/total)
	au.Progress.Stage(au.label, fmt.Sprintf("[%-*s] %s", width, bar, counts))
	if tenth := 10 * done / total; tenth > au.shown {
		au.shown = tenth
		au.Progress.Log(au.label, counts)
	}
}
