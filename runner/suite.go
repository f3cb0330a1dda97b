package runner

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/guard"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/shard"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// job is one scenario on one engine.
type job struct {
	attempt.Spec
	// cores is its share of the machine.
	cores int
	// requirements are the providers that its local modules name.
	requirements []tfconfig.Requirement
	variables    []string
	// values are those of its variables, as far as they are known in advance.
	values map[string]cty.Value
	// remote is set when modules that are not fetched yet may name more providers.
	remote bool
	// risk says why it needs approval.
	risk string
	// unmatched are provider names that only its remote modules can still match.
	unmatched []string
	// recorded is what the job replays, and record where it is recorded.
	recorded attempt.Recorded
	record   Record
	// root is what check found in the folder, and oneOfMany says that it checks others too.
	root      roots.Root
	oneOfMany bool
	// objects are those in the root's own plan, once one of many has been planned.
	objects *verify.RootObjects
	// disposable sets OwnServices and Disposable of attempt.Live.
	disposable bool
	// observe, if set, sees a round trip after its destroy.
	observe func(*attempt.Attempt)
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
func (c *command) selectJobs(suite Suite) (*selection, error) {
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
		jobs, err := c.jobsOf(s)
		if err != nil {
			return nil, err
		}
		for _, j := range jobs {
			j.Err = j.inspect(c.Inputs())
		}
		sel.jobs = append(sel.jobs, jobs...)
	}
	if err := c.checkNames(sel.jobs); err != nil {
		return nil, err
	}
	if err := c.keepProviderUsers(sel); err != nil {
		return nil, err
	}
	return sel, sel.keepShard()
}

// selectRoot gives the jobs of a real root module.
func (c *command) selectRoot(dir string) (*selection, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	found, err := roots.Find([]string{dir}, false)
	if err != nil {
		return nil, err
	}
	jobs, err := c.jobsOf(&scenario.Scenario{Name: filepath.Base(dir), Dir: dir})
	for _, j := range jobs {
		j.Path = found.Roots[0].Path
	}
	return &selection{jobs: jobs}, err
}

// jobsOf gives a scenario one job for each engine.
func (c *command) jobsOf(s *scenario.Scenario) (jobs []*job, err error) {
	engines := c.options.Engines
	if len(engines) == 0 {
		engines = []string{s.Engine}
	}
	for i, engine := range engines {
		if slices.Contains(engines[:i], engine) {
			return nil, fmt.Errorf("the engine %s is given twice", engine)
		}
		j := &job{Spec: attempt.Spec{Scenario: s, Engine: engine, Label: s.Name}}
		if len(engines) > 1 {
			j.Label += " (" + engine + ")"
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

// keepProviderUsers drops the jobs that do not use the provider whose releases are compared.
func (c *command) keepProviderUsers(sel *selection) error {
	name, all := sel.suite.provider, len(sel.jobs)
	if name == "" {
		return nil
	}
	noun := nounFor(sel.jobs)
	if sel.jobs = slices.DeleteFunc(sel.jobs, func(j *job) bool { return !j.mayUse(name) }); len(sel.jobs) == 0 {
		return fmt.Errorf("no %s uses a provider called %q", noun, name)
	} else if len(sel.jobs) < all {
		sel.notes = append(sel.notes, fmt.Sprintf("%ss that do not use %s were left out: %d.", strings.ToUpper(noun[:1])+noun[1:], name, all-len(sel.jobs)))
	}
	for _, j := range sel.jobs {
		for other := range c.Providers {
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
		other.Providers = map[string]string{provider: choice}
	}
	return &other
}

// read is what inspect has learnt of the job.
func (j *job) read() attempt.Job {
	return attempt.Job{Spec: j.Spec, Requirements: j.requirements, Values: j.values, Risk: j.risk}
}

// live is the source of a job that is no recording.
func (j *job) live() *attempt.Live {
	return &attempt.Live{Approved: j.risk != "", KnownValues: j.values, UnmatchedProviders: j.unmatched, OwnServices: j.disposable, Disposable: j.disposable}
}

// inspect reads the job's folder, to learn what it uses and whether it needs approval.
func (j *job) inspect(inputs tfconfig.Inputs) (err error) {
	if j.Scenario.Recording {
		if j.recorded.Folder, err = archive.Open(j.Scenario.Dir); err == nil {
			j.variables, err = j.recorded.Inspect()
		}
		j.requirements = j.recorded.Requirements
		return err
	}
	config, err := session.Read(j.Scenario.Dir, j.Engine)
	if err != nil {
		return err
	}
	j.variables, j.remote = slices.Collect(maps.Keys(config.Root.Variables)), config.HasRemoteModules
	if j.requirements, err = config.Requirements("registry.terraform.io"); err != nil {
		return err
	}
	// No service runs yet. An error in the values is reported once they do.
	inputs.Values, _ = j.Scenario.Variables(j.Scenario.TrialRun())
	j.values, _ = config.Root.Values(inputs)
	j.risk = guard.Risk(config, j.Scenario.Owned(), j.values)
	return guard.Fixture(config, func(path string) string { return path })
}

// mayUse reports whether the job may use a provider, as far as is known yet.
func (j *job) mayUse(name string) bool { return j.uses(name) || j.remote || j.Err != nil }

func (j *job) uses(name string) bool {
	return slices.ContainsFunc(j.requirements, func(r tfconfig.Requirement) bool { return r.Matches(name) })
}

// nounFor is what messages call the folders of some jobs.
func nounFor(jobs []*job) string {
	if len(jobs) > 0 && jobs[0].oneOfMany {
		return "root"
	}
	return "scenario"
}

// checkNames refuses a provider or a variable that no scenario knows.
func (c *command) checkNames(jobs []*job) error {
	for _, name := range slices.Sorted(maps.Keys(c.Providers)) {
		if !slices.ContainsFunc(jobs, func(j *job) bool { return j.mayUse(name) }) {
			return fmt.Errorf("no %s uses a provider called %q", nounFor(jobs), name)
		}
		if !slices.ContainsFunc(jobs, func(j *job) bool { return j.uses(name) }) {
			for _, j := range jobs {
				j.unmatched = append(j.unmatched, name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Vars)) {
		if !slices.ContainsFunc(jobs, func(j *job) bool { return j.Err != nil || slices.Contains(j.variables, name) }) {
			return fmt.Errorf("no %s declares a variable called %q", nounFor(jobs), name)
		}
	}
	return nil
}

// keepShard keeps the jobs of the suite's shard.
func (sel *selection) keepShard() error {
	if sel.suite.Shard == "" {
		return nil
	}
	index, count, err := shard.Parse(sel.suite.Shard)
	if err != nil {
		return err
	}
	var names []string
	for _, j := range sel.jobs {
		names = append(names, j.Scenario.Name)
	}
	names, sel.shard = shard.Select(slices.Compact(names), index, count, sel.suite.Baseline)
	sel.jobs = slices.DeleteFunc(sel.jobs, func(j *job) bool { return !slices.Contains(names, j.Scenario.Name) })
	return nil
}
