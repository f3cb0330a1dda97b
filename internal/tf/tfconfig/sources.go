package tfconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// Sources follows arguments back to the resources and data sources that they refer
// to, through locals, module variables and module outputs. It is not safe for concurrent use.
type Sources struct {
	config *Config
	// bodies has, for each module, the bodies that define a name such as "local" or "output.id".
	bodies map[*Module]map[string][]hcl.Body
}

// Sets reports whether the block writes an argument, or a nested block of that name.
func (r *Resource) Sets(name string) bool {
	found := content(r.body, nil, header(name), header("dynamic", "name"))
	isBlock := slices.ContainsFunc(found.Blocks, func(b *hcl.Block) bool { return b.Type == name || b.Labels[0] == name })
	return isBlock || content(r.body, []string{name}).Attributes[name] != nil
}

// Sources returns a tracer for the configuration, which reads a module when it first needs it.
func (c *Config) Sources() *Sources {
	return &Sources{config: c, bodies: map[*Module]map[string][]hcl.Body{}}
}

// Of lists the blocks whose values reach a top-level argument of a resource.
func (s *Sources) Of(addr, argument string) []string {
	module, local := address.Split(addr)
	t := trace{Sources: s, seen: map[string]bool{}, found: map[string]bool{}}
	t.follow(module, "resource."+local, argument)
	return slices.Sorted(maps.Keys(t.found))
}

func (s *Sources) definitions(module *Module) map[string][]hcl.Body {
	if s.bodies[module] != nil {
		return s.bodies[module]
	}
	bodies := map[string][]hcl.Body{}
	for _, path := range module.Files {
		file, diags := parseFile(path)
		if diags.HasErrors() {
			continue
		}
		kinds := []hcl.BlockHeaderSchema{header("locals"), header("output", "name"), header("module", "name"), header("resource", "type", "name")}
		for _, block := range content(file.Body, nil, kinds...).Blocks {
			name := strings.Join(append([]string{block.Type}, block.Labels...), ".")
			bodies[name] = append(bodies[name], block.Body)
		}
	}
	s.bodies[module] = bodies
	return bodies
}

type trace struct {
	*Sources
	seen, found map[string]bool
}

// follow visits the references in one argument of a module's block.
func (t trace) follow(moduleKey, block, argument string) {
	module, visit := t.config.Modules[moduleKey], moduleKey+" "+block+" "+argument
	if module == nil || t.seen[visit] {
		return
	}
	t.seen[visit] = true
	for _, body := range t.definitions(module)[block] {
		if attr := content(body, []string{argument}).Attributes[argument]; attr != nil {
			for _, reference := range attr.Expr.Variables() {
				t.resolve(moduleKey, block, reference)
			}
		}
	}
}

func (t trace) resolve(moduleKey, block string, reference hcl.Traversal) {
	parts := []string{reference.RootName()}
	for _, step := range reference {
		if attr, ok := step.(hcl.TraverseAttr); ok {
			parts = append(parts, attr.Name)
		}
	}
	if len(parts) < 2 {
		return
	}
	switch parts[0] {
	case "each":
		t.follow(moduleKey, block, "for_each")
	case "local":
		t.follow(moduleKey, "locals", parts[1])
	case "var":
		dot := strings.LastIndex(moduleKey, ".")
		t.follow(moduleKey[:max(dot, 0)], "module."+moduleKey[dot+1:], parts[1])
	case "module":
		t.followOutputs(strings.TrimPrefix(moduleKey+"."+parts[1], "."), parts[2:])
	case "data", "ephemeral":
		t.found[address.Join(moduleKey, strings.Join(parts[:min(len(parts), 3)], "."))] = true
	default:
		if local := parts[0] + "." + parts[1]; t.config.Modules[moduleKey].Resources[local] != nil {
			t.found[address.Join(moduleKey, local)] = true
		}
	}
}

// followOutputs follows the output that a reference names, or all of them if it names none.
func (t trace) followOutputs(moduleKey string, named []string) {
	module := t.config.Modules[moduleKey]
	if module == nil {
		return
	}
	outputs := slices.Collect(maps.Keys(module.Outputs))
	if len(named) > 0 && slices.Contains(outputs, named[0]) {
		outputs = named[:1]
	}
	for _, name := range outputs {
		t.follow(moduleKey, "output."+name, "value")
	}
}
