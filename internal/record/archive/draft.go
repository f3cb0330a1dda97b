package archive

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Draft is a take before it is scrubbed.
type Draft struct {
	Origin
	// Take gets its Root, Variables and Silent from the other fields.
	Take      Take
	Config    *Config
	Variables map[string]cty.Value
	State     *tfstate.State
	// Rules is the text of the expect and ignore blocks.
	Rules []byte
}

// write writes all of a take but its exchanges and the take file.
func (d Draft) write(dir string, summary traffic.Summary) (*Take, error) {
	replace, take := summary.Replace, d.Take
	take.Dir, take.Root, take.Workspace, take.Silent = dir, replace(d.Config.root), replace(take.Workspace), summary.Silent
	take.Resources, take.Imports, take.Variables = slices.Clone(take.Resources), slices.Clone(take.Imports), map[string]json.RawMessage{}
	for i, address := range take.Resources {
		take.Resources[i] = replace(address)
	}
	for i, im := range take.Imports {
		take.Imports[i].Address, take.Imports[i].ID = replace(im.Address), replace(im.ID)
	}
	for name, value := range d.Variables {
		text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		if err != nil {
			return nil, err
		}
		take.Variables[replace(name)] = json.RawMessage(replace(string(text)))
	}

	state, err := jsonvalue.Marshal(stateToKeep(d.State), "  ")
	if err != nil {
		return nil, err
	}
	files := map[string]file{stateFile: {data: state}}
	if len(d.Rules) > 0 {
		files[RulesFile] = file{data: d.Rules}
	}
	for name, f := range d.Config.files {
		files[path.Join(configDir, replace(name))] = f
	}
	for name, text := range markFiles(d.Config.blocks, summary.Marks) {
		files[path.Join(configDir, replace(name))] = file{data: text}
	}
	for name, f := range files {
		target, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if f.executable {
			// The hash of an archive_file depends on the mode.
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(target, []byte(replace(string(f.data))), mode); err != nil {
			return nil, err
		}
	}
	return &take, nil
}

// cloudID matches the forms in which clouds name their objects.
var cloudID = regexp.MustCompile(`^(arn:|/subscriptions/|projects/|https?://[^@?]+$|[a-z]+-[0-9a-f]{8,17}$)`)

// withoutIDs leaves out the secrets that are a cloud's name for an object in the state,
// as when a topic's ARN is stored in a sensitive argument. Every plan prints such an ID,
// and a provider derives other attributes from it.
func (d Draft) withoutIDs(secrets []string) []string {
	ids := map[string]bool{}
	for _, resource := range d.State.Resources {
		for _, instance := range resource.Instances {
			var attributes struct{ ID, ARN string }
			// An object without such strings has no ID that could be a secret.
			_ = json.Unmarshal(instance["attributes"], &attributes)
			ids[attributes.ID], ids[attributes.ARN] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(secrets), func(text string) bool { return ids[text] && cloudID.MatchString(text) })
}

// stateToKeep leaves out data sources, which each plan reads anew, and the lineage,
// by which a backend would take the state for its own.
func stateToKeep(state *tfstate.State) tfstate.State {
	kept := state.Without()
	all := kept.Resources
	kept.Resources, kept.Lineage, kept.Serial = all[:0], "recording", 1
	for _, r := range all {
		if r.Mode == "managed" {
			kept.Resources = append(kept.Resources, r)
		}
	}
	return *kept
}
