package limited_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/functions"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

var times = strings.Repeat

func testScope() *hcl.EvalContext {
	large := map[string]cty.Value{}
	for i := range 10_000 {
		large[fmt.Sprint("key", i)] = cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal("n")})
	}
	return &hcl.EvalContext{Functions: functions.Common, Variables: map[string]cty.Value{
		"large": cty.ObjectVal(large), "key": cty.StringVal("key7"), "later": cty.UnknownVal(cty.String),
		"secret": cty.StringVal("s").Mark("sensitive"),
	}}
}

func TestLargeConfigurationsAreParsed(t *testing.T) {
	t.Parallel()
	for name, src := range map[string]string{
		"thousands of resources": times("resource \"a\" \"b\" {\n  c = var.d[0].e + 1 > 2 ? \"%{if f}g%{endif}\" : local.h.i.j.k.l.m.n\n}\n", 4000),
		"5,000 conditionals":     "a = " + times("var.b == 1 ? local.c[0] : ", 5000) + "null\n",
		"900 levels":             "a = " + times("f(", 900) + times(")", 900) + "\n",
		"brackets in text":       "a = \"" + times("[", 5000) + "\"\n# " + times("(", 5000) + "\nb = <<E\n" + times("{", 5000) + "\nE\n",
		"a long comment":         "/* " + times("(", 300_000) + " */\n",
		"an ID like a number":    "a = \"1e99999\"\nb = c1e99999\n",
	} {
		if _, diags := limited.ParseConfig([]byte(src), "main.tf", hcl.InitialPos); diags.HasErrors() {
			t.Errorf("%s: %v", name, diags)
		}
	}
	if _, diags := limited.ParseJSON([]byte(`{"a": "\\\"`+times("[", 5000)+`", "b": [true, false, 1e5, "1e99999"]}`), "main.tf.json"); diags.HasErrors() {
		t.Error(diags)
	}
}

func TestDeepTextIsRefused(t *testing.T) {
	t.Parallel()
	const n = 60_000
	for name, src := range map[string]string{
		"brackets":        "a = " + times("[", n),
		"blocks":          times("a { ", n),
		"wrong closers":   "a = " + times("(]", n),
		"interpolations":  "a = " + times(`"${`, n),
		"directives":      `a = "` + times("%{if b}", 2000),
		"a heredoc":       "a = <<E\n" + times("%{/**/for b in c}", 2000),
		"negations":       "a = " + times("!", n),
		"conditionals":    "a = " + times("1?1:", n),
		"splats":          "a = b" + times("[*]", n),
		"nested chains":   "a = " + times(times("-", 1000)+"(", 60),
		"a huge exponent": "a = b[1e99999999]",
	} {
		file, diags := limited.ParseConfig([]byte("\n"+src), "main.tf", hcl.InitialPos)
		if !limited.Exceeded(diags) || diags[0].Subject.Start.Line < 2 || file.Body == nil {
			t.Errorf("%s: got %v", name, diags)
		}
	}
	for name, src := range map[string]string{
		"arrays":          times("[", n),
		"objects":         times(`{"a":`, n),
		"a template":      `{"a": "${` + times("(", n) + `"}`,
		"an escaped one":  `{"a": "$\u007b` + times("(", n) + `"}`,
		"a huge exponent": `{"a": 1e99999999}`,
	} {
		if _, diags := limited.ParseJSON([]byte("\n"+src), "main.tf.json"); !limited.Exceeded(diags) || diags[0].Subject.Start.Line != 2 {
			t.Errorf("JSON, %s: got %v", name, diags)
		}
	}
}

func parse(t *testing.T, src string) hclsyntax.Expression {
	t.Helper()
	expr, diags := limited.ParseExpression([]byte(src), "test", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return expr
}

func TestValuesAreThoseOfHCL(t *testing.T) {
	t.Parallel()
	scope := testScope()
	for _, src := range []string{
		`{ key = 1, (key) = 2, "a${key}" = -3, null = !true }`, `{ large.key1 = 1 }`, `[{ a = [1] }, { a = [2] }][*].a[0]`, `(large)[key].name`,
		`{ for k, v in large : v.name => k... if k != key }`, `"%{for x in [1, 2]}${x}%{if x > 1}!%{endif}%{endfor}"`, `"${[1]}"`,
		`[for k in keys(large) : large[k].name]`, `try(large.none, can(large[key]))`, `true ? 1 : missing`, `false && missing`, `null.a`,
		`format("%05d-%s", 3, key)`, `format("%s", later)`, `format("%v", null)`, `format()`, `formatlist("%s=%s", ["a", "b"], key)`,
		`format("%s", "1e99999")`, `join(",", [secret], ["b"])`, `join(later, [])`, `replace(key, "/[a-z]/", "$0$0")`, `split("", key)`,
		`jsondecode("{\"a\": [1, null]}")`, `jsondecode("{")`, `distinct([1, 1])`, `regex("\\d", key)`, `max([1, 2]...)`, `"a${later}"`,
	} {
		want, wantDiags := parse(t, src).Value(scope)
		got, diags := limited.Value(parse(t, src), scope)
		if limited.Exceeded(diags) || diags.HasErrors() != wantDiags.HasErrors() || !diags.HasErrors() && !got.RawEquals(want) {
			t.Errorf("%s: got %#v, %v; want %#v, %v", src, got, diags, want, wantDiags)
		}
	}
	expr, _ := limited.ParseJSONExpression([]byte(`{"${key}": [1, null, "${upper(key)}", {}], "b": []}`), "test")
	for _, scope := range []*hcl.EvalContext{nil, scope} {
		want, _ := expr.Value(scope)
		if got, diags := limited.Value(expr, scope); diags.HasErrors() || !got.RawEquals(want) {
			t.Errorf("JSON: got %#v, %v; want %#v", got, diags, want)
		}
	}
}

func TestABudgetIsShared(t *testing.T) {
	t.Parallel()
	var budget limited.Budget
	scope, costly := testScope(), parse(t, `format("%3000000s", "")`)
	for i, exceeds := range []bool{false, false, true} {
		if _, diags := budget.Value(costly, scope); limited.Exceeded(diags) != exceeds {
			t.Errorf("evaluation %d: got %v", i, diags)
		}
	}
	if _, diags := budget.Value(parse(t, `"a-${large[key].name}"`), scope); diags.HasErrors() {
		t.Errorf("a small expression: %v", diags)
	}
}

func TestTemplatesInJSONAreLimited(t *testing.T) {
	t.Parallel()
	expr, _ := limited.ParseJSONExpression([]byte(`[{"a": "${format(\"%999999999s\", key)}"}]`), "test")
	if value, diags := limited.Value(expr, testScope()); !limited.Exceeded(diags) || value.IsKnown() {
		t.Errorf("got %v", diags)
	}
}
