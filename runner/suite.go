package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/output/progress"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/guard"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/shard"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// ErrNotApproved is the error of a workflow that was not allowed to create.
var ErrNotApproved = errors.New("nothing was created, as it was not approved")

// job is one scenario on one engine.
type job struct {
	scenario *scenario.Scenario
	engine   string
	// providers win over all other choices of providers.
	providers map[string]string
	// label names the job in progress lines.
	label string
	// requirements are the providers that its local modules name.
	requirements []tfconfig.Requirement
	variables    []string
	// values are those of its variables, as far as they are known in advance.
	values map[string]cty.Value
	// remote is set when modules that are not fetched yet may name more providers.
	remote bool
	// risk says why it needs approval, and err why it cannot run.
	risk string
	err  error
	// unmatched are provider names that only its remote modules can still match.
	unmatched []string
	// recording is what the job replays, and record where it is recorded.
	recording *archive.Folder
	record    Record
}

// selection is the part of a suite that one command runs.
type selection struct {
	suite Suite
	jobs  []*job
	shard *result.Shard
	notes []string
}

// selectJobs finds the scenarios, and checks all that can be checked before
// anything is installed or created.
func (w *shared) selectJobs(suite Suite) (*selection, error) {
	if suite.Retries < 0 {
		return nil, errors.New("the number of retries cannot be negative")
	}
	found, err := scenario.Discover(suite.Paths)
	if err != nil {
		return nil, err
	}
	scenarios, err := scenario.Filter(found.Scenarios, suite.Tags, suite.Pattern)
	if err != nil {
		return nil, err
	}
	sel := &selection{suite: suite, notes: found.Notes}
	for _, s := range scenarios {
		engines := w.Engines
		if len(engines) == 0 {
			engines = []string{s.Engine}
		}
		for i, engine := range engines {
			if slices.Contains(engines[:i], engine) {
				return nil, fmt.Errorf("the engine %s is given twice", engine)
			}
			j := &job{scenario: s, engine: engine, label: s.Name}
			if len(engines) > 1 {
				j.label = progress.Label(s.Name, engine)
			}
			j.err = j.inspect(w.inputs())
			sel.jobs = append(sel.jobs, j)
		}
	}
	if err := w.checkNames(sel.jobs); err != nil {
		return nil, err
	}
	if err := w.keepUsers(sel); err != nil {
		return nil, err
	}
	return sel, sel.cut()
}

// keepUsers drops the jobs that do not use the provider whose releases are compared.
func (w *shared) keepUsers(sel *selection) error {
	name, all := sel.suite.provider, len(sel.jobs)
	if name == "" {
		return nil
	}
	if sel.jobs = slices.DeleteFunc(sel.jobs, func(j *job) bool { return !j.mayUse(name) }); len(sel.jobs) == 0 {
		return fmt.Errorf("no scenario uses a provider called %q", name)
	} else if len(sel.jobs) < all {
		sel.notes = append(sel.notes, fmt.Sprintf("Scenarios that do not use %s were left out: %d.", name, all-len(sel.jobs)))
	}
	for _, j := range sel.jobs {
		for other := range w.Providers {
			if slices.ContainsFunc(j.requirements, func(r tfconfig.Requirement) bool { return r.Matches(name) && r.Matches(other) }) {
				return fmt.Errorf("the releases of %s are chosen by --from and --to, not by --provider", name)
			}
		}
	}
	return nil
}

// with gives the job with another release of a provider; an empty choice changes nothing.
func (j *job) with(provider, choice string) *job {
	other := *j
	if choice != "" {
		other.providers = map[string]string{provider: choice}
	}
	return &other
}

func (j *job) inspect(inputs tfconfig.Inputs) error {
	if j.scenario.Recording {
		return j.inspectRecording()
	}
	config, err := session.Read(j.scenario.Dir, j.engine)
	if err != nil {
		return err
	}
	j.variables, j.remote = slices.Collect(maps.Keys(config.Root.Variables)), config.HasRemoteModules
	if j.requirements, err = config.Requirements("registry.terraform.io"); err != nil {
		return err
	}
	// No service runs yet. An error in the values is reported once they do.
	trial := scenario.Run{Services: map[string]service.Running{}}
	for _, spec := range j.scenario.Services {
		trial.Services[spec.Name] = service.Running{Name: spec.Name, Port: 1}
	}
	inputs.Values, _ = j.scenario.Variables(trial)
	j.values, _ = config.Root.Values(inputs)
	j.risk = guard.Risk(config, j.scenario.Owned(), j.values)
	return guard.Fixture(config, func(path string) string { return path })
}

// mayUse reports whether the job may use a provider, as far as is known yet.
func (j *job) mayUse(name string) bool { return j.uses(name) || j.remote || j.err != nil }

func (j *job) uses(name string) bool {
	return slices.ContainsFunc(j.requirements, func(r tfconfig.Requirement) bool { return r.Matches(name) })
}

