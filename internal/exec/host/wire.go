package host

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// rawCodec passes messages through gRPC as *[]byte.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(v any) ([]byte, error) { return *v.(*[]byte), nil }

// Unmarshal may keep data: gRPC hands this kind of codec a copy.
func (rawCodec) Unmarshal(data []byte, v any) error {
	*v.(*[]byte) = data
	return nil
}

// wireField is one field of a protobuf message.
type wireField struct {
	number protowire.Number
	// whole includes the tag; value is the content of a string or message, or
	// the encoding of a number.
	whole, value []byte
}

// fields yields a message's fields. A malformed rest comes last, as field 0, so
// that a copy of the message stays malformed.
func fields(message []byte) iter.Seq[wireField] {
	return func(yield func(wireField) bool) {
		for rest := message; len(rest) > 0; {
			number, kind, size := protowire.ConsumeField(rest)
			if size < 0 {
				yield(wireField{whole: rest})
				return
			}
			_, _, tag := protowire.ConsumeTag(rest)
			f := wireField{number: number, whole: rest[:size], value: rest[tag:size]}
			if kind == protowire.BytesType {
				f.value, _ = protowire.ConsumeBytes(f.value)
			}
			if !yield(f) {
				return
			}
			rest = rest[size:]
		}
	}
}

// field returns the value of the first field with this number, or nil.
func field(message []byte, number protowire.Number) []byte {
	for f := range fields(message) {
		if f.number == number {
			return f.value
		}
	}
	return nil
}

// numberField returns a number, enumeration or boolean; 0 when it is absent.
func numberField(message []byte, number protowire.Number) uint64 {
	n, _ := protowire.ConsumeVarint(field(message, number))
	return n
}

func appendBytes(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

func appendNumber(message []byte, number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, number, protowire.VarintType), value)
}

// The fields of a Diagnostic, and the severity of an error.
const (
	diagnosticSeverity = 1
	diagnosticSummary  = 2
	diagnosticDetail   = 3
	severityError      = 1
)

// firstError returns the summary of the first error in a reply.
func (m method) firstError(reply []byte) (summary string, failed bool) {
	for f := range fields(reply) {
		if f.number == m.diagnostics && numberField(f.value, diagnosticSeverity) == severityError {
			return string(field(f.value, diagnosticSummary)), true
		}
	}
	return "", false
}

// errorReply builds a reply that holds one error and nothing else. To such a
// reply the engine attaches the resource, and it keeps the prior state.
func (m method) errorReply(summary, detail string) []byte {
	if m.name == callFunction {
		const functionError, text = 2, 1
		return appendBytes(nil, functionError, appendBytes(nil, text, []byte(summary+": "+detail)))
	}
	diagnostic := appendNumber(nil, diagnosticSeverity, severityError)
	diagnostic = appendBytes(diagnostic, diagnosticSummary, []byte(summary))
	diagnostic = appendBytes(diagnostic, diagnosticDetail, []byte(detail))
	return appendBytes(nil, m.diagnostics, diagnostic)
}
