package diff_test

import (
	"encoding/json"
	"fmt"
	"log"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
)

func ExampleResource() {
	// What terraform show -json prints for a saved plan.
	const shown = `{"format_version": "1.2", "resource_changes": [{
		"address": "example_server.web",
		"change": {
			"actions": ["delete", "create"],
			"before": {"id": "s-1", "password": "old", "tags": {"Name": "web"}, "disk": [{"size": 8}]},
			"after": {"password": "new", "tags": {"Name": "www"}, "disk": [{"size": 16}]},
			"after_unknown": {"id": true},
			"after_sensitive": {"password": true},
			"replace_paths": [["disk", 0, "size"]]
		}}]}`
	var plan tfjson.Plan
	plan.UseJSONNumber(true)
	if err := json.Unmarshal([]byte(shown), &plan); err != nil {
		log.Fatal(err)
	}

	for _, c := range diff.Resource(plan.ResourceChanges[0], nil) {
		switch {
		case c.Sensitive:
			fmt.Printf("%s: sensitive\n", c.Path)
		case c.Unknown:
			fmt.Printf("%s: %s -> known after apply\n", c.Path, c.Before)
		case c.ForcesReplacement:
			fmt.Printf("%s: %s -> %s, forces replacement\n", c.Path, c.Before, c.After)
		default:
			fmt.Printf("%s: %s -> %s\n", c.Path, c.Before, c.After)
		}
	}
	// Output:
	// disk[0].size: 8 -> 16, forces replacement
	// id: "s-1" -> known after apply
	// password: sensitive
	// tags["Name"]: "web" -> "www"
}
