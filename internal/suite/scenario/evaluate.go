package scenario

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/functions"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// Evaluate gives the value of an expression with the functions that a scenario
// file has. It reports false, with a null, if that fails or is not wholly known.
func Evaluate(expr hcl.Expression, variables map[string]cty.Value) (cty.Value, bool) {
	value, diags := limited.Value(expr, &hcl.EvalContext{Variables: variables, Functions: functions.Common})
	if diags.HasErrors() || !value.IsWhollyKnown() {
		return cty.NullVal(cty.DynamicPseudoType), false
	}
	return value, true
}
