package crash

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfroundtrip/tfroundtrip/result"
)

const logDir = "../../../testdata/logs"

func readLog(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(logDir, name+".log"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func scan(t testing.TB, text string) Log {
	t.Helper()
	log, err := Scan("log", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func checkCrashes(t *testing.T, got, want []result.Crash) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(result.Crash{}, "Stack", "Seen"), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("crashes (-want +got):\n%s", diff)
	}
	for _, c := range got {
		if (c.Stack == "") != (c.Function == "") {
			t.Errorf("function %q comes with the stack %q", c.Function, c.Stack)
		}
	}
}

func randomPanic(provider string) []result.Crash {
	return []result.Crash{{
		Provider: provider, Version: "3.6.0", Message: "crypto/rand: argument to Int is <= 0", Cause: result.CausePanic,
		Function: "random.generateRandomBytes", File: "internal/random/string.go", Line: 90,
		Call: "ApplyResourceChange", Candidates: []string{"random_string.code"},
	}}
}

func enginePanic(engine string, line int) []result.Crash {
	return []result.Crash{{
		Provider: engine, Message: "value is null", Cause: result.CauseEngine,
		Function: "configs.decodeRequiredProvidersBlock", File: "internal/configs/provider_requirements.go", Line: line,
	}}
}

const faulty = "example.com/tfroundtrip/faulty"

var bothThings = []string{"faulty_thing.culprit", "faulty_thing.slow"}

var logs = map[string]struct {
	engine  string
	crashes []result.Crash
}{
	"terraform-plain":        {"", randomPanic("random")},
	"terraform-colour":       {"", randomPanic("random")},
	"terraform-json":         {"terraform@1.15.5", randomPanic("random")},
	"terraform-debug":        {"terraform@1.15.5", randomPanic("hashicorp/random")},
	"terraform-debug-json":   {"terraform@1.15.5", randomPanic("hashicorp/random")},
	"tofu-debug":             {"tofu@1.11.5", randomPanic("hashicorp/random")},
	"tofu-colour":            {"", []result.Crash{{Provider: "random", Candidates: []string{"random_string.code"}}}},
	"tofu-json":              {"tofu@1.11.5", []result.Crash{{Provider: "random", Candidates: []string{"random_string.code"}}}},
	"terraform-engine-panic": {"", enginePanic("terraform", 127)},
	"tofu-engine-panic":      {"", enginePanic("tofu", 131)},
	"no-crash-debug":         {"terraform@1.15.5", nil},
	"exit-plain":             {"", []result.Crash{{}}},
	"exit-debug": {"terraform@1.15.5", []result.Crash{{
		Provider: faulty, Version: "1.0.0", Message: "exit status 3", Cause: result.CauseExit, Candidates: bothThings,
	}}},
	"kill-debug": {"terraform@1.15.5", []result.Crash{{
		Provider: faulty, Version: "1.0.0", Message: "signal: killed", Cause: result.CauseKilled, Candidates: bothThings,
	}}},
	"oom-debug": {"terraform@1.15.5", []result.Crash{{
		Provider: faulty, Version: "1.0.0", Message: "out of memory", Cause: result.CauseOutOfMemory, Call: "ApplyResourceChange",
		Function: "provider.runOutOfMemory", File: "internal/provider/faults.go", Line: 106, Candidates: bothThings,
	}}},
	"validate-json": {"", []result.Crash{{
		Provider: "faulty", Version: "1.0.0", Message: "unknown validation type: 6", Cause: result.CausePanic,
		Function: "provider.panicOnValidate", File: "internal/provider/faults.go", Line: 45, Call: "ValidateResourceConfig",
	}}},
	"aws-import": {"", []result.Crash{{
		Provider: "aws", Version: "6.42.0", Message: "runtime error: invalid memory address or nil pointer dereference",
		Function: "importer.RegionalMultipleParameterized", File: "internal/provider/sdkv2/importer/parameterized.go", Line: 99,
		Cause: result.CausePanic, Call: "ImportResourceState",
	}}},
	"written-0.11-crash": {"terraform@0.11.11", []result.Crash{{
		Provider: "shop", Version: "1.4.0", Message: "interface conversion: interface {} is nil, not string", Cause: result.CausePanic,
		Function: "shop.cart.expandLabels", File: "shop/resource_cart.go", Line: 212, Call: "Apply",
		Candidates: []string{"module.front.shop_cart.main"}, Bystanders: []string{"shop_shelf.top[1]"},
	}}},
	"written-0.11-no-stack": {"terraform@0.11.8", []result.Crash{{
		Provider: "shop", Version: "1.4.0", Bystanders: []string{"module.east.module.till.shop_cart.spare", "module.east.shop_shelf.low"},
	}}},
	"written-0.12-interleaved": {"terraform@0.12.26", []result.Crash{{
		Provider: "shop", Version: "2.0.0-beta.1", Message: "assignment to entry in nil map", Cause: result.CausePanic,
		Function: "shop.flattenTags", File: "shop/tags.go", Line: 40, Call: "ReadResource",
	}, {
		Provider: "mail", Version: "1.0.0", Message: "concurrent map writes", Cause: result.CausePanic,
		Function: "mail.remember", File: "mail/cache.go", Line: 17,
	}}},
}

func prefixed(prefix string) func(string) string {
	return func(text string) string { return prefix + strings.ReplaceAll(text, "\n", "\n"+prefix) }
}

func replaced(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
}

// savings are the ways in which a log reaches us. None may change what it tells.
var savings = map[string]func(string) string{
	"a stray NUL":       func(text string) string { return "step 1\x00\n" + text },
	"as it is":          func(text string) string { return text },
	"CRLF":              replaced("\n", "\r\n"),
	"CR":                replaced("\n", "\r"),
	"blank lines":       replaced("\n", "\n\n"),
	"UTF-8 with a BOM":  func(text string) string { return "\uFEFF" + text },
	"UTF-16 LE":         utf16(unicode.LittleEndian),
	"UTF-16 BE":         utf16(unicode.BigEndian),
	"tabs as spaces":    replaced("\t", "    "),
	"no-break spaces":   replaced(" ", "\u00a0"),
	"escapes lost":      replaced("\x1b", ""),
	"Actions stamps":    prefixed("2026-03-04T05:06:07.1234567Z "),
	"Jenkins stamps":    prefixed("[2026-03-04T05:06:07.123Z] "),
	"job names":         prefixed("deploy\tRun apply\t2026-03-04T05:06:07.1234567Z "),
	"Terragrunt":        prefixed("05:06:07.123 STDERR [vpc] terraform: "),
	"Terratest":         prefixed("TestVPC 2026-03-04T05:06:07Z logger.go:66: "),
	"quoted in a reply": prefixed("> "),
	"in a box":          prefixed("\x1b[31m│\x1b[0m "),
	"line breaks lost":  replaced("\n", " "),
	"pasted as Markdown": func(text string) string {
		return regexp.MustCompile(`\s+`).ReplaceAllString(strings.ReplaceAll(text, "(*", "("), " ")
	},
}

func TestScanReadsEveryLogHoweverItWasSaved(t *testing.T) {
	for name, want := range logs {
		for saving, save := range savings {
			t.Run(name+"/"+saving, func(t *testing.T) {
				log := scan(t, save(readLog(t, name)))
				checkCrashes(t, log.Crashes, want.crashes)
				if log.Engine != want.engine {
					t.Errorf("engine = %q, want %q", log.Engine, want.engine)
				}
			})
		}
	}
}

func TestScanRebuildsAStackThatLostItsLineBreaks(t *testing.T) {
	text := readLog(t, "aws-import")
	want := text[strings.Index(text, "panic: "):strings.Index(text, "\nError: The terraform-provider")]
	for name, text := range map[string]string{"whole": text, "on one line": strings.Join(strings.Fields(text), " "), "quoted": strconv.Quote(text)} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, scan(t, text).Crashes[0].Stack); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestScanFindsAStackAnywhereInAVeryLongLine(t *testing.T) {
	if testing.Short() {
		t.Skip("it scans many megabytes")
	}
	text := strings.Join(strings.Fields(readLog(t, "aws-import")), " ")
	for _, edge := range []int{maxPiece / 2, maxPiece} {
		for offset := edge - len(text); offset < edge; offset += 499 {
			log := scan(t, "first\n"+strings.Repeat("x", offset)+" "+text+strings.Repeat("y", maxPiece))
			checkCrashes(t, log.Crashes, logs["aws-import"].crashes)
			if seen := log.Crashes[0].Seen; len(seen) != 1 || seen[0].Line != 2 {
				t.Errorf("at offset %d: seen = %v, want line 2", offset, seen)
			}
		}
	}
}

func TestScanFindsNoCrashIn(t *testing.T) {
	const entry = "2026-03-04T05:06:07.123Z "
	const exit = entry + "[ERROR] provider: plugin process exited: plugin=terraform-provider-shop_v1.0.0 id=7 "
	for name, text := range map[string]string{
		"prose":                  "shop_cart: panic when applying\nI got a panic: it is in the linked log.",
		"a compiler's error":     "fatal error: stdio.h: No such file or directory",
		"a shell's error":        "run_all.sh: unexpected EOF while looking for matching quote",
		"an HTTP error":          `* shop_cart.a: Get "https://shop.example": unexpected EOF`,
		"an API's gRPC error":    "Error: creating cart: rpc error: code = Unavailable desc = transport is closing",
		"an interrupt":           "Error: Request cancelled\n\n  with shop_cart.a,\n\nThe plugin.(*GRPCProvider).ReadResource request was cancelled.",
		"an interrupted plugin":  exit + `error="signal: interrupt"`,
		"a kill by the engine":   entry + "[WARN]  provider: plugin failed to exit gracefully\n" + exit + `error="signal: killed"`,
		"an ordinary shutdown":   entry + `[DEBUG] provider.stdio: received EOF, stopping recv loop: err="rpc error: code = Unavailable desc = error reading from server: EOF"`,
		"a noisy shutdown":       entry + `[WARN ] plugin: error closing client during Kill: err="unexpected EOF"`,
		"a reply about a panic":  entry + `[DEBUG] provider.terraform-provider-shop: body={"log": "kernel panic: not syncing"}`,
		"a recovered panic":      "panic: oops\ngoroutine 5 [running]:\nruntime/debug.Stack()\n\t/go/src/runtime/debug/stack.go:26 +0x5e\nmain.guard()\n\t/src/main.go:9 +0x1",
		"a sleeping goroutine":   "goroutine 5 [select]:\nmain.wait()\n\t/src/main.go:9 +0x1",
		"a frame with no header": "main.wait()\n\t/src/main.go:9 +0x1",
	} {
		t.Run(name, func(t *testing.T) { checkCrashes(t, scan(t, text).Crashes, nil) })
	}
}

func TestScanDrawsConclusions(t *testing.T) {
	lost := func(summary, address, call string) string {
		return "Error: " + summary + "\n\n  with " + address + ",\n\nThe plugin.(*GRPCProvider)." + call + " call.\n\n"
	}
	const silent = "Plugin did not respond"
	const stack = "panic: oops\n\ngoroutine 1 [running]:\nmain.read()\n\t/src/main.go:9 +0x1\n" +
		"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server.(*server).ReadResource(0x1)\n\t/m/go@v0.1.0/server.go:1 +0x1\n"
	const announced = "Stack trace from the terraform-provider-shop plugin:\n\n" + stack
	shop := func(version string, candidates, bystanders []string) []result.Crash {
		return []result.Crash{{
			Provider: "shop", Version: version, Message: "oops", Cause: result.CausePanic, Call: "ReadResource",
			Function: "main.read", File: "main.go", Line: 9, Candidates: candidates, Bystanders: bystanders,
		}}
	}
	for name, test := range map[string]struct {
		text string
		want []result.Crash
	}{
		"another call makes a bystander": {
			lost(cancelled, `module.a["x, y"].shop_cart.é["\"]"]`, "ReadResource") + lost(silent, "shop_cart.b", "PlanResourceChange") + announced,
			shop("", []string{`module.a["x, y"].shop_cart.é["\"]"]`}, []string{"shop_cart.b"}),
		},
		"an ordinary error is no loss": {
			"Error: " + silent + "\n\n" + lost("Access denied", "shop_cart.a", "ReadResource") + announced, shop("", nil, nil),
		},
		"a later line names the provider": {stack + "\nError: The terraform-provider-shop_v1.2.3_x5 plugin crashed!", shop("1.2.3", nil, nil)},
		"init tells the version":          {"- Installed shop v1.2.3 (signed)\n" + announced, shop("1.2.3", nil, nil)},
		"two versions tell none":          {"+ provider.shop v1.2.3\n+ provider.shop v1.3.0\n" + announced, shop("", nil, nil)},
		"a title is no second crash":      {"panic: reading carts\n\n" + announced, shop("", nil, nil)},
		"a message alone":                 {"panic: oops\n", []result.Crash{{Message: "oops", Cause: result.CausePanic}}},
		"a banner alone":                  {"!!!!! TERRAFORM CRASH !!!!!\n", []result.Crash{{}}},
		"losses of two providers name neither": {
			lost(silent, "shop_cart.a", "ReadResource") + lost(silent, "mail_box.a", "ReadResource"),
			[]result.Crash{{Candidates: []string{"mail_box.a", "shop_cart.a"}}},
		},
		"two providers for one type name neither": {
			"+ provider.shop v1.0.0\n+ provider.shop-beta v1.1.0\n" + lost(silent, "shop_cart.a", "ReadResource"),
			[]result.Crash{{Candidates: []string{"shop_cart.a"}}},
		},
	} {
		t.Run(name, func(t *testing.T) { checkCrashes(t, scan(t, test.text).Crashes, test.want) })
	}
}

func TestScanRefuses(t *testing.T) {
	for name, test := range map[string]struct {
		input io.Reader
		want  string
	}{
		"an archive":      {strings.NewReader("\x1f\x8b\x08\x00\x00"), "a.log is not text"},
		"a failing start": {iotest.ErrReader(errors.New("disk fault")), "reading a.log: disk fault"},
		"a failing end": {
			io.MultiReader(strings.NewReader(readLog(t, "aws-import")), iotest.ErrReader(errors.New("disk fault"))), "reading a.log: disk fault",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Scan("a.log", test.input); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("error = %v, want %q", err, test.want)
			}
		})
	}
}

func BenchmarkScan(b *testing.B) {
	for _, name := range []string{"no-crash-debug", "terraform-plain"} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(readLog(b, name), 200)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				scan(b, text)
			}
		})
	}
}
