package traffic

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

// body is stored in the most readable form that gives back the same bytes.
type body []byte

type storedBody struct {
	// JSON is served with no spaces between its tokens.
	JSON json.RawMessage `json:"json,omitempty"`
	// Text is served with nothing between its pieces.
	Text   []string `json:"text,omitempty"`
	Base64 []byte   `json:"base64,omitempty"`
}

func (b body) MarshalJSON() ([]byte, error) {
	switch {
	case b.binary():
		return jsonvalue.Marshal(storedBody{Base64: b}, "")
	case json.Valid(b) && bytes.Equal(compact(b), b):
		return jsonvalue.Marshal(storedBody{JSON: json.RawMessage(b)}, "")
	default:
		return jsonvalue.Marshal(storedBody{Text: splitForReading(string(b))}, "")
	}
}

func (b *body) UnmarshalJSON(text []byte) error {
	var stored storedBody
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	*b = slices.Concat(compact(stored.JSON), []byte(strings.Join(stored.Text, "")), stored.Base64)
	return nil
}

func (b body) binary() bool {
	return !utf8.Valid(b) || bytes.IndexByte(b, 0) >= 0
}

// compact removes the spaces between JSON tokens. Other text is returned unchanged.
func compact(text []byte) []byte {
	var compacted bytes.Buffer
	if json.Compact(&compacted, text) != nil {
		return text
	}
	return compacted.Bytes()
}

// splitForReading cuts text into lines, and a long line between its elements.
func splitForReading(text string) (pieces []string) {
	const longLine = 100
	for line := range strings.Lines(text) {
		start := 0
		for i := 1; len(line) > longLine && i < len(line); i++ {
			if pair := line[i-1 : i+1]; pair == "><" || pair == ", " || pair == `,"` || pair[1] == '&' && line[0] != '<' {
				pieces, start = append(pieces, line[start:i]), i
			}
		}
		pieces = append(pieces, line[start:])
	}
	return pieces
}

var (
	errTooLarge = fmt.Errorf("a body is larger than the limit of %d MiB", maxBodySize>>20)
	errEncoding = errors.New("a body cannot be searched for secrets")
)

// peekBody reads a body of up to maxBodySize, and replaces the stream with one
// that gives the whole body again, even after errTooLarge.
func peekBody(stream *io.ReadCloser) ([]byte, error) {
	if *stream == nil {
		return nil, nil
	}
	data, err := readLimited(*stream)
	*stream = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(data), *stream), *stream}
	return data, err
}

func readLimited(stream io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stream, maxBodySize+1))
	if err == nil && len(data) > maxBodySize {
		err = errTooLarge
	}
	return data, err
}

func gzipped(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0x1f, 0x8b, 0x08})
}

// Gunzip unpacks a body, up to the size that a recording takes.
func Gunzip(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return readLimited(reader)
}

// Gzip packs a body.
func Gzip(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	// Writing to memory does not fail.
	_, _ = writer.Write(data)
	_ = writer.Close()
	return packed.Bytes()
}

// unpack undoes a Content-Encoding, so that the body can be searched for secrets.
func unpack(data []byte, encoding string) ([]byte, error) {
	switch {
	case len(data) == 0 || encoding == "" || encoding == "identity":
		return data, nil
	case encoding == "gzip":
		return Gunzip(data)
	default:
		return nil, fmt.Errorf("%w: it has the encoding %q", errEncoding, encoding)
	}
}
