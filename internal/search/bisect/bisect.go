// Package bisect finds the first release in which a result changes. It is pure:
// the caller says how a release behaves.
package bisect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Judge gives the settled result of one release, or an error if it has none.
type Judge func(release string) (*result.Scenario, error)

// ErrEqualEnds says that there is no change to look for.
var ErrEqualEnds = errors.New("both ends give the same result")

// Outcome is the course of a search, as far as it got.
type Outcome struct {
	Steps []result.BisectStep
	// FirstChanged is empty when skipped releases leave several Candidates.
	LastUnchanged, FirstChanged string
	Candidates                  []string
	// Tracked are the findings in which the ends differ.
	Tracked []result.Finding
	// Before and After are the results on the two sides of the boundary.
	Before, After *result.Scenario
}

// Search bisects releases, which are in ascending order. selector, if set, keeps
// the findings with that kind, resource, "kind:resource" or fingerprint. stop is
// asked before each step.
func Search(releases []string, selector string, judge Judge, stop func() error) (Outcome, error) {
	s := search{releases: releases, judge: judge, stop: stop, results: map[int]*result.Scenario{}}
	err := s.run(selector)
	return s.Outcome, err
}

type search struct {
	Outcome
	releases []string
	judge    Judge
	stop     func() error
	// results holds nil for a skipped release.
	results map[int]*result.Scenario
}

func (s *search) run(selector string) error {
	low, high := 0, len(s.releases)-1
	for _, end := range []int{low, high} {
		start := time.Now()
		scenario, err := s.judge(s.releases[end])
		if err == nil && scenario.Status == result.Errored {
			err = errors.New(reason(scenario))
		}
		if err != nil {
			return fmt.Errorf("release %s cannot be judged, and bisect needs a result for both --from and --to: %w", s.releases[end], err)
		}
		s.results[end] = scenario
		s.Steps = append(s.Steps, result.BisectStep{Version: s.releases[end], Verdict: result.BisectUnchanged, DurationMS: time.Since(start).Milliseconds()})
	}
	s.Before, s.After = s.results[low], s.results[high]
	if s.Tracked = differences(s.Before, s.After, selector); len(s.Tracked) == 0 {
		return fmt.Errorf("%w%s, so there is no release to find; a fault that appears and goes away again between them would not be seen",
			ErrEqualEnds, strings.TrimSuffix(" for "+selector, " for "))
	}
	s.Steps[1].Verdict = result.BisectChanged

	for next := s.middle(low, high); next >= 0; next = s.middle(low, high) {
		switch verdict, err := s.step(next, false); {
		case err != nil:
			return err
		case verdict == result.BisectUnchanged:
			low = next
		case verdict == result.BisectChanged:
			high = next
		}
	}
	s.Before, s.After = s.results[low], s.results[high]
	for _, side := range []struct {
		release int
		want    result.BisectVerdict
	}{{low, result.BisectUnchanged}, {high, result.BisectChanged}} {
		if verdict, err := s.step(side.release, true); err != nil {
			return err
		} else if verdict != side.want {
			return fmt.Errorf("%s gave a different result when it ran again, so the scenario is flaky and there is no answer", s.releases[side.release])
		}
	}
	s.LastUnchanged = s.releases[low]
	if high == low+1 {
		s.FirstChanged = s.releases[high]
	} else {
		s.Candidates = s.releases[low+1 : high+1]
	}
	return nil
}

// middle picks the untried release nearest to the middle, or -1.
func (s *search) middle(low, high int) int {
	best := -1
	distance := func(i int) int { return max(2*i-low-high, low+high-2*i) }
	for i := low + 1; i < high; i++ {
		if _, tried := s.results[i]; !tried && (best < 0 || distance(i) < distance(best)) {
			best = i
		}
	}
	return best
}

func (s *search) step(i int, confirmation bool) (result.BisectVerdict, error) {
	if err := s.stop(); err != nil {
		return "", err
	}
	start := time.Now()
	step := result.BisectStep{Version: s.releases[i], Verdict: result.BisectSkipped, Confirmation: confirmation}
	scenario, err := s.judge(s.releases[i])
	if err == nil {
		step.Verdict, step.Reason = s.compare(scenario)
	} else {
		step.Reason = err.Error()
	}
	if !confirmation {
		s.results[i] = scenario
	}
	step.DurationMS = time.Since(start).Milliseconds()
	s.Steps = append(s.Steps, step)
	return step.Verdict, s.stop()
}

// compare holds a result against the first one, in the tracked findings only.
func (s *search) compare(scenario *result.Scenario) (result.BisectVerdict, string) {
	verdict := result.BisectUnchanged
	for _, f := range s.Tracked {
		// A finding is absent only where it would have been seen.
		if !has(scenario, f) && !judged(scenario, f) {
			return result.BisectSkipped, reason(scenario)
		}
		if has(scenario, f) != has(s.results[0], f) {
			verdict = result.BisectChanged
		}
	}
	return verdict, ""
}

func has(scenario *result.Scenario, f result.Finding) bool {
	return slices.ContainsFunc(scenario.Findings, func(other result.Finding) bool {
		return other.Fingerprint == f.Fingerprint && other.Severity == f.Severity
	})
}

func judged(scenario *result.Scenario, f result.Finding) bool {
	blocking := []result.Kind{result.KindCrash, result.KindProviderError, result.KindInvalidConfig, result.KindImportFailed}
	blocked := slices.ContainsFunc(scenario.Findings, func(other result.Finding) bool {
		return slices.Contains(blocking, other.Kind) && other.Resource == f.Resource && other.Kind != f.Kind
	})
	if i := slices.IndexFunc(scenario.Resources, func(r result.Resource) bool { return r.Address == f.Resource }); i >= 0 {
		status := scenario.Resources[i].Status
		return !blocked && scenario.Status != result.Errored && (status == result.Passed || status == result.Failed)
	}
	return !blocked && scenario.Status != result.Errored
}

func reason(scenario *result.Scenario) string {
	if i := slices.IndexFunc(scenario.Resources, func(r result.Resource) bool { return r.Status == result.Errored }); i >= 0 {
		return scenario.Resources[i].Address + ": " + scenario.Resources[i].Reason
	}
	return cmp.Or(scenario.Reason, "another fault hides the finding")
}

// differences lists the selected findings that only one side has. Warnings come
// and go with most releases, so they count only when asked for, and no error differs.
func differences(a, b *result.Scenario, selector string) []result.Finding {
	var errs, warnings []result.Finding
	for _, f := range slices.Concat(a.Findings, b.Findings) {
		switch {
		case has(a, f) == has(b, f) || !Selects(selector, f) || f.Kind == result.KindStaleRule:
		case f.Severity == result.Error:
			errs = append(errs, f)
		case selector != "":
			warnings = append(warnings, f)
		}
	}
	if len(errs) > 0 {
		return errs
	}
	return warnings
}

// Selects reports whether a value of --finding matches a finding.
func Selects(selector string, f result.Finding) bool {
	if kind, resource, both := strings.Cut(selector, ":"); both && kind == string(f.Kind) {
		return address.Covers(resource, f.Resource)
	}
	return selector == "" || selector == string(f.Kind) || selector == f.Fingerprint || address.Covers(selector, f.Resource)
}
