package secret

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"io"
	"iter"
	"regexp"
	"strings"
)

// Encoded is a part of a text that may be base64, hexadecimal or gzip.
type Encoded struct {
	Start, End int
	Decoded    string
	// TooLarge is set for gzip that holds more than maxUnpacked. It cannot be searched, so it counts as a secret.
	TooLarge bool
	// Encode writes other content as this part is written.
	Encode func(content string) string
}

const (
	// MaxLayers is how many encodings, one inside the other, are looked into.
	MaxLayers   = 8
	maxUnpacked = 16 << 20
	// minBase64 and minHex are the lengths of four bytes in those encodings.
	minBase64, minHex = 6, 8
	// minWrappedLine keeps the last word of a line of prose from being joined to the next line.
	minWrappedLine = 16
)

// Encodings yields each way to decode a part of a text. Nothing shows where base64 begins when
// other letters come before it, so a run is decoded from each of its first letters, and parts overlap.
func Encodings(text string) iter.Seq[Encoded] {
	return func(yield func(Encoded) bool) {
		_ = eachGzip(text, yield) && eachRun(text, hexForm, yield) && eachRun(text, base64Form, yield)
	}
}

func eachGzip(text string, yield func(Encoded) bool) bool {
	const magic = "\x1f\x8b\x08"
	for start := 0; ; {
		offset := strings.Index(text[start:], magic)
		if offset < 0 {
			return true
		}
		start += offset
		source := strings.NewReader(text[start:])
		var content strings.Builder
		if reader, err := gzip.NewReader(source); err == nil {
			reader.Multistream(false)
			_, _ = io.Copy(&content, io.LimitReader(reader, maxUnpacked+1)) // The start of a damaged stream may hold a secret too.
		}
		if content.Len() == 0 {
			start += len(magic)
			continue
		}
		e := Encoded{Start: start, End: len(text) - source.Len(), Decoded: content.String(), Encode: pack}
		if content.Len() > maxUnpacked {
			e.End, e.Decoded, e.TooLarge = len(text), "", true
		}
		start = e.End
		if !yield(e) {
			return false
		}
	}
}

func pack(content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	// Writing to memory does not fail.
	_, _ = io.WriteString(writer, content)
	_ = writer.Close()
	return packed.String()
}

// form is an encoding that writes bytes as letters.
type form struct {
	alphabet [256]bool
	// group is the number of letters that stand for a whole number of bytes.
	group, minLetters int
	// decode is given letters without line breaks. They may end in padding.
	decode func(letters string) (content []byte, encode func([]byte) string)
}

var (
	hexForm    = &form{alphabet: byteSet("0123456789abcdefABCDEF"), group: 2, minLetters: minHex, decode: decodeHex}
	base64Form = &form{alphabet: byteSet(lettersAndDigits + "+/-_"), group: 4, minLetters: minBase64, decode: decodeBase64}
)

const lettersAndDigits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func byteSet(members string) (set [256]bool) {
	for _, b := range []byte(members) {
		set[b] = true
	}
	return set
}

func decodeHex(letters string) (content []byte, encode func([]byte) string) {
	content, _ = hex.DecodeString(letters) // An odd letter at the end is left out.
	if strings.ContainsAny(letters, "ABCDEF") {
		return content, func(other []byte) string { return strings.ToUpper(hex.EncodeToString(other)) }
	}
	return content, hex.EncodeToString
}

var toStandardAlphabet = strings.NewReplacer("-", "+", "_", "/")

func decodeBase64(letters string) (content []byte, encode func([]byte) string) {
	bare := strings.TrimRight(letters, "=")
	if len(bare)%4 == 1 {
		bare = bare[:len(bare)-1] // One letter is less than a byte.
	}
	content, _ = base64.RawStdEncoding.DecodeString(toStandardAlphabet.Replace(bare))
	return content, func(other []byte) string {
		encoding := base64.StdEncoding
		if strings.ContainsAny(letters, "-_") && !strings.ContainsAny(letters, "+/") {
			encoding = base64.URLEncoding
		}
		if len(letters)%4 != 0 {
			encoding = encoding.WithPadding(base64.NoPadding)
		}
		return encoding.EncodeToString(other)
	}
}

// lineBreak matches the end of a line and the next one's indent, as it is or as JSON and XML escape it.
var lineBreak = regexp.MustCompile(`^(\r?\n|(\\+r)?\\+n|(&#(13|xD);)?(&#(10|xA);|\n))[ \t]*`)

// run is a stretch of an alphabet's letters, which may be wrapped into lines.
type run struct {
	start, end int
	letters    string
	// width and lineBreak are those of the first line, if there are several.
	width     int
	lineBreak string
}

func (f *form) runAt(text string, start int) run {
	r := run{start: start, end: start}
	var wrapped strings.Builder
	for {
		line := r.end
		for r.end < len(text) && f.alphabet[text[r.end]] {
			r.end++
		}
		var gap string
		if r.end-line >= minWrappedLine {
			gap = lineBreak.FindString(text[r.end:min(len(text), r.end+200)])
		}
		if next := r.end + len(gap); gap != "" && next < len(text) && f.alphabet[text[next]] {
			if wrapped.WriteString(text[line:r.end]); r.width == 0 {
				r.width, r.lineBreak = r.end-line, gap
			}
			r.end = next
			continue
		}
		for padding := 0; f == base64Form && padding < 2 && r.end < len(text) && text[r.end] == '='; padding++ {
			r.end++
		}
		r.letters = wrapped.String() + text[line:r.end]
		return r
	}
}

func (r run) wrap(letters string) string {
	var lines []string
	for r.width > 0 && len(letters) > r.width {
		lines, letters = append(lines, letters[:r.width]), letters[r.width:]
	}
	return strings.Join(append(lines, letters), r.lineBreak)
}

func eachRun(text string, f *form, yield func(Encoded) bool) bool {
	for at := 0; at < len(text); {
		if !f.alphabet[text[at]] {
			at++
			continue
		}
		r := f.runAt(text, at)
		for skip := 0; skip < f.group && len(r.letters)-skip >= f.minLetters; skip++ {
			content, encode := f.decode(r.letters[skip:])
			e := Encoded{Start: r.start + skip, End: r.end, Decoded: string(content)}
			e.Encode = func(other string) string { return r.wrap(encode([]byte(other))) }
			if !yield(e) {
				return false
			}
		}
		at = r.end
	}
	return true
}
