package audit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// suspect is a group of changes that had findings.
type suspect struct {
	trial
	findings []result.Finding
}

// settle takes in the outcome of a trial, and gives the trials that narrow it down.
func (s *search) settle(t trial, v *Variant) []trial {
	o, known := v.Outcome, slices.Clone(s.known)
	for _, a := range s.around(t.changes[0]) {
		known = append(known, a.known...)
	}
	findings := s.newFindings(v, known)
	switch single := len(t.changes) == 1; {
	case len(findings) > 0 && (t.alone || t.repeats && s.isOwn(t.changes[0], findings)):
		s.confirmed(t, v, findings, known)
	case len(findings) > 0 && single:
		return []trial{s.confirmation(t, t.changes[0], findings)}
	case len(findings) > 0:
		s.suspects = append(s.suspects, suspect{t, findings})
		changed := s.changed(findings)
		return split(t, func(c change) (trial, bool) {
			blamed := slices.ContainsFunc(changed, func(path string) bool { return path != "" && coverage.Within(path, c.of.Path) })
			return s.confirmation(t, c, findings), blamed
		})
	case o.Imported:
		s.imported(t, v, known)
	case !single && !t.alone:
		return split(t, func(c change) (trial, bool) {
			return t.of(c), slices.ContainsFunc(o.Refusals, func(r Refusal) bool { return coverage.Within(r.Path, c.of.Path) || mentions(r.Text, c.of.Name()) })
		})
	case !o.answered() && !t.alone:
		return []trial{{changes: t.changes, mode: t.mode, alone: true}}
	case single && t.mode == creating:
		s.refused(t.changes[0], v)
	}
	return nil
}

// confirmation gives the trial that must show a change's findings again. Starting a run costs as much
// as seven variants, so it has a run of its own only if another object could be the cause.
func (s *search) confirmation(t trial, c change, findings []result.Finding) trial {
	next := t.of(c)
	next.repeats = s.shares && !t.repeats && s.isOwn(c, findings)
	next.alone = !next.repeats
	return next
}

// isOwn reports whether findings are all changes in a plan, and name the argument that was set.
func (s *search) isOwn(c change, findings []result.Finding) bool {
	return lo.EveryBy(findings, func(f result.Finding) bool { return f.Kind == result.KindDrift || f.Kind == result.KindReplace }) &&
		lo.SomeBy(s.changed(findings), func(path string) bool { return coverage.Within(path, c.of.Path) })
}

// split tries each blamed change by itself and the others together. With none to
// blame, it tries halves.
func split(t trial, blame func(change) (trial, bool)) (next []trial) {
	var rest []change
	for _, c := range t.changes {
		if single, blamed := blame(c); blamed {
			next = append(next, single)
		} else {
			rest = append(rest, c)
		}
	}
	size := len(rest)
	if len(next) == 0 && size <= 3 {
		size = 1
	} else if len(next) == 0 {
		size = (size + 1) / 2
	}
	for part := range slices.Chunk(rest, max(size, 1)) {
		next = append(next, t.of(part...))
	}
	return next
}

// newFindings gives a variant's findings, less the arguments that are known to change
// without its changes. A perpetual diff shows after the import too, with side effects
// that are no fault of the import.
func (s *search) newFindings(v *Variant, known []string) (findings []result.Finding) {
	perpetual := slices.ContainsFunc(v.Outcome.Findings, func(f result.Finding) bool { return f.Stage == result.StageReplan })
	for _, f := range v.Outcome.Findings {
		old := func(path string) bool {
			argument := s.argumentOf(path)
			return slices.Contains(known, argument) || perpetual && f.Stage == result.StageImport && !v.seed[0].has(argument)
		}
		hadPaths := len(coverage.ChangedPaths(f)) > 0
		f.Attributes = slices.DeleteFunc(slices.Clone(f.Attributes), func(a result.Attribute) bool { return old(a.Path) })
		f.Paths = slices.DeleteFunc(slices.Clone(f.Paths), old)
		if len(f.Paths) == 0 && len(f.Attributes) > 0 {
			// What forces the replacement is known, and is reported by itself.
			f.Kind, f.Action, f.Paths = result.KindDrift, "update", coverage.ChangedPaths(f)
			f.Summary = "the plan would change this too, beside the replacement that another finding reports"
		}
		if len(f.Paths) > 0 || !hadPaths && !slices.Contains(known, string(f.Kind)+" "+string(f.Stage)) {
			f.Resource, f.Location = s.address(), nil
			findings = append(findings, f)
		}
	}
	return findings
}

