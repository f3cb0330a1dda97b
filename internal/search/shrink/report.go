package shrink

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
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
	// Releases has those of Providers that are not local builds.
	Releases map[string]string
	Fixture  Fixture
	// Earlier, if set, is a main.tf to apply before the fixture's own.
	Earlier []byte
	// ImportID is the ID by which the resource was imported, and ImportForm how it is made, if they are known.
	ImportID   string
	ImportForm importid.Form
	// Test, if set, adds a regression test. The fixture's resources must all be in main.tf.
	Test     *Test
	Recorded bool
	Notes    []string
}

// Write writes the fixture, REPORT.md and any test into dir.
func (r Report) Write(dir string) error {
	if r.Test != nil {
		source, err := r.testSource()
		if err != nil {
			return fmt.Errorf("writing the regression test of %s: %w", r.Test.Type, err)
		} else if err := (Fixture{r.testFile(): {Data: source}}).Write(dir); err != nil {
			return err
		}
	}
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
	if f.Declared != nil {
		section("Source", "The declaration is at "+span(fmt.Sprintf("%s:%d", f.Declared.File, f.Declared.Line))+".")
	}
	if r.Test != nil {
		section("Regression test", r.testNotes()...)
	}
	again := span("tfroundtrip run "+FixtureDir+r.providerFlags(r.builds())) + " takes these steps, and destroys what it made."
	if r.Earlier != nil {
		again = "`tfroundtrip run` does not take these steps, since it applies only once."
	}
	if r.Recorded {
		command := "tfroundtrip run " + RecordingDir + r.providerFlags(slices.Sorted(maps.Keys(r.Providers)))
		again += " " + span(command) + " shows the fault from recorded answers, with no account."
	}
	if len(r.builds()) > 0 {
		again += " The fault was seen in a local build: BUILD is its path. For the plain steps, name its folder in `dev_overrides`."
	}
	section("Notes", append([]string{again}, r.Notes...)...)
	return out.String()
}

// builds lists the providers that are local builds.
func (r Report) builds() []string {
	return slices.Sorted(maps.Keys(lo.OmitByKeys(r.Providers, lo.Keys(r.Releases))))
}

func (r Report) providerFlags(sources []string) (flags string) {
	for _, source := range sources {
		flags += " --provider " + source + "=" + cmp.Or(r.Releases[source], "BUILD")
	}
	return flags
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
		lines = append(lines, r.importSteps(engine)...)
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
	paragraphs := []string{setUp, block("sh", strings.Join(lines, "\n"))}
	if f.Stage == result.StageImport && r.ImportForm == "" && r.ImportID == "" {
		paragraphs = append(paragraphs, "No import succeeded, so the `id` attribute is taken for the ID. Change that if the type's documentation gives another.")
	}
	return paragraphs
}

// plainID matches an ID that the console prints with no escapes.
var plainID = regexp.MustCompile(`^[\w./:,|=@+-]*$`)

// importSteps takes the ID from the state, since an object that is created again may get another.
func (r Report) importSteps(engine string) []string {
	resource, form := cmp.Or(r.Finding.Resource, "ADDRESS"), r.ImportForm
	addr := quoted(resource)
	if form == "" && r.ImportID == "" {
		form = importid.OwnID
	}
	var first string
	switch {
	case form == importid.Identity:
		return []string{
			engine + " show -json # has the identity of " + resource, engine + " state rm " + addr,
			"# Add an import block with that identity.", engine + " plan",
		}
	case strings.HasPrefix(resource, "module.") || form == "":
		// The console cannot see inside a module.
		first = "id=" + quoted(r.ImportID) + " # if yours differs, see: " + engine + " state show " + addr
	default:
		var template strings.Builder
		names := form.Attributes()
		for i, text := range selfAttribute.Split(string(form), -1) {
			literal := hclwrite.TokensForValue(cty.StringVal(text)).Bytes()
			template.Write(literal[1 : len(literal)-1])
			if i < len(names) {
				template.WriteString("${" + resource + "." + names[i] + "}")
			}
		}
		value, decode := `"`+template.String()+`"`, ""
		if !plainID.MatchString(r.ImportID) {
			value, decode = "base64encode(nonsensitive(sensitive("+value+")))", " | base64 -d"
		}
		first = "id=$(printf '%s\\n' " + quoted(value) + " | " + engine + ` console | tr -d '"'` + decode + ")"
	}
	return []string{first, engine + " state rm " + addr, engine + " import " + addr + ` "$id"`, engine + " plan"}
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

// changes gives the finding's summary and its attributes.
func (r Report) changes() string {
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
	return strings.Join(lines, "\n")
}

func (r Report) actual() string {
	f := r.Finding
	lines := []string{r.changes()}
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
