package origin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// followVariable continues at the module call or, in the root module, where the
// variable is given its value. A child module's default is never changed.
func (in *instance) followVariable(name string, g goal) []Option {
	syntax := in.module.variables[name]
	if syntax == nil {
		return nil
	}
	fallback := (&Block{Syntax: syntax, scope: in.scope}).Value("default")
	g = g.at(name)
	if in.call == nil {
		return in.followRootVariable(syntax, fallback, g)
	}
	g.call = address.Config(in.address)
	caller, argument := in.call.scope, in.call.Syntax.Body.Attributes[name]
	if argument == nil {
		option := caller.added(hcledit.InBlock(in.call.Syntax), name, g)
		option[0].base = fallback
		return []Option{option}
	}
	options := caller.followMember(argument.Expr, g)
	if unsets(g, syntax, fallback) && caller.constant(argument.Expr) {
		options = append(caller.removed(argument.SrcRange, argument.Expr, g), options...)
	}
	return options
}

// followOutput continues inside a module call that has neither count nor for_each. What it
// finds counts only if it leads back out, since other callers may read the output too.
func (in *instance) followOutput(call string, g goal) []Option {
	child := in.child(address.Step{Name: call})
	if child == nil || child.call.Repeats() || len(g.path) == 0 || child.module.outputs[keyText(g.path[0])] == nil {
		return nil
	}
	name := keyText(g.path[0])
	value := child.module.outputs[name].Body.Attributes["value"]
	g.path = g.path[1:]
	if value == nil {
		return nil
	}
	return slices.DeleteFunc(child.scope.follow(value.Expr, g.at("output."+name)), func(o Option) bool { return o.Owner() > max(in.owner, Outside) })
}

// unsets reports whether a goal is reached by giving a variable no value.
func unsets(g goal, variable *hclsyntax.Block, fallback cty.Value) bool {
	return g.operation == set && len(g.path) == 0 && g.value.IsNull() && fallback.IsNull() && variable.Body.Attributes["default"] != nil
}

func (in *instance) followRootVariable(syntax *hclsyntax.Block, fallback cty.Value, g goal) []Option {
	t, s, name := in.tracer, in.scope, g.name
	given := t.assignment(name)
	if given == nil && t.root.IsShared != nil && t.root.IsShared(syntax.TypeRange.Filename) {
		given = t.outsideAssignment(name, fallback)
	}
	if given != nil {
		g.variable = name
		options := s.follow(given.Expr, g)
		if given.outside {
			for _, option := range options {
				for i := range option {
					option[i].Owner = Outside
				}
			}
			return options
		}
		// An earlier file, such as terraform.tfvars, serves other environments too.
		files, own := t.root.VariableFiles, t.file(t.root.OwnFile)
		if own != nil && slices.Index(files, own.Path) > slices.Index(files, given.SrcRange.Filename) &&
			!t.root.Config.Root.Variables[name].Sensitive {
			return append([]Option{in.assigned(own, s.eval(given.Expr), g)}, options...)
		}
		return options
	}
	// The default serves every environment, so a .tfvars file in use is the better place.
	// An .auto.tfvars file is often written by a program, or kept out of version control.
	for _, path := range slices.Backward(append(slices.Clone(t.root.VariableFiles), t.root.OwnFile)) {
		if file := t.file(path); file != nil && !strings.HasSuffix(path, ".auto.tfvars") {
			g.variable = name
			return []Option{in.assigned(file, fallback, g)}
		}
	}
	if written := syntax.Body.Attributes["default"]; written != nil {
		return s.follow(written.Expr, g.at("the default of var."+name))
	}
	return nil
}

// assigned adds a variable to a .tfvars file. current is the value that it has so far.
func (in *instance) assigned(file *hcledit.File, current cty.Value, g goal) Option {
	option := in.scope.added(hcledit.InFile(file), g.variable, g)
	option[0].base = current
	if g.operation != push {
		option[0].Old = valueAt(current, g.path...)
	}
	option[0].Overrides = !ctyvalue.IsEmpty(option[0].Old)
	return option
}

// assignment is the text that gives a root variable its value.
type assignment struct {
	*hclsyntax.Attribute
	// outside is set when no .tfvars file in native syntax has it. The text is then
	// made from the value, so that it can be edited and planned in the same way.
	outside bool
}

// assignment returns nil for a variable that is left to its default.
func (t *Tracer) assignment(name string) *assignment {
	value, isSet := t.root.Variables[name]
	if found := t.given[name]; found != nil || !isSet {
		return found
	}
	for _, path := range slices.Backward(t.root.VariableFiles) {
		file := t.file(path)
		if t.root.Elsewhere[name] || file == nil || file.Body.Attributes[name] == nil {
			continue
		}
		if written := file.Body.Attributes[name]; equal(t.top.scope.eval(written.Expr), value) {
			t.given[name] = &assignment{Attribute: written}
			return t.given[name]
		}
		break
	}
	return t.outsideAssignment(name, value)
}

func (t *Tracer) outsideAssignment(name string, value cty.Value) *assignment {
	file, err := hcledit.Parse("var."+name, name+" = "+string(hclgen.Tokens(value, hclgen.Style{}).Bytes())+"\n")
	if err != nil {
		return nil
	}
	t.files[file.Path], t.given[name] = file, &assignment{Attribute: file.Body.Attributes[name], outside: true}
	return t.given[name]
}

// Assignments gives the values in the text of a .tfvars file.
func Assignments(path, text string) (map[string]cty.Value, error) {
	file, err := hcledit.Parse(path, text)
	if err != nil {
		return nil, err
	}
	value := func(argument *hclsyntax.Attribute, _ string) cty.Value { return evalIn(nil, argument.Expr) }
	return lo.MapValues(file.Body.Attributes, value), nil
}

// Variables gives the new values of the root variables that some changes touch.
// texts holds the edited files by path.
func Variables(changes []Change, texts map[string]string) (map[string]cty.Value, error) {
	values, byFile := map[string]cty.Value{}, map[string]map[string]cty.Value{}
	for _, c := range changes {
		if c.Variable == "" {
			continue
		}
		if byFile[c.File.Path] == nil {
			assigned, err := Assignments(c.File.Path, texts[c.File.Path])
			if err != nil {
				return nil, fmt.Errorf("the edited value of %s: %w", c.Variable, err)
			}
			byFile[c.File.Path] = assigned
		}
		values[c.Variable] = byFile[c.File.Path][c.Variable]
	}
	return values, nil
}
