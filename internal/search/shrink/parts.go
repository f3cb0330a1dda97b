package shrink

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/setting"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// part is something that a fixture may do without: a block, an argument or a file.
type part struct {
	file string
	// at is empty for a whole file.
	at hcl.Range
	// parent is the part that takes this one with it, if any.
	parent *part
	// inner is set for an argument or a nested block.
	inner bool
	// fixed is set for a part that goes only with its parent.
	fixed bool
	// defines and uses are names, each after the folder of its module.
	defines string
	uses    []string
}

// anyProvider is used by what may need any of the providers' blocks.
const anyProvider = "provider *"

// splitter takes a fixture apart.
type splitter struct {
	config  *tfconfig.Config
	schemas map[string]*tfjson.ProviderSchema
	files   map[string]*hcledit.File
	parts   []*part
}

func (s *splitter) add(p part) *part {
	s.parts = append(s.parts, &p)
	return &p
}

// dirOf gives the folder of a module in the fixture.
func (s *splitter) dirOf(module *tfconfig.Module) string {
	rel, _ := filepath.Rel(s.config.Root.Dir, module.Dir) // Read has seen that it is inside.
	return filepath.ToSlash(rel)
}

func (s *splitter) split(fixture Fixture) (err error) {
	// A module's files go when nothing calls it any more.
	modules := map[string]*part{".": nil}
	for _, module := range s.config.Each() {
		if dir := s.dirOf(module); dir != "." && modules[dir] == nil {
			modules[dir] = s.add(part{defines: dir + " module"})
		}
	}
	for _, name := range fixture.names() {
		module, inModule := modules[path.Dir(name)]
		own := inModule && (isHCL(name) || setting.IsConfigFile(name)) || name == tfconfig.LockFile
		file := s.add(part{file: name, parent: module, fixed: own})
		switch {
		case !own || name == tfconfig.LockFile:
		case !isHCL(name):
			file.uses = []string{anyProvider}
		default:
			if s.files[name], err = hcledit.Parse(name, string(fixture[name].Data)); err != nil {
				return err
			}
			for _, block := range s.files[name].Body.Blocks {
				s.block(file, block)
			}
		}
	}
	s.tieValues()
	return nil
}

// block adds a top-level block. What chooses an account or fences a scenario is never
// taken apart: a provider block goes whole or not at all, and a service stays.
func (s *splitter) block(file *part, block *hclsyntax.Block) {
	dir, labels := path.Dir(file.file), strings.Join(block.Labels, ".")
	p := s.add(part{file: file.file, at: block.Range(), parent: file})
	switch block.Type {
	case "resource", "data", "ephemeral":
		p.defines = dir + " " + strings.TrimPrefix(block.Type+"."+labels, "resource.")
		provider, _, _ := strings.Cut(labels, "_")
		p.uses = []string{"provider " + provider}
		s.body(p, block.Body, s.schemaOf(block))
	case "module":
		p.defines, p.uses = dir+" module."+labels, []string{anyProvider}
		if source := block.Body.Attributes["source"]; source != nil {
			text, _ := setting.Setting{Expr: source.Expr}.Text(nil)
			p.uses = append(p.uses, path.Join(dir, text)+" module")
		}
		s.body(p, block.Body, nil)
	case "locals":
		for _, attribute := range attributes(block.Body) {
			s.add(part{file: p.file, at: attribute.SrcRange, parent: p, defines: dir + " local." + attribute.Name, uses: references(dir, attribute)})
		}
	case "terraform":
		p.fixed = true
		for _, nested := range block.Body.Blocks {
			for _, attribute := range attributes(nested.Body) {
				s.add(part{file: p.file, at: attribute.SrcRange, parent: p, defines: "provider " + attribute.Name, fixed: nested.Type != "required_providers"})
			}
		}
	case "variable":
		p.defines, p.uses = dir+" var."+labels, references(dir, block)
	case "provider":
		p.defines, p.uses = "provider "+labels, references(dir, block)
	default:
		p.fixed, p.uses = block.Type == "service", references(dir, block)
		if file.file == scenario.File && (block.Type == "import" || block.Type == "notice") {
			p.uses = append(p.uses, dir+" "+address.Config(labels))
		}
	}
}

