package terragrunt

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// The names that Terragrunt gives to its files and folders.
const (
	ConfigFile = "terragrunt.hcl"
	// StackDir holds the units that terragrunt stack generate has written.
	StackDir = ".terragrunt-stack"
	cacheDir = ".terragrunt-cache"
)

// InCache reports whether a path is in a folder that Terragrunt fills and overwrites.
func InCache(path string) bool {
	return slices.Contains(strings.Split(filepath.ToSlash(path), "/"), cacheDir)
}

// IsUnit reports whether a folder has a Terragrunt configuration. The copy of one in
// the cache does not count: a hook that runs there is in a plain root module.
func IsUnit(dir string) bool {
	return !InCache(dir) && slices.ContainsFunc([]string{ConfigFile, ConfigFile + ".json"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// IsMissingStack reports whether a folder describes a stack whose units are not generated.
func IsMissingStack(dir string) bool {
	_, described := os.Stat(filepath.Join(dir, "terragrunt.stack.hcl"))
	_, generated := os.Stat(filepath.Join(dir, StackDir))
	return described == nil && generated != nil
}

// IsOnlyIncluded reports whether a folder's configuration names no source and
// includes no other, like the one at the top of an older repository.
func IsOnlyIncluded(dir string) bool {
	body := parse(filepath.Join(dir, ConfigFile))
	includes := slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool { return block.Type == "include" })
	text, _ := os.ReadFile(filepath.Join(dir, ConfigFile)) // parse has skipped any error
	// A shared source is computed from the path of the unit that includes it.
	return !includes && (source(body) == nil || strings.Contains(string(text), "path_relative_"))
}

// InputsLine is the line of a unit's inputs argument, or 1 if it has none.
func InputsLine(dir string) int {
	if inputs := parse(filepath.Join(dir, ConfigFile)).Attributes["inputs"]; inputs != nil {
		return inputs.SrcRange.Start.Line
	}
	return 1
}

// SourceFolders lists the fixed ends of the source paths that may apply to a unit,
// such as "modules/vpc" for "${get_repo_root()}/modules//vpc".
func SourceFolders(dir string) []string {
	var folders []string
	for _, body := range nearbyConfigs(dir) {
		template, ok := source(body).(*hclsyntax.TemplateExpr)
		if !ok || len(template.Parts) == 0 {
			continue
		}
		end := path.Clean("/" + constant(template.Parts[len(template.Parts)-1]))
		if end != "/" {
			folders = append(folders, end[1:])
		}
	}
	return folders
}

// Engine names the engine that Terragrunt would run for a unit, as --engine does.
func Engine(dir string) string {
	name := cmp.Or(os.Getenv("TG_TF_PATH"), os.Getenv("TERRAGRUNT_TFPATH"))
	for _, body := range nearbyConfigs(dir) {
		if attr := body.Attributes["terraform_binary"]; attr != nil && name == "" {
			name = constant(attr.Expr)
		}
	}
	if name == "terraform" || name == "tofu" {
		return name
	}
	if program, err := exec.LookPath(cmp.Or(name, "tofu")); err == nil {
		return program
	}
	return name
}

// nearbyConfigs parses the NearbyFiles.
func nearbyConfigs(dir string) []*hclsyntax.Body {
	return lo.Map(NearbyFiles(dir), func(path string, _ int) *hclsyntax.Body { return parse(path) })
}

// NearbyFiles lists a unit's configuration, and then the .hcl files in its parent
// folders, which it may include. Only Terragrunt can tell which it does.
func NearbyFiles(dir string) []string {
	paths := []string{filepath.Join(dir, ConfigFile)}
	for dir != filepath.Dir(dir) && !files.Exists(filepath.Join(dir, ".git")) {
		dir = filepath.Dir(dir)
		entries, _ := os.ReadDir(dir) // Terragrunt reports what it needs and cannot read.
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".hcl" {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

// checkLimits refuses a unit with a file that parse would take for empty.
func checkLimits(dir string) error {
	for _, path := range NearbyFiles(dir) {
		text, _ := os.ReadFile(path) // Terragrunt reports what it needs and cannot read.
		if err := tfconfig.Error(limited.Check(text, path, hcl.InitialPos)); err != nil {
			return err
		}
	}
	return nil
}

// parse gives as much of a file as can be read. Errors are for Terragrunt to report.
func parse(file string) *hclsyntax.Body {
	text, _ := os.ReadFile(file)
	parsed, _ := limited.ParseConfig(text, file, hcl.InitialPos)
	if body, ok := parsed.Body.(*hclsyntax.Body); ok {
		return body
	}
	return &hclsyntax.Body{}
}

// source is the source argument of the terraform block, or nil.
func source(body *hclsyntax.Body) hclsyntax.Expression {
	for _, block := range body.Blocks {
		if attr := block.Body.Attributes["source"]; block.Type == "terraform" && attr != nil {
			return attr.Expr
		}
	}
	return nil
}

// constant is the value of an expression that is a fixed string, or else "".
func constant(expr hcl.Expression) string {
	text, _ := limited.Text(expr, nil)
	return text
}
