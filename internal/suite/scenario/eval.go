package scenario

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/functions"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// expression is an HCL expression and the folder of its file, which is its
// path.module. The zero value is an argument that was left out.
type expression struct {
	hcl.Expression
	dir string
}

func (x expression) set() bool { return x.Expression != nil }

// evaluator collects diagnostics, so that all errors are reported at once. Its
// methods give zero values for what is left out, wrong, or unknown as yet.
type evaluator struct {
	diags hcl.Diagnostics
	// budget is shared by all its expressions. If it is nil, the evaluator makes its own.
	budget *limited.Budget
}

// maxElements limits a list or a map of strings, since cty takes quadratic time to convert one.
const maxElements = 1000

func (e *evaluator) fail(where hcl.Range, summary, detail string, args ...any) {
	e.diags = append(e.diags, &hcl.Diagnostic{
		Severity: hcl.DiagError, Subject: &where, Summary: summary, Detail: fmt.Sprintf(detail, args...),
	})
}

func (e *evaluator) value(x expression, scope *hcl.EvalContext, want cty.Type) cty.Value {
	if !x.set() {
		return cty.UnknownVal(want)
	}
	scope = scope.NewChild()
	scope.Functions = functions.Common
	scope.Variables = map[string]cty.Value{"path": cty.ObjectVal(map[string]cty.Value{"module": cty.StringVal(filepath.ToSlash(x.dir))})}
	e.budget = cmp.Or(e.budget, new(limited.Budget))
	value, diags := e.budget.Value(x.Expression, scope)
	if diags.HasErrors() {
		e.diags = append(e.diags, diags...)
		return cty.UnknownVal(want)
	}
	if want.IsCollectionType() && value.IsKnown() && !value.IsNull() && value.CanIterateElements() && value.LengthInt() > maxElements {
		e.fail(x.Range(), "Too many elements", "The limit is %d.", maxElements)
		return cty.UnknownVal(want)
	}
	value, err := convert.Convert(value, want)
	if err != nil {
		e.fail(x.Range(), "Invalid value", "Expected %s: %s.", want.FriendlyNameForConstraint(), err)
		return cty.UnknownVal(want)
	}
	return value
}

// known evaluates like value, refuses nulls, and reports whether the result is wholly known.
func (e *evaluator) known(x expression, scope *hcl.EvalContext, want cty.Type) (cty.Value, bool) {
	value := e.value(x, scope, want)
	for _, part := range cty.DeepValues(value) {
		if part.IsNull() {
			e.fail(x.Range(), "Invalid value", "Expected %s, but found a null.", want.FriendlyName())
			return value, false
		}
	}
	return value, value.IsWhollyKnown()
}

func (e *evaluator) text(x expression, scope *hcl.EvalContext) string {
	if value, ok := e.known(x, scope, cty.String); ok {
		return value.AsString()
	}
	return ""
}

func (e *evaluator) list(x expression, scope *hcl.EvalContext) []string {
	if value, ok := e.known(x, scope, cty.List(cty.String)); ok {
		return stringsOf(value)
	}
	return nil
}

func stringsOf(list cty.Value) []string {
	var texts []string
	for _, element := range list.Elements() {
		texts = append(texts, element.AsString())
	}
	return texts
}

func (e *evaluator) table(x expression, scope *hcl.EvalContext) map[string]string {
	value, ok := e.known(x, scope, cty.Map(cty.String))
	if !ok {
		return nil
	}
	return lo.MapValues(value.AsValueMap(), func(element cty.Value, _ string) string { return element.AsString() })
}

func (e *evaluator) environment(x expression, scope *hcl.EvalContext) map[string]string {
	env := e.table(x, scope)
	for name := range env {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			e.fail(x.Range(), "Invalid value", "%q cannot be the name of an environment variable.", name)
		}
	}
	return env
}

func (e *evaluator) command(x expression, scope *hcl.EvalContext) []string {
	if value, ok := e.known(x, scope, cty.List(cty.String)); ok {
		return e.argv(value, x.Range())
	}
	return nil
}

func (e *evaluator) argv(list cty.Value, where hcl.Range) []string {
	argv := stringsOf(list)
	if len(argv) == 0 || argv[0] == "" {
		e.fail(where, "Empty command", "A command is a program followed by its arguments.")
		return nil
	}
	return argv
}

// constants is the scope of settings, which refer to nothing.
var constants = &hcl.EvalContext{}

func (r Run) scope() *hcl.EvalContext {
	ports := map[string]cty.Value{}
	for name, running := range r.Services {
		if running.Port != 0 {
			ports[name] = cty.NumberIntVal(int64(running.Port))
		}
	}
	return runScope(cty.StringVal(r.Suffix), ports)
}

func runScope(suffix cty.Value, ports map[string]cty.Value) *hcl.EvalContext {
	services := lo.MapValues(ports, func(port cty.Value, _ string) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"port": port})
	})
	return &hcl.EvalContext{Variables: map[string]cty.Value{
		"run":     cty.ObjectVal(map[string]cty.Value{"suffix": suffix}),
		"service": cty.ObjectVal(services),
	}}
}

func with(scope *hcl.EvalContext, name string, value cty.Value) *hcl.EvalContext {
	scope = scope.NewChild()
	scope.Variables = map[string]cty.Value{name: value}
	return scope
}
