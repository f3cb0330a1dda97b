package secret

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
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
			if a := &f.Attributes[j]; s.inJSON(a.Path, a.Before) || s.inJSON(a.Path, a.After) {
				a.Before, a.After, a.Sensitive = nil, nil, true
			}
		}
	}
	for _, text := range texts {
		*text = s.Scrub(*text)
	}
}

// adviceTexts masks the code in some advice, and lists its sentences. It drops edits that
// hold a secret, since a program would write the mask into the user's file.
func (s *Set) adviceTexts(advice *result.Advice) []*string {
	if slices.ContainsFunc(advice.Edits, func(edit result.Edit) bool { return s.In(edit.NewText) }) {
		advice.Edits = nil
	}
	advice.Diff, advice.Expect = s.ScrubCode(advice.Diff), s.ScrubCode(advice.Expect)
	for i, variable := range advice.Variables {
		advice.Variables[i].Value = s.ScrubCode(variable.Value)
	}
	texts := []*string{&advice.Summary, &advice.StopReason}
	for i := range advice.Cautions {
		texts = append(texts, &advice.Cautions[i])
	}
	return texts
}

// lastName finds the last attribute or map key of a path.
var lastName = regexp.MustCompile(`([\w-]+)("\])?(\[\d+\])*$`)

func (s *Set) inJSON(path string, raw json.RawMessage) bool {
	var value any
	if jsonvalue.Unmarshal(raw, &value) != nil {
		return false
	}
	switch name := lastName.FindStringSubmatch(path); {
	case name == nil:
		return s.inValue("", value)
	case name[2] == "":
		return s.inArgument(name[1], value)
	default:
		return s.inValue(name[1], value)
	}
}
