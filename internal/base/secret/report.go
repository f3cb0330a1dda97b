package secret

import (
	"encoding/json"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// ScrubScenario masks the secrets in all values and free text of a result.
// Addresses and paths are left as they are: they hold no sensitive value, and
// fingerprints depend on them.
func (s *Set) ScrubScenario(scenario *result.Scenario) {
	texts := []*string{&scenario.Reason}
	for i := range scenario.Notes {
		texts = append(texts, &scenario.Notes[i])
	}
	for i := range scenario.Resources {
		texts = append(texts, &scenario.Resources[i].Reason)
	}
	for i := range scenario.Leftovers {
		texts = append(texts, &scenario.Leftovers[i].ID, &scenario.Leftovers[i].Reason)
	}
	for i := range scenario.Findings {
		f := &scenario.Findings[i]
		texts = append(texts, &f.Summary, &f.Detail, &f.Help)
		if f.Crash != nil {
			texts = append(texts, &f.Crash.Message, &f.Crash.Stack)
		}
		if f.Advice != nil {
			texts = append(texts, s.adviceTexts(f.Advice)...)
		}
		for j := range f.Attributes {
			if a := &f.Attributes[j]; s.inJSON(a.Before) || s.inJSON(a.After) {
				a.Before, a.After, a.Sensitive = nil, nil, true
			}
		}
	}
	for _, text := range texts {
		*text = s.Scrub(*text)
	}
}

// adviceTexts lists the texts of some advice. It drops edits that hold a secret,
// since a program would write the mask into the user's file.
func (s *Set) adviceTexts(advice *result.Advice) []*string {
	if slices.ContainsFunc(advice.Edits.Items(), func(edit result.Edit) bool { return s.In(edit.NewText) }) {
		advice.Edits = result.List[result.Edit]{}
	}
	texts := []*string{&advice.Summary, &advice.Diff, &advice.StopReason, &advice.Expect}
	for i := range advice.Variables.Items() {
		texts = append(texts, &advice.Variables.Items()[i].Value)
	}
	for i := range advice.Cautions.Items() {
		texts = append(texts, &advice.Cautions.Items()[i])
	}
	return texts
}

func (s *Set) inJSON(raw json.RawMessage) bool {
	var value any
	if json.Unmarshal(raw, &value) != nil {
		return false
	}
	isKeyword := value == nil || value == true || value == false
	return s.inValue(value) || !isKeyword && s.In(string(raw))
}

func (s *Set) inValue(value any) bool {
	text, _ := value.(string)
	return s.In(text) || slices.ContainsFunc(elements(value), s.inValue)
}
