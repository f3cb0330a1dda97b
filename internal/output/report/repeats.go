package report

import "slices"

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
	shown := slices.Clone(views)
	for i, c := range views {
		shown[i].Why = e.once(c.Why)
		if i > 0 && c.Todo == views[i-1].Todo && c.Todo != "" && len(c.Example)+len(c.Advice.Diff) == 0 {
			shown[i].Todo = "As above."
		}
	}
	return shown
}
