package planfile

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// priorState reads the refreshed state in a saved plan, for the dependencies of its
// resources. It gives their addresses and no values, and puts all in the root module.
func priorState(archive *zip.Reader) (*tfjson.State, error) {
	data, err := fs.ReadFile(archive, "tfstate")
	if err != nil {
		return nil, err
	}
	var file struct {
		Resources []struct {
			Module, Type, Name string
			Mode               tfjson.ResourceMode
			Instances          []struct {
				Key          json.RawMessage `json:"index_key"`
				Deposed      string
				Dependencies []string
			}
		}
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	root := &tfjson.StateModule{}
	for _, r := range file.Resources {
		local := strings.TrimPrefix(string(r.Mode)+"."+r.Type+"."+r.Name, "managed.")
		for _, instance := range r.Instances {
			root.Resources = append(root.Resources, &tfjson.StateResource{
				Address: strings.TrimPrefix(r.Module+"."+local, ".") + instanceKey(instance.Key),
				Mode:    r.Mode, Type: r.Type, Name: r.Name, DeposedKey: instance.Deposed, DependsOn: instance.Dependencies,
			})
		}
	}
	return &tfjson.State{Values: &tfjson.StateValues{RootModule: root}}, nil
}

// instanceKey writes a key of a state file as it is in an address.
func instanceKey(key json.RawMessage) string {
	var text string
	if key == nil {
		return ""
	} else if bytes.HasPrefix(key, []byte(`"`)) && json.Unmarshal(key, &text) == nil {
		key = hclwrite.TokensForValue(cty.StringVal(text)).Bytes()
	}
	return "[" + string(key) + "]"
}
