package checkout

import (
	"fmt"
	"go/ast"
	"regexp"
	"strings"
)

// Two marks stand for what only running a test would tell.
const (
	// Random ends a name that a test makes up.
	Random = "__NAME__"
	// Unknown takes the place of any other such text, as of an environment variable.
	Unknown = "__UNKNOWN__"
)

// The work is bounded for each function that is read and for the whole checkout. A step is
// a statement, an expression or bytesPerStep bytes of text that was put together.
const (
	stepsPerFunction = 500_000
	stepsPerCheckout = 100_000_000
	bytesPerStep     = 16
	maxDepth         = 500
	maxTextBytes     = 256 << 10
	maxKeptBytes     = 128 << 20
)

// Config is a Terraform configuration in a provider's Go tests.
type Config struct {
	Text string
	// Source is FILE:LINE of the test step, or of the declaration that no step uses.
	Source string
}

// Configs collects the distinct configurations of a checkout's tests. Its Read is a reader for Walk.
type Configs struct {
	All []Config

	seen        map[string]bool
	steps, kept int
}

// Incomplete reports whether the checkout was too large to be read to its end.
func (c *Configs) Incomplete() bool { return c.steps >= stepsPerCheckout || c.kept >= maxKeptBytes }

// Read follows each test of a folder to the Config of its steps. Then it takes the functions and
// constants of the test files that no test was seen to use.
func (c *Configs) Read(folder *Folder) {
	in := newInterpreter(folder, c.add)
	var tests, others []*ast.Ident
	for _, name := range in.names {
		switch {
		case !folder.IsTest(name):
		case strings.HasPrefix(name.Name, "Test"):
			tests = append(tests, name)
		default:
			others = append(others, name)
		}
	}
	for _, name := range append(tests, others...) {
		if in.used[name.Name] && !strings.HasPrefix(name.Name, "Test") || c.Incomplete() {
			continue
		}
		in.steps, in.randoms = 0, map[string]int{}
		result := in.global(name.Name)
		if result.function != nil {
			result = in.invoke(result, nil, false)
		}
		in.found(name, result)
		c.steps += in.steps
	}
}

// unknownLine matches a line where an argument's name, or more of the configuration, is not known.
var unknownLine = regexp.MustCompile(`(?m)^[ \t]*` + Unknown + `([ \t]*=.*[^{\[(\s])?[ \t]*$`)

func (c *Configs) add(config Config) {
	if !strings.Contains(config.Text, `resource "`) || c.seen[config.Text] || c.Incomplete() {
		return
	} else if c.seen == nil {
		c.seen = map[string]bool{}
	}
	c.seen[config.Text], c.kept = true, c.kept+len(config.Text)
	if strings.Contains(config.Text, Unknown) {
		// A part from another package is often joined to the first or last line.
		config.Text = strings.TrimSuffix(strings.TrimPrefix(unknownLine.ReplaceAllString(config.Text, ""), Unknown), Unknown)
	}
	c.All = append(c.All, config)
}

func (in *interpreter) found(at ast.Node, v value) {
	if v.known && in.steps < stepsPerFunction {
		file, line := in.folder.Position(at)
		in.add(Config{Text: v.text, Source: fmt.Sprintf("%s:%d", file, line)})
	}
}
