package host

import (
	"fmt"
	"strings"
	"testing"
)

func goroutine(id int, frame, creator string, parent int) string {
	return fmt.Sprintf("goroutine %d [select]:\n%s\n\tfile.go:1\ncreated by %s in goroutine %d\n\tfile.go:2\n\n", id, frame, creator, parent)
}

func TestPanickedConn(t *testing.T) {
	const (
		server = "google.golang.org/grpc.(*Server).serveStreams.func2"
		watch  = "google.golang.org/grpc/health.(*Server).Watch(0x1)"
	)
	watches := goroutine(21, watch, server, 10) + goroutine(22, watch, server, 11) + goroutine(23, watch, server, 11)
	handler := goroutine(30, "main.create()", server, 11)
	for name, test := range map[string]struct {
		dump   string
		number int
	}{
		"a handler":                 {handler + watches, 2},
		"started by a handler":      {goroutine(40, "main.poll()", "main.create", 30) + watches + handler, 2},
		"its starter has returned":  {goroutine(40, "main.poll()", "main.create", 30) + watches, 0},
		"on the shared connection":  {goroutine(30, "main.read()", server, 9) + watches, 0},
		"a watch may be hidden":     {handler + watches + goroutine(24, "\tgoroutine running on other thread; stack unavailable", server, 11), 0},
		"part of the dump is lost":  {handler + gap + watches, 0},
		"old Go names no goroutine": {strings.ReplaceAll(handler+watches, " in goroutine ", "\n"), 0},
		"no dump":                   {"", 0},
	} {
		t.Run(name, func(t *testing.T) {
			if got := panickedConn(test.dump); got != test.number {
				t.Errorf("number = %d, want %d", got, test.number)
			}
		})
	}
}

func TestTailKeepsTheHeadOfAHugeDump(t *testing.T) {
	var stderr tail
	fmt.Fprint(&stderr, "panic: only logged\nlog\npanic: the real one\n")
	for i := range 50_000 {
		fmt.Fprint(&stderr, goroutine(i, "main.leaked()", "main.main", 1))
	}
	if kept := stderr.String(); !strings.HasPrefix(lastDump(kept), "panic: the real one\n") || len(kept) > 3*tailBytes {
		t.Errorf("kept %d bytes: %.40q", len(kept), kept)
	}
}
