// Package compare tells which findings are new, fixed or unchanged against a
// baseline or an older provider release.
package compare

import (
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// Findings returns current with each finding marked new or unchanged, followed
// by the findings of old that are gone, marked fixed. Neither input is changed.
//
// A finding is unchanged when an old one of the same kind, stage and resource
// had all its paths and at least its severity; crashes are matched by provider
// and function instead. An old finding is fixed only if verified says that the
// new side judged it, and no current finding continues or hides it.
//
// The stale-rule finding of an expect block is itself marked fixed, if verified
// agrees. Findings that an earlier comparison marked fixed or unchanged in
// current stay so, and those marked fixed in old are not findings of old.
func Findings(old, current []result.Finding, verified func(result.Finding) bool) []result.Finding {
	old = slices.DeleteFunc(slices.Clone(old), isFixed)
	marked := slices.Clone(current)
	earlier := map[subject][]int{}
	for i, f := range old {
		earlier[subjectOf(f)] = append(earlier[subjectOf(f)], i)
	}

	continued := make([]bool, len(old))
	for i := range marked {
		f := &marked[i]
		if f.Kind == result.KindStaleRule && f.Severity == result.Error && verified(*f) {
			f.Change = result.Fixed
		}
		candidates := earlier[subjectOf(*f)]
		for _, j := range continuedBy(*f, old, candidates) {
			continued[j] = true
		}
		switch {
		case f.Change == result.Fixed || f.Change == result.Unchanged:
		case slices.ContainsFunc(candidates, func(j int) bool { return covers(old[j], *f) }):
			f.Change = result.Unchanged
		default:
			f.Change = result.New
		}
	}

	present := slices.DeleteFunc(slices.Clone(marked), isFixed)
	for i, f := range old {
		if continued[i] || !verified(f) || slices.ContainsFunc(present, func(now result.Finding) bool { return hides(&now, &f) }) {
			continue
		}
		f.Change, f.Expected, f.Advice = result.Fixed, "", nil
		marked = append(marked, f)
	}
	return marked
}

// ExcuseNewImporters turns the import errors of resources that the old release could
// not import at all into warnings, since the upgrade broke nothing there. A crash stays an error.
func ExcuseNewImporters(findings []result.Finding, hadNoImporter []string) {
	excused := []result.Kind{result.KindDrift, result.KindReplace, result.KindExclusive, result.KindImportFailed}
	for i, f := range findings {
		if f.Change == result.New && f.Stage == result.StageImport && slices.Contains(excused, f.Kind) && slices.Contains(hadNoImporter, f.Resource) {
			findings[i].Severity = result.Warning
			findings[i].Summary += "; the old release has no importer for this type, so the upgrade breaks no import"
		}
	}
}

func isFixed(f result.Finding) bool { return f.Change == result.Fixed }

// subject is what two findings must share to be compared at all.
type subject struct {
	kind               result.Kind
	stage              result.Stage
	resource           string
	provider, function string
	object             result.Object
}

func subjectOf(f result.Finding) subject {
	if f.Object != nil {
		return subject{kind: f.Kind, object: *f.Object}
	}
	if c := f.Crash; c != nil {
		// A log often gives the provider's name without its namespace.
		return subject{kind: f.Kind, provider: c.Provider[strings.LastIndex(c.Provider, "/")+1:], function: c.Function}
	}
	return subject{kind: f.Kind, stage: f.Stage, resource: f.Resource}
}

// covers reports whether old has all the paths of now, its action and at least its severity.
func covers(old, now result.Finding) bool {
	worse := old.Severity == result.Warning && now.Severity != result.Warning
	otherAction := old.Action != "" && now.Action != "" && old.Action != now.Action
	return !worse && !otherAction && (now.Crash != nil || subset(now.Paths, old.Paths))
}

// continuedBy picks, among the old findings on f's subject, those that f
// continues. The closest kind of match wins, so that of two overlapping exclusive
// sets the one that went is still seen to be fixed.
func continuedBy(f result.Finding, old []result.Finding, candidates []int) []int {
	for _, related := range []func(paths []string) bool{
		func(paths []string) bool { return f.Crash != nil || subset(paths, f.Paths) && subset(f.Paths, paths) },
		func(paths []string) bool { return subset(paths, f.Paths) || subset(f.Paths, paths) },
		// An exclusive set that merely shares a member is another conflict.
		func(paths []string) bool { return f.Kind != result.KindExclusive && overlap(paths, f.Paths) },
	} {
		matches := slices.DeleteFunc(slices.Clone(candidates), func(j int) bool { return !related(old[j].Paths) })
		if len(matches) > 0 {
			return matches
		}
	}
	return nil
}

// hides reports whether now may have kept old from being seen again.
func hides(now, old *result.Finding) bool {
	sameResource := now.Resource == old.Resource
	switch now.Kind {
	case result.KindCrash, result.KindProviderError, result.KindImportFailed, result.KindInvalidConfig:
		reaches := sameResource || now.Resource == "" || old.Resource == "" || old.Action == "output" ||
			now.Crash != nil && (slices.Contains(now.Crash.Bystanders, old.Resource) || slices.Contains(now.Crash.Candidates, old.Resource))
		return reaches && notAfter(now.Stage, old.Stage)
	case result.KindDrift, result.KindReplace:
		if !sameResource || !notAfter(now.Stage, old.Stage) {
			return false
		}
		switch old.Kind {
		case result.KindStateMismatch:
			// It is only looked for when the plan is empty.
			return true
		case result.KindDrift, result.KindReplace:
			// A replacement names only the paths that force it, and a perpetual
			// diff is not reported again at import.
			return now.Kind == result.KindReplace && old.Kind == result.KindDrift ||
				now.Stage != old.Stage && overlap(now.Paths, old.Paths)
		}
	}
	return false
}

// notAfter reports whether a fault in stage a can affect stage b. An upgrade
// imports with the new release after it has planned the old state with it.
func notAfter(a, b result.Stage) bool {
	stages := result.Stages()
	return b == "" || slices.Index(stages, a) <= slices.Index(stages, b) || a == result.StageUpgrade && b != result.StageDestroy
}

func subset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(path string) bool { return !slices.Contains(whole, path) })
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(path string) bool { return slices.Contains(b, path) })
}
