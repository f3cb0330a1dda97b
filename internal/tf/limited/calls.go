package limited

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
)

// callCosts estimates the steps of the functions that can take far more than their
// arguments hold. Other functions are paid for afterwards, by the size of their results.
var callCosts = map[string]func(args []cty.Value) float64{
	"format":     formatCost,
	"formatlist": formatCost,
	"replace":    replaceCost,
	"distinct":   func(args []cty.Value) float64 { return elements(args[0]) * elements(args[0]) / bytesPerStep },
	"regex":      func(args []cty.Value) float64 { return size(args[0]) * size(args[1]) / bytesPerStep },
	"split": func(args []cty.Value) float64 {
		return float64(strings.Count(ctyvalue.Text(args[1]), ctyvalue.Text(args[0])))
	},
	"join": func(args []cty.Value) (steps float64) {
		for _, list := range args[1:] {
			steps += elements(list) * size(args[0]) / bytesPerStep
		}
		return steps
	},
	// cty reads a JSON value once more for each level around it.
	"jsondecode": func(args []cty.Value) float64 {
		document, depth, steps := ctyvalue.Text(args[0]), 0, 0.0
		if checkJSON([]byte(document), "") != nil {
			return 2 * maxSteps
		}
		for i := 0; i < len(document); i++ {
			switch document[i] {
			case '"':
				length := stringLength(document[i:])
				i, steps = i+length-1, steps+float64(length*depth)/bytesPerStep
			case '[', '{':
				depth++
				steps += float64(depth)
			case ']', '}':
				depth = max(depth-1, 0)
			case ',':
				steps += float64(depth)
			}
		}
		return steps
	},
}

// formatVerb matches a verb of format, with its width and its precision.
var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)\.?(\d*)(?:\[\d+\])?([a-zA-Z%])`)

// hugeNumber matches text that a numeric verb would convert to a number that is out of range.
var hugeNumber = regexp.MustCompile(`^[+-]?[\d.]+[eEpP][+-]?0*[1-9]\d{3,}$`)

func formatCost(args []cty.Value) float64 {
	rounds, largest, written := 1.0, 0.0, size(args[0])
	var hasHugeNumber bool
	for _, arg := range args[1:] {
		rounds, largest = max(rounds, elements(arg)), max(largest, size(arg))
		for _, part := range cty.DeepValues(arg) {
			hasHugeNumber = hasHugeNumber || hugeNumber.MatchString(ctyvalue.Text(part))
		}
	}
	verbs := formatVerb.FindAllStringSubmatch(ctyvalue.Text(args[0]), maxSteps/bytesPerStep)
	for _, verb := range verbs {
		width, _ := strconv.ParseFloat(verb[1], 64)
		precision, _ := strconv.ParseFloat(verb[2], 64)
		written += width + precision
		if hasHugeNumber && !strings.ContainsAny(verb[3], "sqvt%") {
			return 2 * maxSteps
		}
	}
	// formatlist writes a list once in all, but any other value once in each round.
	var repeated float64
	for _, arg := range args[1:] {
		if !arg.CanIterateElements() || arg.Type().IsObjectType() || arg.Type().IsMapType() {
			repeated = max(repeated, size(arg))
		}
	}
	count := float64(strings.Count(ctyvalue.Text(args[0]), "%"))
	return (rounds*(written+count*repeated) + count*largest) / bytesPerStep
}

func replaceCost(args []cty.Value) float64 {
	subject, old := ctyvalue.Text(args[0]), ctyvalue.Text(args[1])
	if len(old) < 2 || old[0] != '/' || old[len(old)-1] != '/' {
		return float64(strings.Count(subject, old)) * size(args[2]) / bytesPerStep
	}
	// A regular expression may match at each byte.
	return (size(args[0]) + 1) * (size(args[1]) + size(args[2])) / bytesPerStep
}

func elements(value cty.Value) float64 {
	if value.IsNull() || !value.IsKnown() || !value.CanIterateElements() {
		return 0
	}
	return float64(value.LengthInt())
}

// size is roughly the length of a value as text.
func size(value cty.Value) float64 {
	if value.Type() == cty.String {
		return float64(len(ctyvalue.Text(value)))
	}
	m := meter{budget: new(Budget)}
	m.spendOnValue(value)
	return float64(m.budget.spent.Load()) * bytesPerStep
}

// withMeteredFunctions returns a scope in which the costly functions that expr calls pay before they run.
func (m *meter) withMeteredFunctions(expr hclsyntax.Expression, scope *hcl.EvalContext) *hcl.EvalContext {
	functions := map[string]function.Function{}
	for _, call := range hclread.Nodes[*hclsyntax.FunctionCallExpr](expr) {
		if callCosts[call.Name] != nil {
			for s := scope; s != nil; s = s.Parent() {
				if f, found := s.Functions[call.Name]; found {
					functions[call.Name] = m.meterFunction(f, callCosts[call.Name])
					break
				}
			}
		}
	}
	if len(functions) == 0 {
		return scope
	}
	scope = scope.NewChild()
	scope.Functions = functions
	return scope
}

func (m *meter) meterFunction(f function.Function, cost func([]cty.Value) float64) function.Function {
	// Unknown arguments are passed on, so that f still decides the type of its result.
	params, varParam := f.Params(), f.VarParam()
	for i := range params {
		params[i].AllowUnknown, params[i].AllowMarked = true, false
	}
	if varParam != nil {
		varParam.AllowUnknown, varParam.AllowMarked = true, false
	}
	return function.New(&function.Spec{
		Params: params, VarParam: varParam, Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if !m.spend(int(min(cost(args), 2*maxSteps))) {
				return cty.NilVal, errors.New("the budget is spent")
			}
			return f.Call(args)
		},
	})
}
