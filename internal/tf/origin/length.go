package origin

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Length counts the elements of a collection in the root module, if that needs no engine.
func (t *Tracer) Length(expr hcl.Expression) (length int, known bool) {
	native, ok := expr.(hclsyntax.Expression)
	if !ok {
		return 0, false
	}
	value := t.top.scope.eval(native)
	if value.IsNull() || !value.IsWhollyKnown() || !value.CanIterateElements() {
		return 0, false
	}
	return value.LengthInt(), true
}
