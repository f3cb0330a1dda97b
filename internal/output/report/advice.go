package report

import (
	"github.com/tfroundtrip/tfroundtrip/result"
)

// editConfirmed does not call the edit right, since the live value may itself be wrong.
const editConfirmed = "With this edit, the plan leaves the resource as it is."

const expectHint = "If the change is meant, accept it in scenario.hcl:"

var classLabels = map[result.AdviceClass]string{
	result.Fills:     " (fills in a live value)",
	result.Overrides: " (overrides what you wrote)",
	result.Ignores:   " (only ignores the change)",
	result.Moves:     " (keeps the object)",
}

// adviceView is what every format says about advice.
type adviceView struct {
	// Facts are the advice itself, and then its cautions.
	Facts []fact
	Diff  []row
	// Expect is the block that accepts the finding, to show below expectHint.
	Expect []row
}

// hasEdit reports whether a plan was made with the advice's diff and edits.
func hasEdit(advice *result.Advice) bool {
	return advice != nil && (advice.Found || advice.Class != "")
}

func (o Options) adviceView(advice *result.Advice) adviceView {
	v := adviceView{Expect: plainRows(advice.Expect)}
	text := withFullStop(advice.Summary)
	if advice.Found {
		text = join(" ", text, editConfirmed)
	}
	if advice.Incomplete {
		text = join(" ", text, withFullStop(join(": ", "The search stopped early", advice.StopReason)))
	}
	if hasEdit(advice) {
		text = join(" ", text, wrapIfSet("The diff's paths start from ", advice.DiffRoot, " (git apply needs that folder)."))
		v.Diff = o.shorten(diffRows(advice.Diff), 4*shortBlock, shortMessage)
	}
	label := "Advice"
	if advice.Workaround && hasEdit(advice) {
		label = "Workaround"
	}
	v.Facts = addFact(v.Facts, label+classLabels[advice.Class], text)
	for _, caution := range advice.Cautions {
		v.Facts = addFact(v.Facts, "Caution", caution)
	}
	return v
}
