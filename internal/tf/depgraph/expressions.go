package depgraph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/functions"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// expressions evaluates what a configuration writes, as far as that is certain without the engine.
// Everything else is unknown.
type expressions struct {
	*Graph
	config    *tfconfig.Config
	variables map[string]*tfjson.PlanVariable
	functions map[string]function.Function
	// cwd is unknown unless files are looked for, since the configuration is in a copy.
	cwd cty.Value
	// parts has what is written for each argument: several parts for nested blocks, and with override files.
	parts map[node][]part
	// The rest remembers answers.
	loops    map[node][]loop
	values   map[node]cty.Value
	patterns map[node][]pattern
}

// part is an expression or a nested block. One in JSON syntax has been converted to native syntax.
type part struct {
	at     hcl.Range
	syntax hclsyntax.Node
}

// WithExpressions is FromConfig for a graph that also keeps the expressions, which MayBe needs.
// variables are those of the configuration's plan.
func WithExpressions(config *tfconfig.Config, variables map[string]*tfjson.PlanVariable) *Graph {
	e := &expressions{
		config: config, variables: variables, cwd: cty.DynamicVal,
		// try and can would take a function that we lack for an error of the user's.
		functions: lo.OmitByKeys(functions.Common, []string{"try", "can"}),
		parts:     map[node][]part{}, loops: map[node][]loop{}, values: map[node]cty.Value{}, patterns: map[node][]pattern{},
	}
	e.Graph = fromBlocks(config, func(definition node, body hcl.Body) {
		add := func(name string, at hcl.Range, syntax hclsyntax.Node) {
			argument := node{definition.module, definition.name, name}
			e.parts[argument] = append(e.parts[argument], part{at, syntax})
		}
		attrs, _ := body.JustAttributes() // It complains of nested blocks, and still gives the arguments.
		for name, attr := range attrs {
			add(name, attr.Expr.Range(), limited.Native(attr.Expr))
			if blocks, _ := hcl.ExprMap(attr.Expr); name == "dynamic" {
				for _, block := range blocks {
					add(hcl.ExprAsKeyword(block.Key), block.Value.Range(), limited.Native(block.Value))
				}
			}
		}
		if native, isNative := body.(*hclsyntax.Body); isNative {
			for _, block := range native.Blocks {
				add(blockName(block), block.Range(), block)
			}
		}
	})
	e.expressions = e
	return e.Graph
}

// MayBe reports whether some instance of a block may give an argument a text, whatever its case and the slashes
// at its ends. It is false only if the fixed parts of the expression rule that out. It is not safe for concurrent use.
func (g *Graph) MayBe(addr, argument, text string) bool {
	module, name := address.Split(addr)
	fold := func(text string) string { return strings.ToLower(strings.Trim(text, "/")) }
	return g.expressions == nil ||
		slices.ContainsFunc(g.expressions.patternsOf(node{module, name, argument}), func(p pattern) bool {
			return pattern(fold(string(p))).matches(fold(text))
		})
}

// pattern is a text with anyText in the place of each piece that is not known.
type pattern string

const anyText = "\x00"

func (p pattern) matches(text string) bool {
	pieces := strings.Split(string(p), anyText)
	if len(pieces) == 1 {
		return text == pieces[0]
	}
	text, found := strings.CutPrefix(text, pieces[0])
	for i := 1; found && i < len(pieces)-1; i++ {
		_, text, found = strings.Cut(text, pieces[i])
	}
	return found && strings.HasSuffix(text, pieces[len(pieces)-1])
}

// patternsOf gives a pattern for each instance of an argument.
func (e *expressions) patternsOf(n node) []pattern {
	if e.patterns[n] == nil {
		e.patterns[n] = []pattern{anyText} // This also ends a cycle, which the engine reports.
		if expr := e.expression(n); expr != nil {
			e.patterns[n] = lo.UniqMap(e.scopes(n, expr), func(s scope, _ int) pattern { return e.pattern(n, expr, s) })
		}
	}
	return e.patterns[n]
}

