package hclgen

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

func TestANestedAttributeThatIsSetAgainStaysSensitive(t *testing.T) {
	nested := &tfjson.SchemaNestedAttributeType{
		NestingMode: tfjson.SchemaNestingModeSingle,
		Attributes:  map[string]*tfjson.SchemaAttribute{"password": {AttributeType: cty.String, Optional: true, Sensitive: true}},
	}
	schema := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"login": {AttributeNestedType: nested, Optional: true}}}
	body, err := FromState(map[string]any{"login": map[string]any{"password": "old"}}, schema)
	if err != nil {
		t.Fatal(err)
	}
	items := body.Without("login").With("login", cty.ObjectVal(map[string]cty.Value{"password": cty.StringVal("new")})).Items()
	if len(items) != 1 || !items[0].Sensitive {
		t.Errorf("items = %+v, want one that is sensitive", items)
	}
}
