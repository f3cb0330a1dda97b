package report

import (
	"github.com/tfroundtrip/tfroundtrip/result"
)

// effectText says what a rehearsal saw.
func (o Options) effectText(e *result.Effect) string {
	verdict := string(e.Verdict)
	switch {
	case e.Verdict == result.EffectWrite:
		return verdict + wrapIfSet(": the provider tried to send ", o.list(e.Calls), "") + ". More calls may follow in a real apply."
	case e.Verdict == result.EffectStateOnly && e.Perpetual:
		return verdict + ": the provider sent only reads. The next plan shows the change again."
	case e.Verdict == result.EffectStateOnly:
		return verdict + ": the provider sent only reads, and the next plan is empty."
	}
	return withFullStop(join(": ", verdict, e.Reason))
}

// requestRows shows the body of each call of a write.
func requestRows(e *result.Effect) []row {
	var rows []row
	for i, body := range e.Bodies {
		if body == "" {
			continue
		}
		if i < len(e.Calls) {
			rows = append(rows, row{quiet, sentence(e.Calls[i])})
		}
		rows = append(rows, plainRows(body)...)
	}
	return rows
}

// effectName is empty for a finding that was not rehearsed.
func effectName(f result.Finding) string {
	if f.Effect == nil {
		return ""
	}
	return string(f.Effect.Verdict)
}

// effectWhy replaces "why it matters" of a drift, once a rehearsal has shown it.
func effectWhy(e *result.Effect) string {
	switch {
	case e.Verdict == result.EffectWrite:
		return "The first apply would change the real object."
	case e.Verdict == result.EffectStateOnly && e.Perpetual:
		return "An apply would leave the real object as it is, but every plan would show this change."
	case e.Verdict == result.EffectStateOnly:
		return "An apply would change only the state, and leave the real object as it is."
	}
	return "The first apply would update the resource, and may or may not change the real object."
}
