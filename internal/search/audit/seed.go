package audit

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
)

const (
	// seedRounds of up to seedsAtOnce seeds are tried before a type is given up.
	seedRounds  = 8
	seedsAtOnce = 4
	// maxRepairs bounds the repairs that are made for one error.
	maxRepairs = 3
)

// findSeed looks for a configuration of the type that the provider creates. It gives
// the variant that got furthest, or nil.
func (s *search) findSeed() (best *Variant) {
	fresh, seen := s.seeds(s.typ), map[string]bool{}
	var repaired []seed
	refused := map[string]bool{}
	take := func(from *[]seed, variants []*Variant, upTo int) []*Variant {
		for ; len(*from) > 0 && len(variants) < upTo; *from = (*from)[1:] {
			if next := (*from)[0]; !seen[next.text()] {
				seen[next.text()], variants = true, append(variants, &Variant{seed: next})
			}
		}
		return variants
	}
	for round := range seedRounds {
		size := min(2+2*round, seedsAtOnce)
		variants := take(&repaired, take(&fresh, take(&repaired, nil, size/2), size), size)
		if round == 1 {
			variants = append(variants, s.testVariants()...)
		}
		if len(variants) == 0 || !s.try(variants...) {
			break
		}
		var next []seed
		known := len(refused)
		for i, v := range variants {
			if best == nil || progress(v.Outcome) > progress(best.Outcome) {
				best = v
			}
			if v.seed[0].source != "" && (s.written == nil || progress(v.Outcome) > progress(s.written.Outcome)) {
				s.written = v
			}
			// Most of a type's tests fail alike.
			if i < size || !refused[errorShape(v.Outcome)] {
				next = append(next, s.repairs(v)...)
			}
			refused[errorShape(v.Outcome)] = true
		}
		if best.Outcome.Imported || best.Outcome.NoImporter || round > 1 && (best.Outcome.Created || len(refused) == known) {
			break
		}
		repaired = append(next, repaired...)
	}
	return best
}

// whyNotCreated gives the error of an example as it is written, where there is one. The errors of
// the seeds that were made from it may be due to what was changed.
func (s *search) whyNotCreated() string {
	v, which := s.base, "The one that got furthest"
	if s.written != nil && len(s.written.Outcome.Refusals) > 0 {
		v, which = s.written, "The one from "+s.written.seed[0].source
	}
	if refusals := v.Outcome.Refusals; len(refusals) > 0 && refusals[0].Block != s.address() {
		which += " needs " + refusals[0].Block + ", which"
	}
	return "none of its seeds was created. " + which + " failed with: " + v.Outcome.refusal()
}

// errorShape is equal for errors that differ only in names and numbers. A round that meets
// no new one shows that the server cannot make the type.
func errorShape(o Outcome) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(o.why()), func(word string) bool {
		return strings.ContainsAny(word, `0123456789/"`) || strings.Contains(word, o.Suffix)
	}), " ")
}

func progress(o Outcome) int {
	onlySubject := !slices.ContainsFunc(o.Refusals, func(r Refusal) bool { _, name := cutLast(r.Block); return name != subjectName })
	steps := []bool{o.answered(), o.answered() && onlySubject, len(o.Findings) > 0, o.Created, o.Imported || o.NoImporter}
	for i, reached := range slices.Backward(steps) {
		if reached {
			return i + 1
		}
	}
	return 0
}

