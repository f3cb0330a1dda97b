package attempt

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Job is a scenario on one engine whose folder has been read.
type Job struct {
	Spec
	Requirements []tfconfig.Requirement
	// Values are those of its variables, as far as they are known in advance.
	Values map[string]cty.Value
	// Risk says why it needs approval.
	Risk string
}

// givenValues are the values that the job's scenario.hcl and suites do not give.
func (j Job) givenValues() map[string]cty.Value {
	fromRules, _ := j.Scenario.Variables(j.Scenario.TrialRun()) // A run reports the errors.
	values := maps.Clone(j.Values)
	maps.DeleteFunc(values, func(name string, value cty.Value) bool {
		return fromRules[name] != cty.NilVal && fromRules[name].RawEquals(value)
	})
	return values
}

// disposable is the source for a job that has been approved, with services of its own.
func (j Job) disposable() *Live {
	return &Live{Approved: j.Risk != "", KnownValues: j.Values, OwnServices: true, Disposable: true}
}