func (s *splitter) body(parent *part, body *hclsyntax.Body, schema *tfjson.SchemaBlock) {
	for _, attribute := range attributes(body) {
		p := s.add(part{file: parent.file, at: attribute.SrcRange, parent: parent, inner: true, uses: references(path.Dir(parent.file), attribute)})
		switch name := attribute.Name; {
		case parent.inner:
		case name == "provider":
			p.fixed, p.uses = true, []string{anyProvider}
		case strings.Contains(parent.defines, " module."):
			p.fixed = name == "providers" || name == "source" || name == "version"
		}
		p.fixed = p.fixed || schema != nil && schema.Attributes[attribute.Name] != nil && schema.Attributes[attribute.Name].Required
	}
	for _, block := range body.Blocks {
		var nested *tfjson.SchemaBlock
		if schema != nil && schema.NestedBlocks[block.Type] != nil {
			nested = schema.NestedBlocks[block.Type].Block
		}
		s.body(s.add(part{file: parent.file, at: block.Range(), parent: parent, inner: true}), block.Body, nested)
	}
}

// tieValues makes the value of a variable go with the variable, whether it is in the
// root module's .tfvars file or in a call of a module.
func (s *splitter) tieValues() {
	variables := map[string]*part{}
	for _, p := range s.parts {
		variables[p.defines] = p
	}
	if file := s.files[valuesFile]; file != nil {
		for _, attribute := range attributes(file.Body) {
			s.add(part{file: valuesFile, at: attribute.SrcRange, parent: variables[". var."+attribute.Name], fixed: true})
		}
	}
	for _, p := range slices.Clone(s.parts) {
		if !p.inner || p.parent.inner || !strings.Contains(p.parent.defines, " module.") {
			continue
		}
		name, _, _ := strings.Cut(s.files[p.file].Slice(p.at), "=")
		called := strings.TrimSuffix(p.parent.uses[len(p.parent.uses)-1], " module")
		if variable := variables[called+" var."+strings.TrimSpace(name)]; variable != nil {
			s.add(part{file: p.file, at: p.at, parent: variable, fixed: true})
		}
	}
}

func (s *splitter) schemaOf(block *hclsyntax.Block) *tfjson.SchemaBlock {
	for _, provider := range s.schemas {
		schemas := map[string]map[string]*tfjson.Schema{"resource": provider.ResourceSchemas, "data": provider.DataSourceSchemas}[block.Type]
		if len(block.Labels) > 0 && schemas[block.Labels[0]] != nil {
			return schemas[block.Labels[0]].Block
		}
	}
	return nil
}

// pin fixes the block of an instance, and the calls of the modules that lead to it.
func (s *splitter) pin(instance string) {
	key, local := address.Split(instance)
	for module := s.config.Modules[key]; module != nil; module = s.config.Modules[key] {
		for _, p := range s.parts {
			p.fixed = p.fixed || p.defines == s.dirOf(module)+" "+local
		}
		if key == "" {
			return
		}
		dot := strings.LastIndex(key, ".")
		key, local = key[:max(dot, 0)], "module."+key[dot+1:]
	}
}

func attributes(body *hclsyntax.Body) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte })
}

// references lists what a node refers to, as part.defines spells it.
func references(dir string, node hclsyntax.Node) (names []string) {
	for _, x := range hclread.Nodes[*hclsyntax.ScopeTraversalExpr](node) {
		a, _ := address.FromTraversal(x.Traversal)
		length := 2
		if root := x.Traversal.RootName(); root == "data" || root == "ephemeral" {
			length = 3
		}
		names = append(names, dir+" "+a[:min(len(a), length)].Block())
	}
	return names
}
