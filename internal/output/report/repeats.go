package report

import (
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// explanations remembers what a report has explained so far, so that it says each thing once.
type explanations map[string]bool

// once gives a text the first time, and "" after that.
func (e explanations) once(text string) string {
	if e[text] {
		return ""
	}
	e[text] = true
	return text
}

// withoutRepeats drops the explanations that the report has given already. A finding
// keeps its next step, unless the finding just above it has the same one.
func (e explanations) withoutRepeats(views []findingView) []findingView {
	shown, shownFor := slices.Clone(views), map[string]string{}
	for i, c := range views {
		shown[i].Why = e.once(c.Why)
		if i > 0 && c.Todo == views[i-1].Todo && c.Todo != "" && len(c.Example)+len(c.Advice.Diff) == 0 {
			shown[i].Todo = "As above."
		}
		// The engine refuses a block that was copied twice, so each is shown once.
		if c.Finding.Kind == result.KindDuplicate && len(c.Example) > 0 {
			if first := shownFor[c.Finding.Help]; first != "" {
				shown[i].Todo, shown[i].Example = "The blocks that are given for "+first+" mend this too.", nil
			} else {
				shownFor[c.Finding.Help] = inert.Line(c.Finding.Resource)
			}
		}
	}
	return shown
}
