package traffic

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// scrubber replaces texts by placeholders.
type scrubber struct {
	// plain rules are tried first, then base64 is decoded and searched. The
	// encoded rules catch base64 that cannot be told from its surroundings.
	plain, encoded []rule
}

// maxLayers is how deep base64, gzip and JSON inside JSON are looked into.
const maxLayers = 6

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/_-]{6,}={0,2}`)

func newScrubber(replacements map[string]string) (*scrubber, error) {
	s := &scrubber{}
	add := func(rules *[]rule, text, with string) error {
		r, err := newRule(text, with)
		*rules = append(*rules, r)
		return err
	}
	for text, with := range replacements {
		if err := add(&s.plain, text, with); err != nil {
			return nil, err
		}
		if len(text) < minInsideWord {
			continue
		}
		for _, form := range append(base64Forms(text), base64.StdEncoding.EncodeToString([]byte(text))) {
			if err := add(&s.encoded, form, base64.StdEncoding.EncodeToString([]byte(with))); err != nil {
				return nil, err
			}
		}
	}
	longestFirst := func(a, b rule) int {
		return cmp.Or(len(b.text)-len(a.text), strings.Compare(a.text, b.text), strings.Compare(a.with, b.with))
	}
	slices.SortFunc(s.plain, longestFirst)
	slices.SortFunc(s.encoded, longestFirst)
	return s, nil
}

func (s *scrubber) text(text string) string {
	return string(s.bytes([]byte(text), maxLayers))
}

func (s *scrubber) bytes(data []byte, layers int) []byte {
	if layers > 0 && gzipped(data) {
		if inner, err := gunzip(data); err == nil {
			if scrubbed := s.bytes(inner, layers-1); !bytes.Equal(scrubbed, inner) {
				return gzipBytes(scrubbed)
			}
			return data
		}
	}
	scrubbed := s.anyText(data, layers)
	if layers > 0 && !bytes.Equal(scrubbed, data) && isJSONDocument(data) {
		// A replacement in the raw text could cut through an escape or a number.
		return editJSON(data, func(value []byte) []byte { return s.bytes(value, layers-1) })
	}
	return scrubbed
}

// plainText applies the rules, and looks into no encoding but escapes.
func (s *scrubber) plainText(data []byte) []byte {
	e := edits{data: data, taken: make([]bool, len(data))}
	e.apply(s.plain)
	return e.result()
}

// anyText scrubs data without regard to its structure.
func (s *scrubber) anyText(data []byte, layers int) []byte {
	e := edits{data: data, taken: make([]bool, len(data))}
	for _, place := range wordPlaceholder.FindAllIndex(data, -1) {
		e.replace(place, string(data[place[0]:place[1]]))
	}
	e.apply(s.plain)
	if layers > 0 {
		for _, run := range base64Run.FindAllIndex(data, -1) {
			if scrubbed, changed := s.base64(string(data[run[0]:run[1]]), layers-1); changed {
				e.replace(run, scrubbed)
			}
		}
	}
	e.apply(s.encoded)
	return e.result()
}

func (s *scrubber) base64(run string, layers int) (scrubbed string, changed bool) {
	encoding := base64.StdEncoding
	if strings.ContainsAny(run, "-_") {
		encoding = base64.URLEncoding
	}
	if len(run)%4 != 0 {
		encoding = encoding.WithPadding(base64.NoPadding)
	}
	decoded, err := encoding.DecodeString(run)
	if err != nil || !utf8.Valid(decoded) && !gzipped(decoded) {
		return "", false
	}
	inner := s.bytes(decoded, layers)
	return encoding.EncodeToString(inner), !bytes.Equal(inner, decoded)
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

func (e *edits) apply(rules []rule) {
	for _, r := range rules {
		for _, place := range r.find(e.data) {
			e.replace(place, r.with)
		}
	}
}

func (e *edits) replace(place []int, with string) {
	span := e.taken[place[0]:place[1]]
	if slices.Contains(span, true) {
		return
	}
	for i := range span {
		span[i] = true
	}
	e.list = append(e.list, edit{place[0], place[1], with})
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
		_, err = gunzip(data)
		scrubbed = scrub(data)
	default:
		scrubbed = scrub(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errEncoding, err)
	}
	return scrubbed, nil
}
