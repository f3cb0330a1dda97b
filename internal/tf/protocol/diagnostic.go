package protocol

import (
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
)

// Diagnostic is an error that a provider, or the host in its place, puts in a reply.
type Diagnostic struct{ Summary, Detail string }

func (d *Diagnostic) Error() string { return strings.TrimSuffix(d.Summary+": "+d.Detail, ": ") }

// The fields of a diagnostic, and the severity of an error.
const (
	diagnosticSeverity = 1
	diagnosticSummary  = 2
	diagnosticDetail   = 3
	severityError      = 1
)

// Error returns the first error in a reply to r as a *Diagnostic, or nil.
func (r Request) Error(reply Message) error {
	for d := range wire.Repeated(reply, methods[r.Method].diagnostics) {
		if wire.Number(d, diagnosticSeverity) == severityError {
			return &Diagnostic{Summary: string(wire.Bytes(d, diagnosticSummary)), Detail: string(wire.Bytes(d, diagnosticDetail))}
		}
	}
	return nil
}

// ErrorReply builds a reply to r that holds one error and nothing else. Given such
// a reply, the engine names the resource and keeps its prior state.
func (r Request) ErrorReply(d Diagnostic) Message {
	if r.Method == CallFunction {
		const functionError, text = 2, 1
		return wire.AppendBytes(nil, functionError, wire.AppendBytes(nil, text, []byte(d.Error())))
	}
	diagnostic := wire.AppendNumber(nil, diagnosticSeverity, severityError)
	diagnostic = wire.AppendBytes(diagnostic, diagnosticSummary, []byte(d.Summary))
	diagnostic = wire.AppendBytes(diagnostic, diagnosticDetail, []byte(d.Detail))
	return wire.AppendBytes(nil, methods[r.Method].diagnostics, diagnostic)
}
