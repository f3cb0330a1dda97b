package report

import (
	"encoding/json"
	"flag"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gmtext "github.com/yuin/goldmark/text"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func init() {
	// A later -rapid.seed on the command line still wins.
	_ = flag.Set("rapid.seed", "1")
}

var awkwardTexts = []string{
	"<script>alert(1)</script>", `"><img src=x onerror=alert(1)>`, "</details>", "<!--", "a|b", `a\|b`, "]]>", "`", "```", "a`b``c", "~~~",
	"@mention", "`@mention", "#12", "[a](https://example.com)", "www.example.com", "**bold**", "# title", "---", "1. one", "&amp;", `\`,
	"::error::x", "\n::error file=a::x", "\n  ::stop-commands::x", "\r::add-mask::x", "x ##[error]y", "##vso[task.complete]", ":", "%0A::error::x",
	"\x1b[2J", "\x1b]0;title\a", "\u009b31m", "\u202e", "\x00", "\xff", "\ufffe", "{0}", strings.Repeat("word ", 17) + "::error::x",
}

// filledWith has text in every field that a user, a provider or a log can fill.
func filledWith(text string) *result.Report {
	r := nightly()
	r.Scenarios = slices.Concat(r.Scenarios, upgraded().Scenarios, onTwoEngines().Scenarios, triaged().Scenarios, estate().Scenarios,
		inventoried().Scenarios)
	r.Upgrade = upgraded().Upgrade
	r.Scenarios[0].Notes, r.Scenarios[0].UnrelatedChanges = []string{""}, []string{""}
	var fill func(v reflect.Value, name string)
	fill = func(v reflect.Value, name string) {
		switch value := v.Interface().(type) {
		case string:
			if name != "Expected" || value != "" {
				v.SetString(text)
			}
		case json.RawMessage:
			v.SetBytes([]byte(jsonString(text + name)))
		case map[string]string:
			v.Set(reflect.ValueOf(map[string]string{text: text}))
		default:
			eachPart(v, fill)
		}
	}
	fill(reflect.ValueOf(r).Elem(), "")
	r.FormatVersion = ""
	r.Scenarios[1].Engine += "2"
	r.Settle()
	return r
}

func eachPart(v reflect.Value, visit func(part reflect.Value, name string)) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			visit(v.Elem(), "")
		}
	case reflect.Slice:
		for i := range v.Len() {
			visit(v.Index(i), "")
		}
	case reflect.Struct:
		for field, part := range v.Fields() {
			visit(part, field.Name)
		}
	}
}

var (
	control      = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{202e}]`)
	ciCommand    = regexp.MustCompile(`(?m)^\s*::|##\w*\[`)
	ourCommand   = regexp.MustCompile(`(?m)^::(error|warning|notice) title=[^:,\n]*(,file=[^:,\n]*(,line=\d+)?)?::`)
	ourHTMLBlock = regexp.MustCompile(`^(<details( open)?><summary>(Stack trace|Requests|<code>[^<>]*</code>)</summary>|</details>|<!-- Add the configuration.*-->)\n?$`)
	forgeLink    = regexp.MustCompile(`@|#\d|<`)
)

func checkInert(t testing.TB, r *result.Report, opts Options) {
	t.Helper()
	for _, format := range Formats() {
		document := rendered(t, format, r, opts)
		if !utf8.ValidString(document) || control.MatchString(document) {
			t.Errorf("%s holds a control character or broken UTF-8: %q", format, control.FindString(document))
		}
		switch format {
		case GitHub:
			document = ourCommand.ReplaceAllString(document, "annotation ")
		case Markdown:
			checkMarkdown(t, document)
		case HTML:
			checkHTML(t, document)
		}
		if at := ciCommand.FindStringIndex(document); at != nil {
			t.Errorf("%s holds a CI command: %.80q", format, document[at[0]:])
		}
	}
}

// checkMarkdown parses as a forge does, and wants only the markup that we write.
func checkMarkdown(t testing.TB, document string) {
	t.Helper()
	source := []byte(document)
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(gmtext.NewReader(source))
	_ = ast.Walk(root, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.CodeSpan:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			if text := n.Value(source); forgeLink.Match(text) || strings.ContainsAny(string(text), "`*") {
				t.Errorf("outside code: %q", text)
			}
		case *ast.HTMLBlock:
			if text := n.Lines().Value(source); !ourHTMLBlock.Match(text) {
				t.Errorf("HTML: %q", text)
			}
		case *ast.Heading:
			if n.Level == 1 {
				t.Errorf("a heading that is not ours: %q", n.Lines().Value(source))
			}
		case *ast.List:
			if n.IsOrdered() || n.Parent() != root {
				t.Errorf("a list that is not ours in:\n%s", document)
			}
		case *ast.Link, *ast.AutoLink, *ast.Image, *ast.RawHTML, *ast.ThematicBreak:
			t.Errorf("markup that is not ours: %s in %q", n.Kind(), n.Parent().Lines().Value(source))
		}
		return ast.WalkContinue, nil
	})
}

