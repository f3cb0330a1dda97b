package moves

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
)

// instances reads lines of an address and its values in JSON. The value "?" waits for another resource.
func instances(t *testing.T, root *Root, lines []string) (all []*instance) {
	t.Helper()
	for _, line := range lines {
		addr, text, _ := strings.Cut(line, " ")
		known, unknown := attributes{}, attributes{}
		if err := json.Unmarshal([]byte(text), &known); err != nil {
			t.Fatal(err)
		}
		i := &instance{root: root, path: pathOf(addr)}
		for name, value := range known {
			if value == "?" {
				known[name], unknown[name], i.waitsFor = nil, true, []string{"t.upstream"}
			}
		}
		typeName, _, _ := strings.Cut(i.path.name(), ".")
		i.ResourceChange, i.values = &tfjson.ResourceChange{Address: addr, Type: typeName}, flatten(known, unknown)
		all = append(all, i)
	}
	return all
}

func TestMatch(t *testing.T) {
	t.Parallel()
	type lines = []string
	for name, c := range map[string]struct{ leaving, arriving, want lines }{
		"values win over addresses": {
			lines{`t.a[0] {"n":"x"}`, `t.a[1] {"n":"y"}`}, lines{`t.b[0] {"n":"y"}`, `t.b[1] {"n":"x"}`},
			lines{"t.a[0] t.b[1]", "t.a[1] t.b[0]"},
		},
		"one object for two creates": {lines{`t.a {"n":1}`}, lines{`t.b {"n":1}`, `t.c {"n":1}`}, lines{"tie of 1 and 2"}},
		"keys of another kind decide nothing": {
			lines{`t.a[0] {}`, `t.a[1] {}`}, lines{`t.a["x"] {}`, `t.a["y"] {}`}, lines{"tie of 2 and 2"},
		},
		"keys decide only for a whole block": {
			lines{`t.a[0] {}`, `t.a[1] {}`, `t.a[2] {}`}, lines{`t.b[0] {}`, `t.b[1] {}`}, lines{"tie of 3 and 2"},
		},
		"twins follow the other objects of their module": {
			lines{`module.a.t.key {}`, `module.a.t.n {"n":"a"}`, `module.b.t.key {}`, `module.b.t.n {"n":"b"}`},
			lines{`module.c.t.key {}`, `module.c.t.n {"n":"b"}`, `module.d.t.key {}`, `module.d.t.n {"n":"a"}`},
			lines{
				"module.a.t.key module.d.t.key", "module.a.t.n module.d.t.n",
				"module.b.t.key module.c.t.key", "module.b.t.n module.c.t.n",
			},
		},
		"known values come before unknown ones": {
			lines{`t.a {"n":"x"}`, `t.b {"n":"y"}`}, lines{`t.c {"n":"?"}`, `t.d {"n":"x"}`}, lines{"t.a t.d", "t.b t.c"},
		},
		"the spelling of JSON tells no twins apart": {
			lines{`t.a {"p":"{\"k\": 1}"}`, `t.b {"p":"{\"k\":1}"}`}, lines{`t.c {"p":"{\"k\":1}"}`}, lines{"tie of 2 and 1"},
		},
		"another type needs shared values": {
			lines{`t.a {"ranges":["10/8"],"port":80}`, `t.b {"name":"x"}`},
			lines{`u.a {"range":"10/8","port":80}`, `u.b {"name":"y"}`},
			lines{"t.a u.a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := &Root{}
			m := match(instances(t, root, c.leaving), instances(t, root, c.arriving), func(pair) bool { return false })
			got := lo.Map(m.pairs, func(p pair, _ int) string { return p.from.Address + " " + p.to.Address })
			for _, tie := range m.ties {
				got = append(got, fmt.Sprintf("tie of %d and %d", len(tie.from), len(tie.to)))
			}
			if difference := cmp.Diff(c.want, got, cmpopts.SortSlices(strings.Compare)); difference != "" {
				t.Errorf("(-want +got):\n%s", difference)
			}
		})
	}
}

func TestNamesObject(t *testing.T) {
	t.Parallel()
	for id, want := range map[string]bool{
		"jobs": true, "https://queue/1/jobs": true, "arn:topic:jobs": true, "oldjobs": false, "sg-1": false,
	} {
		object := &tfjson.ResourceChange{Change: &tfjson.Change{Before: attributes{"id": id, "name": "jobs"}}}
		create := &tfjson.ResourceChange{Change: &tfjson.Change{After: attributes{"name": "jobs"}}}
		if got := namesObject(create, object); got != want {
			t.Errorf("the id %s: got %v", id, got)
		}
	}
}
