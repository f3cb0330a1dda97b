package tfconfig

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2/hclparse"
)

func TestIgnored(t *testing.T) {
	parser := hclparse.NewParser()
	native, _ := parser.ParseHCL([]byte("lifecycle {\n  ignore_changes = [ami, tags[\"a\"], \"disk\"]\n}\n"), "main.tf")
	json, _ := parser.ParseJSON([]byte(`{"lifecycle": {"ignore_changes": ["ami", "tags[\"a\"]", "disk[0].size"]}}`), "main.tf.json")
	for _, r := range []*Resource{{body: native.Body}, {body: json.Body}} {
		if got := r.Ignored(); !slices.Equal(got, []string{"ami", "tags", "disk"}) {
			t.Errorf("got %q", got)
		}
	}
}