func checkHTML(t testing.TB, document string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(document))
	if err != nil {
		t.Fatal(err)
	}
	scripts := 0
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == "script" {
			scripts++
		}
		for _, a := range n.Attr {
			if a.Key == "src" || strings.HasPrefix(a.Key, "on") || a.Key == "href" && !strings.HasPrefix(a.Val, "#") {
				t.Errorf("<%s %s=%q> runs or fetches something", n.Data, a.Key, a.Val)
			}
		}
	}
	if scripts != 1 {
		t.Errorf("%d scripts, want only our own", scripts)
	}
}

func TestAwkwardTextStaysText(t *testing.T) {
	texts := awkwardTexts
	if testing.Short() {
		texts = []string{strings.Join(awkwardTexts, " ")}
	}
	for _, text := range texts {
		t.Run(jsonString(text), func(t *testing.T) {
			r := filledWith(text)
			checkInert(t, r, Options{})
			checkInert(t, r, Options{Verbose: true, Timings: true})
			r.Bisect = &result.Bisect{Provider: text, From: text, Candidates: []string{text}, Steps: []result.BisectStep{{Version: text, Reason: text}}}
			checkInert(t, r, Options{})
		})
	}
}

func TestMixturesOfAwkwardTextStayText(t *testing.T) {
	pieces := append([]string{" ", "\n", "(", ")", ".", "-", "=", "a", "#", "[", "_"}, awkwardTexts...)
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(rt, "pieces"), "")
		f := crashFinding()
		f.Resource, f.Summary, f.Detail, f.Help, f.Crash.Stack = text, text, text, text, text
		s := scenario(text, f)
		s.Status, s.Reason, s.Engine, s.Leftovers = result.Errored, text, text, []result.Leftover{{Address: text, ID: text}}
		checkInert(t, runOf(s), Options{})
		s.Status, s.Leftovers = "", nil
		checkInert(t, settled(result.Report{Command: "triage", Scenarios: []result.Scenario{s}}), Options{})
		if t.Failed() {
			rt.FailNow()
		}
	})
}

func TestAwkwardTextIsStillReadable(t *testing.T) {
	const text = "<script>|]]>`x`@mention"
	r := filledWith(text)
	var page strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(rendered(t, Markdown, r, Options{})), &page); err != nil {
		t.Fatal(err)
	}
	cell := "<td><code>" + html.EscapeString(text) + "</code></td>\n"
	wantAll(t, page.String(), strings.Repeat(cell, 4))
	wantAll(t, rendered(t, Text, r, Options{}), text)
	wantAll(t, rendered(t, HTML, r, Options{}), html.EscapeString(text))
	wantAll(t, parseJUnit(t, r).Suites[0].Testcases[0].Failure.Data, text)
	wantAll(t, *parseSARIF(t, r).Runs[0].Results[0].Message.Text, text)
}

func TestJSONKeepsAwkwardTextExactly(t *testing.T) {
	text := strings.ToValidUTF8(strings.Join(awkwardTexts, ""), "")
	var r result.Report
	if err := json.Unmarshal([]byte(rendered(t, JSON, runOf(scenario(text)), Options{})), &r); err != nil {
		t.Fatal(err)
	}
	if r.Scenarios[0].Name != text {
		t.Errorf("got %q, want %q", r.Scenarios[0].Name, text)
	}
}

func TestColourAddsOnlyColour(t *testing.T) {
	for name, r := range allSamples(t) {
		t.Run(name, func(t *testing.T) {
			coloured, bare := rendered(t, Text, r, Options{Color: true}), rendered(t, Text, r, Options{})
			trimmed := regexp.MustCompile(`(?m) +$`).ReplaceAllString(ansi.Strip(coloured), "")
			if coloured == bare || trimmed != bare {
				t.Errorf("with colour:\n%s\nwithout:\n%s", coloured, bare)
			}
		})
	}
}