// checkNames refuses a provider or a variable that no scenario knows.
func (w *shared) checkNames(jobs []*job) error {
	for _, name := range slices.Sorted(maps.Keys(w.Providers)) {
		if !slices.ContainsFunc(jobs, func(j *job) bool { return j.mayUse(name) }) {
			return fmt.Errorf("no scenario uses a provider called %q", name)
		}
		if !slices.ContainsFunc(jobs, func(j *job) bool { return j.uses(name) }) {
			for _, j := range jobs {
				j.unmatched = append(j.unmatched, name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.Vars)) {
		if !slices.ContainsFunc(jobs, func(j *job) bool { return j.err != nil || slices.Contains(j.variables, name) }) {
			return fmt.Errorf("no scenario declares a variable called %q", name)
		}
	}
	return nil
}

// cut keeps the jobs of the suite's shard.
func (sel *selection) cut() error {
	if sel.suite.Shard == "" {
		return nil
	}
	index, count, err := shard.Parse(sel.suite.Shard)
	if err != nil {
		return err
	}
	var names []string
	for _, j := range sel.jobs {
		names = append(names, j.scenario.Name)
	}
	names, sel.shard = shard.Select(slices.Compact(names), index, count, sel.suite.Baseline)
	sel.jobs = slices.DeleteFunc(sel.jobs, func(j *job) bool { return !slices.Contains(names, j.scenario.Name) })
	return nil
}

func (w *shared) approve(ctx context.Context, jobs []*job) error {
	var risks []string
	for _, j := range jobs {
		if j.risk != "" && j.err == nil {
			risks = append(risks, j.scenario.Name+": "+j.risk)
		}
	}
	if risks = slices.Compact(risks); len(risks) > 0 && (w.Approve == nil || !w.Approve(ctx, risks)) {
		return ErrNotApproved
	}
	return nil
}

// memoryPerScenario allows for a large provider, twice, and the engine.
const memoryPerScenario = 1 << 30

func (w *shared) parallel() int {
	// Scenarios spend much of their time waiting for a cloud.
	n := 2 * runtime.GOMAXPROCS(0)
	if memory := proc.AvailableMemory(); memory > 0 {
		n = min(n, int(memory/memoryPerScenario))
	}
	return cmp.Or(w.Parallel, max(n, 1))
}

// runSuite runs the jobs side by side, and compares them with the baseline.
func (w *shared) runSuite(ctx context.Context, command string, sel *selection, one func(context.Context, *job) result.Scenario) (*result.Report, error) {
	if err := w.approve(ctx, sel.jobs); err != nil {
		return nil, err
	}
	results := make([]result.Scenario, len(sel.jobs))
	var group errgroup.Group
	group.SetLimit(w.parallel())
	for _, positions := range sel.queue() {
		// One scenario's engines take turns, as they would create the same names.
		group.Go(func() error {
			for _, i := range positions {
				results[i] = w.withRetries(ctx, sel.jobs[i], sel.suite.Retries, one)
			}
			return nil
		})
	}
	_ = group.Wait() // Errors are in the results.

	report := w.report(ctx, command, results)
	report.Shard, report.Notes = sel.shard, sel.notes
	if sel.suite.Baseline != nil {
		compare.Baseline(report, sel.suite.Baseline)
	}
	return report, nil
}

// queue groups the positions of jobs by scenario, those known to be slow first.
func (sel *selection) queue() [][]int {
	var groups [][]int
	for i, j := range sel.jobs {
		if i == 0 || j.scenario != sel.jobs[i-1].scenario {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], i)
	}
	if baseline := sel.suite.Baseline; baseline != nil {
		took := map[string]int64{}
		for _, s := range baseline.Scenarios {
			took[s.Name] += s.DurationMS
		}
		slices.SortStableFunc(groups, func(a, b []int) int {
			return cmp.Compare(took[sel.jobs[b[0]].scenario.Name], took[sel.jobs[a[0]].scenario.Name])
		})
	}
	return groups
}

// withRetries tries again what could not be verified, unless it left something
// behind that the next attempt would meet.
func (w *shared) withRetries(ctx context.Context, j *job, retries int, one func(context.Context, *job) result.Scenario) result.Scenario {
	outcome := w.settle(one(ctx, j))
	for attempt := 2; attempt <= retries+1; attempt++ {
		if outcome.Status != result.Errored || len(outcome.Leftovers) > 0 || j.err != nil || ctx.Err() != nil {
			break
		}
		w.Progress.Log(j.label, "could not be verified; trying again")
		earlier := outcome
		outcome = w.settle(one(ctx, j))
		outcome.Attempts, outcome.Flaky = attempt, outcome.Status != earlier.Status
		if outcome.Flaky {
			outcome.Notes = append(outcome.Notes, "An earlier attempt could not be verified: "+earlier.Reason)
			// What an attempt did find stays found.
			for _, f := range earlier.Findings {
				if !slices.ContainsFunc(outcome.Findings, func(have result.Finding) bool { return have.Fingerprint == f.Fingerprint }) {
					outcome.Findings = append(outcome.Findings, f)
				}
			}
			outcome = w.settle(outcome)
		}
	}
	shown := outcome
	if j.label != j.scenario.Name {
		shown.Engine = j.engine
	}
	w.Progress.Done(&shown)
	return outcome
}
