package traffic

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// minInsideWord is the length from which a secret is looked for inside words.
const minInsideWord = 8

// rule replaces one text, however it is escaped.
type rule struct {
	text, with string
	// anchor is in every spelling of text, so data without it needs no search.
	anchor  []byte
	pattern *regexp.Regexp
}

var plainRun = regexp.MustCompile(`[A-Za-z0-9]+`)

func newRule(text, with string) (rule, error) {
	r := rule{text: text, with: with}
	for _, run := range plainRun.FindAllString(text, -1) {
		if len(run) > len(r.anchor) {
			r.anchor = []byte(run)
		}
	}
	var pattern strings.Builder
	for _, c := range text {
		pattern.WriteString(spellings(c))
	}
	var err error
	if r.pattern, err = regexp.Compile(pattern.String()); err != nil {
		// The error would quote the secret.
		return r, errors.New("a sensitive value is too long to search for")
	}
	return r, nil
}

// spellings is a pattern for one character as URLs, JSON, XML and HCL write it,
// also one inside the other, as in a URL-encoded policy.
func spellings(c rune) string {
	if c < utf8.RuneSelf && isWordByte(byte(c)) {
		return string(c)
	}
	const backslashes = `(?:\\|%5[cC])+`
	percent, unicode := "", ""
	for _, b := range []byte(string(c)) {
		percent += fmt.Sprintf(`%%(?:25)?(?i:%02x)`, b)
	}
	for _, unit := range utf16.AppendRune(nil, c) {
		unicode += fmt.Sprintf(`%su(?i:%04x)`, backslashes, unit)
	}
	entity := fmt.Sprintf(`#0*%d|#[xX]0*(?i:%x)`, c, c)
	if name, ok := map[rune]string{'&': "amp", '<': "lt", '>': "gt", '"': "quot", '\'': "apos"}[c]; ok {
		entity += "|" + name
	}
	// The longer spellings come first, since the first that fits is taken.
	forms := fmt.Sprintf(`%s|%s|&(?:amp;)?(?:%s);|%s`, percent, unicode, entity, regexp.QuoteMeta(string(c)))
	switch c {
	case '"', '/', '\\':
		return fmt.Sprintf(`(?:%s)?(?:%s)`, backslashes, forms)
	case '\n':
		// A heredoc may be indented, and its file may have CRLF.
		return `(?:\r?\n[ \t]*|` + forms + "|" + backslashes + "n)"
	case '\r', '\t', '\b', '\f':
		forms += "|" + backslashes + fmt.Sprintf("%q", c)[2:3]
	case ' ':
		forms += `|\+`
	case '{':
		// HCL doubles the sign that would begin a template.
		forms += `|[$%]\{`
	}
	return "(?:" + forms + ")"
}

// base64Forms lists how a secret shows inside base64, at each of the three
// offsets, without the letters that depend on its neighbours.
func base64Forms(text string) (forms []string) {
	for offset := range 3 {
		padded := append(make([]byte, offset), text...)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			forms = append(forms, encoding.EncodeToString(padded)[(offset*8+5)/6:len(padded)*8/6])
		}
	}
	return sortedSet(forms)
}

var (
	letters = regexp.MustCompile(`^[A-Za-z_]+$`)
	// escapeBefore matches an escape, whose last letter is not part of a word.
	escapeBefore = regexp.MustCompile(`(%[0-9A-Fa-f]{2}|\\[nrt]|\\u[0-9A-Fa-f]{4})$`)
	nameAfter    = regexp.MustCompile(`^(\\*":|=| += )`)
)

// find gives the places of the rule's text. A short one counts only as a whole
// word, and a plain word not where it names a field, or bodies would break.
func (r rule) find(data []byte) (places [][]int) {
	if !bytes.Contains(data, r.anchor) {
		return nil
	}
	for _, place := range r.pattern.FindAllIndex(data, -1) {
		before, after := data[max(0, place[0]-6):place[0]], data[place[1]:min(len(data), place[1]+40)]
		inWord := len(before) > 0 && isWordByte(before[len(before)-1]) && !escapeBefore.Match(before) || len(after) > 0 && isWordByte(after[0])
		tag := (bytes.HasSuffix(before, []byte("<")) || bytes.HasSuffix(before, []byte("</"))) && bytes.IndexAny(after, "> /") == 0
		if len(r.text) < minInsideWord && inWord || len(r.text) <= maxFieldName && letters.MatchString(r.text) && (tag || nameAfter.Match(after)) {
			continue
		}
		places = append(places, place)
	}
	return places
}

// maxFieldName is the length up to which a secret, such as "password", may by
// chance be the name of a field.
const maxFieldName = 12

func isWordByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9'
}
