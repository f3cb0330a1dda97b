package audit

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// groupSize values are set at once. About one in six is refused or faulty, so a
	// larger group would seldom pass.
	groupSize = 6
	// The search for a value of one argument ends after maxRefusals, or once maxRepeats of them
	// have told nothing new. A block may need one more setting after each.
	maxRefusals = 10
	maxRepeats  = 3
)

// argument is the state of the search for one argument.
type argument struct {
	coverage.Argument
	entry result.ArgumentCoverage
	// queue has the values still to try, of which wanted more should be judged.
	queue  []change
	wanted int
	// refusals has the shape of each error.
	refusals []string
	// busy is set while a value is being tried.
	busy  bool
	tried map[string]bool
	// accepted is the first value with which the resource was imported, and known has
	// the arguments that then changed.
	accepted *change
	known    []string
}

func (a *argument) givenUp() bool {
	return len(a.refusals) >= maxRefusals || len(a.refusals)-len(lo.Uniq(a.refusals)) >= maxRepeats
}

// change gives one argument a value. Any further settings make room for it.
type change struct {
	of       *argument
	settings []setting
}

// mode is a way to try a value.
type mode int

const (
	creating mode = iota
	emptying
	updating
)

// trial is some changes of the base, made at once.
type trial struct {
	changes []change
	mode    mode
	alone   bool
	// repeats is set to see a finding again in a small run, which has only other such trials.
	repeats bool
	// source is set, in the place of changes, for the configuration of one of the provider's tests.
	source string
}

func (t trial) of(changes ...change) trial { return trial{changes: changes, mode: t.mode} }

// prepare queues the values of each argument that the base does not set.
func (s *search) prepare() {
	for _, a := range s.arguments {
		given, isGiven := s.given.For(s.typ, a.Path)
		if isGiven && len(given) == 0 && a.entry.Status == result.ArgumentUntried {
			a.entry.Reason = "the values file leaves it out"
		}
		if isGiven && len(given) == 0 || !isGiven && (a.Required || a.entry.Status != result.ArgumentUntried) {
			continue
		}
		for _, value := range s.values(s.typ, a.Argument) {
			if text := strings.Trim(value.text, `"`); a.Block != nil || text != s.base.Outcome.Values[a.Path] && text != "[]" && text != "{}" {
				a.queue = append(a.queue, change{a, []setting{s.uniqueName(a, value)}})
			}
		}
		a.wanted = max(len(given), 1)
		if a.Attribute == nil {
			continue
		}
		// The default of a nested switch is not known, and one spelling may hide what another shows.
		description := a.Attribute.Description + s.examples.describe(s.typ, a.Name())
		if t := typeOf(a.Attribute); t == cty.Bool && a.Parent() != "" || t == cty.String && (duration.name.MatchString(a.Name()) || len(listedIn(description)) > 1) {
			a.wanted = max(a.wanted, 2)
		} else if t == cty.Bool && !isGiven {
			a.queue = []change{{a, []setting{{path: a.Path, text: opposite(s.base.Outcome.Values[a.Path])}}}}
		}
	}
}

func (s *search) uniqueName(a *argument, value setting) setting {
	if value.text == `"sample"` && (namesObject(s.typ, a.Path) || strings.HasSuffix(a.Path, "_id") || strings.HasSuffix(a.Path, "_name")) {
		value.text = `"sample` + nameMark + `"`
	}
	return value
}

// vary tries values until each argument has had enough, then the provider's tests, empty values and updates.
func (s *search) vary() {
	s.prepare()
	s.work(nil)
	s.runTests()
	var emptied, updated []change
	for _, a := range s.arguments {
		if a.accepted == nil || a.entry.Status != result.ArgumentVerified || a.Parent() != "" || len(a.accepted.settings) > 1 {
			continue
		}
		// An empty text where there is a default asks for that default, and is no test.
		if text := empty(a.Argument); text != "" && !isAddress(a.Name()) && (text != `""` || s.base.Outcome.Values[a.Path] == "") {
			emptied = append(emptied, change{a, []setting{{path: a.Path, text: text}}})
		}
		updated = append(updated, *a.accepted)
	}
	if slices.ContainsFunc(s.base.Outcome.Findings, func(f result.Finding) bool { return f.Stage == result.StageReplan && f.Kind == result.KindReplace }) {
		updated = nil
	}
	s.work(append(s.grouped(emptied, emptying, 2*groupSize), s.grouped(updated, updating, 2*groupSize)...))
	// What is left showed only with several values at once.
	slices.SortStableFunc(s.suspects, func(a, b suspect) int { return len(a.changes) - len(b.changes) })
	for _, suspect := range s.suspects {
		suspect.alone = true
		if !s.explained(suspect.findings) {
			s.work([]trial{suspect.trial})
		}
	}
}

// grouped puts together changes in one block. Nested blocks often exclude each other,
// so each goes by itself.
func (s *search) grouped(changes []change, how mode, size int) (trials []trial) {
	if s.shuffle != 0 {
		rand.New(rand.NewPCG(s.shuffle, 0)).Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
	}
	open := map[string]int{}
	for _, c := range changes {
		single := c.of.Block != nil || len(c.settings) > 1 || how == creating && len(c.of.refusals) > 0
		if i, ok := open[c.of.Parent()]; ok && !single && len(trials[i].changes) < size {
			trials[i].changes = append(trials[i].changes, c)
			continue
		} else if !single {
			open[c.of.Parent()] = len(trials)
		}
		trials = append(trials, trial{changes: []change{c}, mode: how})
	}
	return trials
}

// work runs trials and those that follow from them, with the next value of each idle argument.
func (s *search) work(trials []trial) {
	for {
		var ready []change
		for _, a := range s.arguments {
			a.queue = slices.DeleteFunc(a.queue, func(c change) bool { return a.tried[c.String()] })
			parent := s.argument(a.Parent())
			if a.busy || len(a.queue) == 0 || a.wanted == 0 || a.givenUp() || parent != nil && parent.accepted == nil && !s.base.seed[0].has(parent.Path) {
				continue
			}
			a.busy, a.tried[a.queue[0].String()], ready = true, true, append(ready, a.queue[0])
		}
		trials = append(trials, s.grouped(ready, creating, groupSize)...)
		variants := make([]*Variant, len(trials))
		for i, t := range trials {
			variants[i] = s.variant(t)
		}
		if len(trials) == 0 || !s.try(variants...) {
			return
		}
		var next []trial
		for i, t := range trials {
			next = append(next, s.settle(t, variants[i])...)
		}
		trials = next
	}
}

func (c change) String() (text string) {
	for _, s := range c.settings {
		text += s.path + " = " + cmp.Or(s.String(), "null") + "\n"
	}
	return text
}

// around lists the blocks that must be added to the base for a change, the outermost first.
func (s *search) around(c change) (blocks []*argument) {
	for a := s.argument(c.of.Parent()); a != nil && a.accepted != nil; a = s.argument(a.Parent()) {
		blocks = append([]*argument{a}, blocks...)
	}
	return blocks
}

func (s *search) variant(t trial) *Variant {
	var all []setting
	for _, a := range s.around(t.changes[0]) {
		all = append(all, a.accepted.settings...)
	}
	for _, c := range t.changes {
		all = append(all, c.settings...)
	}
	v := &Variant{seed: s.base.seed.with(s.base.seed[0].address(), all...), alone: t.alone}
	if t.repeats {
		// This puts it in the runs of the second size.
		v.misses = 1
	}
	if t.mode == updating {
		v.earlier = s.base.seed
	}
	return v
}
