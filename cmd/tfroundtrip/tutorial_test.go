package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// tutorialStep is a command of docs/tutorial.md, with the lines that the page shows below it.
type tutorialStep struct {
	command string
	shown   []string
}

// readTutorial returns the steps below one heading of level 2. An hcl block becomes
// a step that writes the file named in its first line, and a console block a step
// for each "$ " line.
func readTutorial(t *testing.T, heading string) []tutorialStep {
	t.Helper()
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	var steps []tutorialStep
	inPart := false
	for node := goldmark.DefaultParser().Parse(text.NewReader(page)).FirstChild(); node != nil; node = node.NextSibling() {
		content := strings.ReplaceAll(string(node.Lines().Value(page)), "\r\n", "\n")
		if h, ok := node.(*ast.Heading); ok && h.Level == 2 {
			inPart = strings.HasPrefix(content, heading)
		}
		block, ok := node.(*ast.FencedCodeBlock)
		if !ok || !inPart {
			continue
		}
		switch string(block.Language(page)) {
		case "hcl":
			name, _, _ := strings.Cut(strings.TrimPrefix(content, "# "), "\n")
			steps = append(steps, tutorialStep{command: fmt.Sprintf("cat >%s <<'END'\n%sEND", name, content)})
		case "console":
			for line := range strings.Lines(content) {
				if command, ok := strings.CutPrefix(line, "$ "); ok {
					steps = append(steps, tutorialStep{command: strings.TrimSpace(command)})
				} else {
					last := &steps[len(steps)-1]
					last.shown = append(last.shown, line)
				}
			}
		}
	}
	if len(steps) == 0 {
		t.Fatalf("the tutorial has no steps under %q", heading)
	}
	return steps
}

// pattern matches output that holds the shown lines in their order. Spacing does not
// count, and "…" stands for anything.
func (s tutorialStep) pattern() *regexp.Regexp {
	var lines []string
	for _, line := range s.shown {
		words := strings.Fields(regexp.QuoteMeta(line))
		lines = append(lines, strings.ReplaceAll(strings.Join(words, `\s+`), "…", ".*"))
	}
	return regexp.MustCompile("(?s)" + strings.Join(lines, ".*"))
}

var stepEnd = regexp.MustCompile(`(?s)(.*?)<<exit (\d+)>>\n`)

// runTutorial runs one part in one shell. A command must succeed, unless the page
// continues to show its exit status.
func runTutorial(t *testing.T, heading, provider, version string, env ...string) {
	t.Helper()
	steps := readTutorial(t, heading)
	var script strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&script, "%s\nstatus=$?; echo \"<<exit $status>>\"; (exit $status)\n", step.command)
	}
	shell := exec.Command("bash", "-c", script.String())
	shell.Dir, shell.Env = t.TempDir(), slices.Concat(env, tutorialEnv(t, provider, version))
	out, err := shell.CombinedOutput()
	results := stepEnd.FindAllStringSubmatch(string(out), -1)
	if len(results) != len(steps) {
		t.Fatalf("%d of %d steps ran: %v\n%s", len(results), len(steps), err, out)
	}
	for i, step := range steps {
		output, status := results[i][1], results[i][2]
		t.Logf("$ %s\n%s", step.command, output)
		if statusShown := i+1 < len(steps) && steps[i+1].command == "echo $?"; status != "0" && !statusShown {
			t.Fatalf("%q exited %s", step.command, status)
		}
		if !step.pattern().MatchString(output) {
			t.Fatalf("%q did not print what the page shows:\n%s", step.command, strings.Join(step.shown, ""))
		}
	}
}

// tutorialEnv is a machine with git and Terraform, whose registry is a folder with one provider.
func tutorialEnv(t *testing.T, source, version string) []string {
	t.Helper()
	home, engine := t.TempDir(), testenv.Engine(t, "terraform@1.15.5")
	provider := testenv.Provider(t, engine, source, version)
	mirror := filepath.Join(home, "mirror")
	link := filepath.Join(mirror, provider.Source.String(), version, runtime.GOOS+"_"+runtime.GOARCH)
	for _, err := range []error{
		os.MkdirAll(filepath.Dir(link), 0o755),
		os.Symlink(provider.Dir, link),
		os.WriteFile(filepath.Join(home, ".terraformrc"), fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n", mirror), 0o644),
		os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname = test\nemail = test@example.com\n"), 0o644),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	path := strings.Join([]string{filepath.Dir(binary), filepath.Dir(engine.Path), os.Getenv("PATH")}, string(os.PathListSeparator))
	return append(commandEnv(t, home), "PATH="+path, "CHECKPOINT_DISABLE=1", "TF_CLI_ARGS=-no-color")
}

func TestTutorialFixesAnImport(t *testing.T) {
	t.Parallel()
	runTutorial(t, "Part 1", "hashicorp/random", "3.9.0")
}
