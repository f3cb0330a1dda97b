// Package sensitive finds the expressions of a configuration that hold secrets.
// It goes by their place, since a file seldom spells a secret as the plan does:
// jsonencode, a template or a local may stand between the two.
package sensitive

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/setting"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Expressions are the sensitive expressions of one configuration.
type Expressions struct {
	config  *tfconfig.Config
	schemas map[string]*tfjson.ProviderSchema
	// callees maps a module's folder and a call's name to the folder of the called module.
	callees map[[2]string]string
	// feeding holds the parts of variables, locals and outputs that flow into a
	// sensitive expression.
	feeding map[symbol][]part

	constants []Constant
	// public holds the names in the configuration, and the providers' ordinary settings.
	public []string
}

// symbol is something that an expression can refer to.
type symbol struct {
	// dir is the module's folder.
	dir string
	// kind is "var", "local", "output" or "for_each". The name of a for_each is the path of its block.
	kind, name string
}

// part selects a part of a value by its keys, in which "*" is any key. With no
// keys it is the whole value.
type part []string

// maxDepth ends the search in a configuration whose locals refer to each other in a circle.
const maxDepth = 8

// Constant is a string or a number that is written in a sensitive expression.
type Constant struct {
	Text string
	// Fragment is set for the text between the interpolations of a template.
	Fragment bool
}

// Find analyses a configuration. Without schemas it goes only by names and by
// what the configuration itself marks. Files that cannot be read are skipped,
// since the engine reports them.
func Find(config *tfconfig.Config, schemas map[string]*tfjson.ProviderSchema) *Expressions {
	e := &Expressions{config: config, schemas: schemas, callees: map[[2]string]string{}, feeding: map[symbol][]part{}}
	modules := map[string]*tfconfig.Module{}
	for key, module := range config.Each() {
		modules[module.Dir] = module
		for name := range module.Calls {
			if called := config.Modules[strings.TrimPrefix(key+"."+name, ".")]; called != nil {
				e.callees[[2]string{module.Dir, name}] = called.Dir
			}
		}
	}

	f := follower{Expressions: e, definitions: map[symbol][]argument{}}
	var arguments []argument
	for _, dir := range slices.Sorted(maps.Keys(modules)) {
		for _, path := range modules[dir].Files {
			src, _ := os.ReadFile(path)
			found, _ := parseArguments(path, src)
			arguments = append(arguments, found...)
			e.public = append(e.public, identifiers(src)...)
		}
	}
	for _, a := range arguments {
		if defined, below, ok := e.defines(a); ok {
			a.below = below
			f.definitions[defined] = append(f.definitions[defined], a)
		}
	}
	for dir, module := range modules {
		for name, variable := range module.Variables {
			if variable.Sensitive {
				f.feed(symbol{dir, "var", name}, nil)
			}
		}
	}
	for _, a := range arguments {
		declared, marked := e.declared(a), marked(a)
		for _, p := range declared {
			f.follow(a, a.Expr, p)
		}
		for _, expr := range marked {
			f.follow(a, expr, nil)
		}
		e.public = append(e.public, a.Path...)
		if text, isConstant := a.Text(nil); isConstant && a.InProvider() && schemas != nil && len(declared)+len(marked) == 0 {
			e.public = append(e.public, text)
		}
	}
	return e
}

func identifiers(src []byte) (names []string) {
	tokens, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenIdent {
			names = append(names, string(token.Bytes))
		}
	}
	return names
}

// Ranges lists the sensitive expressions in src, which is any text of the file at
// path. A .tfvars file is taken to be the root module's. A text that does not
// parse is one range.
func (e *Expressions) Ranges(path string, src []byte) []hcl.Range {
	arguments, err := parseArguments(path, src)
	if err != nil {
		return []hcl.Range{{Filename: path, Start: hcl.InitialPos, End: position(src, len(src))}}
	}
	var ranges []hcl.Range
	for _, a := range arguments {
		found := marked(a)
		for _, p := range e.declared(a) {
			found = append(found, narrow(a.Expr, p)...)
		}
		if defined, below, ok := e.defines(a); ok {
			for _, p := range e.feeding[defined] {
				if rest, inside := p.below(below); inside {
					found = append(found, narrow(a.Expr, rest)...)
				}
			}
		}
		for _, expr := range found {
			// In JSON only the argument's range is one of the file.
			if setting.IsJSON(path) || expr == a.Expr {
				ranges = append(ranges, a.Value)
			} else {
				ranges = append(ranges, expr.Range())
			}
		}
	}
	// A name and its value may be on different lines, as in a list of environment variables.
	for _, at := range secret.NamedOffsets(string(src)) {
		named := hcl.Range{Filename: path, Start: position(src, at[0]), End: position(src, at[1])}
		if !slices.ContainsFunc(ranges, named.Overlaps) {
			ranges = append(ranges, named)
		}
	}
	return slices.Compact(ranges)
}

