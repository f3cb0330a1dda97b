package console

import (
	"io"
	"time"
)

const (
	// lastOutputGrace is how long an ended program's children may hold its terminal open.
	lastOutputGrace = 100 * time.Millisecond
	// echoGrace limits the wait for an echo, which never comes if the program has just switched it off.
	echoGrace = time.Second
)

// pseudoTerminal is our end of a program's terminal.
type pseudoTerminal interface {
	// Read gives the program's output, and Write types into it.
	io.ReadWriteCloser
	// echoes reports whether the program lets the user see what is typed.
	echoes() bool
	// release closes our copy of the program's end, so that Read can end.
	release()
}

// Terminal is the terminal of one program and its children. A nil Terminal does nothing.
type Terminal struct {
	relay   *relay
	pty     pseudoTerminal
	drained chan struct{}

	// The rest is guarded by relay.mu. echoed is made at Enter, and is closed and cleared at its echo.
	echoed chan struct{}
	closed bool
}

func (r *relay) open(pty pseudoTerminal) *Terminal {
	t := &Terminal{relay: r, pty: pty, drained: make(chan struct{})}
	go func() {
		defer close(t.drained)
		buffer := make([]byte, 4096)
		for {
			n, err := pty.Read(buffer)
			if n > 0 {
				r.show(t, buffer[:n])
			}
			if err != nil {
				return
			}
		}
	}()
	return t
}

// Idle says that the program has finished its work for now, so it waits for no answer.
func (t *Terminal) Idle() {
	if t == nil {
		return
	}
	t.waitForEcho()
	t.relay.mu.Lock()
	defer t.relay.mu.Unlock()
	t.relay.drop(t)
}

// waitForEcho keeps an answer on the line of its prompt. A quick program finishes before the echo has been read.
func (t *Terminal) waitForEcho() {
	t.relay.mu.Lock()
	echoed := t.echoed
	t.relay.mu.Unlock()
	if echoed != nil {
		select {
		case <-echoed:
		case <-time.After(echoGrace):
		}
	}
}

func (t *Terminal) stopAwaitingEcho() {
	if t.echoed != nil {
		close(t.echoed)
		t.echoed = nil
	}
}

// Close follows the end of the program, or its failure to start.
func (t *Terminal) Close() {
	if t == nil {
		return
	}
	t.waitForEcho()
	t.pty.release()
	select {
	case <-t.drained:
	case <-time.After(lastOutputGrace):
	}
	_ = t.pty.Close()
	t.relay.mu.Lock()
	defer t.relay.mu.Unlock()
	t.closed = true
	t.relay.drop(t)
	t.relay.changed.Broadcast()
}
