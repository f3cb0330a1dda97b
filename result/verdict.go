package result

import (
	"cmp"
	"slices"
)

// The exit statuses, as those of terraform plan -detailed-exitcode.
const (
	ExitClean      = 0
	ExitUnverified = 1
	ExitFindings   = 2
)

// Settle derives the fingerprints, the order of findings and the statuses. It
// may be called again after findings have changed. Errored is never undone.
func (r *Report) Settle() {
	r.FormatVersion = cmp.Or(r.FormatVersion, FormatVersion)
	if r.Scenarios == nil {
		r.Scenarios = []Scenario{}
	}
	for i := range r.Scenarios {
		r.Scenarios[i].settle(r)
	}
}

// Fails reports whether a finding fails this report.
func (r *Report) Fails(f *Finding) bool {
	if r.ImportsOnly && (f.Kind == KindKnockOn || f.Stage == StagePlan && f.Action != "output") {
		return f.Fails(Warning)
	}
	return f.Fails(r.FailOn)
}

func (s *Scenario) settle(report *Report) {
	if s.Providers == nil {
		s.Providers = map[string]string{}
	}
	s.Resources = append([]Resource{}, s.Resources...)
	s.Findings = append([]Finding{}, s.Findings...)

	failing := map[string]bool{}
	for i := range s.Findings {
		f := &s.Findings[i]
		f.Paths = slices.Compact(slices.Sorted(slices.Values(f.Paths)))
		f.Fingerprint = f.fingerprint()
		if report.Fails(f) {
			failing[f.Resource] = true
		}
	}
	slices.SortStableFunc(s.Findings, compareFindings)

	for i := range s.Resources {
		switch r := &s.Resources[i]; {
		case r.Status == Errored:
		case failing[r.Address] && r.Status == Passed:
			r.Status, r.Reason = Failed, ""
		case failing[r.Address]:
			r.Status = Failed
		case r.Status == Failed && r.Reason != "":
			// Its finding no longer fails, but it did keep it from being verified.
			r.Status = Skipped
		case r.Status == Failed:
			r.Status = Passed
		}
	}
	if s.Status != Errored {
		s.Status, s.Reason = s.verdict(len(failing) > 0 || report.ImportsOnly && len(s.OtherChanges) > 0)
	}
}

func compareFindings(a, b Finding) int {
	stages := Stages()
	return cmp.Or(
		cmp.Compare(a.Severity, b.Severity),
		cmp.Compare(a.Mutation.rank(), b.Mutation.rank()),
		cmp.Compare(slices.Index(stages, a.Stage), slices.Index(stages, b.Stage)),
		cmp.Compare(a.Resource, b.Resource),
		cmp.Compare(a.Kind, b.Kind),
		slices.Compare(a.Paths, b.Paths),
	)
}

func (s *Scenario) verdict(failed bool) (Status, string) {
	if len(s.Leftovers) > 0 {
		return Errored, "something was left behind"
	}
	if i := slices.IndexFunc(s.Resources, func(r Resource) bool { return r.Status == Errored }); i >= 0 {
		return Errored, s.Resources[i].Address + " could not be verified"
	}
	switch {
	case failed:
		return Failed, ""
	case s.PlanFailed:
		return Errored, "the root's own plan fails, so nothing can be applied"
	case s.judged():
		return Passed, ""
	case len(s.Resources) > 0:
		return Skipped, "none of its resources can be imported"
	default:
		return Skipped, cmp.Or(s.Reason, "it has no resources")
	}
}

// judged reports whether a resource got a verdict or was searched for, or an error
// accounts for none having got one.
func (s *Scenario) judged() bool {
	return len(s.Discovered) > 0 || s.Inventory != nil ||
		slices.ContainsFunc(s.Resources, func(r Resource) bool { return r.Status == Passed || r.Status == Failed }) ||
		slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Severity == Error && f.Change != Fixed })
}

// ExitCode is the exit status of the command that made a settled report.
func (r *Report) ExitCode() int {
	has := func(status Status) bool {
		return slices.ContainsFunc(r.Scenarios, func(s Scenario) bool { return s.Status == status })
	}
	switch {
	case r.Interrupted || has(Errored):
		return ExitUnverified
	case r.Bisect != nil && r.FirstChanged == "":
		return ExitUnverified
	case r.Bisect != nil:
		return ExitClean
	case has(Failed):
		return ExitFindings
	case has(Passed):
		return ExitClean
	case r.AllowEmpty || !r.Verifies():
		return ExitClean
	case r.Shard != nil && len(r.Scenarios) == 0:
		// More shards than scenarios; the merged report judges the whole.
		return ExitClean
	default:
		return ExitUnverified
	}
}
