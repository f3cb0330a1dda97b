// Package wire reads and writes protobuf messages by field number, so that no code
// has to be generated for them.
package wire

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field is one field of a message.
type Field struct {
	Number protowire.Number
	// Whole includes the tag. Value is the content of a string or a message, or the
	// encoding of a number.
	Whole, Value []byte
}

// Fields yields a message's fields. A malformed rest comes last, as field 0 with no
// Value, so that a copy of the message stays malformed.
func Fields(message []byte) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for rest := message; len(rest) > 0; {
			number, kind, size := protowire.ConsumeField(rest)
			if size < 0 {
				yield(Field{Whole: rest})
				return
			}
			_, _, tag := protowire.ConsumeTag(rest)
			f := Field{Number: number, Whole: rest[:size], Value: rest[tag:size]}
			if kind == protowire.BytesType {
				f.Value, _ = protowire.ConsumeBytes(f.Value)
			}
			if !yield(f) {
				return
			}
			rest = rest[size:]
		}
	}
}

// Repeated yields the value of each field with this number.
func Repeated(message []byte, number protowire.Number) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for f := range Fields(message) {
			if f.Number == number && !yield(f.Value) {
				return
			}
		}
	}
}

// Bytes returns the value of a field, or nil. More numbers lead into nested messages.
func Bytes(message []byte, path ...protowire.Number) []byte {
	if len(path) == 0 {
		return message
	}
	for value := range Repeated(message, path[0]) {
		return Bytes(value, path[1:]...)
	}
	return nil
}

// Number is Bytes for a number or an enumeration. It is 0 when the field is absent.
func Number(message []byte, path ...protowire.Number) uint64 {
	n, _ := protowire.ConsumeVarint(Bytes(message, path...))
	return n
}

// Bool is Bytes for a boolean.
func Bool(message []byte, path ...protowire.Number) bool { return Number(message, path...) != 0 }

// Without copies a message, leaving out the fields with this number.
func Without(message []byte, number protowire.Number) (rest []byte) {
	for f := range Fields(message) {
		if f.Number != number {
			rest = append(rest, f.Whole...)
		}
	}
	return rest
}

// AppendBytes adds a string or a nested message.
func AppendBytes(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

// AppendNumber adds a number, an enumeration or a boolean.
func AppendNumber(message []byte, number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, number, protowire.VarintType), value)
}
