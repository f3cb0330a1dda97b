package wire

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestFieldsLoseNoByteOfAnyInput(t *testing.T) {
	generator := rapid.SliceOf(rapid.Byte())
	for seed := range 500 {
		message := generator.Example(seed)
		var joined []byte
		for f := range Fields(message) {
			joined = append(joined, f.Whole...)
		}
		if !bytes.Equal(joined, message) {
			t.Fatalf("%x became %x", message, joined)
		}
	}
}