// repairs gives seeds that may not meet a variant's first error.
func (s *search) repairs(v *Variant) (all []seed) {
	if len(v.Outcome.Refusals) == 0 {
		return nil
	}
	refusal := v.Outcome.Refusals[0]
	b := v.seed.find(refusal.Block)
	if b == nil {
		return nil
	}
	var changed, added []setting
	for _, a := range coverage.Arguments(s.schemaOf(b)) {
		if b.child(a.Parent()) == nil || a.Path != refusal.Path && !concerns(refusal.Text, a.Name()) {
			continue
		}
		now, has := b.get(a.Path)
		if len(references(now.String())) > 0 && a.Path != refusal.Path {
			// Words such as "backend" are in many errors, and no made-up value serves better than a reference.
			continue
		}
		values := s.afterRefusal(b.typ, a, refusal.Text, now)
		if has && !a.Required && !defaultsToAddress.MatchString(a.Name()) {
			values = append([]setting{{path: a.Path}}, values...)
		}
		switch {
		case len(values) == 0:
		case a.Path == refusal.Path:
			changed = slices.Concat(values[:min(len(values), 2)], changed)
		case has:
			changed = append(changed, values[0])
		case a.Attribute != nil && typeOf(a.Attribute) == cty.Bool:
			// A switch that an error speaks of is most often a check that is on.
			added = append(added, setting{path: a.Path, text: "false"}, setting{path: a.Path, text: "true"})
		default:
			added = append(added, values[0])
		}
	}
	if refusal.Path == "" {
		changed, added = added, changed
	}
	for _, change := range slices.Concat(changed, added)[:min(len(changed)+len(added), maxRepairs)] {
		all = append(all, v.seed.with(refusal.Block, change))
	}
	return all
}

// afterRefusal lists the values for an argument that come after the one that was
// refused, those that the error suggests first.
func (l *library) afterRefusal(typ string, a coverage.Argument, text string, refused setting) []setting {
	values := l.values(typ, a)
	values = values[slices.IndexFunc(values, func(s setting) bool { return s.String() == refused.String() })+1:]
	return slices.DeleteFunc(distinct(append(suggested(a, text), values...)), func(s setting) bool { return s.String() == refused.String() })
}

// suggested gives the values that an error names for an argument.
func suggested(a coverage.Argument, text string) []setting {
	text = requestLine.ReplaceAllString(text, "")
	listed := slices.DeleteFunc(listedIn(text), func(value string) bool { return value == a.Name() })
	return settings(a, shaped(a, append(listed, byKind("", text, false)...)))
}

// reduce takes the optional settings out of a seed's resource where it can, since each
// is to be tried by itself.
func (s *search) reduce(v *Variant) *Variant {
	subject := v.seed[0]
	var variants []*Variant
	var removals []setting
	for _, path := range s.optional(subject) {
		removals, variants = append(removals, setting{path: path}), append(variants, &Variant{seed: v.seed.with(subject.address(), setting{path: path})})
	}
	if len(variants) == 0 || !s.try(variants...) {
		return v
	}
	var possible []setting
	for i, tried := range variants {
		if tried.Outcome.Imported {
			possible = append(possible, removals[i])
		}
	}
	// Either of two settings may do, so what cannot go together goes in halves.
	for parts := [][]setting{possible}; len(parts) > 0; parts = parts[1:] {
		if len(parts[0]) == 0 {
			continue
		}
		smaller := &Variant{seed: v.seed.with(subject.address(), parts[0]...)}
		if s.try(smaller) && smaller.Outcome.Imported {
			v = smaller
		} else if half := len(parts[0]) / 2; half > 0 {
			parts = append(parts, parts[0][:half], parts[0][half:])
		}
	}
	return v
}

// makeDeletable switches on what the error of a destroy speaks of.
func (s *search) makeDeletable(v *Variant) *Variant {
	subject := v.seed[0]
	for _, a := range coverage.Members(s.schemaOf(subject), "") {
		if v.Outcome.Undeleted == "" || a.Attribute == nil || typeOf(a.Attribute) != cty.Bool || !mentions(v.Outcome.Undeleted, a.Name()) {
			continue
		}
		flipped := &Variant{seed: v.seed.with(subject.address(), setting{path: a.Path, text: opposite(v.Outcome.Values[a.Path])})}
		if s.try(flipped) && flipped.Outcome.Imported && flipped.Outcome.Undeleted == "" {
			return flipped
		}
	}
	return v
}

func opposite(value string) string {
	if value == "true" {
		return "false"
	}
	return "true"
}

// canShare reports whether two copies of a seed make two objects. Some types stand for
// a setting of which a server has only one.
func (s *search) canShare(of seed) bool {
	a, b := &Variant{seed: of}, &Variant{seed: of}
	return s.try(a, b) && a.Outcome.Imported && b.Outcome.Imported && a.Outcome.Object != b.Outcome.Object
}
