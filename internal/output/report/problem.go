package report

import (
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// problem is news that is not a finding, for the formats that are flat lists.
// Its strings are inert.
type problem struct {
	// Level is "error", "warning" or "note".
	Level string
	Title string
	Text  string
}

// problems lists what was not verified or was left behind, and the notes. It
// holds an error whenever the run exits 1.
func (o Options) problems(r *result.Report) []problem {
	var problems []problem
	explained := false
	for i := range r.Scenarios {
		s := &r.Scenarios[i]
		v, name := o.view(r, s), runName(r, s)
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
			problems, explained = append(problems, problem{"error", name + " errored", text}), true
		case text == "":
		case s.Status == result.Skipped:
			problems = append(problems, problem{"warning", name + " was skipped", text})
		default:
			problems = append(problems, problem{"note", name + " has resources that were skipped", text})
		}
		if s.Flaky {
			problems = append(problems, problem{"warning", name + " is flaky", "Its result varied between attempts."})
		}
	}
	for _, note := range r.Notes {
		problems = append(problems, problem{"note", toolName, sentence(note)})
	}
	if r.Interrupted || r.ExitCode() == result.ExitUnverified && !explained {
		problems = append(problems, problem{"error", toolName, summarize(r).String()})
	}
	return problems
}

func texts(rows []row) []string {
	lines := make([]string, len(rows))
	for i, r := range rows {
		lines[i] = r.Text
	}
	return lines
}