// changed lists the arguments that findings are about. A finding with no path has its
// kind and stage in their place.
func (s *search) changed(findings []result.Finding) (arguments []string) {
	for _, f := range findings {
		paths := coverage.ChangedPaths(f)
		for _, path := range paths {
			arguments = append(arguments, s.argumentOf(path))
		}
		if len(paths) == 0 {
			arguments = append(arguments, string(f.Kind)+" "+string(f.Stage))
		}
	}
	return arguments
}

// explained reports whether a confirmed finding has a part in each of these.
func (s *search) explained(findings []result.Finding) bool {
	var confirmed []string
	for _, fault := range s.faults {
		confirmed = append(confirmed, s.changed([]result.Finding{fault.Finding})...)
	}
	return !slices.ContainsFunc(findings, func(f result.Finding) bool {
		return !slices.ContainsFunc(s.changed([]result.Finding{f}), func(path string) bool { return slices.Contains(confirmed, path) })
	})
}

// confirmed records the findings that a variant had in a run of its own.
func (s *search) confirmed(t trial, v *Variant, findings []result.Finding, known []string) {
	for _, f := range findings {
		f.Detail = strings.TrimSpace(s.circumstances(t) + "\n" + f.Detail)
		if !slices.ContainsFunc(s.faults, func(have Fault) bool { return sameFinding(have.Finding, f) }) {
			s.faults = append(s.faults, Fault{Finding: f, Copy: Copy{Variant: v, Suffix: v.Outcome.Suffix}})
		}
	}
	changed := s.changed(findings)
	for _, a := range s.arguments {
		// An argument that is not set may change only because another one does.
		if slices.Contains(changed, a.Path) && (v.seed[0].has(a.Path) || len(t.changes) == 0) {
			a.entry.Status, a.entry.Reason, a.wanted = result.ArgumentFaulty, "", 0
		}
	}
	if len(t.changes) == 1 {
		a := t.changes[0].of
		a.entry.Status, a.entry.Reason, a.entry.Set, a.wanted, a.busy = result.ArgumentFaulty, "", true, 0, false
		if a.Block != nil && a.accepted == nil && !v.Outcome.Imported {
			// The arguments inside can be tried only in a block that works.
			a.wanted, a.refusals = 1, append(a.refusals, "a finding")
		} else if a.accepted == nil {
			a.known = changed
		}
	}
	if v.Outcome.Imported {
		s.imported(t, v, append(known, changed...))
	}
}

func sameFinding(a, b result.Finding) bool {
	return a.Kind == b.Kind && a.Stage == b.Stage && slices.Equal(a.Paths, b.Paths) && (a.Crash == nil || b.Crash == nil || a.Crash.Function == b.Crash.Function)
}

// circumstances says what a trial set.
func (s *search) circumstances(t trial) string {
	var parts []string
	for _, c := range t.changes {
		for _, value := range c.settings {
			text := strings.Join(strings.Fields(strings.ReplaceAll(value.String(), nameMark, "")), " ")
			switch a := s.argument(value.path); {
			case text == "":
				parts = append(parts, "no "+value.path)
			case len(text) > 60 || a.Attribute == nil || a.Attribute.Sensitive:
				parts = append(parts, value.path+" set")
			default:
				parts = append(parts, value.path+" = "+text)
			}
		}
	}
	switch {
	case t.source != "":
		return "It shows with the configuration at " + t.source + "."
	case len(parts) == 0 && s.base.seed[0].source != "" && !s.base.Outcome.Imported:
		return "It happens with the configuration at " + s.base.seed[0].source + "."
	case len(parts) == 0:
		return "It happens with the smallest working configuration of the type."
	case t.mode == updating:
		return "It shows after an update to " + strings.Join(parts, ", ") + "."
	}
	return "It shows with " + strings.Join(parts, ", ") + "."
}

