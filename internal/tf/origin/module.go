package origin

import (
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// module holds the declarations of one folder, as far as they are in native syntax.
type module struct {
	resources, data, calls, variables, outputs map[string]*hclsyntax.Block
	providers                                  []*hclsyntax.Block
	locals                                     hclsyntax.Attributes
}

func (t *Tracer) module(config *tfconfig.Module) *module {
	if m := t.modules[config]; m != nil {
		return m
	}
	type blocks = map[string]*hclsyntax.Block
	m := &module{resources: blocks{}, data: blocks{}, calls: blocks{}, variables: blocks{}, outputs: blocks{}, locals: hclsyntax.Attributes{}}
	byType := map[string]blocks{"resource": m.resources, "data": m.data, "module": m.calls, "variable": m.variables, "output": m.outputs}
	for _, path := range config.Files {
		file := t.file(path)
		if file == nil {
			continue
		}
		for _, block := range file.Body.Blocks {
			switch named, name := byType[block.Type], strings.Join(block.Labels, "."); {
			case named != nil:
				named[name] = overridden(named[name], block)
			case block.Type == "provider":
				m.providers = append(m.providers, block)
			case block.Type == "locals":
				maps.Copy(m.locals, block.Body.Attributes)
			}
		}
	}
	t.modules[config] = m
	return m
}

// overridden gives a block with the arguments of its twin in an override file.
func overridden(base, override *hclsyntax.Block) *hclsyntax.Block {
	if base == nil {
		return override
	}
	block, body := *base, *base.Body
	block.Body, body.Attributes = &body, maps.Clone(body.Attributes)
	maps.Copy(body.Attributes, override.Body.Attributes)
	return &block
}

// instance is a module as one instance of one call sees it.
type instance struct {
	tracer *Tracer
	module *module
	// key is as in tfconfig.Config.Modules, and address has the instance keys too.
	key, address string
	owner        Owner
	// call is nil for the root module.
	call  *Block
	scope *scope
	// named holds the values of the references that have been evaluated, such as "var.x".
	named    map[string]cty.Value
	children map[string]*instance
	// perWorkspace holds the answers of namedByWorkspace.
	perWorkspace map[string]bool
}

func (t *Tracer) newInstance(key string, owner Owner) *instance {
	in := &instance{
		tracer: t, module: t.module(t.root.Config.Modules[key]), key: key, owner: owner,
		named: map[string]cty.Value{}, children: map[string]*instance{}, perWorkspace: map[string]bool{},
	}
	in.scope = &scope{instance: in}
	return in
}

// child gives an instance of a module that this one calls, or nil.
func (in *instance) child(call address.Step) *instance {
	addr := in.within("module." + address.Parsed{call}.String())
	if child := in.children[addr]; child != nil {
		return child
	}
	modules, syntax := in.tracer.root.Config.Modules, in.module.calls[call.Name]
	key := strings.TrimPrefix(in.key+"."+call.Name, ".")
	if syntax == nil || modules[key] == nil {
		return nil
	}
	owner := InFetchedModule
	if source := modules[in.key].Calls[call.Name].Source; in.owner != owner && (strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")) {
		owner = InLocalModule
	}
	child := in.tracer.newInstance(key, owner)
	child.address, child.call = addr, &Block{Syntax: syntax, scope: in.scope.repeated(syntax, call.Key)}
	in.children[addr] = child
	return child
}

func (in *instance) within(local string) string { return strings.TrimPrefix(in.address+"."+local, ".") }

// value gives what the first names of a reference stand for, as in var.x or data.a.b.
func (in *instance) value(names []string) cty.Value {
	reference := strings.Join(names, ".")
	if value, done := in.named[reference]; done {
		return value
	}
	// The unknown value ends a cycle.
	value := cty.DynamicVal
	in.named[reference] = value
	switch name := names[len(names)-1]; names[0] {
	case "var":
		value = in.variable(name)
	case "local":
		if local := in.module.locals[name]; local != nil {
			value = in.scope.eval(local.Expr)
		}
	case "module":
		value = in.outputs(name)
	case "terraform", "tofu":
		if workspace := in.tracer.root.Workspace; name == "workspace" && workspace != "" {
			value = cty.StringVal(workspace)
		}
	default:
		if resource := in.tracer.root.Resource; resource != nil {
			value = resource(in.within(reference))
		}
	}
	in.named[reference] = value
	return value
}

// variable gives a variable's value, with its defaults and its type.
func (in *instance) variable(name string) cty.Value {
	syntax := in.module.variables[name]
	if syntax == nil {
		return cty.DynamicVal
	}
	declared := &Block{Syntax: syntax, scope: in.scope}
	value, given := in.tracer.root.Variables[name]
	if in.call != nil {
		value, given = in.call.Value(name), in.call.Syntax.Body.Attributes[name] != nil
	}
	if !given || value.IsNull() && declared.Value("nullable").RawEquals(cty.False) {
		value = declared.Value("default")
	}
	constraint := syntax.Body.Attributes["type"]
	if constraint == nil {
		return value
	}
	wanted, defaults, diags := typeexpr.TypeConstraintWithDefaults(constraint.Expr)
	if diags.HasErrors() {
		return value
	}
	if defaults != nil {
		value = defaults.Apply(value)
	}
	if converted, err := convert.Convert(value, wanted); err == nil {
		return converted
	}
	return value
}

// outputs gives the outputs of a module call that has neither count nor for_each.
func (in *instance) outputs(name string) cty.Value {
	child := in.child(address.Step{Name: name})
	if child == nil || child.call.Repeats() {
		return cty.DynamicVal
	}
	return cty.ObjectVal(lo.MapValues(child.module.outputs, func(syntax *hclsyntax.Block, _ string) cty.Value {
		return (&Block{Syntax: syntax, scope: child.scope}).Value("value")
	}))
}
