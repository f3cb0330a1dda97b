package parts

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
)

// evaluator evaluates the expressions of one resource.
type evaluator struct {
	provider *Provider
	typeName string
	self     Values
	// adoptedID stands for self.id where that is not known yet.
	adoptedID string
	each      cty.Value
	failed    bool
}

var empty = cty.StringVal("")

// value is the empty string for an expression that is absent or fails.
func (e *evaluator) value(expr hcl.Expression) cty.Value {
	if !isSet(expr) {
		return empty
	}
	self := map[string]cty.Value{}
	for _, name := range hclread.AttributesOf(expr, "self") {
		self[name] = e.self.attribute(name)
	}
	if e.adoptedID != "" {
		self["id"] = cty.StringVal(e.adoptedID)
	}
	variables := map[string]cty.Value{"self": cty.ObjectVal(self), "type": cty.StringVal(e.typeName)}
	if e.each != cty.NilVal {
		variables["each"] = e.each
	}
	value, diags := expr.Value(&hcl.EvalContext{Variables: variables, Functions: e.provider.functions})
	if diags.HasErrors() {
		e.failed = true
		return empty
	}
	return value
}

func (e *evaluator) object(expr hcl.Expression) map[string]cty.Value {
	if value := e.value(expr); value.Type().IsObjectType() {
		return value.AsValueMap()
	}
	return nil
}

// paths evaluates a path or a list of paths. It leaves out those with no name.
func (e *evaluator) paths(expr hcl.Expression) (paths []Path) {
	value := e.value(expr)
	switch {
	case !value.IsKnown():
		return []Path{{Unknown}}
	case !isList(value) || value.LengthInt() == 0:
		return nil
	}
	written := value.AsValueSlice()
	if !isList(written[0]) {
		written = []cty.Value{value}
	}
	for _, path := range written {
		paths = append(paths, expand(nil, path)...)
	}
	return slices.DeleteFunc(paths, func(p Path) bool { return len(p) > 1 && p[1] == "" })
}

// expand appends elements to a prefix, and gives a path for each choice from the lists among them.
func expand(prefix Path, elements cty.Value) []Path {
	if !isList(elements) {
		return []Path{append(slices.Clip(prefix), text(elements))}
	}
	paths := []Path{prefix}
	for _, element := range elements.AsValueSlice() {
		choices := []cty.Value{element}
		if isList(element) {
			choices = element.AsValueSlice()
		}
		var longer []Path
		for _, path := range paths {
			for _, choice := range choices {
				longer = append(longer, append(slices.Clip(path), text(choice)))
			}
		}
		paths = longer
	}
	return paths
}

// isSet is false for an optional attribute that was left out, which gohcl gives an empty range.
func isSet(expr hcl.Expression) bool { return expr != nil && !expr.Range().Empty() }

func isList(v cty.Value) bool {
	return v.IsKnown() && (v.Type().IsTupleType() || v.Type().IsListType())
}

func text(v cty.Value) string {
	switch {
	case !v.IsKnown():
		return Unknown
	case v.Type() == cty.String:
		return v.AsString()
	}
	return v.GoString()
}

// canonical is equal for equal values, and for two spellings of one JSON document.
func canonical(v cty.Value) string {
	var document any
	if json.Unmarshal([]byte(text(v)), &document) != nil {
		return text(v)
	}
	return fmt.Sprint(document)
}

func (v Values) attribute(name string) cty.Value {
	unknown, _ := v.Unknown.(map[string]any)
	return fromJSON(v.Known[name], unknown[name])
}

func fromJSON(value, unknown any) cty.Value {
	if unknown == true {
		return cty.DynamicVal
	}
	switch value := value.(type) {
	case nil:
		return empty
	case bool:
		return cty.BoolVal(value)
	case []any:
		unknowns, _ := unknown.([]any)
		unknowns = append(slices.Clip(unknowns), make([]any, len(value))...)
		elements := make([]cty.Value, len(value))
		for i := range value {
			elements[i] = fromJSON(value[i], unknowns[i])
		}
		return cty.TupleVal(elements)
	case map[string]any:
		// A plan leaves unknown attributes out of the value.
		unknowns, _ := unknown.(map[string]any)
		attributes := map[string]cty.Value{}
		for name := range unknowns {
			attributes[name] = fromJSON(value[name], unknowns[name])
		}
		for name := range value {
			if _, done := attributes[name]; !done {
				attributes[name] = fromJSON(value[name], nil)
			}
		}
		return cty.ObjectVal(attributes)
	}
	return cty.StringVal(fmt.Sprint(value))
}

// flatten lists the values in some values and lists, without the empty strings.
func flatten(values ...cty.Value) (flat []cty.Value) {
	for _, v := range values {
		if isList(v) {
			flat = append(flat, flatten(v.AsValueSlice()...)...)
		} else if !v.RawEquals(empty) {
			flat = append(flat, v)
		}
	}
	return flat
}

func builtInFunctions() map[string]function.Function {
	variadic := func(result func(flat []cty.Value) cty.Value) function.Function {
		return function.New(&function.Spec{
			VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowUnknown: true, AllowDynamicType: true},
			Type:     function.StaticReturnType(cty.DynamicPseudoType),
			Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return result(flatten(args...)), nil },
		})
	}
	return map[string]function.Function{
		// all lists the values that are not empty.
		"all": variadic(cty.TupleVal),
		// first is the first value that is not empty, and prefers a known one.
		"first": variadic(func(flat []cty.Value) cty.Value {
			if i := slices.IndexFunc(flat, cty.Value.IsKnown); i >= 0 {
				return flat[i]
			}
			return append(flat, empty)[0]
		}),
		"concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "element": stdlib.ElementFunc,
		"join": stdlib.JoinFunc, "lookup": stdlib.LookupFunc, "lower": stdlib.LowerFunc,
		"replace": stdlib.RegexReplaceFunc, "split": stdlib.SplitFunc, "trim": stdlib.TrimFunc,
		"try": tryfunc.TryFunc,
	}
}
