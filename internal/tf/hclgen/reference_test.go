package hclgen_test

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

func TestReferentsFindOnlyWhatIsPlain(t *testing.T) {
	schema := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{
		"id": {Optional: true, Computed: true}, "arn": {Computed: true}, "name": {Optional: true}, "parent": {Optional: true},
	}}
	var referents hclgen.Referents
	for addr, values := range map[string]map[string]any{
		"x_net.a":          {"id": "net-0123", "arn": "arn:net-0123"},
		"x_net_options.a":  {"id": "net-0123", "parent": "net-0123"},
		"x_role.a":         {"id": "deploy", "name": "deploy"},
		"x_user.a":         {"id": "deploy", "name": "deploy"},
		"x_vault.a":        {"id": "arn:vault", "arn": "arn:vault"},
		"x_vault_entry.a":  {"id": "entry-1", "arn": "arn:vault"},
		"x_counter.a":      {"id": "1"},
		"x_mirror.east":    {"id": "same-in-both"},
		"x_mirror.west":    {"id": "same-in-both"},
		"x_nameless.blank": {"id": ""},
	} {
		typeName, _, _ := strings.Cut(addr, ".")
		referents.Add(hclgen.Referent{Address: addr, Type: typeName, Values: values, Schema: schema})
	}
	for value, want := range map[string]string{
		"arn:net-0123/${x}/*": `"${x_net.a.arn}/$${x}/*"`, "nets/net-0123": `"nets/${x_net.a.id}"`,
		"arn:net-0123/other": "", "arn:net-01234/*": "", "net-0123/*": "", "roles/deploy": "",
	} {
		if _, got := referents.FindInPattern(hclgen.Referent{}, value); got != want {
			t.Errorf("%s: got %s, want %s", value, got, want)
		}
	}
	for _, c := range []struct{ name, from, argument, value, want string }{
		{"a made-up ID", "", "anything", "net-0123", "x_net.a.id"},
		{"an ARN", "", "anything", "arn:net-0123", "x_net.a.arn"},
		{"its own ID", "x_net.a", "anything", "net-0123", ""},
		{"an ID that it shares with its parent", "x_net_options.a", "parent", "net-0123", "x_net.a.id"},
		{"a name, in an argument called after the type", "", "role", "deploy", "x_role.a.name"},
		{"a name, in a plural", "", "allowed_users", "deploy", "x_user.a.name"},
		{"a name, by coincidence", "", "description", "deploy", ""},
		{"an ARN that a part repeats", "", "anything", "arn:vault", "x_vault.a.arn"},
		{"a short ID", "", "counter", "1", ""},
		{"an ID of two", "", "mirror", "same-in-both", ""},
		{"nothing", "", "nameless", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, got := referents.Find(hclgen.Referent{Address: c.from}, c.argument, c.value); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