func (e *expressions) pattern(n node, expr hclsyntax.Expression, s scope) pattern {
	const maxLength = 4096
	if value, err := convert.Convert(e.value(n, expr, s), cty.String); err == nil && ctyvalue.IsText(value) {
		return pattern(value.AsString())
	}
	switch expr := expr.(type) {
	case *hclsyntax.TemplateWrapExpr:
		return e.pattern(n, expr.Wrapped, s)
	case *hclsyntax.TemplateExpr:
		var joined pattern
		for _, piece := range expr.Parts {
			joined += e.pattern(n, piece, s)
		}
		return lo.Ternary(len(joined) <= maxLength, joined, anyText)
	case *hclsyntax.ScopeTraversalExpr:
		names := hclread.Names(expr.Traversal)
		source, length := e.source(n, names)
		if length == len(expr.Traversal) && !lo.HasKey(s, names[0]) && len(e.patternsOf(source)) == 1 {
			return e.patternsOf(source)[0]
		}
	}
	return anyText
}

// source finds the argument that gives a reference its value, and says how many of the names lead to it.
// That is 0 for a reference whose value is not the value of one argument.
func (e *expressions) source(from node, names []string) (argument node, length int) {
	switch {
	case len(names) > 1 && (names[0] == "local" || names[0] == "var" && from.module != ""):
		return e.targets(from, names)[0], 2
	case len(names) > 2 && names[0] == "terraform_data" && names[2] == "output":
		if block := address.Join(from.module, names[0]+"."+names[1]); !e.Ignores(block, "input") {
			return node{from.module, names[0] + "." + names[1], "input"}, 3
		}
	}
	return node{}, 0
}

// expression is nil unless an argument is written exactly once.
func (e *expressions) expression(n node) (expr hclsyntax.Expression) {
	if len(e.parts[n]) == 1 {
		expr, _ = e.parts[n][0].syntax.(hclsyntax.Expression)
	}
	return expr
}

// value evaluates an expression that is a part of an argument.
func (e *expressions) value(n node, expr hclsyntax.Expression, s scope) cty.Value {
	named := map[string]map[string]cty.Value{"local": {}, "var": {}}
	variables := map[string]cty.Value{}
	for _, reference := range expr.Variables() {
		names := hclread.Names(reference)
		variables[names[0]] = cty.DynamicVal
		if len(names) > 1 && named[names[0]] != nil {
			named[names[0]][names[1]] = e.named(n, names)
		}
	}
	variables["local"], variables["var"] = cty.ObjectVal(named["local"]), cty.ObjectVal(named["var"])
	root := e.config.Root.Dir
	variables["path"] = cty.ObjectVal(map[string]cty.Value{
		"cwd": e.cwd, "root": cty.StringVal("."),
		"module": cty.StringVal(files.Relative(root, e.config.Modules[n.module].Dir)),
	})
	value, diags := limited.Value(expr, &hcl.EvalContext{Variables: lo.Assign(variables, s), Functions: e.functions})
	return lo.Ternary(diags.HasErrors(), cty.DynamicVal, value)
}

// named gives the value of a local or a variable.
func (e *expressions) named(from node, names []string) cty.Value {
	key := node{from.module, names[0], names[1]}
	if value, done := e.values[key]; done {
		return value
	}
	e.values[key] = cty.DynamicVal // This also ends a cycle, which the engine reports.
	source, _ := e.source(from, names)
	value := cty.DynamicVal
	if expr := e.expression(source); expr != nil {
		value = e.value(source, expr, nil)
	}
	if declared := e.config.Modules[from.module].Variables[names[1]]; names[0] == "var" && declared != nil {
		if given := e.variables[names[1]]; from.module == "" && given != nil {
			value, _ = ctyvalue.FromJSON(given.Value)
		} else if from.module != "" && e.parts[source] == nil {
			value = declared.Default
		}
		value = asDeclared(value, declared.Type)
	}
	e.values[key] = value
	return value
}

