package generatecmd

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/environments"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/search/generate"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// moduleOutputs gives the file for each module that holds a target, by the module's key.
// A child module gets a new file with the name of the root module's.
func moduleOutputs(a *attempt.Attempt, blocks []tfconfig.Import, out *generate.Output) (map[string]*generate.Output, error) {
	outputs := map[string]*generate.Output{}
	for _, block := range blocks {
		switch module, _ := address.Split(block.To); {
		case outputs[module] != nil:
		case module == "":
			outputs[module] = out
		default:
			output, err := moduleOutput(a, generate.ModuleDirs(a.Root().Config, block), filepath.Base(out.Path))
			if err != nil {
				at := a.Root().Location(block.Range)
				return nil, fmt.Errorf("%s:%d: %s is in a module that generate cannot add to: %w", at.File, at.Line, block.To, err)
			}
			outputs[module] = output
		}
	}
	if paths := lo.MapToSlice(outputs, func(_ string, o *generate.Output) string { return o.Path }); len(lo.Uniq(paths)) < len(paths) {
		return nil, fmt.Errorf("%s is in a child module's folder, and some targets are in the root module; "+
			"name a file in the root module's folder", tfconfig.Display(out.Path))
	}
	return outputs, nil
}

// moduleOutput reserves a file in the last of some modules, each of which calls the next.
// Another root module that calls any of them would create an object for the new resource.
func moduleOutput(a *attempt.Attempt, copies []string, name string) (*generate.Output, error) {
	rootDir := a.Spec.Scenario.Dir
	if terragrunt.IsUnit(rootDir) {
		return nil, fmt.Errorf("%s is a Terragrunt unit, whose modules are copies; run generate in the folder of its source", tfconfig.Display(rootDir))
	}
	original := func(copied string, _ int) string { return files.Resolved(a.Root().Original(copied)) }
	dirs := lo.Map(copies, original)
	own := append([]string{original(a.Root().Config.Root.Dir, 0)}, dirs...)
	for _, dir := range slices.Backward(dirs) {
		if others := lo.Without(environments.Callers(rootDir, dir), own...); len(others) > 0 {
			return nil, fmt.Errorf("%s is also called from %s, where a new resource would create an object. "+
				`Import the object to an address without "module.", or write the block in the module yourself`,
				tfconfig.Display(dir), strings.Join(lo.Map(others, func(other string, _ int) string { return tfconfig.Display(other) }), ", "))
		}
	}
	path := filepath.Join(dirs[len(dirs)-1], strings.TrimLeft(name, "."))
	if ext := filepath.Ext(path); ext != ".tf" {
		path = strings.TrimSuffix(path, ext) + ".tf"
	}
	if files.Exists(path) {
		return nil, fmt.Errorf("%s exists, and --force replaces no file of a child module; give --out another name", tfconfig.Display(path))
	}
	return generate.Reserve(path, false)
}
