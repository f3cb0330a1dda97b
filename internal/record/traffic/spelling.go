package traffic

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"unicode/utf16"
	"unicode/utf8"
)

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

func isWordByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9'
}
