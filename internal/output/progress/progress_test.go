package progress

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfroundtrip/tfroundtrip/result"
)

var erase = regexp.MustCompile(`^\r\x1b\[(\d*)A\x1b\[J`)

// screen is a terminal that knows how to erase lines and nothing else.
type screen struct {
	mu    sync.Mutex
	lines []string
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := string(p)
	if m := erase.FindStringSubmatch(text); m != nil {
		up, _ := strconv.Atoi(m[1])
		s.lines, text = s.lines[:len(s.lines)-max(up, 1)], text[len(m[0]):]
	}
	for line := range strings.Lines(text) {
		s.lines = append(s.lines, strings.TrimSuffix(line, "\n"))
	}
	return len(p), nil
}

func (s *screen) want(t *testing.T, lines ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got, want := strings.Join(s.lines, "\n"), strings.Join(lines, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestPlainLines(t *testing.T) {
	var s screen
	d := New(&s, false, false)
	d.Log("", "installing\n::error::x")
	d.Stage("a", "apply")
	d.Stage("a", "import")
	d.Log("a", "one\x1b[2J\r\n##[error]two")
	d.Done(&result.Scenario{Name: "a", Status: result.Failed, DurationMS: 1234})
	d.Close()
	s.want(t, "installing", `\::error::x`, "a: started", `a: one\x1b[2J`, `a: ##\[error]two`, "a: failed in 1.2s")
}

func TestLiveLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		d := New(&s, true, false)
		d.Stage("a", "apply")
		d.Stage("b (tofu@1)", "validate")
		d.Stage("b (tofu@2)", "apply")
		time.Sleep(3*time.Second + redrawEvery/2)
		s.want(t, "a: apply 3s", "b (tofu@1): validate 3s", "b (tofu@2): apply 3s")

		d.Stage("a", "import")
		d.Log("a", "hello")
		d.Done(&result.Scenario{Name: "b", Engine: "tofu@2", Status: result.Passed})
		s.want(t, "a: hello", "b (tofu@2): passed in 3.1s", "a: import 3s", "b (tofu@1): validate 3s")

		d.Close()
		d.Close()
		d.Log("", "late")
		time.Sleep(time.Second)
		s.want(t, "a: hello", "b (tofu@2): passed in 3.1s", "late")
	})
}

func TestNothingIsDrawnOverAQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		d := New(&s, true, false)
		defer d.Close()
		d.Stage("a", "import")
		d.Pause()
		d.Log("a", "held back")
		time.Sleep(time.Second)
		s.want(t)
		d.Resume(false)
		time.Sleep(time.Second)
		s.want(t, "a: held back")
		d.Resume(true)
		s.want(t, "a: held back", "a: import 2s")
	})
}

func TestLiveLinesFitTheScreen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		d := New(&s, true, true)
		defer d.Close()
		for i := range 100 {
			d.Stage(fmt.Sprint(i, strings.Repeat("日本", 50)), "apply")
		}
		if len(s.lines) != defaultHeight-1 || s.lines[len(s.lines)-1] != "and 78 more" {
			t.Fatalf("got:\n%s", strings.Join(s.lines, "\n"))
		}
		if line := s.lines[0]; ansi.StringWidth(line) >= defaultWidth || !strings.HasSuffix(ansi.Strip(line), "…: apply 0s") {
			t.Errorf("got %q", line)
		}
	})
}

func TestConcurrentScenariosLeaveOneLineEach(t *testing.T) {
	var s screen
	d := New(&s, true, false)
	var wg sync.WaitGroup
	for i := range 50 {
		wg.Go(func() {
			name := strconv.Itoa(i)
			d.Stage(name, "apply")
			d.Stage(name, "import")
			d.Done(&result.Scenario{Name: name, Status: result.Passed})
		})
	}
	wg.Wait()
	d.Close()
	if text := strings.Join(s.lines, "\n"); len(s.lines) != 50 || strings.Count(text, ": passed in ") != 50 {
		t.Errorf("got:\n%s", text)
	}
}
