package importid_test

import (
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
)

func box() importid.Type {
	attributes := map[string]*tfjson.SchemaAttribute{"password": {AttributeType: cty.String, Sensitive: true}}
	for name := range strings.FieldsSeq("id name kind namespace shelf_id") {
		attributes[name] = &tfjson.SchemaAttribute{AttributeType: cty.String}
	}
	return importid.Type{Name: "toy_box", Schema: &tfjson.SchemaBlock{Attributes: attributes}}
}

func TestFormsInErrors(t *testing.T) {
	for text, want := range map[string][]importid.Form{
		"the ID should follow the pattern <id>@<namespace>.":      {"${self.id}@${self.namespace}"},
		`unexpected format of ID ("a-b"), expected SHELF-ID,NAME`: {"${self.shelf_id},${self.name}"},
		"want shelves/{{shelf}}/boxes/{{boxName}}":                {"shelves/${self.shelf_id}/boxes/${self.name}"},
		"expected 'kind:name' or <colour>/<name>":                 {"${self.kind}:${self.name}"},
		"GET http://127.0.0.1:1/v1/kind/a: no such name":          nil,
		"Expected format: <shelf>/box/<name>, got: unknown":       {"${self.shelf_id}/box/${self.name}"},
		"expected <name>:<password>":                              nil,
	} {
		if got := box().FromText(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestFormsInDocumentation(t *testing.T) {
	for text, want := range map[string]importid.Form{
		"$ terraform import toy_box.example box-name":                           "${self.name}",
		"terraform import toy_box.a my-box@my-namespace":                        "${self.name}@${self.namespace}",
		"Use `shelf_id` and `name`.\nimport {\n  to = a.b\n  id = \"s-1|x\"\n}": "${self.shelf_id}|${self.name}",
		"terraform import 'toy_box.a' 'all/wooden/top/left'":                    "all/${self.kind}/${self.name}",
	} {
		if got := box().FromDocs(text, map[string]string{"wooden": "kind", "top/left": "name"}); !slices.Contains(got, want) {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestFormsOfAnIdentity(t *testing.T) {
	r := &tfjson.StateResource{AttributeValues: map[string]any{"name": "a", "shelf_id": "s-1", "namespace": "north"}}
	forms := box().FromIdentity(r, []byte(`{"name": "a", "shelf": "s-1", "region": "north"}`), []string{"region"})
	if len(forms) != 6 || forms[0].Fill(r) != "s-1/a" || importid.OwnID.Fill(r) != "" {
		t.Errorf("got %q", forms)
	}
}
