package cloud

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// object takes pairs of a name and a string.
func object(pairs ...string) cty.Value {
	attributes := map[string]cty.Value{}
	for i := 0; i < len(pairs); i += 2 {
		attributes[pairs[i]] = cty.StringVal(pairs[i+1])
	}
	return cty.ObjectVal(attributes)
}

func TestWhichObjectsAreOne(t *testing.T) {
	held := []string{"id", "a", "arn", "arn:x:a", "region", "north", "queue_id", "arn:x:queue/q"}
	owners := Owners{}
	owners.Add(KeyOf("example_thing", object(held...)), "example_thing.held")
	for name, c := range map[string]struct {
		typeName string
		value    cty.Value
		same     bool
	}{
		"the same values":            {"example_thing", object(held...), true},
		"another id":                 {"example_thing", object("id", "b"), false},
		"another account":            {"example_thing", object("id", "a", "arn", "arn:y:a"), false},
		"another region":             {"example_thing", object("id", "a", "region", "south"), false},
		"a region that is not shown": {"example_thing", object("id", "a"), true},
		"its parent by name":         {"example_thing", object("id", "a", "queue_id", "q"), true},
		"another parent":             {"example_thing", object("id", "a", "queue_id", "r"), false},
		"another name for its type":  {"example_default_thing", object(held...), true},
		"a part of it":               {"example_thing_policy", object(held...), false},
	} {
		t.Run(name, func(t *testing.T) {
			if owner := owners.Of(KeyOf(c.typeName, c.value)); (owner == "example_thing.held") != c.same {
				t.Errorf("its owner is %q", owner)
			}
		})
	}
}

func TestAnIdentityLeavesOutItsEmptyParts(t *testing.T) {
	if got := ByIdentity(protocol.Object{Identity: object("name", "a", "region", "")}).String(); got != `{"name":"a"}` {
		t.Errorf("got %s", got)
	}
	if target := ByIdentity(protocol.Object{Identity: cty.NullVal(cty.EmptyObject)}); !target.IsZero() {
		t.Errorf("an object with no identity has the target %s", target)
	}
}
