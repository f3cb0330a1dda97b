package runner

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/shard"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// job is one scenario on one engine.
type job struct {
	*attempt.Job
	// cores is its share of the machine.
	cores int
	// record says where it is recorded.
	record Record
	// root is what check found in the folder, and oneOfMany says that it checks others too.
	root      roots.Root
	oneOfMany bool
	// objects are those in the root's own plan, once one of many has been planned.
	objects *verify.RootObjects
	// movable has the destroys and creates of that plan, if moves are looked for.
	movable *checkcmd.Movable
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
	found, err := scenario.Discover(suite.Paths)
	if err != nil {
		return nil, err
	}
	return c.selectAmong(suite, found.Scenarios, found.Notes)
}

// selectAmong is selectJobs for scenarios that have been discovered already.
func (c *command) selectAmong(suite Suite, found []*scenario.Scenario, notes []string) (*selection, error) {
	if suite.Retries < 0 {
		return nil, errors.New("the number of retries cannot be negative")
	}
	scenarios, err := scenario.Filter(found, suite.Tags, suite.Pattern)
	if err != nil {
		return nil, err
	}
	sel := &selection{suite: suite, notes: notes}
	for _, s := range scenarios {
		jobs, err := c.jobsOf(s)
		if err != nil {
			return nil, err
		}
		for _, j := range jobs {
			j.Job = c.Inspect(j.Spec)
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
	engines := c.Engines
	if len(engines) == 0 {
		engines = []string{s.Engine}
	}
	for i, engine := range engines {
		if slices.Contains(engines[:i], engine) {
			return nil, fmt.Errorf("the engine %s is given twice", engine)
		}
		j := &job{Job: &attempt.Job{Spec: attempt.Spec{Scenario: s, Engine: engine, Label: s.Name}}}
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
	if sel.jobs = slices.DeleteFunc(sel.jobs, func(j *job) bool { return !j.MayUse(name) }); len(sel.jobs) == 0 {
		return fmt.Errorf("no %s uses a provider called %q", noun, name)
	} else if len(sel.jobs) < all {
		sel.notes = append(sel.notes, fmt.Sprintf("%ss that do not use %s were left out: %d.", strings.ToUpper(noun[:1])+noun[1:], name, all-len(sel.jobs)))
	}
	for _, j := range sel.jobs {
		for other := range c.Providers {
			if slices.ContainsFunc(j.Requirements, func(r tfconfig.Requirement) bool { return r.Matches(name) && r.Matches(other) }) {
				return fmt.Errorf("the releases of %s are chosen by --from and --to, not by --provider", name)
			}
		}
	}
	return nil
}

// with gives the job with another release of a provider; an empty choice changes nothing.
func (j *job) with(provider, choice string) *job {
	other := *j
	other.Job = j.WithRelease(provider, choice)
	return &other
}

func jobsIn(jobs []*job) []*attempt.Job {
	return lo.Map(jobs, func(j *job, _ int) *attempt.Job { return j.Job })
}

// nounFor is what messages call the folders of some jobs.
func nounFor(jobs []*job) string {
	if len(jobs) > 0 && jobs[0].oneOfMany {
		return "root"
	}
	return "scenario"
}

// checkNames refuses a provider or a variable that no job knows.
func (c *command) checkNames(jobs []*job) error { return c.CheckNames(nounFor(jobs), jobsIn(jobs)) }

// keepShard keeps the jobs of the suite's shard.
func (sel *selection) keepShard() error {
	if sel.suite.Shard == "" {
		return nil
	}
	index, count, err := shard.Parse(sel.suite.Shard)
	if err != nil {
		return err
	}
	names := lo.Map(sel.jobs, func(j *job, _ int) string { return j.Scenario.Name })
	names, sel.shard = shard.Select(slices.Compact(names), index, count, sel.suite.Baseline)
	sel.jobs = slices.DeleteFunc(sel.jobs, func(j *job) bool { return !slices.Contains(names, j.Scenario.Name) })
	return nil
}
