package crash

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// maxStack bounds the text kept of one crash in a log. The goroutine that died comes first.
	maxStack = 64 << 10
	// patience is how many other lines of the same writer may interrupt a dump.
	patience = 20
	// maxMessageLines is the same before the first goroutine, where a message may go on.
	maxMessageLines = 200
)

// dump collects what one dying process printed.
type dump struct {
	// stream is the plugin of the records that continue the dump.
	stream string
	// binary is the provider binary that the log holds responsible.
	binary string
	line   int
	header string
	// caption is the text after an engine's banner. Older engines print no header.
	caption string
	// certain is set when the header began its record, as Go prints it.
	certain bool
	// more holds the lines since the header, which may be the rest of its message.
	more       []string
	text       []byte
	limit      int
	cut        bool
	goroutines int
	running    bool
	call       token
	frames     stack
	// noise counts the stream's records since the last token, which was in record number last.
	noise, last int
}

func (d *dump) write(lines ...string) {
	for _, line := range lines {
		if d.cut = d.cut || len(d.text)+len(line) > d.limit; !d.cut {
			d.text = append(append(d.text, line...), '\n')
		}
	}
}

// interrupt notes a line that is no token, and reports whether the dump may still go on.
func (d *dump) interrupt(text string) bool {
	d.noise++
	if d.goroutines > 0 || !d.certain {
		return d.noise <= patience
	}
	if !strings.HasPrefix(text, "{") && len(d.more) < patience {
		d.more = append(d.more, strings.Clone(text))
	}
	return d.noise <= maxMessageLines
}

// repanics reports whether a header adds to this dump instead of starting another.
func (d *dump) repanics(indented bool) bool {
	return d.header != "" && d.goroutines == 0 && d.noise == 0 && (indented || strings.Contains(d.header, "[recovered"))
}

func (d *dump) add(t token) bool {
	switch t.kind {
	case headerToken:
		d.write("\t" + t.text)
	case asideToken:
		if t.text == "runtime stack:" {
			d.write("")
		}
		d.write(t.text)
	case goroutineToken:
		if d.goroutines++; d.goroutines == 1 {
			d.running = strings.Contains(t.text, "[running")
			d.write(d.more...)
		}
		if len(d.text) > 0 {
			d.write("")
		}
		d.write(t.text)
	case callToken, creatorToken:
		// Only a place after it shows that this was a frame.
		d.call = t
		return false
	case placeToken:
		if d.call.text == "" {
			return false
		}
		d.write(d.call.text, "\t"+t.text)
		if d.call.kind == callToken && d.goroutines <= 1 && !d.cut {
			d.frames = append(d.frames, frame{strings.Clone(d.call.frame.symbol), strings.Clone(t.frame.file), t.frame.line})
		}
		d.call = token{}
	}
	return true
}

var (
	recovered   = regexp.MustCompile(` \[recovered(, repanicked)?\]$`)
	outOfMemory = regexp.MustCompile(`^fatal error: .*(out of memory|cannot allocate memory|failed to reserve)`)
)

// printed reports whether the program printed the stack, and not Go's runtime.
func (d *dump) printed() bool {
	return len(d.frames) > 0 && d.frames[0].symbol == "runtime/debug.Stack"
}

// fatal reports whether the dump shows a death, as opposed to a mention of one
// or a stack that a living process logged.
func (d *dump) fatal() bool {
	if len(d.frames) == 0 {
		// Compilers print "fatal error" too.
		return d.certain && (d.binary != "" || strings.HasPrefix(d.header, "panic: ") || outOfMemory.MatchString(d.header))
	}
	if d.printed() {
		panicked := len(d.frames.origin()) < len(d.frames)
		return outOfMemory.MatchString(d.header) || panicked && d.frames.engine() != ""
	}
	return d.header != "" || d.running
}

func (d *dump) crash() result.Crash {
	c := result.Crash{Cause: result.CausePanic, Call: d.frames.call()}
	c.Message = strings.TrimPrefix(strings.TrimPrefix(d.header, "panic: "), "fatal error: ")
	if d.header == "" && d.printed() {
		c.Message = d.caption
	}
	c.Message = recovered.ReplaceAllString(c.Message, "")
	c.Provider, c.Version = parseBinary(d.binary)
	c.Provider = cmp.Or(c.Provider, d.frames.provider())
	if engine := d.frames.engine(); engine != "" && c.Provider == "" {
		c.Provider, c.Cause = engine, result.CauseEngine
	}
	if outOfMemory.MatchString(d.header) {
		c.Cause = result.CauseOutOfMemory
	}
	if f, found := d.frames.culprit(); found {
		c.Function, c.File, c.Line = f.function(), f.relativeFile(slices.DeleteFunc(slices.Clone(d.frames), frame.standard)), f.line
	}
	if len(d.frames) > 0 {
		c.Stack = string(d.text)
		if d.cut {
			c.Stack += "...the rest is left out...\n"
		}
	}
	return c
}
