package depgraph

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// FromConfig reads the references in a configuration's files.
func FromConfig(config *tfconfig.Config) *Graph { return fromBlocks(config, func(node, hcl.Body) {}) }

// fromBlocks shows each block to visit, so that nobody need parse the files again.
func fromBlocks(config *tfconfig.Config, visit func(definition node, body hcl.Body)) *Graph {
	g := newGraph()
	g.shows = ShowsAll
	blocks := map[*tfconfig.Module]hcl.Blocks{}
	providers := newProviderLinks()
	for key, module := range config.Each() {
		if blocks[module] == nil {
			blocks[module] = module.Definitions()
		}
		g.addModule(key)
		for _, block := range blocks[module] {
			definition := g.addDefinition(key, block, providers)
			visit(definition, block.Body)
			for name, references := range argumentReferences(block.Body) {
				g.addArgument(definition, name, references)
			}
		}
	}
	for block, provider := range providers.used {
		g.link(block, providers.find(provider))
	}
	return g.resolve()
}

func (g *Graph) addDefinition(module string, block *hcl.Block, providers providerLinks) node {
	definition := node{module: module, name: strings.Join(append([]string{block.Type}, block.Labels...), ".")}
	switch block.Type {
	case "output":
		return g.addOutput(module, block.Labels[0])
	case "resource", "data", "ephemeral":
		definition = g.addBlock(module, strings.TrimPrefix(definition.name, "resource."))
		if expr := argument(block.Body, "provider"); expr != nil {
			providers.used[definition] = providerNode(module, expr)
		} else if _, set := providers.used[definition]; !set {
			implied, _, _ := strings.Cut(block.Labels[0], "_")
			providers.used[definition] = node{module: module, name: "provider." + implied}
		}
	case "provider":
		if expr := argument(block.Body, "alias"); expr != nil {
			if alias, ok := limited.Text(expr, nil); ok {
				definition.name += "." + alias
			}
		}
		providers.defined[definition] = true
	case "module":
		if expr := argument(block.Body, "providers"); expr != nil {
			pairs, _ := hcl.ExprMap(expr)
			for _, pair := range pairs {
				providers.passed[providerNode(child(module, block.Labels[0]), pair.Key)] = providerNode(module, pair.Value)
			}
		}
	}
	return definition
}

// providerLinks holds what is needed to find the provider block of each resource.
type providerLinks struct {
	defined map[node]bool
	// passed maps a provider's name in a module to its name in the caller.
	passed map[node]node
	used   map[node]node
}

func newProviderLinks() providerLinks {
	return providerLinks{defined: map[node]bool{}, passed: map[node]node{}, used: map[node]node{}}
}

func (p providerLinks) find(provider node) node {
	for !p.defined[provider] && provider.module != "" {
		if outer, isPassed := p.passed[provider]; isPassed {
			provider = outer
		} else {
			provider.module, _ = caller(provider.module)
		}
	}
	return provider
}

func providerNode(module string, expr hcl.Expression) node {
	if index, keyed := expr.(*hclsyntax.IndexExpr); keyed {
		expr = index.Collection
	}
	traversal, _ := hcl.AbsTraversalForExpr(expr)
	return node{module: module, name: "provider." + strings.Join(hclread.Names(traversal), ".")}
}

func argument(body hcl.Body, name string) hcl.Expression {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	if attr := content.Attributes[name]; attr != nil {
		return attr.Expr
	}
	return nil
}

// argumentReferences lists the references of a body by its top-level arguments and blocks.
func argumentReferences(body hcl.Body) map[string][][]string {
	references := map[string][][]string{}
	add := func(name string, traversals []hcl.Traversal) {
		references[name] = slices.Grow(references[name], len(traversals)) // An argument with no references is listed too.
		for _, traversal := range traversals {
			references[name] = append(references[name], hclread.Names(traversal))
		}
	}
	native, isNative := body.(*hclsyntax.Body)
	if !isNative {
		// In JSON syntax a nested block reads as an argument.
		attrs, _ := body.JustAttributes()
		for name, attr := range attrs {
			add(name, attr.Expr.Variables())
			if name == "dynamic" {
				blocks, _ := hcl.ExprMap(attr.Expr)
				for _, block := range blocks {
					add(hcl.ExprAsKeyword(block.Key), block.Value.Variables())
				}
			}
			if name == "depends_on" || name == TriggersArgument {
				value, _ := limited.Value(attr.Expr, nil)
				add(name, bareReferences(value))
			}
		}
		return references
	}
	for name, attr := range native.Attributes {
		add(name, attr.Expr.Variables())
	}
	for _, block := range native.Blocks {
		name := blockName(block)
		add(name, nil)
		for _, nested := range argumentReferences(block.Body) {
			references[name] = append(references[name], nested...)
		}
	}
	return references
}

// blockName gives a dynamic block the name of the blocks that it makes.
func blockName(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) > 0 {
		return block.Labels[0]
	}
	return block.Type
}

// bareReferences reads the strings in a JSON value as expressions, as the engine does
// for depends_on and replace_triggered_by.
func bareReferences(value cty.Value) (traversals []hcl.Traversal) {
	for _, text := range ctyvalue.Strings(value) {
		if expr, diags := limited.ParseExpression([]byte(text), "", hcl.InitialPos); !diags.HasErrors() {
			traversals = append(traversals, expr.Variables()...)
		}
	}
	return traversals
}
