package crash

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// maxStack bounds the text kept of one crash. The goroutine that died comes first.
	maxStack = 64 << 10
	// patience is how many other lines of the same writer may interrupt a dump.
	patience = 20
)

// dump collects what one dying process printed.
type dump struct {
	// stream is the plugin of the records that continue the dump.
	stream string
	// binary is the provider binary that the log holds responsible.
	binary string
	line   int
	header string
	// certain is set when the header began its record, as Go prints it.
	certain bool
	// more holds the lines since the header, which may be the rest of its message.
	more       []string
	text       []byte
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
		if d.cut = d.cut || len(d.text)+len(line) > maxStack; !d.cut {
			d.text = append(append(d.text, line...), '\n')
		}
	}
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

// fatal reports whether the dump shows a death, as opposed to a mention of one
// or a stack that a living process logged.
func (d *dump) fatal() bool {
	if len(d.frames) == 0 {
		// Compilers print "fatal error" too.
		return d.certain && (d.binary != "" || strings.HasPrefix(d.header, "panic: ") || outOfMemory.MatchString(d.header))
	}
	if d.frames[0].symbol == "runtime/debug.Stack" {
		panicked := len(d.frames.origin()) < len(d.frames)
		return d.certain || panicked && d.frames.engine() != ""
	}
	return d.header != "" || d.running
}

func (d *dump) crash() result.Crash {
	c := result.Crash{Cause: result.CausePanic, Call: d.frames.call()}
	c.Message = strings.TrimPrefix(strings.TrimPrefix(d.header, "panic: "), "fatal error: ")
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