func position(src []byte, offset int) hcl.Pos {
	return hcl.Pos{Line: 1 + bytes.Count(src[:offset], []byte("\n")), Byte: offset}
}

// Constants lists what is written in the sensitive expressions, in the files that
// they read, and in the root module's variables that feed them.
func (e *Expressions) Constants(variables map[string]cty.Value) []Constant {
	constants := slices.Clone(e.constants)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		for _, p := range e.feeding[symbol{e.config.Root.Dir, "var", name}] {
			constants = append(constants, constantsIn(variables[name], p)...)
		}
	}
	return constants
}

func constantsIn(value cty.Value, p part) (constants []Constant) {
	switch {
	case value == cty.NilVal || value.IsNull() || !value.IsKnown():
	case value.Type() == cty.String:
		constants = []Constant{{Text: value.AsString()}}
	case value.Type() == cty.Number:
		constants = []Constant{{Text: value.AsBigFloat().Text('f', -1)}}
	case value.CanIterateElements():
		for key, element := range value.Elements() {
			if rest, inside := p.below([]string{keyName(key)}); inside {
				constants = append(constants, constantsIn(element, rest)...)
			}
		}
	}
	return constants
}

// below returns what p selects of the value at keys, and whether it selects anything there.
func (p part) below(keys []string) (rest part, inside bool) {
	shared := min(len(p), len(keys))
	for i := range shared {
		if p[i] != keys[i] && p[i] != "*" && keys[i] != "*" {
			return nil, false
		}
	}
	return p[shared:], true
}

// keyName gives "*" for an index, and for a key that is not known.
func keyName(key cty.Value) string {
	if key.Type() != cty.String || !key.IsKnown() || key.IsNull() {
		return "*"
	}
	return key.AsString()
}

// argument is a setting that has an expression.
type argument struct {
	setting.Setting
	dir string
	// inVarFile is set for an entry of a .tfvars file.
	inVarFile bool
	// below holds the keys between the symbol that it defines and itself. They
	// occur in JSON, where each member of an object is a setting.
	below []string
}

func parseArguments(path string, src []byte) (arguments []argument, err error) {
	settings, err := setting.Parse(path, src)
	for _, s := range settings {
		if len(s.Elements) > 0 {
			s.Expr = &hclsyntax.TupleConsExpr{Exprs: s.Elements}
		}
		if s.Expr != nil {
			arguments = append(arguments, argument{Setting: s, dir: filepath.Dir(path), inVarFile: !setting.IsConfigFile(path)})
		}
	}
	return arguments, err
}

// defines returns the symbol to which an argument gives a value.
func (e *Expressions) defines(a argument) (defined symbol, below []string, ok bool) {
	path := a.Path
	switch at := slices.Index(path, "for_each"); {
	case a.inVarFile:
		return symbol{e.config.Root.Dir, "var", path[0]}, path[1:], true
	case path[0] == "locals" && len(path) > 1:
		return symbol{a.dir, "local", path[1]}, path[2:], true
	case path[0] == "variable" && len(path) > 2 && path[2] == "default":
		return symbol{a.dir, "var", path[1]}, path[3:], true
	case path[0] == "output" && len(path) > 2 && path[2] == "value":
		return symbol{a.dir, "output", path[1]}, path[3:], true
	case at > 0:
		return symbol{a.dir, "for_each", strings.Join(path[:at], ".")}, path[at+1:], true
	case path[0] == "module" && len(path) > 2:
		return symbol{e.callees[[2]string{a.dir, path[1]}], "var", path[2]}, path[3:], true
	}
	return symbol{}, nil, false
}
