package attempt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/guard"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// ErrNotApproved is the error of a command that was not allowed to create.
var ErrNotApproved = errors.New("nothing was created, as it was not approved")

// Job is a scenario on one engine, with what is known of it before anything is installed.
type Job struct {
	Spec
	// Requirements are the providers that its local modules name.
	Requirements []tfconfig.Requirement
	// MayRequireMore is set when modules that are not fetched yet may name more providers.
	MayRequireMore bool
	// Unmatched are names of --provider that only those modules can still match.
	Unmatched []string
	// Variables are the names of its variables, and Values those that are known in advance.
	Variables []string
	Values    map[string]cty.Value
	// Risk says why it needs approval.
	Risk string
	// Recorded is the source of a job that is a recording.
	Recorded Recorded
}

// Inspect reads a spec's folder, to learn what it uses and whether it needs approval.
// A folder that cannot be run gives a job with Err set.
func (s *Shared) Inspect(spec Spec) *Job {
	j := &Job{Spec: spec}
	j.Err = j.inspect(s.Inputs())
	return j
}

func (j *Job) inspect(inputs tfconfig.Inputs) (err error) {
	if j.Scenario.Recording {
		if j.Recorded.Folder, err = archive.Open(j.Scenario.Dir); err == nil {
			j.Variables, err = j.Recorded.Inspect()
		}
		j.Requirements = j.Recorded.Requirements
		return err
	}
	config, err := session.Read(j.Scenario.Dir, j.Engine)
	if err != nil {
		return err
	}
	j.Variables, j.MayRequireMore = slices.Collect(maps.Keys(config.Root.Variables)), config.HasRemoteModules
	if j.Requirements, err = config.Required(); err != nil {
		return err
	}
	// No service runs yet. An error in the values is reported once they do.
	inputs.Values, _ = j.Scenario.Variables(j.Scenario.TrialRun())
	j.Values, _ = config.Root.Values(inputs)
	j.Risk = guard.Risk(config, j.Scenario.Owned(), j.Values)
	return guard.Fixture(config, func(path string) string { return path })
}

// Uses reports whether the job's local modules name a provider.
func (j *Job) Uses(name string) bool {
	return slices.ContainsFunc(j.Requirements, func(r tfconfig.Requirement) bool { return r.Matches(name) })
}

// MayUse reports whether the job may use a provider, as far as is known yet.
func (j *Job) MayUse(name string) bool { return j.Uses(name) || j.MayRequireMore || j.Err != nil }

// WithRelease gives the job with another release of a provider. An empty choice changes nothing.
func (j Job) WithRelease(provider, choice string) *Job {
	if choice != "" {
		j.Providers = map[string]string{provider: choice}
	}
	return &j
}

// GivenValues are the values that the job's scenario.hcl and suites do not give.
func (j *Job) GivenValues() map[string]cty.Value {
	fromRules, _ := j.Scenario.Variables(j.Scenario.TrialRun()) // A run reports the errors.
	values := maps.Clone(j.Values)
	maps.DeleteFunc(values, func(name string, value cty.Value) bool {
		return fromRules[name] != cty.NilVal && fromRules[name].RawEquals(value)
	})
	return values
}

// Live gives the source of a job that is no recording, once AskApproval has passed.
func (j *Job) Live() *Live {
	return &Live{Approved: j.Risk != "", KnownValues: j.Values, UnmatchedProviders: j.Unmatched}
}

// Disposable is Live for one of the many runs of a search, with services of its own.
func (j *Job) Disposable() *Live {
	live := j.Live()
	live.OwnServices, live.Disposable = true, true
	return live
}

// CheckNames refuses a provider or a variable that no job knows. noun is what messages call a job.
func (s *Shared) CheckNames(noun string, jobs []*Job) error {
	for _, name := range slices.Sorted(maps.Keys(s.Providers)) {
		if !slices.ContainsFunc(jobs, func(j *Job) bool { return j.MayUse(name) }) {
			return fmt.Errorf("no %s uses a provider called %q", noun, name)
		}
		if !slices.ContainsFunc(jobs, func(j *Job) bool { return j.Uses(name) }) {
			for _, j := range jobs {
				j.Unmatched = append(j.Unmatched, name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Vars)) {
		if !slices.ContainsFunc(jobs, func(j *Job) bool { return j.Err != nil || slices.Contains(j.Variables, name) }) {
			return fmt.Errorf("no %s declares a variable called %q", noun, name)
		}
	}
	return nil
}

// AskApproval asks the user once about all the jobs that may reach real infrastructure.
func (s *Shared) AskApproval(ctx context.Context, jobs ...*Job) error {
	var risks []string
	for _, j := range jobs {
		if j.Risk != "" && j.Err == nil {
			risks = append(risks, j.Scenario.Name+": "+j.Risk)
		}
	}
	if len(risks) > 0 && (s.Approve == nil || !s.Approve(ctx, slices.Compact(risks))) {
		return ErrNotApproved
	}
	return nil
}