// asDeclared gives an unknown value where the engine may put in a default: for null, and for optional attributes.
func asDeclared(value cty.Value, t cty.Type) cty.Value {
	if !ctyvalue.Present(value) || !t.Equals(t.WithoutOptionalAttributesDeep()) {
		return cty.DynamicVal
	}
	converted, err := convert.Convert(value, t)
	return lo.Ternary(err == nil, converted, cty.DynamicVal)
}

// scope has the values of each, and of the names that for expressions and dynamic blocks bind.
type scope map[string]cty.Value

// loop is a for_each, a dynamic block or a for expression.
type loop struct {
	collection hclsyntax.Expression
	// within is where its names are bound. It is nil for the for_each of a whole block.
	within *hcl.Range
	// A for expression binds key and value, and the others bind an iterator that has both.
	key, value, iterator string
}

// loopsAround lists the loops that repeat an expression in an argument, the outermost first.
func (e *expressions) loopsAround(n node, expr hclsyntax.Expression) []loop {
	if _, done := e.loops[n]; !done {
		e.loops[n] = e.findLoops(n)
	}
	return lo.Filter(e.loops[n], func(l loop, _ int) bool {
		at := expr.Range()
		isInside := l.within == nil || l.within.Filename == at.Filename && l.within.ContainsOffset(at.Start.Byte)
		return isInside && !l.collection.Range().Overlaps(at)
	})
}

func (e *expressions) findLoops(n node) (loops []loop) {
	for _, p := range e.parts[node{n.module, n.name, "for_each"}] {
		if collection, isExpression := p.syntax.(hclsyntax.Expression); isExpression && n.name != "locals" {
			loops = append(loops, loop{collection: collection, iterator: "each"})
		}
	}
	for _, syntax := range nodesIn[hclsyntax.Node](e.parts[n]) {
		switch s := syntax.(type) {
		case *hclsyntax.ForExpr:
			loops = append(loops, loop{collection: s.CollExpr, within: &s.SrcRange, key: s.KeyVar, value: s.ValVar})
		case *hclsyntax.Block:
			if forEach := s.Body.Attributes["for_each"]; s.Type == "dynamic" && forEach != nil {
				l := loop{collection: forEach.Expr, within: new(s.Range()), iterator: blockName(s)}
				if iterator := s.Body.Attributes["iterator"]; iterator != nil {
					l.iterator = cmp.Or(hcl.ExprAsKeyword(iterator.Expr), l.iterator)
				}
				loops = append(loops, l)
			}
		}
	}
	return loops
}

func nodesIn[T hclsyntax.Node](parts []part) []T {
	return lo.FlatMap(parts, func(p part, _ int) []T { return hclread.Nodes[T](p.syntax) })
}

// scopes gives a scope for each time that the engine may evaluate an expression in an argument.
func (e *expressions) scopes(n node, expr hclsyntax.Expression) []scope {
	const maxScopes = 10_000
	scopes := []scope{{}}
	for _, l := range e.loopsAround(n, expr) {
		scopes = lo.FlatMap(scopes, func(outer scope, _ int) (inner []scope) {
			bind := func(key, value cty.Value) {
				pair := cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
				inner = append(inner, lo.Assign(outer, scope{l.key: key, l.value: value, l.iterator: pair}))
			}
			all := e.value(n, l.collection, outer)
			if !ctyvalue.Present(all) || !all.CanIterateElements() || all.LengthInt()*len(scopes) > maxScopes {
				bind(cty.DynamicVal, cty.DynamicVal)
				return inner
			}
			for key, value := range all.Elements() {
				bind(key, value)
			}
			return inner
		})
	}
	return scopes
}
