package crash

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	// maxPiece is the most of one line that is held in memory.
	maxPiece = 1 << 20
	// prefixRoom is how much text before a panic stays in its piece: that text names the provider.
	prefixRoom = 512
)

// eachLine calls visit with every line and its number. A very long line comes
// in pieces that share a number.
func eachLine(r io.Reader, visit func(number int, piece []byte)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxPiece)
	number, ended := 0, true
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, piece, err := bufio.ScanLines(data, atEOF)
		whole := advance > 0
		if !whole && len(data) >= maxPiece {
			advance = cutPoint(data)
			piece = data[:advance]
		}
		if advance > 0 {
			if ended {
				number++
			}
			ended = whole
		}
		return advance, piece, err
	})
	for lines.Scan() {
		visit(number, lines.Bytes())
	}
	return lines.Err()
}

// cutPoint ends a piece before any panic that starts in its second half, so
// that a stack without line breaks stays in one piece.
func cutPoint(data []byte) int {
	half, end := len(data)/2, len(data)
	for _, header := range headers {
		if i := bytes.Index(data[half:end], []byte(header)); i >= 0 {
			end = half + i
		}
	}
	return end - prefixRoom
}

// colour matches a terminal's colour code, also where the escape character was
// lost or spelled out.
var colour = regexp.MustCompile(`(?:\x1b|\^\[|␛|←|\\u001b|\\x1b|\\033)\[[0-9;]*[A-Za-z]|[?\x{FFFD}]?\[[0-9][0-9;]*m`)

// record is one message of one process: a line, or a part of a line in a
// log that lost its line breaks.
type record struct {
	text string
	// plugin is the name of the provider binary that wrote the text, if the log tells it.
	plugin string
	// logged marks an entry of the engine's own log.
	logged bool
	// leading marks text before an entry, which is mostly a CI system's prefix.
	leading bool
}

// eachRecord splits a line into records, without colour codes or JSON.
func eachRecord(line string, visit func(record)) {
	if strings.Contains(line, "[0") || strings.Contains(line, "[1") || strings.Contains(line, "[3") {
		line = colour.ReplaceAllString(line, "")
	}
	for rest := range strings.SplitSeq(line, "\r") {
		for {
			before, r, after, found := cutJSON(rest)
			if !found {
				break
			}
			splitEntries(record{text: before, leading: true}, visit)
			for text := range strings.Lines(r.text) {
				visit(record{text: strings.TrimRight(text, "\r\n"), plugin: r.plugin, logged: r.logged})
			}
			rest = after
		}
		if strings.Contains(rest, `\ngoroutine `) {
			rest = unescape.Replace(rest)
		}
		for text := range strings.SplitSeq(rest, "\n") {
			splitEntries(record{text: text}, visit)
		}
	}
}

// unescape restores the line breaks of a stack that another tool quoted as one string.
var unescape = strings.NewReplacer(`\r`, "", `\n`, "\n", `\t`, "\t")

// cutJSON reads the first entry of -json output or of TF_LOG=json.
func cutJSON(line string) (before string, r record, after string, found bool) {
	start := strings.Index(line, `{"@`)
	if start < 0 {
		return "", record{}, "", false
	}
	var entry struct {
		Message    string `json:"@message"`
		Module     string `json:"@module"`
		Plugin     string `json:"plugin"`
		Path       string `json:"path"`
		Error      string `json:"error"`
		Diagnostic struct {
			Address string `json:"address"`
			Detail  string `json:"detail"`
		} `json:"diagnostic"`
	}
	decoder := json.NewDecoder(strings.NewReader(line[start:]))
	if decoder.Decode(&entry) != nil || entry.Message+entry.Module == "" {
		return "", record{}, "", false
	}
	// Rebuild the plain-text form of the entry, so that one parser serves both.
	text := entry.Message
	if binary := entry.Plugin + entry.Path; binary != "" {
		text += ": path=" + binary
		if entry.Error != "" {
			text += ` error="` + entry.Error + `"`
		}
	}
	if entry.Diagnostic.Address != "" {
		text += "\nwith " + entry.Diagnostic.Address + ","
	}
	if entry.Diagnostic.Detail != "" {
		text += "\n" + entry.Diagnostic.Detail
	}
	plugin, _ := cutPlugin(entry.Module + ":")
	r = record{text: text, plugin: plugin, logged: plugin == "" && !strings.HasSuffix(entry.Module, ".ui")}
	return line[:start], r, line[start+int(decoder.InputOffset()):], true
}

var (
	levels = []string{"[TRACE]", "[DEBUG]", "[INFO]", "[INFO ]", "[WARN]", "[WARN ]", "[ERROR]", "[ERR]"}
	// stampAtEnd matches the time that comes before a level.
	stampAtEnd = regexp.MustCompile(`^\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[-+.:\dZ]* +$`)
)

// nextEntry finds the first time stamp that is followed by a level.
func nextEntry(text string) (start, end int, found bool) {
	for at := 0; ; at++ {
		i := strings.IndexByte(text[at:], '[')
		if i < 0 {
			return 0, 0, false
		}
		at += i
		level := slices.IndexFunc(levels, func(level string) bool { return strings.HasPrefix(text[at:], level) })
		if level < 0 {
			continue
		}
		for start := max(0, at-40); start+19 < at; start++ {
			if text[start+13] == ':' && stampAtEnd.MatchString(text[start:at]) {
				return start, at + len(levels[level]), true
			}
		}
	}
}

// splitEntries visits each log entry in a record, and the text before the first.
func splitEntries(r record, visit func(record)) {
	for more := true; more; {
		var next record
		var start, end int
		if start, end, more = nextEntry(r.text); more {
			next.plugin, next.text = cutPlugin(strings.TrimLeft(r.text[end:], " "))
			next.logged = next.plugin == ""
			r.text, r.leading = r.text[:start], r.plugin == ""
		}
		if strings.TrimSpace(r.text) != "" {
			visit(r)
		}
		r = next
	}
}

// cutPlugin removes the name under which an engine logs a provider's standard error.
func cutPlugin(text string) (plugin, rest string) {
	for _, logger := range []string{"provider.", "plugin.", "plugin: ", ""} {
		if name, found := strings.CutPrefix(text, logger); found && strings.HasPrefix(name, providerPrefix) {
			if plugin, rest, found := strings.Cut(name, ":"); found && len(plugin) < 200 {
				return plugin, strings.TrimPrefix(rest, " ")
			}
		}
	}
	return "", text
}
