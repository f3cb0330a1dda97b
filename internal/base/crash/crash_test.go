package crash

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// goroutineOf prints a goroutine from symbols and their files.
func goroutineOf(pairs ...string) string {
	text := "goroutine 7 [running]:\n"
	for i := 0; i < len(pairs); i += 2 {
		text += fmt.Sprintf("%s({0x1?, 0xc0}, ...)\n\t%s:12 +0x1d\n", pairs[i], pairs[i+1])
	}
	return text
}

const (
	shopModule = "github.com/acme/terraform-provider-shop"
	sdk        = "github.com/hashicorp/terraform-plugin-sdk/v2"
)

func TestParseNamesTheProvidersOwnFrame(t *testing.T) {
	for name, test := range map[string]struct {
		frames         []string
		function, file string
	}{
		"below the library and a dependency": {[]string{
			"strings.Repeat", "/usr/local/go/src/strings/strings.go",
			"github.com/acme/sdk.Get", "/go/pkg/mod/github.com/acme/sdk@v1.0.0/get.go",
			shopModule + "/internal/cart.read", "/build/x/internal/cart/cart.go",
		}, "cart.read", "internal/cart/cart.go"},
		"a module with another name": {[]string{
			"github.com/acme/sdk.Get", "/build/vendor/github.com/acme/sdk/get.go",
			"gitlab.com/acme/tools/tf/cart.read", "/build/tf/cart/cart.go",
		}, "cart.read", "tf/cart/cart.go"},
		"a module with no host":  {[]string{"shop/internal/cart.read", "shop/internal/cart/cart.go"}, "cart.read", "internal/cart/cart.go"},
		"a major version":        {[]string{shopModule + "/v3/cart.read", shopModule + "/v3/cart/cart.go"}, "cart.read", "cart/cart.go"},
		"package main":           {[]string{"main.read", "/home/me/my shop/cart.go"}, "main.read", "cart.go"},
		"a closure":              {[]string{shopModule + "/cart.(*api).read.func2.1", "/b/cart/cart.go"}, "cart.api.read", "cart/cart.go"},
		"a generic method":       {[]string{shopModule + "/cart.(*list[...]).at", "/b/cart/list.go"}, "cart.list.at", "cart/list.go"},
		"made by go install":     {[]string{sdk + "/helper/schema.get", "/m/sdk/v2@v2.1.0/helper/schema/get.go", shopModule + "/cart.read", "/m/" + shopModule + "@v1.0.0/cart/cart.go"}, "cart.read", "cart/cart.go"},
		"a dependency in GOPATH": {[]string{"github.com/acme/sdk.Get", "/go/src/github.com/acme/sdk/get.go", shopModule + "/cart.read", "/go/src/" + shopModule + "/cart/cart.go"}, "cart.read", "cart/cart.go"},
		"another provider as a dependency": {[]string{
			"github.com/acme/terraform-provider-base/util.Get", "/m/github.com/acme/terraform-provider-base@v1.0.0/util/get.go",
			shopModule + "/cart.read", "/b/cart/cart.go",
		}, "cart.read", "cart/cart.go"},
		"inlined from another package": {[]string{
			shopModule + "/cart.schema.Check.func1", "/b/verify/check.go", shopModule + "/cart.read", "/b/cart/cart.go",
		}, "cart.schema.Check", "verify/check.go"},
		"below a handler that panics again": {[]string{
			shopModule + "/guard.rethrow", "/b/guard/guard.go", "panic", "/go/src/runtime/panic.go", shopModule + "/cart.read", "/b/cart/cart.go",
		}, "cart.read", "cart/cart.go"},
		"none of its own": {[]string{
			"reflect.Value.Len", "/go/src/reflect/value.go", sdk + "/helper/schema.validate", "/m/" + sdk + "@v2.1.0/helper/schema/schema.go",
		}, "schema.validate", "helper/schema/schema.go"},
		"none of its own in GOPATH": {[]string{
			"github.com/hashicorp/terraform/helper/schema.validate", "/go/src/github.com/hashicorp/terraform/helper/schema/schema.go",
			"github.com/hashicorp/terraform/plugin.(*ResourceProviderServer).Validate", "/go/src/github.com/hashicorp/terraform/plugin/rp.go",
		}, "schema.validate", "helper/schema/schema.go"},
		"only Go's library": {[]string{"runtime.throw", "/go/src/runtime/panic.go", "net/http.(*conn).serve", "/go/src/net/http/server.go"}, "http.conn.serve", "net/http/server.go"},
	} {
		t.Run(name, func(t *testing.T) {
			c, found := Parse("panic: oops\n\n" + goroutineOf(test.frames...))
			if !found || c.Function != test.function || c.File != test.file || c.Line != 12 || c.Cause != result.CausePanic {
				t.Errorf("got %s in %s at %s:%d, want a panic in %s at %s:12", c.Cause, c.Function, c.File, c.Line, test.function, test.file)
			}
		})
	}
}

