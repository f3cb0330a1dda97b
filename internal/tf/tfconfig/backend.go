package tfconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// Backend is a backend block, or a cloud block with the Type "cloud".
type Backend struct {
	Type  string
	Range hcl.Range
	body  hcl.Body
}

// Setting gives an argument of a backend block; ok is false if it is not constant.
func (b *Backend) Setting(name string) (value string, ok bool) {
	if attr := content(b.body, []string{name}).Attributes[name]; attr != nil {
		return limited.Text(attr.Expr, nil)
	}
	return "", true
}

// Settings gives all arguments of a backend block; ok is false if one is not
// constant, or if there is a nested block.
func (b *Backend) Settings() (settings map[string]cty.Value, ok bool) {
	if b.body == nil {
		return nil, false
	}
	attrs, diags := b.body.JustAttributes()
	settings = map[string]cty.Value{}
	for name, attr := range attrs {
		value, valueDiags := limited.Value(attr.Expr, nil)
		settings[name], diags = value, append(diags, valueDiags...)
	}
	return settings, !diags.HasErrors()
}

// EncodeBackend gives the BackendFile that init would write, but for its hash. The
// engine accepts it if the settings equal those in the configuration.
func EncodeBackend(backendType string, settings map[string]cty.Value) ([]byte, error) {
	backend := cty.ObjectVal(map[string]cty.Value{"type": cty.StringVal(backendType), "config": cty.ObjectVal(settings)})
	file := cty.ObjectVal(map[string]cty.Value{"version": cty.NumberIntVal(3), "backend": backend})
	return ctyjson.SimpleJSONValue{Value: file}.MarshalJSON()
}

// BackendFile is the file in .terraform in which init stores the backend's settings.
const BackendFile = "terraform.tfstate"

// InitialisedBackend is the content of BackendFile. Config is that of a local backend.
type InitialisedBackend struct {
	Type   string
	Config struct {
		Path         string
		WorkspaceDir string `json:"workspace_dir"`
	}
}

// ReadBackend reads a data folder's BackendFile; nil means that there is no backend.
func ReadBackend(dataDir string) (*InitialisedBackend, error) {
	file, err := readIfPresent[struct{ Backend *InitialisedBackend }](filepath.Join(dataDir, BackendFile))
	return file.Backend, err
}

// readIfPresent decodes a JSON file that init writes. It gives the zero value if there is none.
func readIfPresent[T any](path string) (content T, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return content, nil
	} else if err != nil {
		return content, err
	}
	if err := json.Unmarshal(data, &content); err != nil {
		return *new(T), fmt.Errorf("%s: %w", Display(path), err)
	}
	return content, nil
}
