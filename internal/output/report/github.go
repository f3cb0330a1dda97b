package report

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	githubLevels    = map[level]string{levelError: "error", levelWarning: "warning", levelNote: "notice"}
)

// renderGitHub writes workflow commands that annotate the user's files. GitHub
// shows only the first few of a step, so leftovers and errored scenarios lead,
// and expected and unchanged findings are left out unless verbose.
func renderGitHub(r *result.Report, opts Options) string {
	var b strings.Builder
	annotate := func(l level, title string, at *result.Location, message string) {
		properties := "title=" + propertyEscapes.Replace(title)
		if at != nil && at.File != "" {
			properties += ",file=" + propertyEscapes.Replace(inert.Line(at.File))
			if at.Line > 0 {
				properties += ",line=" + strconv.Itoa(at.Line)
			}
		}
		b.WriteString("::" + githubLevels[l] + " " + properties + "::" + messageEscapes.Replace(cmp.Or(message, title)) + "\n")
	}
	annotateFinding := func(f *result.Finding, title, message string) {
		l := levelNote
		switch {
		case failsRun(r, f):
			l = levelError
		case f.Change == result.Fixed:
		case f.Expected != "" || f.Change == result.Unchanged:
			if !opts.Verbose {
				return
			}
		case r.Bisect == nil:
			l = levelWarning
		}
		annotate(l, title, sourceOf(f), message)
	}
	s := summarize(r)
	if s.Answer != "" {
		annotate(levelNote, toolName, nil, s.Answer)
	}
	// An audit has many types that it could not reach, which must not hide what it found.
	for _, g := range opts.groupViews(r) {
		annotateFinding(g.Finding, g.Label+": "+g.Title+" ("+g.Size+")", opts.groupText(g))
	}
	views := worstFirst(opts.scenarioViews(r))
	for _, n := range notices(r, views) {
		annotate(n.Level, n.Title, nil, n.Text)
	}
	for _, v := range views {
		for _, c := range append(v.Full, v.Brief...) {
			annotateFinding(c.Finding, v.RunName+": "+c.Label+": "+c.Title, opts.bodyText(c))
		}
	}
	b.WriteString(s.String() + "\n")
	return b.String()
}
