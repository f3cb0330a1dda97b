package traffic

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

// scrubber replaces texts by placeholders.
type scrubber struct {
	// written rules are tried first, then encoded parts are decoded and searched. The
	// encoded rules catch base64 that escapes cut into pieces.
	written, encoded *ruleSet
	// plain holds the few rules that are added later, and so have no index.
	plain []rule
}

// maxLayers is how deep encodings, and JSON inside JSON, are looked into.
const maxLayers = secret.MaxLayers

func newScrubber(replacements map[string]string) (*scrubber, error) {
	inBase64 := map[string]string{}
	for _, text := range slices.Sorted(maps.Keys(replacements)) {
		if len(text) >= minInsideWord {
			for _, form := range append(base64Forms(text), base64.StdEncoding.EncodeToString([]byte(text))) {
				inBase64[form] = base64.StdEncoding.EncodeToString([]byte(replacements[text]))
			}
		}
	}
	written, err := newRuleSet(replacements)
	encoded, encodedErr := newRuleSet(inBase64)
	return &scrubber{written: written, encoded: encoded}, cmp.Or(err, encodedErr)
}

func (s *scrubber) text(text string) string {
	return string(s.bytes([]byte(text), maxLayers))
}

func (s *scrubber) bytes(data []byte, layers int) []byte {
	if layers > 0 && gzipped(data) {
		if inner, err := Gunzip(data); err == nil {
			if scrubbed := s.bytes(inner, layers-1); !bytes.Equal(scrubbed, inner) {
				return Gzip(scrubbed)
			}
			return data
		}
	}
	scrubbed := s.anyText(data, layers)
	// A replacement in the raw text could cut through an escape or a number, and an escape could hide an encoded secret.
	if layers > 0 && (!bytes.Equal(scrubbed, data) || bytes.IndexByte(data, '\\') >= 0) && isJSONDocument(data) {
		return editJSON(data, func(value []byte) []byte { return s.bytes(value, layers-1) })
	}
	return scrubbed
}

// plainText applies the rules, and looks into no encoding but escapes.
func (s *scrubber) plainText(data []byte) []byte {
	e := edits{data: data}
	s.written.find(data, e.replace)
	return e.result()
}

// anyText scrubs data without regard to its structure.
func (s *scrubber) anyText(data []byte, layers int) []byte {
	e := edits{data: data}
	for _, place := range wordPlaceholder.FindAllIndex(data, -1) {
		e.replace(edit{place[0], place[1], string(data[place[0]:place[1]])})
	}
	s.written.find(data, e.replace)
	for _, r := range s.plain {
		r.find(data, [2]int{0, len(data)}, e.replace)
	}
	// A part that decodes to text is surely encoded. Any other may be only a piece of the encoded value.
	sure, doubtful := s.encodedParts(data, layers)
	for _, part := range sure {
		e.replace(part)
	}
	s.encoded.find(data, e.replace)
	for _, part := range doubtful {
		e.replace(part)
	}
	if len(sure)+len(doubtful) > 0 {
		// Where edits overlap only one is made, and the other may have been for another secret.
		return s.anyText(e.result(), layers-1)
	}
	return e.result()
}

// encodedParts gives new text for each encoded part that holds a secret.
func (s *scrubber) encodedParts(data []byte, layers int) (sure, doubtful []edit) {
	if layers == 0 {
		return nil, nil
	}
	for part := range secret.Encodings(string(data)) {
		content := []byte(part.Decoded)
		scrubbed := s.bytes(content, layers-1)
		switch {
		case part.TooLarge:
			sure = append(sure, edit{part.Start, part.End, part.Encode(DummyCredential)})
		case bytes.Equal(scrubbed, content):
		case utf8.Valid(content) || gzipped(content):
			sure = append(sure, edit{part.Start, part.End, part.Encode(string(scrubbed))})
		default:
			doubtful = append(doubtful, edit{part.Start, part.End, part.Encode(string(scrubbed))})
		}
	}
	return sure, doubtful
}

// edits are replacements in one text. All refer to the original, so that no rule
// matches inside a placeholder.
type edits struct {
	data  []byte
	taken []bool
	list  []edit
}

type edit struct {
	start, end int
	with       string
}

// replace makes an edit, unless it overlaps an earlier one.
func (e *edits) replace(next edit) {
	if e.taken == nil {
		e.taken = make([]bool, len(e.data))
	}
	span := e.taken[next.start:next.end]
	if slices.Contains(span, true) {
		return
	}
	for i := range span {
		span[i] = true
	}
	e.list = append(e.list, next)
}

func (e *edits) result() []byte {
	slices.SortFunc(e.list, func(a, b edit) int { return a.start - b.start })
	var out []byte
	done := 0
	for _, next := range e.list {
		out, done = append(append(out, e.data[done:next.start]...), next.with...), next.end
	}
	return append(out, e.data[done:]...)
}

func (s *scrubber) exchange(e exchange) (_ exchange, err error) {
	if e.Request, err = s.request(e.Request); err != nil {
		return e, fmt.Errorf("%s: %w", s.text(e.Call), err)
	}
	e.Call, e.Answers = e.Request.name(), slices.Clone(e.Answers)
	for i := range e.Answers {
		a := &e.Answers[i]
		if a.Body, err = s.body(a.Header, a.Body); err != nil {
			return e, fmt.Errorf("%s: %w", e.Call, err)
		}
		a.Header = s.header(a.Header)
	}
	return e, nil
}

func (s *scrubber) request(r request) (_ request, err error) {
	if form := r.form(); form != nil {
		r.Body = body(s.parameters(form))
	} else if r.Body, err = s.body(r.Header, r.Body); err != nil {
		return r, err
	}
	query, _ := url.ParseQuery(r.Query)
	r.Query, r.Header = s.parameters(query), s.header(r.Header)
	r.Role, r.Host, r.Path = s.text(r.Role), s.text(r.Host), s.text(r.Path)
	return r, nil
}

func (s *scrubber) parameters(parameters url.Values) string {
	scrubbed := url.Values{}
	for name, values := range parameters {
		// The "=" tells the rules that this is a field's name, not a value.
		name = strings.TrimSuffix(s.text(name+"="), "=")
		for _, value := range values {
			scrubbed.Add(name, s.text(value))
		}
	}
	return scrubbed.Encode()
}

func (s *scrubber) header(header map[string]string) map[string]string {
	scrubbed := map[string]string{}
	for name, value := range header {
		if name != "content-type" && name != "content-length" {
			value = s.text(value)
		}
		scrubbed[name] = value
	}
	return scrubbed
}

// body keeps a body well formed, in whichever format it is.
func (s *scrubber) body(header map[string]string, data body) (scrubbed body, err error) {
	scrub := func(value []byte) []byte { return s.bytes(value, maxLayers) }
	switch {
	case isCBOR(header):
		scrubbed, err = editCBOR(data, "", func(_ string, value []byte) []byte { return scrub(value) })
	case isProtobuf(header):
		scrubbed, err = editProtobuf(data, scrub)
	case gzipped(data):
		_, err = Gunzip(data)
		scrubbed = scrub(data)
	default:
		scrubbed = scrub(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errEncoding, err)
	}
	return scrubbed, nil
}
