package crash

import (
	"strings"
	"testing"
)

func TestAFatalErrorOfSeveralGoroutinesIsOneCrash(t *testing.T) {
	const (
		start  = "Stack trace from the terraform-provider-widget_v1.2.3 plugin:\n\n"
		writes = "fatal error: concurrent map writes\n"
		reads  = "fatal error: concurrent map read and map write\n"
		stack  = `
goroutine 51 [running]:
runtime.throw(0x1a00000, 0x15)
	runtime/panic.go:1117 +0x72
example.test/acme/terraform-provider-widget/widget.cachedClient(0xc000200000, 0x8)
	example.test/acme/terraform-provider-widget/widget/cache.go:31 +0xd2
`
	)
	for name, headers := range map[string]string{
		"twice":        writes + writes,
		"three times":  strings.Repeat(writes, 3),
		"another race": writes + reads,
		"apart":        writes + "\n" + writes,
		"on one line":  "fatal error: " + writes + "concurrent map writes\n",
	} {
		crashes := scan(t, start+headers+stack).Crashes
		if len(crashes) != 1 {
			t.Errorf("%s: got %+v", name, crashes)
		} else if c := crashes[0]; c.Version != "1.2.3" || c.Function != "widget.cachedClient" || c.File != "widget/cache.go" || c.Line != 31 {
			t.Errorf("%s: got %+v", name, c)
		}
	}
	if crashes := scan(t, start+writes+stack+start+writes+strings.ReplaceAll(stack, "cachedClient", "other")).Crashes; len(crashes) != 2 {
		t.Errorf("two processes: got %+v", crashes)
	}
}
