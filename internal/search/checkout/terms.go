package checkout

import (
	"go/ast"
	"go/token"
	"regexp"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// unknownText stands for a part of a string that only running the code would give.
	unknownText = "\x00"
	// maxNameBytes is more than any name has. Longer strings are not kept.
	maxNameBytes = 200
	// maxListTerms and maxTextTerms bound the work on one expression, whose constants may refer to each other without end.
	maxListTerms, maxTextTerms = 5000, 100
)

// term is an expression that may come to a name or a list of names, kept without its syntax tree.
// It is a text unless one of the other fields is set.
type term struct {
	text     string
	constant symbol
	// parameter counts from 1.
	parameter int
	// joined are concatenated. listed are the elements of a slice, or slices to append.
	joined, listed []term
	// at is the line of an element of a slice.
	at *result.Location
}

var (
	unknownTerm = term{text: unknownText}
	formatVerb  = regexp.MustCompile(`%(?:\[(\d)\])?[a-z]`)
)

func (f *goFile) addParameters(fn *ast.FuncDecl) {
	n := 0
	for _, field := range fn.Type.Params.List {
		for _, name := range field.Names {
			n++
			f.locals[name.Name] = term{parameter: n}
		}
	}
}

// assign follows the local variables, if a node gives some of them values.
func (f *goFile) assign(node ast.Node) {
	set := func(name string, i int, values []ast.Expr) {
		if i < len(values) {
			f.locals[name] = f.term(values[i])
		} else {
			f.locals[name] = unknownTerm
		}
	}
	switch node := node.(type) {
	case *ast.AssignStmt:
		for i, target := range node.Lhs {
			if node.Tok == token.ASSIGN || node.Tok == token.DEFINE {
				set(nameOf(target), i, node.Rhs)
			} else {
				set(nameOf(target), i, nil)
			}
		}
	case *ast.ValueSpec:
		for i, name := range node.Names {
			set(name.Name, i, node.Values)
		}
	case *ast.RangeStmt:
		set(nameOf(node.Key), 0, nil)
		set(nameOf(node.Value), 0, nil)
	}
}

func (f *goFile) term(expr ast.Expr) term {
	switch expr := expr.(type) {
	case *ast.BasicLit:
		if expr.Kind == token.STRING && len(expr.Value) <= maxNameBytes {
			text, _ := strconv.Unquote(expr.Value) // The parser has checked it.
			return term{text: text}
		}
	case *ast.BinaryExpr:
		if expr.Op == token.ADD {
			return term{joined: []term{f.term(expr.X), f.term(expr.Y)}}
		}
	case *ast.CompositeLit:
		if slice, ok := expr.Type.(*ast.ArrayType); ok && nameOf(slice.Elt) == "string" {
			return term{listed: f.elements(expr.Elts)}
		}
	case *ast.CallExpr:
		switch name := lastName(expr.Fun); {
		case name == "append" || name == "Concat":
			return term{listed: f.elements(expr.Args)}
		case name == "Sprintf" && len(expr.Args) > 0:
			return f.formatted(f.term(expr.Args[0]).text, expr.Args[1:])
		}
	case *ast.Ident:
		if local, found := f.locals[expr.Name]; found {
			return local
		}
	}
	if constant, ok := f.symbolOf(expr); ok {
		return term{constant: constant}
	}
	return unknownTerm
}

func (f *goFile) elements(exprs []ast.Expr) []term {
	terms := make([]term, len(exprs))
	for i, expr := range exprs {
		terms[i] = f.term(expr)
		terms[i].at = new(f.at(expr))
	}
	return terms
}

func (f *goFile) formatted(format string, arguments []ast.Expr) term {
	if format == "" {
		return unknownTerm
	}
	var parts []term
	end, next := 0, 0
	for _, verb := range formatVerb.FindAllStringSubmatchIndex(format, -1) {
		if verb[2] >= 0 {
			next = int(format[verb[2]]) - '1'
		}
		argument := unknownTerm
		if next >= 0 && next < len(arguments) {
			argument = f.term(arguments[next])
		}
		parts = append(parts, term{text: format[end:verb[0]]}, argument)
		end, next = verb[1], next+1
	}
	return term{joined: append(parts, term{text: format[end:]})}
}

// resolver gives terms their values, once all packages are known.
type resolver struct {
	*Index
	// arguments are those of the call whose function the term is in.
	arguments []term
	// left is how many more terms it may look at.
	left int
}

// follow replaces a constant or a parameter by what it stands for.
func (r *resolver) follow(t term) term {
	for r.left--; r.left > 0; r.left-- {
		next, found := r.constants[t.constant]
		switch {
		case found:
			t = next
		case t.parameter > 0 && t.parameter <= len(r.arguments):
			t = r.arguments[t.parameter-1]
		case t.parameter > 0 || t.constant != symbol{}:
			return unknownTerm
		default:
			return t
		}
	}
	return unknownTerm
}

func (r *resolver) text(t term) string {
	t = r.follow(t)
	if t.listed != nil {
		return unknownText
	}
	var text strings.Builder
	for _, part := range t.joined {
		text.WriteString(r.text(part))
	}
	return t.text + text.String()
}

// each visits the elements of a slice that are wholly known, with their lines.
func (r *resolver) each(t term, visit func(text string, at result.Location)) {
	if value := r.follow(t); value.listed != nil {
		for _, element := range value.listed {
			r.each(element, visit)
		}
	} else if text := r.textOf(value, r.arguments...); t.at != nil && !strings.Contains(text, unknownText) {
		visit(text, *t.at)
	}
}

func (x *Index) textOf(t term, arguments ...term) string {
	return (&resolver{Index: x, arguments: arguments, left: maxTextTerms}).text(t)
}
