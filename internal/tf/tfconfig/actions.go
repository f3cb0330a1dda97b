package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// triggersOnUpdate reports whether a lifecycle block has an action_trigger for an
// update, whatever its condition.
func triggersOnUpdate(lifecycle hcl.Body) bool {
	return slices.ContainsFunc(content(lifecycle, nil, header("action_trigger")).Blocks, func(trigger *hcl.Block) bool {
		attr := content(trigger.Body, []string{"events"}).Attributes["events"]
		if attr == nil {
			return false
		}
		events, _ := hcl.ExprList(attr.Expr)
		return slices.ContainsFunc(events, func(event hcl.Expression) bool { return strings.HasSuffix(hcl.ExprAsKeyword(event), "_update") })
	})
}
