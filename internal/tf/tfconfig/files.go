package tfconfig

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// HasFiles reports whether a folder holds configuration for either engine.
func HasFiles(dir string) bool {
	files, _ := configFiles(dir, true)
	return len(files) > 0
}

// configFiles lists the files that the engine reads, override files last.
func configFiles(dir string, tofu bool) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, e := range entries {
		names[e.Name()] = !e.IsDir()
	}
	var primary, overrides []string
	for _, e := range entries {
		name := e.Name()
		plain := strings.TrimSuffix(name, ".json")
		ext := filepath.Ext(plain)
		stem := strings.TrimSuffix(plain, ext)
		shadowed := tofu && names[stem+".tofu"+name[len(plain):]]
		used := ext == ".tf" && !shadowed || ext == ".tofu" && tofu
		switch {
		case !used || e.IsDir() || strings.HasPrefix(name, "."):
		case IsOverride(name):
			overrides = append(overrides, filepath.Join(dir, name))
		default:
			primary = append(primary, filepath.Join(dir, name))
		}
	}
	return slices.Concat(primary, overrides), nil
}

// IsOverride reports whether the engine merges a file into the others.
func IsOverride(path string) bool {
	name := strings.TrimSuffix(filepath.Base(path), ".json")
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// FreeFileName gives STEM.tf, or else STEM_2.tf and so on: the first name that none of some folders has.
// A .tofu file takes a name too, because OpenTofu would read it in the place of the .tf file.
func FreeFileName(stem string, dirs ...string) string {
	name := stem
	isTaken := func(dir string) bool {
		return files.Exists(filepath.Join(dir, name+".tf")) || files.Exists(filepath.Join(dir, name+".tofu"))
	}
	for n := 2; slices.ContainsFunc(dirs, isTaken); n++ {
		name = stem + "_" + strconv.Itoa(n)
	}
	return name + ".tf"
}

func parseFile(path string) (*hcl.File, hcl.Diagnostics) {
	src, err := os.ReadFile(path)
	if err != nil {
		return nil, errorAt(nil, "Cannot read a file", err.Error())
	}
	if strings.HasSuffix(path, ".json") {
		return limited.ParseJSON(src, path)
	}
	return limited.ParseConfig(src, path, hcl.InitialPos)
}

// stringLiterals lists the fixed parts of all strings in a file.
func stringLiterals(file *hcl.File) []string {
	if _, native := file.Body.(*hclsyntax.Body); !native {
		return strings.FieldsFunc(string(file.Bytes), func(r rune) bool { return strings.ContainsRune(`"\{}$`, r) })
	}
	var found []string
	for _, expr := range hclread.Nodes[*hclsyntax.LiteralValueExpr](file.Body) {
		if text, ok := limited.Text(expr, nil); ok {
			found = append(found, text)
		}
	}
	return found
}

// parentPaths picks the strings that lead out of a folder, such as
// "${path.module}/../policies/a.json".
func parentPaths(texts []string) []string {
	var paths []string
	for _, s := range texts {
		if s = strings.TrimPrefix(strings.TrimPrefix(s, "/"), "./"); strings.HasPrefix(s, "../") {
			paths = append(paths, s)
		}
	}
	return paths
}

// content reads the named attributes and blocks of a body. It ignores errors,
// since the engine validates the configuration.
func content(body hcl.Body, attributes []string, blocks ...hcl.BlockHeaderSchema) *hcl.BodyContent {
	schema := &hcl.BodySchema{Blocks: blocks}
	for _, name := range attributes {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: name})
	}
	found, _, _ := body.PartialContent(schema)
	return found
}

func header(name string, labels ...string) hcl.BlockHeaderSchema {
	return hcl.BlockHeaderSchema{Type: name, LabelNames: labels}
}
