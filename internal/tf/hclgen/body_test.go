package hclgen_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

const schemaJSON = `{
  "attributes": {
    "id": {"type": "string", "optional": true, "computed": true},
    "arn": {"type": "string", "computed": true},
    "name": {"type": "string", "required": true},
    "note": {"type": "string", "optional": true, "deprecated": true},
    "port": {"type": "number", "optional": true, "computed": true},
    "on": {"type": "bool", "optional": true},
    "list": {"type": ["list", "string"], "optional": true},
    "any": {"type": "dynamic", "optional": true},
    "route": {"type": ["set", ["object", {"cidr": "string", "via": ["list", "string"]}]], "optional": true},
    "users": {"optional": true, "nested_type": {"nesting_mode": "map", "attributes": {
      "uid": {"type": "number", "computed": true}, "role": {"type": "string", "optional": true},
      "token": {"type": "string", "optional": true, "sensitive": true}}}},
    "vault": {"optional": true, "sensitive": true, "nested_type": {"nesting_mode": "map", "attributes": {
      "value": {"type": "string", "optional": true}}}}
  },
  "block_types": {
    "action": {"nesting_mode": "list", "min_items": 1, "block": {
      "attributes": {"id": {"type": "string", "optional": true}},
      "block_types": {"forward": {"nesting_mode": "list", "block": {}}}}},
    "rule": {"nesting_mode": "set", "block": {"attributes": {
      "cidr": {"type": "string", "required": true}, "key": {"type": "string", "required": true}}}},
    "zone": {"nesting_mode": "map", "block": {"attributes": {"size": {"type": "number", "optional": true}}}},
    "group": {"nesting_mode": "group", "block": {"attributes": {"size": {"type": "number", "optional": true}}}},
    "timeouts": {"nesting_mode": "single", "block": {"attributes": {"create": {"type": "string", "optional": true}}}}
  }
}`