func TestParseReadsTheHeaderAndKeepsTheWholeStack(t *testing.T) {
	own := goroutineOf(shopModule+"/cart.read", "/b/cart/cart.go")
	for name, test := range map[string]struct {
		dump, message string
		cause         result.CrashCause
	}{
		"a signal":          {dump: "panic: nil pointer\n[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x1]\n\n" + own, message: "nil pointer"},
		"a second panic":    {dump: "panic: first [recovered]\n\tpanic: second\n\n" + own, message: "first"},
		"a repeated panic":  {dump: "panic: first [recovered, repanicked]\n\n" + own, message: "first"},
		"a long message":    {dump: "panic: 2 errors:\nfirst\nsecond\n\n" + own, message: "2 errors:"},
		"a wrapped panic":   {dump: "panic: reading: panic: inner\n\n" + own, message: "reading: panic: inner"},
		"a fatal error":     {dump: "fatal error: concurrent map writes\n\n" + own, message: "concurrent map writes"},
		"a fault in C code": {dump: "SIGSEGV: segmentation violation\n\n" + own, message: "SIGSEGV: segmentation violation"},
		"many goroutines":   {dump: "panic: oops\n\n" + own + strings.Repeat("\n"+goroutineOf("main.idle", "/b/main.go"), 2000), message: "oops"},
		"no memory": {
			dump:    "fatal error: runtime: out of memory\n\nruntime stack:\nruntime.throw({0x1, 0x2})\n\t/go/src/runtime/panic.go:1 +0x1\n\n" + own,
			message: "runtime: out of memory", cause: result.CauseOutOfMemory,
		},
	} {
		t.Run(name, func(t *testing.T) {
			const logged = `{"@level":"debug","@message":"no panic: all is well"}` + "\n2026/03/04 05:06:07 [DEBUG] reading\n"
			c, _ := Parse(logged + test.dump + logged)
			if c.Message != test.message || c.Cause != cmp.Or(test.cause, result.CausePanic) || c.Function != "cart.read" {
				t.Errorf("got %s %q in %s, want %q", c.Cause, c.Message, c.Function, test.message)
			}
			if c.Stack != test.dump {
				t.Errorf("stack:\n%.2000s\nwant:\n%.2000s", c.Stack, test.dump)
			}
		})
	}
}

func TestParseFindsNothingInOrdinaryOutput(t *testing.T) {
	if c, found := Parse("2026/03/04 05:06:07 [WARN] recovered from panic: oops\nbye\n"); found {
		t.Errorf("found %+v", c)
	}
}

func TestParseTellsTheEnginesCrash(t *testing.T) {
	if c, _ := Parse(readLog(t, "tofu-engine-panic")); c.Cause != result.CauseEngine {
		t.Errorf("cause = %q", c.Cause)
	}
}

func TestFindingWordsEachCause(t *testing.T) {
	for name, test := range map[string]struct {
		crash         result.Crash
		summary, help string
	}{
		"panic": {
			result.Crash{Provider: "acme/shop", Version: "1.0.0", Cause: result.CausePanic, Function: "cart.read", File: "cart/cart.go", Line: 9, Call: "ReadResource", Message: "oops", Stack: "…"},
			"provider acme/shop 1.0.0 panicked in cart.read (cart.go:9) during ReadResource: oops", "bug in the provider",
		},
		"engine":           {result.Crash{Provider: "tofu", Cause: result.CauseEngine}, "tofu itself crashed", "bug in the engine"},
		"engine killed":    {result.Crash{Provider: "terraform", Cause: result.CauseKilled}, "terraform was killed", "memory limit"},
		"exit":             {result.Crash{Provider: "shop", Cause: result.CauseExit, Message: "exit status 3"}, "provider shop exited: exit status 3", "TF_LOG=debug"},
		"memory":           {result.Crash{Provider: "shop", Cause: result.CauseOutOfMemory}, "provider shop ran out of memory", "more memory"},
		"lost connections": {result.Crash{Bystanders: []string{"shop_cart.a"}}, "a provider crashed", "does not make it the cause"},
		"a stranger":       {result.Crash{Cause: result.CausePanic, Stack: "…"}, "a process panicked", "which program"},
	} {
		t.Run(name, func(t *testing.T) {
			f := Finding(test.crash, result.StageApply, "")
			if f.Summary != test.summary || !strings.Contains(f.Help, test.help) || !f.Fails(result.Error) {
				t.Errorf("summary %q and help %q, want %q and %q", f.Summary, f.Help, test.summary, test.help)
			}
		})
	}
}
