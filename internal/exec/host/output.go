package host

import (
	"io"
	"strings"
	"sync"
)

// handshakeBytes is more than a handshake, and less than the longest line that
// go-plugin reads. After a longer one it stops reading, which would block us.
const handshakeBytes = 32 << 10

// handshakePipe passes the start of standard output to go-plugin, and drops the rest.
type handshakePipe struct {
	reader *io.PipeReader
	writer *io.PipeWriter
	// size counts the bytes passed on. Read it after the exit.
	size int
}

func (g *handshakePipe) Write(p []byte) (int, error) {
	if part := p[:min(len(p), handshakeBytes-g.size)]; len(part) > 0 {
		g.size += len(part)
		_, _ = g.writer.Write(part)
	}
	return len(p), nil
}

const (
	// tailBytes is enough for the stacks of several hundred goroutines.
	tailBytes = 512 << 10
	// headBytes is enough for the stack of one.
	headBytes = 64 << 10
	// gap stands for output that was dropped.
	gap = "\n[output left out]\n"
)

// tail keeps at least the last tailBytes written to it. Of a longer stack
// dump it keeps the start too, which holds the goroutine that panicked.
type tail struct {
	mu   sync.Mutex
	head string
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if len(t.data) > 2*tailBytes {
		if dump := lastDump(string(t.data)); len(dump) > tailBytes {
			t.head = dump[:headBytes] + gap
		}
		t.data = t.data[:copy(t.data, t.data[len(t.data)-tailBytes:])]
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.head + string(t.data)
}

// lastDump returns the output from the last line that begins a Go panic or
// fatal error, if there is one.
func lastDump(output string) string {
	lines := "\n" + output
	if start := max(strings.LastIndex(lines, "\npanic: "), strings.LastIndex(lines, "\nfatal error: ")); start >= 0 {
		return output[start:]
	}
	return ""
}