const stateJSON = `{
  "id": "i-1", "arn": "arn:1", "name": "", "note": "", "port": 0, "on": false, "list": [], "any": {"a": [1, "x"]},
  "users": {"for": {"uid": 7, "role": "admin", "token": "s"}},
  "action": [{"id": "a", "forward": [{}]}], "rule": [{"cidr": "a", "key": "k"}, {"cidr": "b", "key": null}],
  "zone": {"a${b}": {"size": 9007199254740993}}, "group": {"size": null}, "timeouts": {"create": null}
}`

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func fromState(t *testing.T, state string) hclgen.Body {
	t.Helper()
	body, err := hclgen.FromState(decode[map[string]any](t, state), decode[*tfjson.SchemaBlock](t, schemaJSON))
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func written(body hclgen.Body, style hclgen.Style) string {
	file := hclwrite.NewEmptyFile()
	body.Write(file.Body(), style)
	return string(file.Bytes())
}

func oneLine(body hclgen.Body) string {
	return strings.Join(strings.Fields(written(body, hclgen.Style{})), " ")
}

func TestWriteKeepsWhatIsConfigurable(t *testing.T) {
	const want = `any = {
  a = [1, "x"]
}
name = ""
on   = false
port = 0
users = {
  "for" = {
    role  = "admin"
    token = "s"
  }
}

action {
  id = "a"

  forward {
  }
}

rule {
  cidr = "a"
  key  = "k"
}

rule {
  cidr = "b"
  key  = null
}

zone "a$${b}" {
  size = 9007199254740993
}
`
	if d := cmp.Diff(want, written(fromState(t, stateJSON), hclgen.Style{})); d != "" {
		t.Error(d)
	}
}

func TestEmptyStringsInBlockLikeObjectsAreUnset(t *testing.T) {
	const want = `name = "n" route = [ { cidr = null via = [""] }, ]`
	if got := oneLine(fromState(t, `{"name": "n", "route": [{"cidr": "", "via": [""]}]}`)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestItems(t *testing.T) {
	var got []string
	for _, item := range fromState(t, `{"name": "n", "note": "x", "port": 1, "users": {"u": {"role": "r", "token": "s"}},
		"vault": {"secret key": {"value": "s"}}, "action": [{"forward": [{}, {}]}], "rule": [{"cidr": "a"}]}`).Items() {
		flags := ""
		for i, set := range []bool{item.Block, item.Required, item.Computed, item.Sensitive, item.Deprecated} {
			if set {
				flags += "BRCSD"[i : i+1]
			}
		}
		got = append(got, strings.Join([]string{item.Key, item.Path, item.Name, item.Parent, flags}, "|"))
	}
	want := []string{
		"name|name|name||R", "note|note|note||D", "port|port|port||C",
		"users|users|users||S", `users["u"].role|users["u"].role|role|users|`, `users["u"].token|users["u"].token|token|users|S`,
		"vault|vault|vault||S", "vault[0].value|vault|value|vault|S",
		"action|action|action||BR", "action[0].forward|action[0].forward|forward|action|B",
		"rule|rule|rule||B", "rule[0].cidr|rule|cidr|rule|R", "rule[0].key|rule|key|rule|R",
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
}

func TestEdits(t *testing.T) {
	const whole = `name = "n" users = { u = { role = "r" } } action { id = "a" forward { } }`
	body := fromState(t, `{"name": "n", "users": {"u": {"role": "r"}}, "action": [{"id": "a", "forward": [{}]}]}`)
	for _, c := range []struct {
		name   string
		edited hclgen.Body
		want   string
	}{
		{"without a nested block", body.Without("users", "action[0].forward"), `name = "n" action { id = "a" }`},
		{"without part of a nested attribute", body.Without("action", `users["u"].role`), `name = "n" users = { u = {} }`},
		{"with another value", body.Without("users", "action").With("name", cty.StringVal("m")), `name = "m"`},
		{"with what the state lacks", body.Without("users", "action").With("on", cty.True), `name = "n" on = true`},
		{"with a whole nested attribute", body.Without("action").With("users", cty.EmptyObjectVal), `name = "n" users = {}`},
		{"with an unknown key", body.With("nothing", cty.True).With("action", cty.True), whole},
		{"the original is untouched", body, whole},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := oneLine(c.edited); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestFillRequired(t *testing.T) {
	for _, c := range []struct{ name, state, from, want string }{
		{"a required attribute only", `{}`, `{"name": "n", "note": "x"}`, `name = "n"`},
		{"the state wins", `{"name": "n"}`, `{"name": "m"}`, `name = "n"`},
		{"missing there too", `{}`, `{}`, `name = null`},
		{"a required block", `{"name": "n"}`, `{"action": [{"id": "a"}], "rule": [{"cidr": "a"}]}`, `name = "n" action { id = "a" }`},
		{"a set in another order", `{"name": "n", "rule": [{"cidr": "a"}, {"cidr": "b"}]}`,
			`{"rule": [{"cidr": "b", "key": "kb"}, {"cidr": "a", "key": "ka"}]}`,
			`name = "n" rule { cidr = "a" key = "ka" } rule { cidr = "b" key = "kb" }`},
		{"an ambiguous set", `{"name": "n", "rule": [{"cidr": "a"}]}`,
			`{"rule": [{"cidr": "a", "key": "1"}, {"cidr": "a", "key": "2"}]}`, `name = "n" rule { cidr = "a" key = null }`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := oneLine(fromState(t, c.state).FillRequired(decode[map[string]any](t, c.from))); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestStateThatDoesNotFitIsRefusedWithoutItsValue(t *testing.T) {
	for path, state := range map[string]string{
		"port": `{"port": "hunter2"}`, "action": `{"action": "hunter2"}`, "rule": `{"rule": [{"cidr": ["hunter2"]}]}`, "vault": `{"vault": {"hunter2": 1}}`,
	} {
		t.Run(path, func(t *testing.T) {
			_, err := hclgen.FromState(decode[map[string]any](t, state), decode[*tfjson.SchemaBlock](t, schemaJSON))
			if text := fmt.Sprint(err); !strings.Contains(text, " "+path+" ") || strings.Contains(text, "hunter2") {
				t.Error(text)
			}
		})
	}
}

func TestExpressionsReplaceValues(t *testing.T) {
	style := hclgen.Style{JSONEncode: true, Expression: func(item hclgen.Item, value cty.Value) hclwrite.Tokens {
		if value.RawEquals(cty.StringVal("x")) {
			return hclwrite.TokensForIdentifier("in_" + item.Name)
		}
		return nil
	}}
	body := fromState(t, `{"name": "x", "note": "{\"r\": [\"x\"]}", "list": ["x", "y"], "users": {"u": {"token": "x"}}}`)
	const want = `list = [in_list, "y"] name = in_name note = jsonencode({ r = [in_note] }) users = { u = { token = in_token } }`
	if got := strings.Join(strings.Fields(written(body, style)), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestJSONEncodeOnlyWhereItKeepsTheMeaning(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"big number", ` [9007199254740993, 0.1]`, `jsonencode([9007199254740993, 0.1])`},
		{"policy variable", `["${aws:username}"]`, `jsonencode(["$${aws:username}"])`},
		{"document in a document", `["[ 1 ]"]`, `jsonencode(["[ 1 ]"])`},
		{"scalar", `12`, `"12"`},
		{"blank", ` `, `" "`},
		{"broken", `[1`, `"[1"`},
		{"repeated key", `{"a":1,"a":2}`, `"{\"a\":1,\"a\":2}"`},
		{"escape that HCL would normalise", `["e\u0301"]`, `"[\"e\\u0301\"]"`},
		{"key that HCL would normalise", `{"e\u0301":1}`, `"{\"e\\u0301\":1}"`},
		{"key after a byte order mark", `{"\ufeffa":1}`, "jsonencode({\n  \"\\ufeffa\" = 1\n})"},
		{"accent that jsonencode would join to an escape", `["\r\u0301"]`, `"[\"\\r\\u0301\"]"`},
		{"huge exponent", `[1e999999999]`, `"[1e999999999]"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := string(hclwrite.Format(hclgen.Tokens(cty.StringVal(c.text), hclgen.Style{JSONEncode: true}).Bytes())); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
