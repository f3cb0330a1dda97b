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
	// maxInterruptions is how many other lines of the same process may interrupt a dump.
	maxInterruptions = 20
	// maxMessageLines replaces maxInterruptions before the first goroutine, since a message may span lines.
	maxMessageLines = 200
)

// dump collects the message and the stacks that one process printed as it crashed.
type dump struct {
	// stream is the plugin whose records continue the dump; it is empty for records that name none.
	stream string
	// binary is the provider binary that the log holds responsible.
	binary string
	line   int
	header string
	// caption is the text after an engine's banner. Older engines print no header.
	caption string
	// startsRecord is set when the header began its record, as Go prints it.
	startsRecord bool
	// messageLines holds the lines since the header, which may be the rest of its message.
	messageLines []string
	text         []byte
	limit        int
	cut          bool
	goroutines   int
	running      bool
	call         token
	frames       stack
	// interruptions counts the stream's records since the last token; last is the number of that token's record.
	interruptions, last int
}

func (d *dump) write(lines ...string) {
	for _, line := range lines {
		if d.cut = d.cut || len(d.text)+len(line) > d.limit; !d.cut {
			d.text = append(append(d.text, line...), '\n')
		}
	}
}

// interrupt notes a line that is no token, and reports whether the dump may still continue.
func (d *dump) interrupt(text string) bool {
	d.interruptions++
	if d.goroutines > 0 || !d.startsRecord {
		return d.interruptions <= maxInterruptions
	}
	if !strings.HasPrefix(text, "{") && len(d.messageLines) < maxInterruptions {
		d.messageLines = append(d.messageLines, strings.Clone(text))
	}
	return d.interruptions <= maxMessageLines
}

// repanics reports whether a header adds to this dump instead of starting another.
func (d *dump) repanics(indented bool) bool {
	return d.header != "" && d.goroutines == 0 && d.interruptions == 0 && (indented || strings.Contains(d.header, "[recovered"))
}

// failsAgain reports whether a header is that of a second goroutine of the same
// process. Each goroutine that meets a fatal error prints it before any stack is printed.
func (d *dump) failsAgain(header string) bool {
	const fatal, mapRace = "fatal error: ", "fatal error: concurrent map "
	sameFault := header == d.header || strings.Contains(header, mapRace) && strings.Contains(d.header, mapRace)
	return sameFault && strings.HasPrefix(header, fatal) && d.startsRecord && len(d.frames) == 0 && d.interruptions == 0
}

// add reports whether the token became a part of the dump.
func (d *dump) add(t token) bool {
	switch t.kind {
	case headerToken:
		d.write("\t" + t.text)
	case noteToken:
		if t.text == "runtime stack:" {
			d.write("")
		}
		d.write(t.text)
	case goroutineToken:
		if d.goroutines++; d.goroutines == 1 {
			d.running = strings.Contains(t.text, "[running")
			d.write(d.messageLines...)
		}
		if len(d.text) > 0 {
			d.write("")
		}
		d.write(t.text)
	case callToken, creatorToken:
		// A call counts as a frame only once its file and line follow.
		d.call = t
		return false
	case fileToken:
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

// printedByProgram reports whether the program printed the stack, and not Go's runtime.
func (d *dump) printedByProgram() bool {
	return len(d.frames) > 0 && d.frames[0].symbol == "runtime/debug.Stack"
}

// fatal reports whether the dump shows a crash, as opposed to a mention of one
// or a stack that a process logged and survived.
func (d *dump) fatal() bool {
	if len(d.frames) == 0 {
		// Compilers print "fatal error" too.
		return d.startsRecord && (d.binary != "" || strings.HasPrefix(d.header, "panic: ") || outOfMemory.MatchString(d.header))
	}
	if d.printedByProgram() {
		panicked := len(d.frames.fromPanic()) < len(d.frames)
		return outOfMemory.MatchString(d.header) || panicked && d.frames.engine() != ""
	}
	return d.header != "" || d.running
}

func (d *dump) crash() result.Crash {
	c := result.Crash{Cause: result.CausePanic, Call: d.frames.call()}
	c.Message = strings.TrimPrefix(strings.TrimPrefix(d.header, "panic: "), "fatal error: ")
	if d.header == "" && d.printedByProgram() {
		c.Message = d.caption
	}
	c.Message = recovered.ReplaceAllString(c.Message, "")
	c.Provider, c.Version = parseBinary(d.binary)
	faulty, found := d.frames.faultyFrame()
	c.Provider = cmp.Or(c.Provider, faulty.provider())
	if engine := d.frames.engine(); engine != "" && c.Provider == "" {
		c.Provider, c.Cause = engine, result.CauseEngine
	}
	if outOfMemory.MatchString(d.header) {
		c.Cause = result.CauseOutOfMemory
	}
	if found {
		c.Function, c.Line = faulty.function(), faulty.line
		c.File = faulty.relativeFile(slices.DeleteFunc(slices.Clone(d.frames), frame.standard))
	}
	if len(d.frames) > 0 {
		c.Stack = string(d.text)
		if d.cut {
			c.Stack += "...the rest is left out...\n"
		}
	}
	return c
}
