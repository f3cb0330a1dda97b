package checkout

import (
	"go/ast"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (in *interpreter) call(x *ast.CallExpr, s *scope) value {
	if !in.spend(len(x.Args)) {
		return value{}
	}
	arguments := make([]value, len(x.Args))
	for i, argument := range x.Args {
		arguments[i] = in.eval(argument, s)
	}
	callee, name := in.eval(x.Fun, s), ""
	switch fun := x.Fun.(type) {
	case *ast.Ident:
		name = fun.Name
	case *ast.SelectorExpr:
		name = fun.Sel.Name
		if name == "WriteString" && len(arguments) == 1 {
			in.write(fun.X, arguments[0], s)
		} else if name == "String" {
			return in.eval(fun.X, s)
		} else if method := in.declared["."+name]; callee.function == nil && method != nil && in.folder.IsTest(x) {
			callee = in.global("." + name)
		}
	}
	// The package's own helpers are followed, but not the provider's code that a test calls.
	if callee.function != nil && !isRandom(name) && (in.folder.IsTest(callee.function.Body) || returnsString(callee.function)) {
		return in.invoke(callee, arguments, x.Ellipsis.IsValid())
	}
	if last := len(arguments) - 1; x.Ellipsis.IsValid() && last >= 0 && in.spend(len(arguments[last].items)) {
		arguments = append(arguments[:last], arguments[last].items...)
	}
	if name == "Fprintf" && len(x.Args) > 1 && len(arguments) > 1 {
		in.write(x.Args[0], in.sprintf(arguments[1], arguments[2:]), s)
	} else if name == "Run" && len(arguments) == 2 && arguments[1].function != nil {
		in.invoke(arguments[1], nil, false)
	}
	return in.library(name, arguments)
}

func returnsString(f *ast.FuncLit) bool {
	if f.Type.Results.NumFields() == 0 {
		return false
	}
	name, _ := f.Type.Results.List[0].Type.(*ast.Ident)
	return name != nil && name.Name == "string"
}

// write adds to a strings.Builder or a bytes.Buffer, whose value is its text.
func (in *interpreter) write(builder ast.Expr, text value, s *scope) {
	if address, ok := builder.(*ast.UnaryExpr); ok {
		builder = address.X
	}
	in.store(builder, in.join([]value{textValue(in.eval(builder, s).text), text}, ""), s)
}

// invoke follows a function. Parameters with no argument are unknown.
func (in *interpreter) invoke(f value, arguments []value, spread bool) value {
	s := f.scope.inner()
	for _, field := range f.function.Type.Params.List {
		for _, name := range field.Names {
			var v value
			if !in.spend(1) {
				return v
			} else if _, variadic := field.Type.(*ast.Ellipsis); variadic && !spread {
				v = in.list(arguments)
			} else if len(arguments) > 0 {
				v, arguments = arguments[0], arguments[1:]
			}
			s.variables[name.Name] = &v
		}
	}
	result, _ := in.run(s, f.function.Body)
	return result
}

func (in *interpreter) list(items []value) value {
	if !in.spend(8 * len(items)) {
		return value{}
	}
	v := value{items: append([]value{}, items...)}
	for i := range items {
		v.keys = append(v.keys, numberValue(i))
	}
	return v
}

func isRandom(function string) bool { return strings.HasPrefix(strings.ToLower(function), "rand") }

// library gives the result of a function of Go's library or of the usual test helpers, which it knows by name.
func (in *interpreter) library(name string, arguments []value) value {
	a := append(slices.Clone(arguments), value{}, value{}, value{})
	switch {
	case isRandom(name) && strings.Contains(name, "Int"):
		return numberValue(1000 + in.madeUp(name))
	case isRandom(name):
		prefix := "test"
		if strings.Contains(name, "Prefix") && a[0].known && !strings.Contains(a[0].text, Unknown) {
			prefix = a[0].text
		}
		return in.join([]value{textValue(prefix), numberValue(in.madeUp(prefix)), textValue(Random)}, "")
	case strings.HasSuffix(name, "Compose"):
		return in.join(arguments, "\n")
	}
	switch name {
	case "Sprintf", "Nprintf":
		return in.sprintf(a[0], a[1:])
	case "Sprint":
		return in.join(arguments, "")
	case "Join":
		if a[0].items != nil {
			return in.join(a[0].items, a[1].text)
		}
	case "append":
		return in.list(slices.Concat(a[0].items, arguments[min(1, len(arguments)):]))
	case "make":
		return value{items: []value{}}
	case "len":
		if a[0].items != nil {
			return numberValue(len(a[0].items))
		} else if a[0].known {
			return numberValue(len(a[0].text))
		}
	case "string", "int", "int64", "Itoa", "FormatBool", "FormatInt", "TrimSpace", "ToLower":
		a[0].number = a[0].number && strings.HasPrefix(name, "int")
		return a[0]
	case "Quote":
		return in.sprintf(textValue("%q"), a)
	case "ReplaceAll", "Replace":
		if a[0].known && a[1].text != "" && in.spend(len(a[0].text)) {
			var parts []value
			for part := range strings.SplitSeq(a[0].text, a[1].text) {
				parts = append(parts, textValue(part))
			}
			return in.join(parts, a[2].String())
		}
	}
	return value{}
}

// madeUp numbers the random values of a test, so that they differ from each other and are the same in every audit.
func (in *interpreter) madeUp(kind string) int {
	in.randoms[kind]++
	return in.randoms[kind]
}

// verb also matches %{name}, which the Google provider's Nprintf fills from a map.
var verb = regexp.MustCompile(`%(?:\{(\w+)\}|[-+# 0-9.]*(?:\[(\d+)\])?([a-zA-Z%]))`)

// sprintf ignores widths and flags.
func (in *interpreter) sprintf(format value, arguments []value) value {
	if !format.known || !in.spend(len(format.text)/bytesPerStep+8*strings.Count(format.text, "%")) {
		return value{}
	}
	var parts []value
	at, next := 0, 0
	for _, m := range verb.FindAllStringSubmatchIndex(format.text, -1) {
		group := func(n int) string { return format.text[max(m[2*n], 0):max(m[2*n+1], 0)] }
		if index, err := strconv.Atoi(group(2)); err == nil {
			next = index - 1
		}
		var v value
		switch {
		case group(3) == "%":
			v = textValue("%")
		case group(1) != "" && len(arguments) > 0:
			v = in.item(arguments[0], textValue(group(1)))
		case next >= 0 && next < len(arguments):
			v, next = arguments[next], next+1
		}
		if group(3) == "q" && in.spend(len(v.text)/bytesPerStep) {
			v = textValue(strconv.Quote(v.String()))
		}
		parts, at = append(parts, textValue(format.text[at:m[0]]), v), m[1]
	}
	return in.join(append(parts, textValue(format.text[at:])), "")
}
