package archive

import (
	"bytes"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/setting"
)

// editor changes the settings of one file, which must come in their order.
type editor struct {
	src, out []byte
	done     int
}

// replaced reports whether a setting lies inside one that has been replaced or removed.
func (e *editor) replaced(s setting.Setting) bool { return s.Whole.Start.Byte < e.done }

func (e *editor) splice(start, end int, text string) {
	e.out, e.done = append(append(e.out, e.src[e.done:start]...), text...), end
}

// set gives an argument a value, which is quoted already.
func (e *editor) set(s setting.Setting, quoted string) {
	e.splice(s.Value.Start.Byte, s.Value.End.Byte, quoted)
}

func (e *editor) remove(s setting.Setting) {
	start, end := s.Whole.Start.Byte, s.Whole.End.Byte
	if setting.IsJSON(s.Whole.Filename) {
		// A comment takes its place, so that the commas stay valid.
		e.splice(start, end, `"//": "removed"`)
		return
	}
	before, after := bytes.TrimRight(e.src[:start], " \t"), bytes.TrimLeft(e.src[end:], " \t\r")
	if bytes.HasSuffix(before, []byte("\n")) && bytes.HasPrefix(after, []byte("\n")) {
		start, end = len(before), len(e.src)-len(after)+1
	}
	e.splice(start, end, "")
}

func (e *editor) result() []byte { return append(e.out, e.src[e.done:]...) }
