package engine

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// Outcome is what a command said. Its texts may hold secrets.
type Outcome struct {
	Failed bool
	// Killed is set when a signal that was not ours ended the engine.
	Killed bool
	// Errors are the error diagnostics, without their source snippets.
	Errors []plan.Diagnostic
	Events []plan.Event
	Stderr string
	// PlanFile is as plan.Run.File.
	PlanFile string
}

// clutter is colour codes, and the warnings about the CLI configuration with which
// the engine opens every command.
var clutter = regexp.MustCompile(`\x1b\[[0-9;]*m|There are some problems with the CLI configuration:\s+(╷\n│ Warning:[^╵]*╵\s*)+`)

// frame is the box around an error of a command that ran without -no-color.
var frame = regexp.MustCompile(`(?m)^(?:[╷╵]|│ ?)`)

func newOutcome(err error, stderr string) Outcome {
	stderr = frame.ReplaceAllString(clutter.ReplaceAllString(stderr, ""), "")
	outcome := Outcome{Failed: err != nil, Stderr: stderr}
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		outcome.Killed = !exit.Exited()
	}
	if err != nil && strings.TrimSpace(stderr) == "" {
		outcome.Stderr = strings.TrimSpace(err.Error())
	}
	return outcome
}

// Explain gives the engine's own words for a failure.
func (o Outcome) Explain() string {
	texts := lo.Map(o.Errors, func(d plan.Diagnostic, _ int) string { return d.Text() })
	return cmp.Or(strings.Join(texts, "\n"), strings.TrimSpace(o.Stderr))
}

// message is a line of the engine's -json output.
type message struct {
	Type       string
	Diagnostic tfjson.Diagnostic
	// terraform-json has no type for these.
	Hook, Change struct {
		Resource struct{ Addr string }
		Action   string
		IDValue  string `json:"id_value"`
	}
}

// read takes in -json output. A line that is not a message, such as the last
// one of a killed engine, is skipped.
func (o *Outcome) read(stream io.Reader) {
	lines := bufio.NewReader(stream)
	for {
		line, err := lines.ReadBytes('\n')
		var m message
		if json.Unmarshal(line, &m) == nil {
			o.add(m)
		}
		if err != nil {
			return
		}
	}
}

func eventsIn(stream io.Reader) []plan.Event {
	var o Outcome
	o.read(stream)
	return o.Events
}

// eventLog is -json output that can be read while the engine writes it.
type eventLog struct {
	mu   sync.Mutex
	data []byte
}

func (l *eventLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.data = append(l.data, p...)
	return len(p), nil
}

func (l *eventLog) reader() io.Reader {
	l.mu.Lock()
	defer l.mu.Unlock()
	return bytes.NewReader(l.data)
}

func (l *eventLog) events() []plan.Event { return eventsIn(l.reader()) }

func (o *Outcome) add(m message) {
	if d := m.Diagnostic; d.Severity == tfjson.DiagnosticSeverityError {
		at := cmp.Or(d.Range, &tfjson.Range{})
		o.Errors = append(o.Errors, plan.Diagnostic{
			Summary: d.Summary, Detail: d.Detail, Address: d.Address, File: at.Filename, Line: at.Start.Line,
		})
	}
	if step := cmp.Or(m.Hook, m.Change); step.Resource.Addr != "" {
		o.Events = append(o.Events, plan.Event{Type: m.Type, Address: step.Resource.Addr, Action: step.Action, ID: step.IDValue})
	}
}
