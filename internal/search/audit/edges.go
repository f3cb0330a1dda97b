package audit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// maxListed bounds the values of one argument that are taken from its description.
const maxListed = 8

// freeText matches a value that does not look as if it had a syntax of its own.
var freeText = regexp.MustCompile(`^"[A-Za-z][\w .,-]*"$`)

// tryEdges tries the values that a stricter validator is most likely to refuse: short and long texts,
// small numbers, and all that a description lists.
func (s *search) tryEdges() {
	for _, a := range s.arguments {
		working, _ := s.base.seed[0].get(a.Path)
		if a.accepted != nil {
			working = a.accepted.settings[0]
		}
		if _, isGiven := s.given.For(s.typ, a.Path); isGiven || a.Attribute == nil || working.text == "" {
			continue
		}
		a.queue = nil
		for _, value := range settings(a.Argument, s.edges(a, working.text)) {
			if value.text != working.text {
				a.queue = append(a.queue, change{a, []setting{value}})
			}
		}
		a.wanted, a.refusals, a.busy = len(a.queue), nil, false
	}
	s.work(nil)
}

// edges lists values for an argument that is known to accept one.
func (s *search) edges(a *argument, working string) []string {
	listed := shaped(a.Argument, listedIn(a.Attribute.Description+"\n"+s.examples.describe(s.typ, a.Name())))
	switch {
	case slices.Contains(listed, working):
		return listed[:min(len(listed), maxListed)]
	case typeOf(a.Attribute) == cty.Number:
		return []string{"0", "1", "100"}
	case !freeText.MatchString(working) || len(references(working)) > 0:
		return nil
	case !strings.Contains(working, nameMark):
		return []string{`"a"`, quote(strings.Repeat("Some text, 123. ", 12) + "The end")}
	}
	// A name must stay unique, so it cannot be short. One that is optional can be empty.
	texts := []string{strings.Replace(working, nameMark, strings.Repeat("-Long_1", 5)+nameMark, 1)}
	if !a.Required {
		texts = append(texts, `""`)
	}
	return texts
}
