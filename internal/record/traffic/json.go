package traffic

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

func isJSONDocument(data []byte) bool {
	return bytes.IndexAny(bytes.TrimSpace(data), "{[") == 0 && json.Valid(data)
}

// jsonScalar matches a number, or a string with the colon that makes it a key.
var jsonScalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?|-?\d[\d.eE+-]*`)

// editJSON passes each key, string and number of a valid document through edit. What
// edit leaves alone stays byte for byte, and the result is valid JSON.
func editJSON(document []byte, edit func(value []byte) []byte) []byte {
	return jsonScalar.ReplaceAllFunc(document, func(token []byte) []byte {
		if token[0] != '"' {
			if edited := edit(token); jsonNumber.Match(edited) && json.Valid(edited) {
				return edited
			}
			return token
		}
		end := bytes.LastIndexByte(token, '"') + 1
		var text string
		_ = json.Unmarshal(token[:end], &text) // The document is valid.
		// A key goes with its `":`, by which the rules tell it from a value.
		suffix := ""
		if end < len(token) {
			suffix = `":`
		}
		edited := string(bytes.TrimSuffix(edit([]byte(text+suffix)), []byte(suffix)))
		if edited == text {
			return token
		}
		quoted, _ := jsonvalue.Marshal(edited, "") // A string always marshals.
		return append(bytes.TrimSpace(quoted), token[end:]...)
	})
}
