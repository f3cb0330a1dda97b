package environments

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// backendFiles are the files for init's -backend-config. The folder was initialised with
// the settings in own, and others lead to another state.
type backendFiles struct{ own, others []string }

func (b backendFiles) has(path string) bool {
	return slices.Contains(b.own, path) || slices.Contains(b.others, path)
}

// splitBackendFiles knows such a file by its name, or by its holding only settings of the backend.
func splitBackendFiles(s *session.Session, files map[string]arguments) (found backendFiles) {
	if s.Config.Root.Backend == nil {
		return found
	}
	settings := initialisedSettings(s.DataDir())
	for _, path := range slices.Sorted(maps.Keys(files)) {
		onlySettings, onlyVariables := len(files[path]) > 0, strings.Contains(filepath.Base(path), ".tfvars")
		agrees := files[path] != nil
		for name, value := range files[path] {
			current, isSetting := settings[name]
			onlySettings, agrees = onlySettings && isSetting, agrees && isSetting && sameSetting(value, current)
			onlyVariables = onlyVariables && s.Config.Root.Variables[name] != nil
		}
		switch {
		case filepath.Ext(path) != ".tfbackend" && (!onlySettings || onlyVariables):
		case agrees:
			found.own = append(found.own, path)
		default:
			found.others = append(found.others, path)
		}
	}
	return found
}

// initialisedSettings gives all the settings that the backend has, with the values that init stored.
func initialisedSettings(dataDir string) arguments {
	var file struct {
		Backend struct {
			Config map[string]ctyjson.SimpleJSONValue
		}
	}
	// A folder that is not initialised has none.
	data, _ := os.ReadFile(filepath.Join(dataDir, tfconfig.BackendFile))
	_ = json.Unmarshal(data, &file)
	return lo.MapValues(file.Backend.Config, func(v ctyjson.SimpleJSONValue, _ string) cty.Value { return v.Value })
}

// sameSetting allows for the conversions and the null attributes that init adds.
func sameSetting(written, stored cty.Value) bool {
	if written.Type().IsObjectType() && stored.Type().IsObjectType() {
		for name, value := range written.AsValueMap() {
			if !stored.Type().HasAttribute(name) || !sameSetting(value, stored.GetAttr(name)) {
				return false
			}
		}
		return true
	}
	converted, err := convert.Convert(written, stored.Type())
	return err == nil && converted.RawEquals(stored)
}
