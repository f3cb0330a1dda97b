package inert

import (
	"slices"
	"testing"
)

func TestLine(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"ordinary text":        {`café 日本 "a" 'b' \ arn:aws:s3:::b`, `café 日本 "a" 'b' \ arn:aws:s3:::b`},
		"line ends":            {"a\r\nb", `a\r\nb`},
		"an escape sequence":   {"\x1b[2J\u009b", `\x1b[2J\u009b`},
		"a change of order":    {"a\u202eb", `a\u202eb`},
		"broken UTF-8":         {"a\xffb", "a\ufffdb"},
		"a workflow command":   {"::error::x", `\::error::x`},
		"an indented command":  {" \u00a0::error::x", " \u00a0\\::error::x"},
		"commands in the line": {"a ##[error] ###vso[x]", `a ##\[error] ###vso\[x]`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Line(c.text); got != c.want || Line(got) != got {
				t.Errorf("got %q and then %q, want %q", got, Line(got), c.want)
			}
		})
	}
}

func TestLines(t *testing.T) {
	got, want := Lines("\n\ta\r\n\n::b\rc\n"), []string{"    a", "", `\::b\rc`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJSON(t *testing.T) {
	got, want := JSON("{\n\"a\": \"##[x]\u009b\x7f\"}"), "{\n"+`"a": "#\u0023[x]\u009b\u007f"}`
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
