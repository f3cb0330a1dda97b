package depgraph

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// FromPlan reads the references that a plan shows. Those through locals, dynamic blocks
// and replace_triggered_by are known only for resources in state, whose dependencies
// the engine has recorded.
func FromPlan(snapshot *plan.Snapshot) *Graph {
	g := newGraph()
	if config := snapshot.Plan.Config; config != nil {
		g.shows = ShowsStaticBlocks
		g.addShownModule("", config.RootModule)
	}
	for addr := range snapshot.Changes {
		g.addBlock(address.Split(addr))
	}
	for addr := range snapshot.Resources {
		// What a resource without a block depended on is in the past.
		if rc := snapshot.Changes[addr]; rc != nil && (rc.ActionReason == tfjson.ActionReasonDeleteBecauseNoResourceConfig ||
			rc.ActionReason == tfjson.ActionReasonDeleteBecauseNoModule || rc.Change.Actions.Forget()) {
			continue
		}
		block := g.addBlock(address.Split(addr))
		for _, dependency := range snapshot.Upstream(addr) {
			g.link(block, g.addBlock(address.Split(dependency)))
		}
	}
	return g.resolve()
}

func (g *Graph) addShownModule(key string, module *tfjson.ConfigModule) {
	if module == nil {
		return
	}
	g.addModule(key)
	for _, r := range module.Resources {
		g.addShownArguments(g.addBlock(key, r.Address), r.Expressions, r.CountExpression, r.ForEachExpression, r.DependsOn)
	}
	for name, output := range module.Outputs {
		g.addShownArguments(g.addOutput(key, name), map[string]*tfjson.Expression{"value": output.Expression}, nil, nil, output.DependsOn)
	}
	for name, call := range module.ModuleCalls {
		g.addShownArguments(node{module: key, name: "module." + name}, call.Expressions, call.CountExpression, call.ForEachExpression, call.DependsOn)
		g.addShownModule(child(key, name), call.Module)
	}
}

func (g *Graph) addShownArguments(of node, arguments map[string]*tfjson.Expression, count, forEach *tfjson.Expression, dependsOn []string) {
	for name, expr := range arguments {
		g.addArgument(of, name, shownReferences(expr))
	}
	g.addArgument(of, "count", shownReferences(count))
	g.addArgument(of, "for_each", shownReferences(forEach))
	g.addArgument(of, "depends_on", splitReferences(dependsOn))
}

func shownReferences(expr *tfjson.Expression) [][]string {
	if expr == nil || expr.ExpressionData == nil {
		return nil
	}
	// A plan follows each reference with its prefixes, and that of an output is its whole module.
	all := splitReferences(expr.References)
	var references [][]string
	for i, names := range all {
		if i == 0 || len(names) > len(all[i-1]) || !slices.Equal(names, all[i-1][:len(names)]) {
			references = append(references, names)
		}
	}
	for _, block := range expr.NestedBlocks {
		for _, nested := range block {
			references = append(references, shownReferences(nested)...)
		}
	}
	return references
}

func splitReferences(texts []string) [][]string {
	return lo.Map(texts, func(text string, _ int) []string { return strings.Split(address.Config(text), ".") })
}
