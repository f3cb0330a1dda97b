package depgraph

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// AbsolutePath says what may become of one path.cwd or one call of abspath.
type AbsolutePath struct {
	At hcl.Range
	// Examined is set if a value is computed from the path's text, as by split or a comparison.
	// Hashed is set if it goes into one of HashFunctions.
	Examined, Hashed bool
	// Readers are the data and ephemeral blocks that may get the path, or pieces of it.
	Readers []string
}

// HashFunctions have a result that shows nothing of their last argument.
var HashFunctions = []string{
	"md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512", "uuidv5", "base64encode", "base64gzip", "urlencode",
}

var (
	// testFunctions examine a text and give a number or a boolean, and textFunctions give pieces of it.
	testFunctions = []string{"length", "startswith", "strcontains", "contains", "index"}
	textFunctions = []string{
		"split", "substr", "regex", "regexall", "replace", "trim", "trimprefix", "strrev", "upper", "lower", "title",
		"templatestring",
	}
)

// pathFlow follows absolute paths through locals, variables, outputs, loops and arguments.
// A collection counts as a path if any of its elements is one.
type pathFlow struct {
	*expressions
	paths map[hcl.Range]*AbsolutePath
	held  map[node][]*AbsolutePath
}

// AbsolutePaths lists the absolute paths of a configuration in the order of its text.
func AbsolutePaths(config *tfconfig.Config) []*AbsolutePath {
	f := pathFlow{WithExpressions(config, nil).expressions, map[hcl.Range]*AbsolutePath{}, map[node][]*AbsolutePath{}}
	for n, parts := range f.parts {
		for _, expr := range nodesIn[hclsyntax.Expression](parts) {
			for _, operand := range examinedBy(expr) {
				for _, path := range f.in(n, operand) {
					path.Examined = true
				}
			}
			if call, isCall := expr.(*hclsyntax.FunctionCallExpr); isCall && slices.Contains(HashFunctions, nameOf(call)) {
				for _, path := range lo.FlatMap(call.Args, func(arg hclsyntax.Expression, _ int) []*AbsolutePath {
					return f.in(n, arg)
				}) {
					path.Hashed = true
				}
			}
		}
		if strings.HasPrefix(n.name, "data.") || strings.HasPrefix(n.name, "ephemeral.") {
			for _, path := range f.of(n) {
				path.Readers = append(path.Readers, f.blocks[node{module: n.module, name: n.name}])
			}
		}
	}
	return slices.SortedFunc(maps.Values(f.paths), func(a, b *AbsolutePath) int {
		return cmp.Or(strings.Compare(a.At.Filename, b.At.Filename), a.At.Start.Byte-b.At.Start.Byte)
	})
}

func nameOf(call *hclsyntax.FunctionCallExpr) string { return strings.TrimPrefix(call.Name, "core::") }

// examinedBy lists the operands of which an expression would notice the first folders.
func examinedBy(expr hclsyntax.Expression) []hclsyntax.Expression {
	isConstant := func(expr hclsyntax.Expression, texts ...string) bool {
		value, diags := limited.Value(expr, nil)
		return !diags.HasErrors() && (value.IsNull() || ctyvalue.IsText(value) && slices.Contains(texts, value.AsString()))
	}
	switch e := expr.(type) {
	case *hclsyntax.IndexExpr:
		return []hclsyntax.Expression{e.Key}
	case *hclsyntax.BinaryOpExpr:
		if (e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual) && !isConstant(e.LHS, "") && !isConstant(e.RHS, "") {
			return []hclsyntax.Expression{e.LHS, e.RHS}
		}
	case *hclsyntax.FunctionCallExpr:
		switch name := nameOf(e); {
		case name == "lookup" || name == "templatefile":
			return lo.Slice(e.Args, 1, 2)
		case name == "replace" && len(e.Args) == 3 && isConstant(e.Args[1], `\`):
			// It only turns the slashes of a Windows path.
		case slices.Contains(testFunctions, name), slices.Contains(textFunctions, name), strings.Contains(name, "::"):
			return e.Args
		}
	}
	return nil
}

// hiddenBy lists the operands whose paths are not in the value of an expression.
func hiddenBy(expr hclsyntax.Expression) []hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.BinaryOpExpr:
		return []hclsyntax.Expression{e.LHS, e.RHS}
	case *hclsyntax.FunctionCallExpr:
		switch name := nameOf(e); {
		case tfconfig.IsFileFunction(name):
			return lo.Slice(e.Args, 0, 1)
		case name == "basename", slices.Contains(testFunctions, name), slices.Contains(HashFunctions, name):
			return e.Args
		}
	}
	return nil
}

// of lists the paths that the value of an argument may hold.
func (f pathFlow) of(n node) []*AbsolutePath {
	if _, done := f.held[n]; !done {
		f.held[n] = nil // This ends a cycle, which the engine reports.
		f.held[n] = lo.Uniq(lo.FlatMap(f.parts[n], func(p part, _ int) []*AbsolutePath { return f.in(n, p.syntax) }))
	}
	return f.held[n]
}

// in is of for a piece of an argument.
func (f pathFlow) in(n node, syntax hclsyntax.Node) (paths []*AbsolutePath) {
	hidden := map[hclsyntax.Expression]bool{}
	for _, expr := range hclread.Nodes[hclsyntax.Expression](syntax) {
		for _, operand := range hiddenBy(expr) {
			for _, inner := range hclread.Nodes[hclsyntax.Expression](operand) {
				if isPathOrReference(inner) {
					hidden[inner] = true
				}
			}
		}
		if !isPathOrReference(expr) || hidden[expr] {
			continue
		}
		reference, _ := expr.(*hclsyntax.ScopeTraversalExpr)
		if reference != nil && !slices.Equal(hclread.Names(reference.Traversal), []string{"path", "cwd"}) {
			paths = append(paths, f.behind(n, reference)...)
			continue
		}
		f.paths[expr.Range()] = cmp.Or(f.paths[expr.Range()], &AbsolutePath{At: expr.Range()})
		paths = append(paths, f.paths[expr.Range()])
	}
	return lo.Uniq(paths)
}

func isPathOrReference(expr hclsyntax.Expression) bool {
	call, isCall := expr.(*hclsyntax.FunctionCallExpr)
	_, isReference := expr.(*hclsyntax.ScopeTraversalExpr)
	return isReference || isCall && nameOf(call) == "abspath"
}

// behind lists the paths that a reference may give.
func (f pathFlow) behind(n node, reference *hclsyntax.ScopeTraversalExpr) (paths []*AbsolutePath) {
	names := hclread.Names(reference.Traversal)
	for _, l := range f.loopsAround(n, reference) {
		if slices.Contains([]string{l.key, l.value, l.iterator}, names[0]) {
			paths = append(paths, f.in(n, l.collection)...)
		}
	}
	if source, length := f.source(n, names); length > 0 || len(names) < 2 {
		return append(paths, f.of(source)...)
	}
	for _, target := range f.targets(n, names) {
		// An attribute of a block holds what the argument of its name holds.
		if length := strings.Count(target.name, ".") + 1; names[0] == "module" {
			target.argument = "value"
		} else if length < len(names) {
			target.argument = names[length]
		}
		paths = append(paths, f.of(target)...)
	}
	return paths
}
