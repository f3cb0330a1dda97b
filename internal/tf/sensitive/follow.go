package sensitive

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// follower traces sensitive expressions back to where their values are written.
type follower struct {
	*Expressions
	definitions map[symbol][]argument
}

// feed notes that a part of a symbol is sensitive, and follows its definitions.
func (f follower) feed(s symbol, p part) {
	p = p[:min(len(p), maxDepth)]
	if slices.ContainsFunc(f.feeding[s], func(known part) bool { return slices.Equal(known, p) }) {
		return
	}
	f.feeding[s] = append(f.feeding[s], p)
	for _, a := range f.definitions[s] {
		if rest, inside := p.below(a.below); inside {
			f.follow(a, a.Expr, rest)
		}
	}
}

// follow visits what a part of an expression's value is made of. It leaves out
// what only selects the value: conditions, keys and the names of files.
func (f follower) follow(a argument, expr hclsyntax.Expression, p part) {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		f.constants = append(f.constants, constantsIn(expr.Val, nil)...)
	case *hclsyntax.TemplateExpr:
		f.followTemplate(a, expr)
	case *hclsyntax.TemplateWrapExpr:
		f.follow(a, expr.Wrapped, p)
	case *hclsyntax.TemplateJoinExpr:
		f.follow(a, expr.Tuple, nil)
	case *hclsyntax.ParenthesesExpr:
		f.follow(a, expr.Expression, p)
	case *hclsyntax.ConditionalExpr:
		f.follow(a, expr.TrueResult, p)
		f.follow(a, expr.FalseResult, p)
	case *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr:
		for key, member := range members(expr) {
			if rest, inside := p.below([]string{key}); inside {
				f.follow(a, member, rest)
			}
		}
	case *hclsyntax.ForExpr:
		f.follow(a, expr.CollExpr, nil)
		f.follow(a, expr.ValExpr, nil)
	case *hclsyntax.SplatExpr:
		f.follow(a, expr.Source, nil)
	case *hclsyntax.IndexExpr:
		f.follow(a, expr.Collection, slices.Concat(part{keyOf(expr.Key)}, p))
	case *hclsyntax.RelativeTraversalExpr:
		f.follow(a, expr.Source, slices.Concat(steps(expr.Traversal), p))
	case *hclsyntax.ScopeTraversalExpr:
		f.followReference(a, slices.Concat(steps(expr.Traversal), p))
	case *hclsyntax.FunctionCallExpr:
		f.followCall(a, expr, p)
	}
}

func (f follower) followTemplate(a argument, template *hclsyntax.TemplateExpr) {
	// A heredoc or an escape splits even a constant into several parts.
	if value, diags := limited.Value(template, nil); !diags.HasErrors() {
		f.constants = append(f.constants, constantsIn(value, nil)...)
		return
	}
	for _, piece := range template.Parts {
		if literal, ok := piece.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.String {
			f.constants = append(f.constants, Constant{Text: literal.Val.AsString(), Fragment: true})
		} else {
			f.follow(a, piece, nil)
		}
	}
}

func (f follower) followCall(a argument, call *hclsyntax.FunctionCallExpr, p part) {
	args := call.Args
	if len(args) == 0 {
		return
	}
	switch call.Name {
	case "file", "filebase64":
		f.constants = append(f.constants, Constant{Text: f.readFile(a, args[0])})
		return
	case "yamldecode":
		f.followYAML(a, args[0])
		return
	case "lookup", "element":
		if len(args) > 1 {
			f.follow(a, args[0], slices.Concat(part{keyOf(args[1])}, p))
			args = args[2:]
		}
	case "merge", "concat", "coalesce", "try", "tomap", "tolist", "toset", "sensitive", "nonsensitive":
		// The result has the shape of the arguments, so p still applies.
	case "templatefile", "format", "formatlist", "join", "split", "regex", "regexall":
		// The first argument is a path, a pattern or a separator.
		args, p = args[1:], nil
		switch call.Name {
		case "format":
			f.followFormat(call.Args[0])
		case "templatefile":
			f.followTemplateFile(a, call.Args[0])
		}
	default:
		p = nil
	}
	for _, arg := range args {
		f.follow(a, arg, p)
	}
}

// followFormat takes the text between the verbs of a format for fragments.
func (f follower) followFormat(format hclsyntax.Expression) {
	if value, diags := limited.Value(format, nil); !diags.HasErrors() {
		for _, text := range formatVerb.Split(keyName(value), -1) {
			f.constants = append(f.constants, Constant{Text: text, Fragment: true})
		}
	}
}

var formatVerb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

func (f follower) followReference(a argument, names part) {
	if len(names) < 2 {
		return
	}
	switch root, name, rest := names[0], names[1], names[2:]; {
	case root == "var" || root == "local":
		f.feed(symbol{a.dir, root, name}, rest)
	case root == "module" && len(rest) > 0:
		// The call may have instances, so either of the next two names may be the output's.
		for i := range min(2, len(rest)) {
			f.feed(symbol{f.callees[[2]string{a.dir, name}], "output", rest[i]}, rest[i+1:])
		}
	case name == "value":
		// This is each.value, or the iterator of a dynamic block.
		for length := 2; length < len(a.Path); length++ {
			isDynamic := a.Path[length-2] == "dynamic"
			if isDynamic == (root != "each") {
				f.feed(symbol{a.dir, "for_each", strings.Join(a.Path[:length], ".")}, slices.Concat(part{"*"}, rest))
			}
		}
	}
}

func steps(traversal hcl.Traversal) (names part) {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		case hcl.TraverseIndex:
			names = append(names, keyName(step.Key))
		}
	}
	return names
}

func keyOf(expr hclsyntax.Expression) string {
	key, _ := limited.Value(expr, nil)
	return keyName(key)
}

// members yields the keys and values of an object or tuple that is written out.
func members(expr hclsyntax.Expression) iter.Seq2[string, hclsyntax.Expression] {
	return func(yield func(string, hclsyntax.Expression) bool) {
		switch expr := expr.(type) {
		case *hclsyntax.ObjectConsExpr:
			for _, item := range expr.Items {
				if !yield(keyOf(item.KeyExpr), item.ValueExpr) {
					return
				}
			}
		case *hclsyntax.TupleConsExpr:
			for _, element := range expr.Exprs {
				if !yield("*", element) {
					return
				}
			}
		}
	}
}

// narrow returns the smallest expressions that hold a part of an expression's value.
func narrow(expr hclsyntax.Expression, p part) (found []hclsyntax.Expression) {
	_, isObject := expr.(*hclsyntax.ObjectConsExpr)
	_, isTuple := expr.(*hclsyntax.TupleConsExpr)
	if len(p) == 0 || !isObject && !isTuple {
		return []hclsyntax.Expression{expr}
	}
	for key, member := range members(expr) {
		if rest, inside := p.below([]string{key}); inside {
			found = append(found, narrow(member, rest)...)
		}
	}
	return found
}
