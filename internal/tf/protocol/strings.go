package protocol

import (
	"bytes"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
)

// Strings lists the strings in the values that a request carries, map keys included.
// It needs no schema: it reads each field that has the form of a DynamicValue.
func (r Request) Strings() (all []string) {
	for field := range wire.Fields(r.Body) {
		decoder := msgpack.NewDecoder(bytes.NewReader(wire.Bytes(field.Value, 1)))
		for code, err := decoder.PeekCode(); err == nil; code, err = decoder.PeekCode() {
			// After the length of a list or a map, its elements follow as values of their own.
			switch {
			case msgpcode.IsString(code):
				var text string
				text, err = decoder.DecodeString()
				all = append(all, text)
			case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
				_, err = decoder.DecodeArrayLen()
			case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
				_, err = decoder.DecodeMapLen()
			default:
				err = decoder.Skip()
			}
			if err != nil {
				break
			}
		}
	}
	return all
}
