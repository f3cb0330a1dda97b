package shrink

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// The names in the folder of a Report.
const (
	FixtureDir   = "fixture"
	RecordingDir = "recording"
	ReportFile   = "REPORT.md"
)

// Report is a bug report. No field may hold a secret.
type Report struct {
	Finding result.Finding
	// Engine and Providers are as in result.Scenario.
	Engine    string
	Providers map[string]string
	Fixture   Fixture
	// Earlier, if set, is a main.tf to apply before the fixture's own.
	Earlier []byte
	// ImportID is the ID by which the resource was imported, if that is known.
	ImportID string
	Recorded bool
	Notes    []string
}

// Write writes the fixture and REPORT.md into dir.
func (r Report) Write(dir string) error {
	if r.Earlier != nil {
		r.Fixture = maps.Clone(r.Fixture)
		r.Fixture["earlier.tf.txt"] = File{Data: r.Earlier}
	}
	return errors.Join(r.Fixture.Write(filepath.Join(dir, FixtureDir)), os.WriteFile(filepath.Join(dir, ReportFile), []byte(r.markdown()), 0o644))
}

func (r Report) markdown() string {
	f := r.Finding
	var out strings.Builder
	section := func(title string, paragraphs ...string) {
		out.WriteString("\n## " + title + "\n")
		for _, text := range paragraphs {
			if text != "" {
				out.WriteString("\n" + text + "\n")
			}
		}
	}
	title := []string{string(f.Kind)}
	if f.Resource != "" {
		title = append(title, "in", span(f.Resource))
	}
	if len(f.Paths) > 0 {
		title = append(title, "at", span(strings.Join(f.Paths, ", ")))
	}
	out.WriteString("# " + strings.Join(title, " ") + "\n")

	versions := []string{strings.Replace(r.Engine, "@", " ", 1)}
	for _, source := range slices.Sorted(maps.Keys(r.Providers)) {
		versions = append(versions, "provider "+source+" "+r.Providers[source])
	}
	section("Versions", block("text", strings.Join(versions, "\n")))
	section("Configuration", r.configuration()...)
	section("Steps to reproduce", r.steps()...)
	section("Expected behavior", r.expected())
	section("Actual behavior", block("text", r.actual()))
	again := "`tfroundtrip run " + FixtureDir + "` takes these steps, and destroys what it made."
	if r.Earlier != nil {
		again = "`tfroundtrip run` does not take these steps, since it applies only once."
	}
	if r.Recorded {
		command := "tfroundtrip run " + RecordingDir
		for _, source := range slices.Sorted(maps.Keys(r.Providers)) {
			command += " --provider " + source + "=" + r.Providers[source]
		}
		again += " " + span(command) + " shows the fault from recorded answers, with no account."
	}
	section("Notes", append([]string{again}, r.Notes...)...)
	return out.String()
}

func (r Report) configuration() (paragraphs []string) {
	for _, name := range r.Fixture.names() {
		switch data := r.Fixture[name].Data; {
		case name == tfconfig.LockFile || name == scenario.File && !strings.Contains(string(data), "{\n"):
		case name == scenario.File:
			paragraphs = append(paragraphs, span(name)+", which only tfroundtrip reads:", block("hcl", string(data)))
		case isHCL(name) || name == "earlier.tf.txt":
			paragraphs = append(paragraphs, span(name)+":", block("hcl", string(data)))
		default:
			paragraphs = append(paragraphs, span(name)+" is in the folder `"+FixtureDir+"`.")
		}
	}
	return paragraphs
}

func (r Report) steps() []string {
	f, rules := r.Finding, string(r.Fixture[scenario.File].Data)
	engine, _, _ := strings.Cut(r.Engine, "@")
	lines := []string{engine + " init"}
	has := func(blockType string) bool { return strings.Contains("\n"+rules, "\n"+blockType+" ") }
	if has("before_apply") {
		lines = append(lines, "# Do what the before_apply blocks of scenario.hcl do.")
	}
	if r.Earlier != nil {
		lines = append(lines, "mv main.tf later.tf.txt && cp earlier.tf.txt main.tf", engine+" apply", "mv later.tf.txt main.tf")
	}
	lines = append(lines, engine+" apply")
	if has("after_apply") && f.Stage != result.StageReplan {
		lines = append(lines, "# Do what the after_apply blocks of scenario.hcl do.")
	}
	switch f.Stage {
	case result.StageValidate, result.StageApply:
	case result.StageDestroy:
		lines = append(lines, engine+" destroy")
	case result.StageImport:
		addr, id := quoted(cmp.Or(f.Resource, "ADDRESS")), "ID"
		if r.ImportID != "" && !strings.Contains(r.ImportID, secret.Mask) {
			id = quoted(r.ImportID)
		}
		lines = append(lines, engine+" state show "+addr+" # if the ID is generated, take yours from here",
			engine+" state rm "+addr, engine+" import "+addr+" "+id, engine+" plan")
		if f.Kind == result.KindExclusive || f.Kind == result.KindInvalidState {
			lines = append(lines, "# Write the imported values of the attributes named below into the configuration.", engine+" plan")
		}
	default:
		lines = append(lines, engine+" plan")
	}
	setUp := ""
	if has("service") || strings.Contains(rules, "variables") {
		setUp = "Start the services and set the variables that `scenario.hcl` describes. Then:"
	}
	return []string{setUp, block("sh", strings.Join(lines, "\n"))}
}

func (r Report) expected() string {
	switch r.Finding.Kind {
	case result.KindDrift, result.KindReplace:
		return "The last plan shows no changes."
	case result.KindUndetectedChange:
		return "The last plan shows the change that was made outside Terraform."
	case result.KindStateMismatch:
		return "The imported state is the same as the applied one."
	case result.KindExclusive, result.KindInvalidState:
		return "The provider accepts, as configuration, the values that it imported."
	}
	return "Every step succeeds."
}

func (r Report) actual() string {
	f := r.Finding
	lines := []string{f.Summary}
	for _, a := range f.Attributes {
		change := cmp.Or(string(a.Before), "null") + " -> " + cmp.Or(string(a.After), "null")
		if a.Sensitive {
			change = secret.Mask
		} else if a.Unknown {
			change = cmp.Or(string(a.Before), "null") + " -> (known after apply)"
		}
		if a.ForcesReplacement {
			change += " # forces replacement"
		}
		lines = append(lines, fmt.Sprintf("  %s = %s", a.Path, change))
	}
	if f.Detail != "" {
		lines = append(lines, "", f.Detail)
	}
	if f.Crash != nil {
		lines = append(lines, "", cmp.Or(f.Crash.Stack, f.Crash.Message))
	}
	return strings.Join(lines, "\n")
}

// quoted makes a text one word of a shell's command.
func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// backticks gives a run of them, at least so long, that the text does not hold.
func backticks(text string, least int) string {
	run := strings.Repeat("`", least)
	for strings.Contains(text, run) {
		run += "`"
	}
	return run
}

func block(language, text string) string {
	fence := backticks(text, 3)
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

func span(text string) string {
	text, fence := strings.Join(strings.Fields(text), " "), backticks(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
