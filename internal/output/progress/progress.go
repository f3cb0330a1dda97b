// Package progress shows on standard error what is running.
package progress

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	redrawEvery = 200 * time.Millisecond
	// The size of a terminal that does not tell its own.
	defaultWidth, defaultHeight = 80, 24
)

// Display is safe for concurrent use. It ignores write errors: progress that
// nobody can see must not stop a run.
//
// A scenario is known by its name or, on several engines, as "NAME (ENGINE)".
type Display struct {
	w     io.Writer
	color bool
	stop  chan struct{}

	mu      sync.Mutex
	live    bool
	running []task
	// drawn counts the self-updating lines that are on the screen.
	drawn int
	// paused holds back all output, which collects in held. still stops only the
	// self-updating lines.
	paused, still bool
	held          []string
}

type task struct {
	scenario, stage string
	started         time.Time
}

// New returns a display, which must be closed before anything else writes to the
// same terminal. A live one keeps a self-updating line for each running
// scenario. Any other writes a line when a scenario starts, logs and ends.
func New(w io.Writer, live, color bool) *Display {
	d := &Display{w: w, live: live, color: color, stop: make(chan struct{})}
	if live {
		go d.tick()
	}
	return d
}

// Stage says that a scenario has reached a stage. The first call starts its clock.
func (d *Display) Stage(scenario, stage string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	i := d.find(scenario)
	if i >= 0 {
		d.running[i].stage = stage
	} else {
		d.running = append(d.running, task{scenario, stage, time.Now()})
	}
	if i < 0 && !d.live {
		d.show(inert.Line(scenario + ": started"))
	} else {
		d.show()
	}
}

// Log writes text that stays on the screen. Scenario is empty for text about
// the whole run.
func (d *Display) Log(scenario, text string) {
	lines := inert.Lines(text)
	if scenario != "" {
		for i, line := range lines {
			lines[i] = inert.Line(scenario + ": " + line)
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.show(lines...)
}

// Done says that a settled scenario has ended.
func (d *Display) Done(s *result.Scenario) {
	d.mu.Lock()
	defer d.mu.Unlock()
	name := s.Name
	if label := s.Name + " (" + s.Engine + ")"; d.find(label) >= 0 {
		name = label
	}
	took := time.Duration(s.DurationMS) * time.Millisecond
	if i := d.find(name); i >= 0 {
		if took == 0 {
			took = time.Since(d.running[i].started)
		}
		d.running = slices.Delete(d.running, i, i+1)
	}
	status := d.paint(statusStyle(s.Status), inert.Line(string(s.Status)))
	d.show(fmt.Sprintf("%s %s in %s", inert.Line(name+":"), status, took.Round(100*time.Millisecond)))
}

// Close removes the self-updating lines. Later calls write plain lines.
func (d *Display) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.live {
		d.live = false
		close(d.stop)
		d.show()
	}
}

// Pause clears the terminal for another program's question. It implements console.Screen.
func (d *Display) Pause() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.still = true
	d.show()
	d.paused = true
}

// Resume writes the lines that Pause held back. The self-updating ones return only with redraw.
func (d *Display) Resume(redraw bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	held := d.held
	d.paused, d.still, d.held = false, !redraw, nil
	d.show(held...)
}

func (d *Display) find(scenario string) int {
	return slices.IndexFunc(d.running, func(t task) bool { return t.scenario == scenario })
}

func (d *Display) tick() {
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	for {
		select {
		case <-d.stop:
			return
		case <-ticker.C:
			d.mu.Lock()
			d.show()
			d.mu.Unlock()
		}
	}
}

// show writes lasting lines above the self-updating ones, in one write so that
// nothing flickers.
func (d *Display) show(lasting ...string) {
	if d.paused {
		d.held = append(d.held, lasting...)
		return
	}
	var b strings.Builder
	if d.drawn > 0 {
		b.WriteString("\r" + ansi.CursorUp(d.drawn) + ansi.EraseScreenBelow)
	}
	var updating []string
	if d.live && !d.still {
		updating = d.runningLines()
	}
	d.drawn = len(updating)
	for _, line := range slices.Concat(lasting, updating) {
		b.WriteString(line + "\n")
	}
	if b.Len() > 0 {
		_, _ = io.WriteString(d.w, b.String())
	}
}

// runningLines fit the screen: a line that wrapped or scrolled away could not
// be erased.
func (d *Display) runningLines() []string {
	width, height := terminalSize(d.w)
	shown := d.running
	if room := max(height-2, 0); len(shown) > room+1 {
		shown = shown[:room]
	}
	var lines []string
	for _, t := range shown {
		state := fmt.Sprintf(": %s %s", inert.Line(t.stage), time.Since(t.started).Truncate(time.Second))
		// The name is cut first, so that the stage and the time stay visible.
		name := ansi.Truncate(inert.Line(t.scenario), max(width-1-ansi.StringWidth(state), width/3), "…")
		lines = append(lines, name+d.paint(ansi.Style{}.Faint(), state))
	}
	if hidden := len(d.running) - len(shown); hidden > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", hidden))
	}
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, width-1, "…")
	}
	return lines
}

func (d *Display) paint(style ansi.Style, text string) string {
	if !d.color {
		return text
	}
	return style.Styled(text)
}

func statusStyle(status result.Status) ansi.Style {
	switch status {
	case result.Passed:
		return ansi.Style{}.ForegroundColor(ansi.Green)
	case result.Skipped:
		return ansi.Style{}.ForegroundColor(ansi.Yellow)
	default:
		return ansi.Style{}.ForegroundColor(ansi.Red)
	}
}

func terminalSize(w io.Writer) (width, height int) {
	if f, ok := w.(interface{ Fd() uintptr }); ok {
		if width, height, err := term.GetSize(int(f.Fd())); err == nil && width > 0 && height > 0 {
			return width, height
		}
	}
	return defaultWidth, defaultHeight
}
