package secret

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// spellings lists the ways in which messages, URLs, JSON, XML and HCL write a value. unescape alone
// would miss a value that holds what looks like an escape, such as %41.
func spellings(value string) []string {
	if !strings.ContainsFunc(value, func(r rune) bool { return r >= 0x80 || !nameBytes[r] }) {
		return []string{value}
	}
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asJSON, _ := json.Marshal(value) // A string always marshals.
	asGo := unquoted(strconv.Quote(value))
	forms := []string{
		value, asGo, toHCL.Replace(asGo), unquoted(string(asJSON)),
		url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value),
	}
	forms = slices.Compact(forms)
	// A key or a certificate is often quoted a line at a time.
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= minWrappedLine && !strings.HasPrefix(line, "-----") {
			forms = append(forms, line)
		}
	}
	return forms
}

var (
	toHCL  = strings.NewReplacer("${", "$${", "%{", "%%{")
	escape = regexp.MustCompile(`^(\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4}|\\["\\/nrt]|` +
		`%[[:xdigit:]]{2}|&(#x?[[:xdigit:]]{1,6}|amp|lt|gt|quot|apos);)`)
)

// unescaped is a text with one level of JSON, XML or URL escapes undone.
type unescaped struct {
	text string
	// shifts has, for the end of each escape, its offsets in text and in the original.
	shifts [][2]int
}

// unescape gives no shifts for a text without escapes. It undoes one kind at
// a time, since a password inside JSON may hold what looks like a URL's escape.
func unescape(text string) (u unescaped) {
	for _, sign := range []byte(`\&%`) {
		if u = unescapeKind(text, sign); len(u.shifts) > 0 {
			break
		}
	}
	return u
}

func unescapeKind(text string, sign byte) (u unescaped) {
	const longestEscape = 12
	var out strings.Builder
	copied := 0
	for at := 0; ; {
		offset := strings.IndexByte(text[at:], sign)
		if offset < 0 {
			break
		}
		at += offset
		found := escape.FindString(text[at:min(len(text), at+longestEscape)])
		plain := unescapeOne(found)
		if plain == found {
			at++
			continue
		}
		out.WriteString(text[copied:at])
		out.WriteString(plain)
		at += len(found)
		copied, u.shifts = at, append(u.shifts, [2]int{out.Len(), at})
	}
	u.text = out.String() + text[copied:]
	return u
}

// unescapeOne leaves an escape as it is if it is not valid.
func unescapeOne(escaped string) string {
	plain := escaped
	switch {
	case strings.HasPrefix(escaped, `\`):
		_ = json.Unmarshal([]byte(`"`+escaped+`"`), &plain)
	case strings.HasPrefix(escaped, "%"):
		plain, _ = url.PathUnescape(escaped) // It has two hexadecimal digits.
	default:
		plain = html.UnescapeString(escaped)
	}
	return plain
}

// original gives the offset in the original for one in the unescaped text.
func (u unescaped) original(offset int) int {
	i := sort.Search(len(u.shifts), func(i int) bool { return u.shifts[i][0] > offset })
	if i == 0 {
		return offset
	}
	return u.shifts[i-1][1] + offset - u.shifts[i-1][0]
}
