package tfconfig

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// FileUse says how a configuration can come to read or write files.
type FileUse struct {
	// Paths are the constant paths that file functions read. For fileset it is the folder
	// that holds all matches.
	Paths []string
	// Computed is set when a file function's path is not constant.
	Computed bool
	// Indirect is set when the engine may read a file other than by a function call in
	// a .tf file: from a template, from JSON syntax, or as a local terraform_remote_state.
	Indirect bool
	// Writers is set when a provider may write files, and Programs when one runs programs.
	Writers, Programs bool
}

// ReadsFiles reports whether the engine itself reads any file besides the configuration.
func (u FileUse) ReadsFiles() bool { return len(u.Paths) > 0 || u.Computed || u.Indirect }

const fileFunctions = `file|fileexists|fileset|filebase64|filemd5|filesha1|filesha256|filesha512|` +
	`filebase64sha256|filebase64sha512|templatefile`

var (
	fileFunction = regexp.MustCompile(`^(core::)?(` + fileFunctions + `)$`)
	// fileCall also matches in comments and plain text, so no match proves that there is no call.
	fileCall = regexp.MustCompile(`\b(` + fileFunctions + `)(\s|\\[nt]|/\*.*?\*/)*\(`)
	// parentStep matches ".." as a step of a path.
	parentStep = regexp.MustCompile(`(^|[^.\w])\.\.($|[^.\w])`)
)

// IsFileFunction reports whether a function's first argument is a path that it reads.
func IsFileFunction(name string) bool { return fileFunction.MatchString(name) }

// MayCallFileFunction reports whether the template in a file may read other files.
func MayCallFileFunction(path string) bool {
	template, err := os.ReadFile(path)
	return err != nil || fileCall.Match(template)
}

// HasParentStep reports whether a text has ".." as a step of a path.
func HasParentStep(text string) bool {
	return strings.Contains(text, "..") && parentStep.MatchString(text)
}

// FileUse reads the configuration's files again to find how it uses other files.
func (c *Config) FileUse() FileUse {
	use := FileUse{Programs: slices.ContainsFunc(c.Types(), providers.RunsProgram)}
	requirements, err := c.Required()
	use.Writers = err != nil || slices.ContainsFunc(requirements, func(r Requirement) bool {
		return providers.For(r.Source.String()).MayWriteFiles()
	})
	for _, module := range c.distinct() {
		for _, r := range module.Resources {
			if r.Type == "terraform_remote_state" {
				backend := r.Constants(func(argument string) bool { return argument == "backend" })
				use.Indirect = use.Indirect || len(backend) != 1 || backend[0].RawEquals(cty.StringVal("local"))
			}
		}
		for _, path := range module.Files {
			c.addCalls(&use, module, path)
		}
	}
	return use
}

// distinct lists each module once, however often it is called.
func (c *Config) distinct() []*Module {
	return lo.UniqMap(slices.Sorted(maps.Keys(c.Modules)), func(key string, _ int) *Module { return c.Modules[key] })
}

func (c *Config) addCalls(use *FileUse, module *Module, path string) {
	src, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(src), "file") || !fileCall.Match(src) {
		return
	}
	if strings.HasSuffix(path, ".json") {
		use.Indirect = true
		return
	}
	file, _ := limited.ParseConfig(src, path, hcl.InitialPos) // Load has reported any error.
	for _, call := range hclread.Nodes[*hclsyntax.FunctionCallExpr](file.Body) {
		if !IsFileFunction(call.Name) || len(call.Args) == 0 {
			continue
		}
		name := strings.TrimPrefix(call.Name, "core::")
		read, constant := c.constantPath(module, call.Args[0])
		if name == "fileset" && constant {
			read, constant = patternFolder(read, call.Args[len(call.Args)-1])
		}
		if constant {
			use.Paths = append(use.Paths, read)
		}
		use.Computed = use.Computed || !constant
		use.Indirect = use.Indirect || call.ExpandFinal
		if name == "templatefile" {
			use.Indirect = use.Indirect || MayCallFileFunction(read)
		}
	}
}

// patternFolder gives the folder that holds all that a pattern of fileset can match in dir.
func patternFolder(dir string, expr hcl.Expression) (folder string, constant bool) {
	pattern, constant := limited.Text(expr, nil)
	wildcard := strings.IndexAny(pattern, `*?[{\`)
	if wildcard < 0 {
		return filepath.Join(dir, pattern), constant
	}
	return filepath.Join(dir, filepath.Dir(pattern[:wildcard])), !HasParentStep(pattern[wildcard:])
}

// constantText evaluates a string that depends on nothing but the folders of the configuration.
func (c *Config) constantText(module *Module, expr hcl.Expression) (string, bool) {
	root := cty.StringVal(c.Root.Dir)
	return limited.Text(expr, &hcl.EvalContext{Variables: map[string]cty.Value{
		"path": cty.ObjectVal(map[string]cty.Value{"module": cty.StringVal(module.Dir), "root": root, "cwd": root}),
	}})
}

// constantPath is constantText as an absolute path.
func (c *Config) constantPath(module *Module, expr hcl.Expression) (string, bool) {
	text, constant := c.constantText(module, expr)
	if !constant {
		return "", false
	}
	return filepath.Clean(files.From(c.Root.Dir, text)), true
}

// NamedPaths lists every constant string as the path that a provider would take it for.
// complete is false if the configuration may also put together a path that leads out of its folders.
func (c *Config) NamedPaths() (paths []string, complete bool) {
	for _, module := range c.distinct() {
		for _, name := range module.Files {
			file, diags := parseFile(name)
			if diags.HasErrors() || strings.HasSuffix(name, ".json") && HasParentStep(string(file.Bytes)) {
				return nil, false
			}
			for _, call := range hclread.Nodes[*hclsyntax.FunctionCallExpr](file.Body) {
				if strings.TrimPrefix(call.Name, "core::") == "dirname" {
					return nil, false
				}
			}
			for _, template := range hclread.Nodes[*hclsyntax.TemplateExpr](file.Body) {
				if module.isSource(template.Range()) {
					continue
				}
				path, constant := c.constantPath(module, template)
				if slices.ContainsFunc(template.Parts, hasParentStep) {
					// A text that names no file as it stands is a part of some other path.
					if _, err := os.Stat(path); err != nil {
						return nil, false
					}
				} else if !constant || path == c.Root.Dir || path == filepath.Dir(path) {
					continue // "" and "." and "/" are separators far more often than paths.
				}
				paths = append(paths, path)
			}
		}
	}
	return paths, true
}

func hasParentStep(expr hclsyntax.Expression) bool {
	text, _ := limited.Text(expr, nil)
	return HasParentStep(text)
}

// isSource reports whether a range is that of a module call's source.
func (m *Module) isSource(at hcl.Range) bool {
	return slices.ContainsFunc(lo.Values(m.Calls), func(call Call) bool { return call.Range.Overlaps(at) })
}
