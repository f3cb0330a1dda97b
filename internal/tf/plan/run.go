package plan

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/base/list"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Run is the outcome of one engine command. Its texts may hold secrets.
type Run struct {
	// ExpectEmpty is that of the Request.
	ExpectEmpty bool `json:",omitempty"`
	Failed      bool
	// File is the saved plan, good until the next run. It is empty when the engine
	// stopped before planning, as it does on an invalid block.
	File   string
	Events []Event
	// Problems are the errors that no crash caused.
	Problems []Problem
	Crashes  []Crash
}

// Event is a step in the life of one resource instance.
type Event struct {
	// Type is, for example, "planned_change", "apply_start" or "apply_complete".
	Type    string
	Address string
	Action  string
	ID      string
}

// Diagnostic is an error reported by the engine.
type Diagnostic struct {
	Summary, Detail string
	// Address is the resource instance, when the engine names one.
	Address string
	// File is relative to the root module, and empty when there is no range.
	File string
	Line int
}

// Text joins the summary and the detail.
func (d Diagnostic) Text() string {
	return strings.TrimSuffix(d.Summary+": "+strings.TrimSpace(d.Detail), ": ")
}

// Problem is an error reported by the engine.
type Problem struct {
	Diagnostic
	Class
	// Resource is the instance that the engine named, else the block that holds
	// the line, else empty.
	Resource string
	// Location is in the user's files, or nil.
	Location *result.Location
}

// String gives the place and the engine's words.
func (p Problem) String() string {
	var parts []string
	if p.Location != nil {
		parts = append(parts, fmt.Sprintf("%s:%d", p.Location.File, p.Location.Line))
	}
	if p.Resource != "" {
		parts = append(parts, p.Resource)
	}
	return strings.Join(append(parts, p.Text()), ": ")
}

// maxExplained keeps the errors of 500 instances from filling a report.
const maxExplained = 10

// Explain lists problems, a line each.
func Explain(problems []Problem) string {
	lines := lo.UniqMap(problems, func(p Problem, _ int) string { return p.String() })
	return strings.Join(list.Abridge(lines, maxExplained), "\n")
}

// Crash is the death of a provider, or of the engine, during one command.
type Crash struct {
	// Report has the candidates and bystanders that the engine named.
	Report result.Crash
	// Culprits are the resources known to cause it.
	Culprits []string
	// Calls are the calls caught in it; only the host knows them.
	Calls []crash.Call
	// Errors are the engine's errors for the culprits, which give their files and lines.
	Errors []Diagnostic
}
