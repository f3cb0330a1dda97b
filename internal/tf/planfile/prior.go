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

// stateFile is the refreshed state in a saved plan.
type stateFile struct {
	Outputs   map[string]stateOutput
	Resources []stateResource
}

// stateOutput has the same form in a state file and in show -json.
type stateOutput struct {
	Sensitive bool            `json:"sensitive"`
	Value     json.RawMessage `json:"value"`
	Type      json.RawMessage `json:"type"`
}

type stateResource struct {
	Module, Type, Name, Provider string
	Mode                         tfjson.ResourceMode
	Instances                    []stateInstance
}

type stateInstance struct {
	Key                  json.RawMessage `json:"index_key"`
	Deposed              string
	Dependencies         []string
	SchemaVersion        uint64  `json:"schema_version"`
	IdentityVersion      *uint64 `json:"identity_schema_version"`
	Attributes, Identity json.RawMessage
	Sensitive            [][]statePathStep `json:"sensitive_attributes"`
}

type statePathStep struct{ Value json.RawMessage }

func readState(archive *zip.Reader) (file stateFile, err error) {
	data, err := fs.ReadFile(archive, "tfstate")
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	return file, err
}

// outline gives an instance's address and dependencies, and no values.
func (r stateResource) outline(instance stateInstance) tfjson.StateResource {
	local := strings.TrimPrefix(string(r.Mode)+"."+r.Type+"."+r.Name, "managed.")
	return tfjson.StateResource{
		Address: strings.TrimPrefix(r.Module+"."+local, ".") + instanceKey(instance.Key),
		Mode:    r.Mode, Type: r.Type, Name: r.Name, DeposedKey: instance.Deposed, DependsOn: instance.Dependencies,
	}
}

// priorState has the outline of each instance, all in the root module.
func priorState(file stateFile) *tfjson.State {
	root := &tfjson.StateModule{}
	for _, r := range file.Resources {
		for _, instance := range r.Instances {
			root.Resources = append(root.Resources, new(r.outline(instance)))
		}
	}
	return &tfjson.State{Values: &tfjson.StateValues{RootModule: root}}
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
