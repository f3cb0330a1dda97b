package scenario

import (
	"encoding/json"
	"fmt"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

type attributes = map[string]any

func resource(text string, values attributes) *tfjson.StateResource {
	a, _ := address.Parse(text)
	return &tfjson.StateResource{Address: text, Type: a.Local()[0].Name, AttributeValues: values}
}

func sampleApplied() *Applied {
	deposed := resource("x_vpc.main", attributes{"id": "deposed"})
	deposed.DeposedKey = "0a"
	return must(NewApplied([]*tfjson.StateResource{
		resource("x_vpc.main", attributes{"id": "vpc", "big": json.Number("9007199254740993"), "none": nil}),
		deposed,
		resource("x_subnet.zone[1]", attributes{"id": "s1"}),
		resource("x_subnet.zone[0]", attributes{"id": "s0"}),
		resource(`x_user.all["a.\"b\"$${c}"]`, attributes{"id": "odd"}),
		resource(`module.m["k"].module.n.x_vpc.main`, attributes{"id": "deep"}),
		resource("data.x_region.this", attributes{"name": "north"}),
	}, map[string]*tfjson.StateOutput{"url": {Value: "out"}}))
}

func TestAppliedScope(t *testing.T) {
	for source, want := range map[string]string{
		`x_vpc.main.id`:                        "vpc",
		`x_vpc.main.big`:                       "9007199254740993",
		`join(",", x_subnet.zone[*].id)`:       "s0,s1",
		`x_user.all["a.\"b\"$${c}"].id`:        "odd",
		`module.m["k"].module.n.x_vpc.main.id`: "deep",
		`data.x_region.this.name`:              "north",
		`"${output.url}-${run.suffix}"`:        "out-x1",
	} {
		t.Run(source, func(t *testing.T) {
			s := load(t, `import "x_vpc" { id = `+source+` }`)
			wantEqual(t, must(s.ImportID(resource("x_vpc.main", nil), sampleRun, sampleApplied())).Value, want)
		})
	}
}

func TestImportID(t *testing.T) {
	s := load(t, `
		import "x_a.b[\"k\"]" { id = "instance" }
		import "x_a.b" { id = "block" }
		import "module.m.x_a.b" { method = "identity" }
		import "x_a" {
			id     = "type-${self.id}"
			method = "command"
		}
		import "random_password.own" { id = "own" }
		import "x_bad.null" { id = x_vpc.main.none }
		import "x_bad.empty" { id = "" }
		import "x_bad.typo" { id = self.title }`)
	for name, c := range map[string]struct {
		address string
		values  attributes
		want    ID
		errors  []string
	}{
		"instance":              {address: `x_a.b["k"]`, want: ID{"instance", true, true, "command"}},
		"block":                 {address: `x_a.b["j"]`, want: ID{"block", true, true, "command"}},
		"type":                  {address: "x_a.bc", values: attributes{"id": "1"}, want: ID{"type-1", true, true, "command"}},
		"in a module":           {address: "module.m[0].x_a.b", values: attributes{"id": "2"}, want: ID{"type-2", true, true, "identity"}},
		"table":                 {address: "random_password.p", values: attributes{"id": "none", "result": "pw"}, want: ID{"pw", true, false, ""}},
		"rule before table":     {address: "random_password.own", values: attributes{"result": "pw"}, want: ID{"own", true, true, ""}},
		"row that does not fit": {address: "random_password.p", values: attributes{"id": "none"}, want: ID{Value: "none"}},
		"numeric id":            {address: "x_c.d", values: attributes{"id": json.Number("12")}, want: ID{Value: "12"}},
		"null id":               {address: "x_c.d", values: attributes{"id": nil}},
		"no id":                 {address: "x_c.d"},
		"null":                  {address: "x_bad.null", errors: []string{"x_bad.null: scenario.hcl:10", "null"}},
		"empty":                 {address: "x_bad.empty", errors: []string{"The ID is empty"}},
		"no such attribute":     {address: "x_bad.typo", values: attributes{"name": "n"}, errors: []string{"scenario.hcl:12", "title"}},
	} {
		t.Run(name, func(t *testing.T) {
			id, err := s.ImportID(resource(c.address, c.values), sampleRun, sampleApplied())
			wantError(t, err, c.errors...)
			wantEqual(t, id, c.want)
		})
	}
}

func TestCheck(t *testing.T) {
	declared := []string{"x_vpc.main", "x_subnet.zone[0]", "data.x_region.this", "output.url", "module.known.x_db.main"}
	hook := func(reference string) string { return "after_apply { command = [" + reference + "] }\n" }
	for name, c := range map[string]struct {
		source, also string
		errors       []string
	}{
		"declared":         {source: hook("x_subnet.zone[1].id, data.x_region.this.name, output.url, module.known.x_db.main.id, run.suffix")},
		"loop variable":    {source: hook(`join(",", [for s in x_subnet.zone : s.id])`)},
		"whole module":     {source: hook("module.any[0].x_y.z.id") + `import "x_y" { id = 1 }`, also: "module.any"},
		"misspelt":         {source: hook("x_vpc.mian.id"), errors: []string{"scenario.hcl:1", `x_vpc.mian. Did you mean "x_vpc.main"?`}},
		"longer name":      {source: hook("x_vpc.main2.id"), errors: []string{"x_vpc.main2"}},
		"module output":    {source: hook("module.known.url"), errors: []string{"module.known.url"}},
		"import block":     {source: `import "x_db.main" { id = 1 }`, errors: []string{"x_db.main"}},
		"import of a type": {source: `import "x_vcp" { id = 1 }`, errors: []string{`Did you mean "x_vpc"?`}},
		"notice":           {source: hook(`"x"`) + `notice "x_vpc.other" { gone = true }`, errors: []string{"scenario.hcl:2"}},
	} {
		t.Run(name, func(t *testing.T) {
			declared := declared
			if c.also != "" {
				declared = append([]string{c.also}, declared...)
			}
			wantError(t, load(t, c.source).Check(declared), c.errors...)
		})
	}
}

func BenchmarkImportIDsOf500(b *testing.B) {
	values := attributes{}
	for i := range 30 {
		values[fmt.Sprint("attribute", i)] = "value"
	}
	var resources []*tfjson.StateResource
	for i := range 500 {
		resources = append(resources, resource(fmt.Sprintf("x_a.b[%d]", i), values))
	}
	for b.Loop() {
		applied := must(NewApplied(resources, nil))
		for _, r := range resources {
			must(new(Scenario).ImportID(r, sampleRun, applied))
		}
	}
}
