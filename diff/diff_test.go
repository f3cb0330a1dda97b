package diff_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
)

const schemaJSON = `{
  "attributes": {
    "id": {"type": "string"}, "name": {"type": "string"}, "size": {"type": "number"},
    "password": {"type": "string", "sensitive": true},
    "tags": {"type": ["map", "string"]},
    "secrets": {"type": ["map", "string"], "sensitive": true},
    "list": {"type": ["list", "string"]}, "set": {"type": ["set", "string"]}, "ports": {"type": ["set", "number"]},
    "tuple": {"type": ["tuple", ["string", ["set", "string"]]]},
    "object": {"type": ["object", {"a": "string", "b c": "string"}]},
    "any": {"type": "dynamic"},
    "users": {"nested_type": {"nesting_mode": "map", "attributes": {
      "role": {"type": "string"}, "token": {"type": "string", "sensitive": true}}}},
    "peers": {"nested_type": {"nesting_mode": "set", "attributes": {"host": {"type": "string"}}}}
  },
  "block_types": {
    "action": {"nesting_mode": "list", "block": {"attributes": {"arn": {"type": "string"}},
      "block_types": {"forward": {"nesting_mode": "list", "block": {"attributes": {"weight": {"type": "number"}}}}}}},
    "rule": {"nesting_mode": "set", "block": {"attributes": {
      "cidr": {"type": "string"}, "note": {"type": "string"}, "key": {"type": "string", "sensitive": true}}}},
    "timeouts": {"nesting_mode": "single", "block": {"attributes": {"create": {"type": "string"}}}},
    "group": {"nesting_mode": "group", "block": {"attributes": {"on": {"type": "bool"}}}}
  }
}`

func decode[T any](t *testing.T, text string) *T {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	value := new(T)
	if err := decoder.Decode(value); err != nil {
		t.Fatal(err)
	}
	return value
}

// describe writes changes as "path: before -> after flags", joined by "; ".
func describe(changes []diff.Change) string {
	var lines []string
	for _, c := range changes {
		var flags []string
		for flag, set := range map[string]bool{
			" unknown": c.Unknown, " sensitive": c.Sensitive, " replace": c.ForcesReplacement,
			" emptiness": c.OnlyEmptiness, " form": c.OnlyJSONForm,
		} {
			if set {
				flags = append(flags, flag)
			}
		}
		slices.Sort(flags)
		lines = append(lines, fmt.Sprintf("%s: %s -> %s%s",
			c.Path, cmp.Or(string(c.Before), "?"), cmp.Or(string(c.After), "?"), strings.Join(flags, "")))
	}
	return strings.Join(lines, "; ")
}

type planCase struct{ name, before, after, more, want string }