// imported marks all that a variant sets as verified, but for what is known to change.
func (s *search) imported(t trial, v *Variant, known []string) {
	for _, a := range s.arguments {
		if t.mode != creating || !v.seed[0].has(a.Path) {
			continue
		}
		a.entry.Set = true
		switch hidden := slices.ContainsFunc(known, func(path string) bool { return coverage.Within(a.Path, path) }); {
		case a.entry.Status == result.ArgumentFaulty || a.entry.Status == result.ArgumentVerified:
		case hidden:
			a.entry.Status, a.entry.Reason = result.ArgumentUnjudged, "another finding hides it"
		default:
			a.entry.Status, a.entry.Reason = result.ArgumentVerified, ""
		}
	}
	for _, c := range t.changes {
		if a := c.of; t.mode == creating {
			a.busy, a.wanted = false, max(a.wanted-1, 0)
			if a.accepted == nil {
				a.accepted = &c
			}
		}
	}
}

// maxSettings bounds the settings that one change may have before more are added.
const maxSettings = 5

var excludes = regexp.MustCompile(`(?i)conflicts with|only one of|cannot be specified when`)

// refused notes why a value got no verdict, and queues what its error suggests.
func (s *search) refused(c change, v *Variant) {
	a, o := c.of, v.Outcome
	a.busy = false
	a.refusals = append(a.refusals, errorShape(o))
	if a.entry.Status == result.ArgumentUntried {
		a.entry.Status, a.entry.Reason = result.ArgumentRefused, o.why()
	}
	if len(o.Refusals) == 0 {
		a.wanted = 0
		if a.entry.Status == result.ArgumentRefused {
			a.entry.Status, a.entry.Set = result.ArgumentUnjudged, o.Created
		}
		return
	}
	var first []change
	for _, value := range suggested(a.Argument, o.Refusals[0].Text) {
		first = append(first, change{a, append([]setting{value}, c.settings[1:]...)})
	}
	first = first[:min(len(first), 2)]
	// The error may be about another argument, which this one needs or excludes.
	var additions []setting
	for _, other := range s.arguments {
		named := slices.ContainsFunc(o.Refusals, func(r Refusal) bool { return r.Path == other.Path || concerns(r.Text, other.Name()) })
		inside := other.Parent() == a.Path
		if other == a || !named || !inside && other.Parent() != a.Parent() && other.Parent() != "" || len(c.settings) > maxSettings {
			continue
		}
		values := s.values(s.typ, other.Argument)
		switch has := v.seed[0].has(other.Path); {
		case has && !other.Required && !isAddress(other.Name()) && !namesObject(s.typ, other.Path) && len(references(v.seed[0].arguments[other.Path])) == 0:
			first = append(first, change{a, append(slices.Clip(c.settings), setting{path: other.Path})})
			if !inside && excludes.MatchString(o.refusal()) {
				// No other value would get past this error either.
				for i, queued := range a.queue {
					a.queue[i].settings = lo.Uniq(append(slices.Clip(queued.settings), setting{path: other.Path}))
				}
			}
		case has || len(values) == 0:
		case checkSwitch.MatchString(other.Name()) && other.Attribute != nil && typeOf(other.Attribute) == cty.Bool:
			additions = append(additions, setting{path: other.Path, text: strconv.FormatBool(strings.HasPrefix(other.Name(), "skip"))})
		case values[0].text == "true" || values[0].text == "false":
			additions = append(additions, setting{path: other.Path, text: opposite(s.base.Outcome.Values[other.Path])})
		default:
			additions = append(additions, values[0])
		}
	}
	if len(additions) > 0 {
		first = append(first, change{a, slices.Concat(c.settings, additions)})
	}
	if len(additions) > 1 {
		first = append(first, change{a, append(slices.Clip(c.settings), additions[0])})
	}
	a.queue = append(first, a.queue...)
}
