package console

import (
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// user is a terminal and the screen on it. The tests run in simulated time.
type user struct {
	t     *testing.T
	relay *relay
	typed chan string

	mu         sync.Mutex
	shown      strings.Builder
	screen     string
	listening  bool
	background bool
}

func withUser(t *testing.T, test func(*user)) {
	synctest.Test(t, func(t *testing.T) {
		u := &user{t: t, typed: make(chan string, 1), screen: "live"}
		u.relay = newRelay(u)
		u.relay.screen = u
		t.Cleanup(func() { time.Sleep(time.Second) }) // The last read of the keys ends.
		test(u)
	})
}

func (u *user) locked(do func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	do()
}

func (u *user) Write(p []byte) (n int, err error) {
	u.locked(func() {
		if u.screen != "paused" {
			u.t.Errorf("%q was written while the screen was %s", p, u.screen)
		}
		n, err = u.shown.Write(p)
	})
	return n, err
}

func (u *user) Pause() { u.locked(func() { u.screen = "paused" }) }

func (u *user) Resume(redraw bool) {
	u.locked(func() { u.screen = map[bool]string{true: "live", false: "still"}[redraw] })
}

func (u *user) listen() (restore func()) {
	u.locked(func() {
		if !u.background {
			u.listening, restore = true, func() { u.locked(func() { u.listening = false }) }
		}
	})
	return restore
}

func (u *user) keys() []byte {
	select {
	case keys := <-u.typed:
		return []byte(keys)
	case <-time.After(time.Second / 10):
		return nil
	}
}

// sees requires what has been shown, the state of the screen, and whether keys are taken.
func (u *user) sees(shown, screen string, listening bool) {
	u.t.Helper()
	time.Sleep(time.Second)
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.shown.String() != shown || u.screen != screen || u.listening != listening {
		u.t.Fatalf("got %q, %s, %t; want %q, %s, %t", &u.shown, u.screen, u.listening, shown, screen, listening)
	}
}

// program is a pseudo-terminal with a program on it.
type program struct {
	*Terminal
	output, input chan string
	hides         bool
	// echoDelay is how long the echo of a key takes to arrive.
	echoDelay time.Duration
}

func (u *user) start(hides bool, question string) *program {
	p := &program{output: make(chan string, 9), input: make(chan string, 9), hides: hides}
	p.Terminal = u.relay.open(programEnd{p})
	u.t.Cleanup(p.Close)
	p.output <- question
	synctest.Wait()
	return p
}

func (u *user) answers(p *program, keys string) {
	u.t.Helper()
	u.typed <- keys
	time.Sleep(time.Second)
	if len(p.input) != 1 || <-p.input != keys {
		u.t.Fatalf("%q did not reach the program", keys)
	}
}

type programEnd struct{ *program }

func (p programEnd) Read(buffer []byte) (int, error) {
	if text, open := <-p.output; open {
		return copy(buffer, text), nil
	}
	return 0, io.EOF
}

func (p programEnd) Write(keys []byte) (int, error) {
	p.input <- string(keys)
	if !p.hides {
		echo := strings.ReplaceAll(string(keys), "\r", "\n")
		time.AfterFunc(p.echoDelay, func() { p.output <- echo })
	}
	return len(keys), nil
}

func (p programEnd) Close() error { return nil }
func (p programEnd) echoes() bool { return !p.hides }
func (p programEnd) release()     { close(p.output) }

func TestPromptsTakeTurns(t *testing.T) {
	withUser(t, func(u *user) {
		first, second := u.start(false, "Code: "), u.start(true, "Passphrase: ")
		u.sees("Code: ", "paused", true)
		u.answers(first, "12")
		u.sees("Code: 12", "paused", true)
		u.answers(first, "3\r")
		u.sees("Code: 123\nPassphrase: ", "paused", true)
		u.answers(second, "secret\r")
		second.output <- "\r\n"
		u.sees("Code: 123\nPassphrase: \n", "live", false)
	})
}

func TestAnInterruptAlsoEndsAQuestionThatWaitsForItsTurn(t *testing.T) {
	withUser(t, func(u *user) {
		u.start(false, "Code: ")
		u.start(false, "PIN: ")
		u.relay.dismiss()
		u.sees("Code: \n", "live", false)
	})
}

func TestAWholeLineMayBeAQuestion(t *testing.T) {
	withUser(t, func(u *user) {
		first := u.start(false, "Type the code.\n")
		u.sees("Type the code.\n", "still", true)
		second := u.start(false, "PIN: ")
		u.answers(second, "1\r")
		u.answers(first, "2\r")
		u.sees("Type the code.\nPIN: 1\n2\n", "live", false)
	})
}

func TestAnIdleProgramAsksNothing(t *testing.T) {
	withUser(t, func(u *user) {
		u.start(false, "Touch your key: ").Idle()
		u.sees("Touch your key: \n", "live", false)
	})
}

func TestAProgramMayBeIdleBeforeItsEchoIsShown(t *testing.T) {
	for delay, shown := range map[time.Duration]string{time.Second / 10: "Code: 1\n", time.Hour: "Code: \n"} {
		withUser(t, func(u *user) {
			p := u.start(false, "Code: ")
			p.echoDelay = delay
			u.typed <- "1\r"
			<-p.input
			p.Idle()
			u.sees(shown, "live", false)
		})
	}
}

func TestABackgroundJobLeavesTheKeysToTheShell(t *testing.T) {
	withUser(t, func(u *user) {
		u.background = true
		p := u.start(false, "Code: ")
		u.sees("Code: ", "paused", false)
		u.locked(func() { u.background = false })
		u.answers(p, "1\r")
		u.sees("Code: 1\n", "live", false)
	})
}
