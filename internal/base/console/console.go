// Package console lets the programs that we start ask the user a question, as a login
// program does for a one-time code.
//
// Those programs run outside the terminal's foreground group, so that Ctrl-C reaches only
// us, and there the system would stop one that reads the terminal. So each gets a
// pseudo-terminal of its own. What it writes there is shown to the user, and what the
// user then types is passed back. Nothing that is typed is kept.
package console

import (
	"bytes"
	"io"
	"slices"
	"sync"
	"time"
)

// Screen is other output on the user's terminal, which must make way for a question.
type Screen interface {
	// Pause removes the lines that update themselves, and holds back all others.
	Pause()
	// Resume writes what was held back. Lines that update themselves return only with redraw.
	Resume(redraw bool)
}

// Share has a screen paused for each question.
func Share(screen Screen) {
	if r := shared(); r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.screen = screen
	}
}

// IsRelayed reports whether there is a terminal, and questions reach it through us.
func IsRelayed() bool { return shared() != nil }

// IsPrompting reports whether a prompt is waiting for the user.
func IsPrompting() bool {
	r := shared()
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.midLine
}

// Dismiss gives up all questions, also those that wait for their turn, and puts the user's terminal back as it was.
func Dismiss() {
	if r := shared(); r != nil {
		r.dismiss()
	}
}

func (r *relay) dismiss() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dismissals++
	for len(r.asking) > 0 {
		r.drop(r.asking[0])
	}
}

// device is the user's terminal.
type device interface {
	io.Writer
	// listen has each key delivered at once and without echo, until restore is called.
	// The result is nil while we are a background job.
	listen() (restore func())
	// keys gives what has been typed, or nothing after a short wait.
	keys() []byte
}

// backgroundPoll is how often a background job looks whether it may read the terminal.
const backgroundPoll = 100 * time.Millisecond

// relay shares the user's terminal among programs.
type relay struct {
	device device

	mu sync.Mutex
	// changed wakes the programs that wait for another's prompt to be answered.
	changed *sync.Cond
	screen  Screen
	// asking are the programs that have written since they were last answered. Any of
	// them may be waiting for input. The last one gets the keys.
	asking []*Terminal
	// midLine is set when the last of them has left the cursor after a prompt.
	midLine bool
	// restore is set while the device listens, and reading while readKeys runs.
	restore func()
	reading bool
	// dismissals counts the calls of dismiss.
	dismissals int
}

func newRelay(d device) *relay {
	r := &relay{device: d, screen: noScreen{}}
	r.changed = sync.NewCond(&r.mu)
	return r
}

type noScreen struct{}

func (noScreen) Pause()      {}
func (noScreen) Resume(bool) {}

func (r *relay) current() *Terminal {
	if len(r.asking) == 0 {
		return nil
	}
	return r.asking[len(r.asking)-1]
}

// show puts a program's output on the user's terminal, once no other prompt is there.
func (r *relay) show(t *Terminal, text []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for dismissals := r.dismissals; r.midLine && r.current() != t && !t.closed; {
		r.changed.Wait()
		if r.dismissals != dismissals {
			return
		}
	}
	// A program that hides what is typed often ends the line afterwards, which drop has done.
	if t.closed || r.current() != t && isBlank(text) {
		return
	}
	r.remove(t)
	r.asking = append(r.asking, t)
	r.screen.Pause()
	r.listen()
	_, _ = r.device.Write(text)
	r.midLine = !bytes.HasSuffix(text, []byte("\n"))
	if _, rest, ended := bytes.Cut(text, []byte("\n")); ended && t.echoed != nil {
		t.stopAwaitingEcho()
		if isBlank(rest) {
			r.remove(t)
		}
	}
	r.settle()
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

func (r *relay) remove(t *Terminal) {
	r.asking = slices.DeleteFunc(r.asking, func(other *Terminal) bool { return other == t })
}

// drop ends a program's question.
func (r *relay) drop(t *Terminal) {
	if !slices.Contains(r.asking, t) {
		return
	}
	if r.current() == t && r.midLine {
		_, _ = io.WriteString(r.device, "\n")
		r.midLine = false
	}
	t.stopAwaitingEcho()
	r.remove(t)
	r.settle()
}

// settle gives back as much of the terminal as the open questions allow. After a whole
// line a program may still read, so nothing may be redrawn over what the user types.
func (r *relay) settle() {
	if len(r.asking) == 0 && r.restore != nil {
		r.restore()
		r.restore = nil
	}
	if !r.midLine {
		r.screen.Resume(len(r.asking) == 0)
		r.changed.Broadcast()
	}
}

func (r *relay) listen() {
	if r.restore == nil {
		r.restore = r.device.listen()
	}
	if !r.reading {
		r.reading = true
		go r.readKeys()
	}
}

// readKeys runs only while a question is open, so it leaves other input to the shell.
func (r *relay) readKeys() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.asking) > 0 {
		r.listen()
		var keys []byte
		inForeground := r.restore != nil
		r.mu.Unlock()
		if inForeground {
			keys = r.device.keys()
		} else {
			time.Sleep(backgroundPoll)
		}
		r.mu.Lock()
		if t := r.current(); t != nil && len(keys) > 0 {
			r.pass(t, keys)
		}
	}
	r.reading = false
}

// pass gives keys to a program. Enter ends its question, once the echo has been shown.
func (r *relay) pass(t *Terminal, keys []byte) {
	if bytes.ContainsAny(keys, "\r\n") {
		if !t.pty.echoes() {
			r.drop(t)
		} else if t.echoed == nil {
			t.echoed = make(chan struct{})
		}
	}
	// The write can block until the program's output has been shown.
	r.mu.Unlock()
	defer r.mu.Lock()
	_, _ = t.pty.Write(keys)
}
