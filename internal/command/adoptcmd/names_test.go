package adoptcmd

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/search/inventory"
)

func named(typeName, name, id string, parent *object) *object {
	listed := &inventory.Object{Name: name, Block: "acme", Target: cloud.Target{ID: id}}
	listed.TypeName = typeName
	schema := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"token": {Sensitive: true}}}
	return &object{
		Object: listed, parent: parent, block: &providerBlock{}, schema: schema, values: map[string]any{"token": "hunter2hunter2"},
	}
}

func TestNames(t *testing.T) {
	role, twin := named("acme_role", "Web-App", "1", nil), named("acme_net", "main", "2", nil)
	inEurope := named("acme_queue", "jobs", "3", nil)
	inEurope.block.Alias = "eu"
	want := map[*object]string{
		role: "web_app", inEurope: "jobs_eu", twin: "main_HASH",
		named("acme_role_policy", "read", "4", role):        "web_app_read",
		named("acme_role_setting", "", "5", role):           "web_app",
		named("acme_net", "Main", "6", nil):                 "main_HASH",
		named("acme_net_route", "out", "7", twin):           "main_HASH_out",
		named("acme_net", "taken", "8", nil):                "taken_HASH",
		named("acme_net", "2024", "9", nil):                 "net_2024",
		named("acme_net", "日本", "net-10", nil):              "net_10",
		named("acme_net", "a\" ${b}\n}", "11", nil):         "a_b",
		named("acme_key", "is hunter2hunter2", "k-12", nil): "k_12",
		named("acme_key", strings.Repeat("x", 99), "", nil): strings.Repeat("x", maxNameLength),
	}
	objects := lo.Keys(want)
	names := func() map[*object]string {
		giveNames(objects, func(addr string) bool { return addr == "acme_net.taken" })
		return lo.MapValues(want, func(_ string, o *object) string { return o.name })
	}
	first := names()
	for o, name := range first {
		if got := regexp.MustCompile(`_[0-9a-f]{6}`).ReplaceAllString(name, "_HASH"); got != want[o] {
			t.Errorf("%q is called %s, want %s", o.Name, name, want[o])
		}
	}
	if addresses := lo.Map(objects, func(o *object, _ int) string { return o.address() }); len(lo.FindDuplicates(addresses)) > 0 {
		t.Errorf("an address is given twice: %v", addresses)
	}
	slices.Reverse(objects)
	if difference := cmp.Diff(first, names()); difference != "" {
		t.Errorf("the names depend on the order:\n%s", difference)
	}
}
