package checkout

import (
	"go/ast"
	"go/token"
	"strconv"
	"strings"
)

// value is what is known of a Go value. The zero value is unknown.
type value struct {
	// text spells a string, a number or a bool, if known is set.
	text          string
	known, number bool
	// items are those of a slice or a map, with their keys, and the fields of a struct.
	items, keys []value
	// function is declared in scope.
	function *ast.FuncLit
	scope    *scope
}

func textValue(text string) value { return value{text: text, known: len(text) <= maxTextBytes} }

func boolValue(b bool) value { return textValue(strconv.FormatBool(b)) }

func numberValue(n int) value { return value{text: strconv.Itoa(n), known: true, number: true} }

func (v value) String() string {
	if !v.known {
		return Unknown
	}
	return v.text
}

func (v value) is(b bool) bool { return v.known && v.text == strconv.FormatBool(b) }

// scope has the variables of one block.
type scope struct {
	variables map[string]*value
	outer     *scope
}

func (s *scope) inner() *scope { return &scope{variables: map[string]*value{}, outer: s} }

func (s *scope) find(name string) *value {
	for ; s != nil; s = s.outer {
		if v := s.variables[name]; v != nil {
			return v
		}
	}
	return nil
}

// interpreter works out the strings of one package, as far as they follow from its syntax.
// It knows no types, and calls nothing outside the package.
type interpreter struct {
	folder *Folder
	add    func(Config)
	// declared has the package's functions, constants and variables, and names has them in order.
	declared map[string]ast.Expr
	names    []*ast.Ident
	used     map[string]bool
	// randoms counts the names that the current test has made up, by their prefix.
	randoms      map[string]int
	steps, depth int
}

func newInterpreter(folder *Folder, add func(Config)) *interpreter {
	in := &interpreter{folder: folder, add: add, declared: map[string]ast.Expr{}, used: map[string]bool{}}
	for _, file := range folder.Go {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
				// A method goes by its name alone, which is right unless two types share it.
				name := *f.Name
				if f.Recv != nil {
					name.Name = "." + name.Name
				}
				in.declared[name.Name], in.names = &ast.FuncLit{Type: f.Type, Body: f.Body}, append(in.names, &name)
			}
			for _, spec := range valueSpecs(decl) {
				for i, x := range spec.Values[:min(len(spec.Values), len(spec.Names))] {
					in.declared[spec.Names[i].Name], in.names = x, append(in.names, spec.Names[i])
				}
			}
		}
	}
	return in
}

func valueSpecs(decl ast.Decl) (specs []*ast.ValueSpec) {
	if general, ok := decl.(*ast.GenDecl); ok {
		for _, spec := range general.Specs {
			if values, ok := spec.(*ast.ValueSpec); ok {
				specs = append(specs, values)
			}
		}
	}
	return specs
}

// spend counts work, and reports whether the current function may go on.
func (in *interpreter) spend(steps int) bool {
	in.steps += steps
	return in.steps < stepsPerFunction && in.depth < maxDepth
}

// global gives the value of a declaration of the package.
func (in *interpreter) global(name string) value {
	x := in.declared[name]
	if x == nil {
		return value{}
	}
	in.used[name] = true
	return in.eval(x, nil)
}

func (in *interpreter) eval(x ast.Expr, s *scope) value {
	if !in.spend(1) {
		return value{}
	}
	in.depth++
	defer func() { in.depth-- }()
	switch x := x.(type) {
	case *ast.BasicLit:
		in.spend(len(x.Value) / bytesPerStep)
		if text, err := strconv.Unquote(x.Value); err == nil {
			return textValue(text)
		}
		return value{text: strings.ReplaceAll(x.Value, "_", ""), known: true, number: true}
	case *ast.Ident:
		if v := s.find(x.Name); v != nil {
			return *v
		} else if x.Name == "true" || x.Name == "false" {
			return textValue(x.Name)
		}
		return in.global(x.Name)
	case *ast.ParenExpr:
		return in.eval(x.X, s)
	case *ast.StarExpr:
		return in.eval(x.X, s)
	case *ast.UnaryExpr:
		return unary(x.Op, in.eval(x.X, s))
	case *ast.BinaryExpr:
		return in.binary(x.Op, in.eval(x.X, s), in.eval(x.Y, s))
	case *ast.SelectorExpr:
		return in.item(in.eval(x.X, s), textValue(x.Sel.Name))
	case *ast.IndexExpr:
		return in.item(in.eval(x.X, s), in.eval(x.Index, s))
	case *ast.CompositeLit:
		return in.composite(x, s)
	case *ast.FuncLit:
		return value{function: x, scope: s}
	case *ast.CallExpr:
		return in.call(x, s)
	}
	return value{}
}

func unary(op token.Token, v value) value {
	switch {
	case op == token.AND:
		return v
	case op == token.NOT && v.known:
		return boolValue(v.is(false))
	case op == token.SUB && v.number:
		return value{text: "-" + v.text, known: len(v.text) < 32, number: len(v.text) < 32}
	}
	return value{}
}

func (in *interpreter) binary(op token.Token, a, b value) value {
	x, errX := strconv.Atoi(a.text)
	y, errY := strconv.Atoi(b.text)
	switch {
	case op == token.ADD && !a.number && !b.number && (a.known || b.known):
		return in.join([]value{a, b}, "")
	case op == token.LAND && (a.is(false) || b.is(false)), op == token.LOR && (a.is(true) || b.is(true)):
		return boolValue(op == token.LOR)
	case !a.known || !b.known:
	case op == token.LAND || op == token.LOR:
		return a
	case op == token.EQL || op == token.NEQ:
		return boolValue(a.text == b.text == (op == token.EQL))
	case errX != nil || errY != nil:
	case op == token.ADD:
		return numberValue(x + y)
	case op == token.SUB:
		return numberValue(x - y)
	case op == token.MUL:
		return numberValue(x * y)
	case op == token.GTR || op == token.LEQ:
		return boolValue(x > y == (op == token.GTR))
	case op == token.LSS || op == token.GEQ:
		return boolValue(x < y == (op == token.LSS))
	}
	return value{}
}

func (in *interpreter) join(parts []value, separator string) value {
	var text strings.Builder
	for i, part := range parts {
		if i > 0 {
			text.WriteString(separator)
		}
		text.WriteString(part.String())
		if !in.spend(1+(len(part.text)+len(separator))/bytesPerStep) || text.Len() > maxTextBytes {
			return value{}
		}
	}
	return textValue(text.String())
}

func (in *interpreter) item(of, key value) value {
	in.spend(len(of.keys))
	for i, k := range of.keys {
		if k.known && key.known && k.text == key.text {
			return of.items[i]
		}
	}
	return value{}
}

// composite gives a slice, a map or a struct. If it is a test step that should apply, its configuration is kept.
func (in *interpreter) composite(x *ast.CompositeLit, s *scope) value {
	v := value{items: []value{}}
	var config ast.Node
	refused := false
	for i, element := range x.Elts {
		key := numberValue(i)
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if name, isField := pair.Key.(*ast.Ident); isField {
				key = textValue(name.Name)
			} else {
				key = in.eval(pair.Key, s)
			}
			element = pair.Value
		}
		if key.text == "Config" {
			config = element
		}
		refused = refused || key.text == "ExpectError"
		v.keys, v.items = append(v.keys, key), append(v.items, in.eval(element, s))
		if !in.spend(1) {
			return value{}
		}
	}
	if config != nil && !refused {
		in.found(config, in.item(v, textValue("Config")))
	}
	return v
}
