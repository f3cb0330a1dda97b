// Package verify turns plans into findings and statuses. Each of its stages plans
// through a plan.Root, and adds its verdicts to a Tally.
package verify

import (
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Tally collects the verdicts of stages. The zero value is empty.
type Tally struct {
	Findings  []result.Finding
	Leftovers []result.Leftover
	// NoImporter lists the instances whose types cannot be imported.
	NoImporter []string
	resources  map[string]result.Resource
	// uncreated lists the instances that a fault kept the apply from creating.
	uncreated []string
	// judged holds, by stage, the resources that got a verdict.
	judged map[result.Stage]map[string]bool
}

// Add records a finding.
func (t *Tally) Add(f result.Finding) { t.Findings = append(t.Findings, f) }

// Set gives a resource its status. One that errored stays so.
func (t *Tally) Set(r result.Resource) {
	if t.resources == nil {
		t.resources = map[string]result.Resource{}
	}
	if t.resources[r.Address].Status != result.Errored {
		t.resources[r.Address] = r
	}
}

// Resource is the verdict on a resource so far.
func (t *Tally) Resource(addr string) result.Resource { return t.resources[addr] }

// Status is the status that a resource has been given, or empty.
func (t *Tally) Status(addr string) result.Status { return t.resources[addr].Status }

// Skip marks a resource of which there is nothing to verify.
func (t *Tally) Skip(addr, reason string) {
	t.Set(result.Resource{Address: addr, Status: result.Skipped, Reason: reason})
}

// blocked is a status that Fill turns into skipped or errored.
const blocked result.Status = "blocked"

// Block marks a resource that a finding keeps from being verified. It counts as
// skipped while an error accounts for it, and otherwise as errored.
func (t *Tally) Block(addr, reason string) {
	t.Set(result.Resource{Address: addr, Status: blocked, Reason: reason})
}

// Error marks a resource that could not be verified.
func (t *Tally) Error(addr, reason string) {
	t.Set(result.Resource{Address: addr, Status: result.Errored, Reason: reason})
}

// MarkJudged records that a stage gave these resources a verdict. With none, it
// records that the stage ran.
func (t *Tally) MarkJudged(stage result.Stage, addresses ...string) {
	if t.judged == nil {
		t.judged = map[result.Stage]map[string]bool{}
	}
	if t.judged[stage] == nil {
		t.judged[stage] = map[string]bool{}
	}
	for _, addr := range addresses {
		t.judged[stage][addr] = true
	}
}

// Judged reports whether a stage gave a resource a verdict. Of an address that
// is no resource here, it reports whether the stage ran.
func (t *Tally) Judged(addr string, stage result.Stage) bool {
	if _, exists := t.resources[addr]; exists {
		return t.judged[stage][addr]
	}
	return t.judged[stage] != nil
}

// Addresses lists the resources that have a status.
func (t *Tally) Addresses() []string { return slices.Sorted(maps.Keys(t.resources)) }

// AddCrashes records one finding for each function that crashed, however often and
// in whichever stages it did. It returns their positions in Findings.
func (t *Tally) AddCrashes(stage result.Stage, crashes []plan.Crash) []int {
	var positions []int
	for _, c := range crashes {
		i := slices.IndexFunc(t.Findings, func(f result.Finding) bool {
			return f.Crash != nil && f.Crash.Provider == c.Report.Provider && f.Crash.Function == c.Report.Function
		})
		culprit := lo.FirstOrEmpty(c.Culprits)
		switch {
		case i < 0:
			i = len(t.Findings)
			t.Add(crash.Finding(c.Report, stage, culprit))
		case t.Findings[i].Resource == "" && culprit != "":
			// The earlier candidates are now known to be bystanders.
			earlier := t.Findings[i].Crash
			involved := lo.Union(earlier.Bystanders, earlier.Candidates, c.Report.Bystanders)
			slices.Sort(involved)
			c.Report.Bystanders = lo.Without(involved, culprit)
			t.Findings[i] = crash.Finding(c.Report, t.Findings[i].Stage, culprit)
		}
		for _, addr := range c.Culprits {
			if stage != result.StageDestroy || t.Status(addr) == "" {
				t.Block(addr, "it crashes the provider")
			}
			t.MarkJudged(stage, addr)
		}
		positions = append(positions, i)
	}
	return positions
}

// Fill copies the verdicts into a scenario's result.
func (t *Tally) Fill(scenario *result.Scenario) {
	scenario.Findings, scenario.Leftovers = t.Findings, t.Leftovers
	scenario.Resources = slices.SortedFunc(maps.Values(t.resources), func(a, b result.Resource) int {
		return address.Compare(a.Address, b.Address)
	})
	accounted := slices.ContainsFunc(t.Findings, func(f result.Finding) bool {
		return f.Severity == result.Error && f.Change != result.Fixed && f.Kind != result.KindStaleRule
	})
	for i := range scenario.Resources {
		if r := &scenario.Resources[i]; r.Status == blocked && accounted {
			r.Status = result.Skipped
		} else if r.Status == blocked {
			r.Status = result.Errored
		}
	}
}
