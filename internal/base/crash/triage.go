package crash

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// Triage explains the crashes in any number of logs. The zero value is ready.
type Triage struct {
	names    []string
	engines  []string
	versions versions
	groups   groups
	notes    []string
}

// Add reads one log to its end. After an error, the log is not part of the report.
func (t *Triage) Add(name string, r io.Reader) error {
	log, err := Scan(name, r)
	if err != nil {
		return err
	}
	t.names = append(t.names, name)
	if log.Engine != "" {
		t.engines = union(t.engines, []string{log.Engine}, 2)
	}
	if t.versions == nil {
		t.versions = versions{}
	}
	for source, version := range log.Providers {
		t.versions.note(source, version)
	}
	for _, g := range log.groups.list {
		t.groups.merge(g.scrubbed())
	}
	t.groups.omitted += log.groups.omitted
	t.notes = append(t.notes, log.notes(name)...)
	return nil
}

func (g group) scrubbed() group {
	c := &g.crash
	for _, text := range []*string{&c.Message, &c.Stack, &c.Function, &c.File} {
		*text = Scrub(*text)
	}
	for _, list := range [][]string{c.Candidates, c.Bystanders, g.variants} {
		for i := range list {
			list[i] = Scrub(list[i])
		}
	}
	return g
}

func (l Log) notes(name string) (notes []string) {
	switch {
	case l.empty:
		return []string{name + " is empty."}
	case slices.ContainsFunc(l.Crashes, func(c result.Crash) bool { return c.Stack != "" }):
		return nil
	case len(l.Crashes) == 0:
		notes = append(notes, name+" holds no crash.")
	}
	for _, link := range l.links {
		notes = append(notes, fmt.Sprintf("%s links to %s, which was not fetched. If that is the log, download it and triage it.", name, Scrub(link)))
	}
	return notes
}

// Report returns a finished report with one scenario for all the logs. No
// finding names a resource, since a log does not tell which one was at fault.
func (t *Triage) Report() *result.Report {
	s := result.Scenario{Name: fmt.Sprintf("%d logs", len(t.names)), Providers: t.versions.providers(), Notes: slices.Clone(t.notes)}
	if len(t.names) == 1 {
		s.Name = t.names[0]
	}
	if len(t.engines) == 1 {
		s.Engine = t.engines[0]
	}
	for _, g := range t.groups.list {
		f := Finding(g.crash, stageOf(g.crash), "")
		f.Detail = g.detail()
		s.Findings = append(s.Findings, f)
	}
	if len(s.Findings) == 0 {
		s.Reason = "no crash was found"
		s.Notes = append(s.Notes, "If something did crash, its output is missing here. "+captureAdvice)
	}
	if t.groups.omitted > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("Only the first %d distinct crashes are shown; %d more reports were left out.", maxGroups, t.groups.omitted))
	}
	report := &result.Report{Command: result.CommandTriage, Scenarios: []result.Scenario{s}}
	report.Settle()
	return report
}

// detail says what the logs lack, and how the repetitions differ.
func (g group) detail() string {
	var lines []string
	c := g.crash
	if c.Stack == "" {
		lines = append(lines, "The log holds no stack.")
	}
	switch {
	case c.Provider == "":
		lines = append(lines, "The log does not name the program that crashed. One written with TF_LOG=debug does.")
	case c.Version == "":
		lines = append(lines, `The log does not tell the version of `+c.Provider+`. Run "terraform version" or "tofu version" in the same folder.`)
	}
	if g.count > len(c.Seen) && len(c.Seen) == maxSeen {
		lines = append(lines, fmt.Sprintf("It appears %d times; the first %d places are listed.", g.count, maxSeen))
	}
	for _, variant := range g.variants {
		lines = append(lines, "Also seen with "+variant)
	}
	return strings.Join(lines, "\n")
}

// stageOf is empty for a call, such as a read, that many stages make.
func stageOf(c result.Crash) result.Stage {
	switch {
	case strings.HasPrefix(c.Call, "Validate"), c.Call == "PrepareProviderConfig":
		return result.StageValidate
	case strings.HasPrefix(c.Call, "Import"):
		return result.StageImport
	case strings.HasPrefix(c.Call, "Upgrade"):
		return result.StageUpgrade
	case !strings.HasPrefix(c.Call, "Apply"):
		return ""
	case strings.Contains(c.Stack, ").DeleteResource("), strings.Contains(c.Stack, "Resource).delete("):
		return result.StageDestroy
	}
	return result.StageApply
}
