package report

import (
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// notice is a message that is not a finding, for the formats that are flat lists.
// Its strings are escaped by package inert.
type notice struct {
	// Level is "error", "warning" or "note".
	Level string
	Title string
	Text  string
}

// notices lists what was not verified or was left behind, and the notes. It
// holds an error whenever the run exits 1.
func (o Options) notices(r *result.Report) []notice {
	var notices []notice
	explained := false
	for i := range r.Scenarios {
		s := &r.Scenarios[i]
		v, name := o.scenarioView(r, s), runName(r, s)
		lines := texts(v.Reason)
		for _, u := range v.Unverified {
			lines = append(append(lines, u.Status+": "+u.Addresses), texts(u.Reason)...)
		}
		for _, l := range s.Leftovers {
			lines = append(lines, leftoverLine(l))
		}
		text := strings.Join(lines, "\n")
		switch {
		case s.Status == result.Errored:
			notices, explained = append(notices, notice{"error", name + " errored", text}), true
		case text == "":
		case s.Status == result.Skipped:
			notices = append(notices, notice{"warning", name + " was skipped", text})
		default:
			notices = append(notices, notice{"note", name + " has resources that were skipped", text})
		}
		if s.Flaky {
			notices = append(notices, notice{"warning", name + " is flaky", "Its result varied between attempts."})
		}
	}
	for _, note := range r.Notes {
		notices = append(notices, notice{"note", toolName, sentence(note)})
	}
	if r.Interrupted || r.ExitCode() == result.ExitUnverified && !explained {
		notices = append(notices, notice{"error", toolName, summarize(r).String()})
	}
	return notices
}

func texts(rows []row) []string {
	lines := make([]string, len(rows))
	for i, r := range rows {
		lines[i] = r.Text
	}
	return lines
}
