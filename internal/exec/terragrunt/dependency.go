package terragrunt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/cliargs"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// initOnlyReads lists the backends in which init writes nothing for the default workspace.
var initOnlyReads = []string{"local", "s3", "http"}

// refuseInit gives the reason why an init may not run, or nil. Terragrunt initialises a
// dependency in order to read its outputs, whatever --no-auto-init says.
func refuseInit(c call) error {
	backend := "unknown"
	if config, err := tfconfig.Load(c.Dir, true); err == nil && config.Root.Backend == nil {
		backend = "local"
	} else if err == nil {
		backend = config.Root.Backend.Type
	}
	arguments := strings.Join(c.Args, " ") +
		cliargs.Getenv(c.Env, "TF_CLI_ARGS_init") + cliargs.Getenv(c.Env, "TF_CLI_ARGS")
	migrates := strings.Contains(arguments, "-migrate-state") || strings.Contains(arguments, "-force-copy")
	workspace := cmp.Or(cliargs.Getenv(c.Env, "TF_WORKSPACE"), "default")
	if slices.Contains(initOnlyReads, backend) && workspace == "default" && !migrates {
		return nil
	}
	unit, _, _ := strings.Cut(c.Dir, string(filepath.Separator)+cacheDir)
	return fmt.Errorf("terragrunt would initialise the %s backend of %s to read its outputs, which can write to that "+
		"backend; run `terragrunt init` there first", backend, tfconfig.Display(unit))
}

// dependency is a dependency block, as `terragrunt render --json` gives it.
type dependency struct {
	ConfigPath string                     `json:"config_path"`
	Mocks      map[string]json.RawMessage `json:"mock_outputs"`
	Merge      bool                       `json:"mock_outputs_merge_with_state"`
	Strategy   string                     `json:"mock_outputs_merge_strategy_with_state"`
}

// outputs are what `output -json` prints.
type outputs map[string]struct{ Value json.RawMessage }

// mockedOutputs lists, as "dependency.NAME.outputs.KEY", the outputs for which Terragrunt takes
// a mock. read holds the real outputs, by the folder in which the engine was asked for them.
func mockedOutputs(unit string, dependencies map[string]dependency, read map[string]outputs) (mocked []string) {
	folders := lo.MapValues(dependencies, func(d dependency, _ string) string { return d.folder(unit) })
	for _, name := range slices.Sorted(maps.Keys(dependencies)) {
		d := dependencies[name]
		found := outputsOf(folders[name], slices.Collect(maps.Values(folders)), read)
		for _, key := range slices.Sorted(maps.Keys(d.Mocks)) {
			if len(found) == 0 || slices.ContainsFunc(found, func(o outputs) bool { return d.takesMock(key, o) }) {
				mocked = append(mocked, "dependency."+name+".outputs."+key)
			}
		}
	}
	return mocked
}

func (d dependency) folder(unit string) string {
	dir := files.From(unit, d.ConfigPath)
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	resolved, _ := filepath.EvalSymlinks(dir) // A folder that does not exist has no outputs.
	return cmp.Or(resolved, dir)
}

// outputsOf gives the outputs that were read in a unit's folder or its cache. If there are
// none, the cache may be elsewhere, so it gives all that belong to none of the units.
func outputsOf(unit string, units []string, read map[string]outputs) []outputs {
	var own, unknown []outputs
	for dir, o := range read {
		owner, _, _ := strings.Cut(dir, string(filepath.Separator)+cacheDir)
		if owner == unit {
			own = append(own, o)
		} else if !slices.Contains(units, owner) && !IsUnit(owner) {
			unknown = append(unknown, o)
		}
	}
	if len(own) == 0 {
		return unknown
	}
	return own
}

func (d dependency) takesMock(key string, actual outputs) bool {
	output, exists := actual[key]
	switch {
	case len(actual) == 0:
		return true
	case d.Strategy == "deep_map_only":
		return !exists || addsKeys(d.Mocks[key], output.Value)
	}
	return !exists && (d.Strategy == "shallow" || d.Strategy == "" && d.Merge)
}

// addsKeys reports whether a mock that is a map has a key, at any depth, that the actual value lacks.
func addsKeys(mock, actual json.RawMessage) bool {
	var mocks, actuals map[string]json.RawMessage
	if json.Unmarshal(mock, &mocks) != nil || json.Unmarshal(actual, &actuals) != nil {
		return false
	}
	for key, value := range mocks {
		if actuals[key] == nil || addsKeys(value, actuals[key]) {
			return true
		}
	}
	return false
}

var (
	includeBlock  = regexp.MustCompile(`(?m)^\s*include\b`)
	parentInclude = regexp.MustCompile(`\bpath\s*=\s*find_in_parent_folders\(("[^"/$]*")?\)\s*(\n|})`)
)

// mayHaveMocks reports false if neither a unit nor any file that it can include has mock
// outputs. That saves a second run of Terragrunt.
func mayHaveMocks(unit string) bool {
	own, err := os.ReadFile(filepath.Join(unit, ConfigFile))
	if err != nil || len(includeBlock.FindAll(own, -1)) > len(parentInclude.FindAll(own, -1)) {
		return true
	}
	return slices.ContainsFunc(NearbyFiles(unit), func(path string) bool {
		text, _ := os.ReadFile(path) // Terragrunt reports what it needs and cannot read.
		return strings.Contains(string(text), "mock_outputs")
	})
}
