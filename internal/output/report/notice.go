package report

import (
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// level grades a notice, in SARIF's words.
type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNote    level = "note"
)

// topic says what a notice is about. SARIF has a rule for each of the named ones.
type topic string

const (
	topicRemark       topic = ""
	topicNotVerified  topic = "not-verified"
	topicOtherChanges topic = "other-changes"
)

// notice is a message that is not a finding, for the formats that are flat lists.
// Its strings are escaped by package inert.
type notice struct {
	Level level
	Topic topic
	// Scenario is nil for a notice about the whole run.
	Scenario    *result.Scenario
	Title, Text string
}

// notices lists what was not verified or was left behind, the other changes, the
// searches and the notes. It holds an error whenever the run exits 1.
func notices(r *result.Report, views []scenarioView) []notice {
	var all []notice
	for _, v := range views {
		all = append(all, v.notices(r)...)
	}
	for _, note := range r.Notes {
		all = append(all, notice{Level: levelNote, Title: toolName, Text: sentence(note)})
	}
	explained := slices.ContainsFunc(all, func(n notice) bool { return n.Topic == topicNotVerified })
	if r.Interrupted || r.ExitCode() == result.ExitUnverified && !explained {
		all = append(all, notice{Level: levelError, Topic: topicNotVerified, Title: toolName, Text: summarize(r).String()})
	}
	return all
}

func (v scenarioView) notices(r *result.Report) []notice {
	var all []notice
	s := v.Scenario
	add := func(l level, t topic, title string, lines []string) {
		if len(lines) > 0 || t == topicNotVerified {
			all = append(all, notice{l, t, s, v.RunName + title, strings.Join(lines, "\n")})
		}
	}
	lines := texts(v.Reason)
	for _, u := range v.Unverified {
		lines = append(append(lines, u.Status+": "+u.Addresses), texts(u.Reason)...)
	}
	for _, l := range s.Leftovers {
		lines = append(lines, leftoverLine(l))
	}
	switch {
	case s.Status == result.Errored:
		add(levelError, topicNotVerified, " errored", lines)
	case nothingToCheck(s) && styleOf(r).skipsAreCommon:
		// Most root modules of a repository have nothing to import.
	case s.Status == result.Skipped:
		add(levelWarning, topicRemark, " was skipped", lines)
	default:
		add(levelNote, topicRemark, " has resources that were skipped", lines)
	}
	switch title := " has other changes"; {
	case otherChangesFail(r, s):
		add(levelError, topicOtherChanges, title, v.otherChangeLines())
	case len(v.Actions) > 0 && v.Actions[0].Destructive:
		add(levelWarning, topicOtherChanges, title, v.otherChangeLines())
	default:
		add(levelNote, topicOtherChanges, title, v.otherChangeLines())
	}
	add(levelNote, topicRemark, " was searched for existing objects", v.discoveryLines())
	if s.Flaky {
		add(levelWarning, topicRemark, " is flaky", []string{"Its result varied between attempts."})
	}
	return all
}
