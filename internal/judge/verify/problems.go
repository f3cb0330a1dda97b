package verify

import (
	"regexp"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const brokenProtocol = "the provider broke the rules of the plugin protocol"

// reportProtocolFaults records the protocol faults as findings, and returns the other problems.
func (t *Tally) reportProtocolFaults(stage result.Stage, problems []plan.Problem) (rest []plan.Problem) {
	reported := map[string]bool{}
	for _, p := range problems {
		if p.Resource == "" {
			p.Resource = subjectOf(p.Detail)
		}
		switch {
		case !p.BrokenProtocol:
			rest = append(rest, p)
		case !reported[p.Resource]:
			reported[p.Resource] = true
			t.Add(result.Finding{
				Kind: result.KindProviderError, Severity: result.Error, Stage: stage, Resource: p.Resource, Summary: brokenProtocol, Detail: p.Text(),
			})
			if p.Resource != "" {
				t.Block(p.Resource, "the provider broke the protocol on it")
				t.MarkJudged(stage, p.Resource)
			}
		}
	}
	return rest
}

// subject finds the resource of a protocol fault, which the engine names only in its sentence.
var subject = regexp.MustCompile(`(?:applying changes to|expanding the plan for|planned (?:an|a non-\w+) (?:invalid )?value for|(?:value|object) (?:after apply )?for|while refreshing) ` +
	`((?:module\.[\w-]+(?:\[[^\]]+\])?\.)*[\w-]+\.[\w-]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?)`)

func subjectOf(detail string) string {
	if m := subject.FindStringSubmatch(detail); m != nil {
		return m[1]
	}
	return ""
}

// AddFaults records the crashes and the protocol faults of a run, and returns its other problems.
func (t *Tally) AddFaults(stage result.Stage, run plan.Run) []plan.Problem {
	t.AddCrashes(stage, run.Crashes)
	return t.reportProtocolFaults(stage, run.Problems)
}
