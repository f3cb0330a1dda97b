package audit

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// This file runs the configurations of a provider's own tests.

var declaredType = regexp.MustCompile(`resource[ \t]+"([\w-]+)"`)

// indexTests files the configurations of tests under the types that they declare. Each is parsed only
// when one of its types is asked for, since a large provider has tens of thousands.
func (l *library) indexTests() {
	l.tests = map[string][]func() []sample{}
	for _, test := range l.examples.Tests {
		read := sync.OnceValue(func() []sample { return l.samplesOf(test) })
		matches := declaredType.FindAllStringSubmatch(strings.Join(test.Texts, "\n"), -1)
		for _, typ := range lo.UniqMap(matches, func(match []string, _ int) string { return match[1] }) {
			l.tests[typ] = append(l.tests[typ], read)
		}
	}
}

// inTests gives the resources of a type in the configurations of tests.
func (l *library) inTests(typ string) (all []sample) {
	for _, read := range l.tests[typ] {
		for _, s := range read() {
			if s.kind == "resource" && s.typ == typ {
				all = append(all, s)
			}
		}
	}
	return all
}

// testVariants has each distinct resource of the type in the tests, with all that it refers to, the
// shortest first. So every resource of a configuration is judged, and one that many repeat is judged once.
func (s *search) testVariants() []*Variant {
	var all []*Variant
	for _, found := range s.inTests(s.typ) {
		if own := s.closure(found.subject(), found.example); own != nil {
			all = append(all, &Variant{seed: s.unique(own), fallback: s.unique(s.withEarlier(found))})
		}
	}
	all = lo.UniqBy(all, func(v *Variant) string { return v.seed.text() })
	slices.SortStableFunc(all, func(a, b *Variant) int { return len(a.seed.text()) - len(b.seed.text()) })
	return all
}

var collision = regexp.MustCompile(`(?i)already|in use|duplicate|conflict(ing|ed)?\b`)

// runTests takes the resources of the provider's tests through the round trip as they are written.
func (s *search) runTests() {
	variants := s.testVariants()
	if len(variants) == 0 || !s.try(variants...) {
		return
	}
	var again []*Variant
	for _, v := range variants {
		switch o := v.Outcome; {
		case o.Created:
		case !o.answered() || !s.single && collision.MatchString(o.refusal()):
			again = append(again, &Variant{seed: v.seed, alone: true})
		case len(o.Refusals) > 0 && v.fallback != nil:
			again = append(again, &Variant{seed: v.fallback})
		}
	}
	for variants = append(variants, again...); len(again) == 0 || s.try(again...); variants = append(variants, again...) {
		if again, variants = s.settleTests(variants); len(again) == 0 {
			return
		}
	}
}

// settleTests takes in the outcomes of tests. Of those with the same new finding, one is to run
// again by itself, and the others wait for its outcome.
func (s *search) settleTests(variants []*Variant) (again, waiting []*Variant) {
	var suspected []string
	alone, shared := lo.FilterReject(variants, func(v *Variant, _ int) bool { return v.alone })
	for _, v := range append(alone, shared...) {
		findings, changed := s.newFindings(v, s.reported(v)), s.changed(v.Outcome.Findings)
		switch {
		case len(findings) > 0 && v.alone:
			s.confirmed(trial{source: v.seed[0].source}, v, findings, changed)
		case len(findings) > 0 && lo.Some(suspected, s.changed(findings)):
			waiting = append(waiting, v)
		case len(findings) > 0:
			suspected, again = append(suspected, s.changed(findings)...), append(again, &Variant{seed: v.seed, alone: true})
		case v.Outcome.Imported:
			s.imported(trial{}, v, changed)
		}
	}
	return again, waiting
}

// reported lists the arguments whose change in a variant is no news. A replacement is news even
// where an update of the same argument has been reported.
func (s *search) reported(v *Variant) []string {
	all := lo.Map(s.faults, func(f Fault, _ int) result.Finding { return f.Finding })
	forcing := func(findings []result.Finding) (arguments []string) {
		for _, f := range findings {
			if f.Kind == result.KindReplace {
				arguments = append(arguments, s.changed([]result.Finding{{Paths: f.Paths}})...)
			}
		}
		return arguments
	}
	return lo.Without(s.changed(all), lo.Without(forcing(v.Outcome.Findings), forcing(all)...)...)
}
