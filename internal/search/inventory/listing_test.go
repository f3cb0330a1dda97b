package inventory

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

func TestAListingKeepsLongNumbersExact(t *testing.T) {
	// A float64 would round this to an even number.
	const long, source = "9007199254740993", "registry.terraform.io/example/fake"
	value := cty.ObjectVal(map[string]cty.Value{"number": cty.MustParseNumberVal(long)})
	parent := &Object{Object: protocol.Object{TypeName: "fake_store_box", Value: value}}
	child := &Object{Object: protocol.Object{TypeName: "fake_store_rule", Value: value}, Parent: parent}
	var listing Listing
	added := listing.Add(child, source)
	wantEqual(t, fmt.Sprint(added.Values()["number"]), long)
	wantEqual(t, fmt.Sprint(listing.Add(parent, source).Values()["number"]), long)
	if listing.Add(child, source) != added {
		t.Error("the object was added twice")
	}
}