func checkPlans(t *testing.T, schema *tfjson.SchemaBlock, cases []planCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			change := decode[tfjson.Change](t, `{"before":`+c.before+`,"after":`+c.after+c.more+`}`)
			if got := describe(diff.Resource(&tfjson.ResourceChange{Change: change}, schema)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestResourceValues(t *testing.T) {
	checkPlans(t, decode[tfjson.SchemaBlock](t, schemaJSON), []planCase{
		{"creation", `null`, `{"name":"<a>","size":null}`, ``, `name: null -> "<a>"`},
		{"deletion", `{"name":"a"}`, `null`, ``, `name: "a" -> null`},
		{"map key", `{"tags":{"a":"1"}}`, `{"tags":{"a":"1","x.\"${y}":"2"}}`, ``, `tags["x.\"$${y}"]: null -> "2"`},
		{"null map element", `{"tags":{"a":null}}`, `{"tags":{}}`, ``, `tags: {"a":null} -> {}`},
		{"empty map against null", `{"tags":{}}`, `{"tags":null}`, ``, `tags: {} -> null emptiness`},
		{"zero is not empty", `{"size":null}`, `{"size":0}`, ``, `size: null -> 0`},
		{"false is not empty", `{"group":{"on":null}}`, `{"group":{"on":false}}`, ``, `group.on: null -> false`},
		{"an empty element is not nothing", `{"list":[""]}`, `{"list":[]}`, ``, `list: [""] -> []`},
		{"list element", `{"list":["a","b"]}`, `{"list":["a","c"]}`, ``, `list[1]: "b" -> "c"`},
		{"nested block", `{"action":[{"arn":"x","forward":[]}]}`, `{"action":[{"arn":null,"forward":[{"weight":1}]}]}`, ``,
			`action[0].arn: "x" -> null; action[0].forward: [] -> [{"weight":1}]`},
		{"set order", `{"set":["a","b"]}`, `{"set":["b","a"]}`, ``, ``},
		{"set order in a tuple", `{"tuple":["a",["b","c"]]}`, `{"tuple":["z",["c","b"]]}`, ``, `tuple[0]: "a" -> "z"`},
		{"set of blocks", `{"rule":[{"note":""}]}`, `{"rule":[{"note":null}]}`, ``, `rule: [{"note":""}] -> [{"note":null}] emptiness`},
		{"nested set", `{"peers":[{"host":"a"}]}`, `{"peers":[{"host":"b"}]}`, ``, `peers: [{"host":"a"}] -> [{"host":"b"}]`},
		{"nested map", `{"users":{"u":{"role":"a"}}}`, `{"users":{"u":{"role":"b"}}}`, ``, `users["u"].role: "a" -> "b"`},
		{"odd attribute name", `{"object":{"b c":"1"}}`, `{"object":{"b c":"2"}}`, ``, `object["b c"]: "1" -> "2"`},
		{"dynamic value changes type", `{"any":{"a":"1"}}`, `{"any":{"a":1}}`, ``, `any["a"]: "1" -> 1`},
		{"one number, two spellings", `{"size":1.0}`, `{"size":1e0}`, ``, ``},
		{"big numbers", `{"size":9007199254740992}`, `{"size":9007199254740993}`, ``, `size: 9007199254740992 -> 9007199254740993`},
		{"JSON form", `{"name":"{\"a\":1.0, \"b\":[]}"}`, `{"name":"{\"b\":[],\"a\":1}"}`, ``,
			`name: "{\"a\":1.0, \"b\":[]}" -> "{\"b\":[],\"a\":1}" form`},
		{"JSON order in an array", `{"name":"[1,2]"}`, `{"name":"[2,1]"}`, ``, `name: "[1,2]" -> "[2,1]"`},
		{"JSON null member", `{"name":"[{\"a\":null}]"}`, `{"name":"[{}]"}`, ``, `name: "[{\"a\":null}]" -> "[{}]"`},
		{"a version is not JSON", `{"name":"1.0"}`, `{"name":"1"}`, ``, `name: "1.0" -> "1"`},
		{"unknown from null", `{"id":null}`, `{}`, `,"after_unknown":{"id":true}`, `id: null -> ? unknown`},
		{"unknown map element", `{"tags":{}}`, `{"tags":{}}`, `,"after_unknown":{"tags":{"a":true}}`, `tags["a"]: null -> ? unknown`},
		{"unknown in a set", `{"set":["a"]}`, `{"set":[null]}`, `,"after_unknown":{"set":[true]}`, `set: ["a"] -> ? unknown`},
	})
}

func TestResourceSecrets(t *testing.T) {
	checkPlans(t, decode[tfjson.SchemaBlock](t, schemaJSON), []planCase{
		{"only the marks differ", `{"name":"s"}`, `{"name":"s"}`, `,"after_sensitive":{"name":true}`, ``},
		{"marked after", `{"name":"s"}`, `{"name":"t"}`, `,"after_sensitive":{"name":true}`, `name: ? -> ? sensitive`},
		{"marked before", `{"name":"s"}`, `{"name":"t"}`, `,"before_sensitive":{"name":true}`, `name: ? -> ? sensitive`},
		{"all is marked", `{"name":"s"}`, `{"name":"t"}`, `,"after_sensitive":true`, `name: ? -> ? sensitive`},
		{"marked in the schema", `{"password":null}`, `{"password":"s"}`, ``, `password: ? -> ? sensitive`},
		{"keys of a sensitive map", `{"secrets":{"a":"s"}}`, `{"secrets":{"b":"s"}}`, `,"replace_paths":[["secrets","b"]]`,
			`secrets: ? -> ? replace sensitive`},
		{"secret in a set", `{"rule":[{"key":"s"}]}`, `{"rule":[]}`, ``, `rule: ? -> ? sensitive`},
		{"secret in a new element", `{"users":{}}`, `{"users":{"u":{"token":"s"}}}`, ``, `users["u"]: ? -> ? sensitive`},
		{"beside a secret", `{"users":{"u":{"role":"a","token":"s"}}}`, `{"users":{"u":{"role":"b","token":"s"}}}`, ``,
			`users["u"].role: "a" -> "b"`},
		{"bare twin at another index", `{"list":["s","a"]}`, `{"list":["b","s"]}`, `,"after_sensitive":{"list":[false,true]}`,
			`list[0]: ? -> ? sensitive; list[1]: ? -> ? sensitive`},
		{"bare twin under another key", `{"tags":{"a":"s"}}`, `{"tags":{"b":"s"}}`, `,"after_sensitive":{"tags":{"b":true}}`,
			`tags["a"]: ? -> ? sensitive; tags["b"]: ? -> ? sensitive`},
		{"bare twin in another attribute", `{"password":"hunter2"}`, `{"password":"hunter2","name":"hunter2"}`, ``, `name: ? -> ? sensitive`},
		{"a short value may be equal by chance", `{"password":"green"}`, `{"password":"green","name":"green"}`, ``, `name: null -> "green"`},
		{"bare twin of an unknown", `{"set":["s"]}`, `{"set":["a",null]}`,
			`,"after_sensitive":{"set":[false,true]},"after_unknown":{"set":[false,true]}`, `set: ? -> ? sensitive unknown`},
	})
}

func TestResourceReplacement(t *testing.T) {
	checkPlans(t, decode[tfjson.SchemaBlock](t, schemaJSON), []planCase{
		{"one of two changes", `{"name":"a","size":1}`, `{"name":"b","size":2}`, `,"replace_paths":[["size"]]`,
			`name: "a" -> "b"; size: 1 -> 2 replace`},
		{"above the change", `{"tags":{"a":"1"}}`, `{"tags":{"a":"2"}}`, `,"replace_paths":[["tags"]]`, `tags["a"]: "1" -> "2" replace`},
		{"below the change", `{"action":[]}`, `{"action":[{"arn":"a"}]}`, `,"replace_paths":[["action",0,"arn"]]`,
			`action: [] -> [{"arn":"a"}] replace`},
		{"through a set element", `{"rule":[{"cidr":"a"}]}`, `{"rule":[{"cidr":"b"}]}`, `,"replace_paths":[["rule",{"cidr":"b"},"cidr"]]`,
			`rule: [{"cidr":"a"}] -> [{"cidr":"b"}] replace`},
		{"a number in a set", `{"ports":[0]}`, `{"ports":[0]}`, `,"replace_paths":[["ports",0]]`, `ports: [0] -> [0] replace`},
		{"no difference", `{"name":"a","size":1}`, `{"name":"a","size":2}`, `,"replace_paths":[["name"],["name"]]`,
			`name: "a" -> "a" replace; size: 1 -> 2`},
		{"an attribute on neither side", `{}`, `{}`, `,"replace_paths":[["password"]]`, `password: ? -> ? replace sensitive`},
	})
}

func TestResourceWithoutSchema(t *testing.T) {
	checkPlans(t, nil, []planCase{
		{"one nested block", `{"b":[{"x":1}]}`, `{"b":[{"x":2}]}`, ``, `b[0].x: 1 -> 2`},
		{"what may be a set", `{"s":["a","b"]}`, `{"s":["a","c"]}`, `,"replace_paths":[["s","c"]]`, `s: ["a","b"] -> ["a","c"] replace`},
		{"a map", `{"tags":{"a":"1"}}`, `{"tags":{"a":"2"}}`, ``, `tags["a"]: "1" -> "2"`},
		{"a marked map", `{"m":{"a":"1"}}`, `{"m":{"b":"2"}}`, `,"after_sensitive":{"m":true}`, `m: ? -> ? sensitive`},
	})
}

func TestFloatsEqualNumbers(t *testing.T) {
	if changes := diff.Output(&tfjson.Change{Before: []any{0.1, 1e21}, After: []any{json.Number("0.10"), json.Number("1000000000000000000000")}}); changes != nil {
		t.Error(describe(changes))
	}
}

func TestOutput(t *testing.T) {
	for _, c := range []struct{ name, change, want string }{
		{"new", `{"before":null,"after":"a"}`, `: null -> "a"`},
		{"unknown", `{"before":"a","after_unknown":true}`, `: "a" -> ? unknown`},
		{"object", `{"before":{"a":1,"b":1},"after":{"a":1,"b":2},"after_unknown":false}`, `["b"]: 1 -> 2`},
		{"sensitive", `{"before":{"a":1},"after":{"b":1},"before_sensitive":true}`, `: ? -> ? sensitive`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(diff.Output(decode[tfjson.Change](t, c.change))); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestStates(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"marks of one side", `{"values":{"name":"s","size":1},"sensitive_values":{"name":true}}`, `{"values":{"name":"t","size":2}}`,
			`name: ? -> ? sensitive; size: 1 -> 2`},
		{"a null attribute that one side lacks", `{"values":{"rule":[{"cidr":"a"}]}}`, `{"values":{"name":null,"rule":[{"cidr":"a","note":null}]}}`, ``},
		{"no state", `null`, `{"values":{"name":"a"}}`, `name: null -> "a"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after := *decode[*tfjson.StateResource](t, c.before), *decode[*tfjson.StateResource](t, c.after)
			if got := describe(diff.States(before, after, decode[tfjson.SchemaBlock](t, schemaJSON))); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		parent, child string
		want          bool
	}{
		{"name", "name", true}, {"name", "name[0]", true}, {"name", "name.x", true},
		{"name", "name_prefix", false}, {"name.x", "name", false}, {"a[1]", "a[10]", false},
		{`tags["a"]`, `tags["a"].b`, true}, {`tags["a"]`, `tags["ab"]`, false}, {"", `["a"]`, false},
	} {
		t.Run(c.parent+" over "+c.child, func(t *testing.T) {
			if got := diff.Covers(c.parent, c.child); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}
