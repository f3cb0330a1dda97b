package checkout

import (
	"go/ast"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// declaration is a function, a method, a type or a variable outside the tests.
type declaration struct {
	at result.Location
	// schema has the schema keys in it. upgraders are used only for older schemas.
	schema    schemaKey
	upgraders []symbol
	// deletes tells a resource from a data source of the same name.
	deletes bool
	// registers is set for a list of the provider's types, through which one type must not reach all others.
	registers bool
	// variable is set for a package-level variable, which any code that names it may change.
	variable bool
}

// schemaKey is an argument's key in a schema, with the keys nested in it and the symbols used outside those.
type schemaKey struct {
	name   term
	at     result.Location
	nested []*schemaKey
	uses   []symbol
}

type registration struct {
	name term
	in   *declaration
	// makers are the functions, or the type of a framework resource.
	makers []symbol
}

var (
	deleteNames  = []string{"Delete", "DeleteContext", "DeleteWithoutTimeout"}
	schemaFields = []string{"Required", "Optional", "Computed", "Elem", "NestedObject", "Attributes", "Blocks"}
	schemaTypes  = []string{"Schema", "Attribute", "Block"}
)

func (f *goFile) declaration(name symbol, at ast.Node) *declaration {
	if f.decls[name] == nil {
		f.decls[name] = &declaration{at: f.at(at)}
	}
	return f.decls[name]
}

func (f *goFile) readDeclaration(self symbol, node ast.Node) {
	d := f.declaration(self, node)
	r := declarationReader{goFile: f, d: d, key: &d.schema}
	if fn, ok := node.(*ast.FuncDecl); ok && fn.Recv != nil {
		r.receiver = symbol{f.pkg, receiverOf(fn)}
		owner := f.declaration(r.receiver, node)
		owner.schema.uses = append(owner.schema.uses, self)
		if fn.Name.Name == "Delete" && fn.Type.Params.NumFields() == 3 {
			owner.deletes, f.resourceFiles[d.at.File] = true, true
		}
	}
	ast.Walk(r, node)
}

// declarationReader visits the nodes below one schema key, or outside any.
type declarationReader struct {
	*goFile
	d        *declaration
	key      *schemaKey
	receiver symbol
}

// Visit implements ast.Visitor.
func (r declarationReader) Visit(node ast.Node) ast.Visitor {
	if used, ok := r.symbolOf(node); ok {
		if !slices.Contains(r.key.uses, used) {
			r.key.uses = append(r.key.uses, used)
		}
		return nil
	}
	switch node := node.(type) {
	case *ast.SelectorExpr:
		ast.Walk(r, node.X)
		return nil
	case *ast.CompositeLit:
		r.readLiteral(node)
		return nil
	case *ast.AssignStmt:
		if entry, ok := node.Lhs[0].(*ast.IndexExpr); ok {
			r.readEntry(entry.Index, node.Rhs[0], false)
			return nil
		} else if lastName(node.Lhs[0]) == "TypeName" && r.receiver != (symbol{}) {
			r.registrations = append(r.registrations, registration{r.term(node.Rhs[0]), r.d, []symbol{r.receiver}})
		}
	}
	return r
}

func (r declarationReader) readLiteral(literal *ast.CompositeLit) {
	mapType, isMap := literal.Type.(*ast.MapType)
	if literal.Type != nil {
		ast.Walk(r, literal.Type)
	}
	for _, element := range literal.Elts {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok {
			ast.Walk(r, element)
			continue
		}
		switch field := nameOf(pair.Key); {
		case field == "StateUpgraders":
			older := r
			older.key = &schemaKey{}
			ast.Walk(older, pair.Value)
			r.d.upgraders = append(r.d.upgraders, older.key.uses...)
			continue
		case slices.Contains(deleteNames, field):
			r.d.deletes, r.resourceFiles[r.d.at.File] = true, true
		case field == "Name" || field == "TypeName":
			r.register(pair.Value, literal)
		}
		r.readEntry(pair.Key, pair.Value, isMap && slices.Contains(schemaTypes, lastName(mapType.Value)))
	}
}

// readEntry reads a field or a map's entry, which may be an argument's schema or the registration of a type.
func (r declarationReader) readEntry(key, value ast.Expr, inSchema bool) {
	ast.Walk(r, key)
	fields := fieldsOf(value)
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return fields[name] != nil })
	}
	name := r.term(key)
	switch {
	case name.text == unknownText || has("RequiredForImport", "OptionalForImport"):
	case inSchema || has(schemaFields...) && lastName(key) != "Elem":
		nested := &schemaKey{name: name, at: r.at(key)}
		r.key.nested = append(r.key.nested, nested)
		r.key = nested
	default:
		r.register(key, value)
	}
	ast.Walk(r, value)
}

func (r declarationReader) register(name, value ast.Expr) {
	if makers := r.makers(value, true); len(makers) > 0 {
		r.registrations = append(r.registrations, registration{r.term(name), r.d, makers})
	}
}

// makers lists the functions in F, F() and WRAP(F()), and those in the fields of an outermost literal.
func (r declarationReader) makers(expr ast.Expr, outermost bool) (found []symbol) {
	if name, ok := r.symbolOf(expr); ok {
		return []symbol{name}
	}
	var parts []ast.Expr
	if call, ok := expr.(*ast.CallExpr); ok {
		parts = append(slices.Clone(call.Args), call.Fun)
	} else if outermost {
		fields := fieldsOf(expr)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			parts = append(parts, fields[name])
		}
	}
	for _, part := range parts {
		found = append(found, r.makers(part, false)...)
	}
	return found
}

// makersOf gives the symbols from which the code of a resource type is reached.
func (x *Index) makersOf(typeName string) []symbol {
	if x == nil {
		return nil
	}
	if x.types == nil {
		x.types = map[string][]symbol{}
		x.addTypes(x.declared)
		// A function may only wrap the one that makes the resource.
		x.addTypes(func(makers []symbol) (called []*declaration) {
			for _, d := range x.declared(makers) {
				called = append(called, x.declared(d.schema.uses)...)
			}
			return called
		})
	}
	if makers := x.types[typeName]; makers != nil {
		return makers
	}
	// A framework resource adds its name to that of the provider, which it is given.
	_, rest, _ := strings.Cut(typeName, "_")
	return x.types[unknownText+"_"+rest]
}

func (x *Index) addTypes(candidates func(makers []symbol) []*declaration) {
	for _, r := range x.registrations {
		if !slices.ContainsFunc(candidates(r.makers), func(d *declaration) bool { return d.deletes }) {
			continue
		}
		if name := x.textOf(r.name); strings.Contains(name, "_") && x.types[name] == nil {
			x.types[name] = r.makers
			r.in.registers = r.in.registers || !r.in.deletes && r.in.at.File != x.declared(r.makers)[0].at.File
		}
	}
}

func (x *Index) declared(names []symbol) []*declaration {
	return lo.FilterMap(names, func(name symbol, _ int) (*declaration, bool) { return x.decls[name], x.decls[name] != nil })
}

// reach lists the declarations that some symbols lead to, the nearest first.
func (x *Index) reach(from []symbol, next func(*declaration) []symbol) (reached []*declaration) {
	seen := map[*declaration]bool{}
	add := func(names []symbol) {
		for _, d := range x.declared(names) {
			if !seen[d] && !d.registers {
				seen[d], reached = true, append(reached, d)
			}
		}
	}
	add(from)
	for i := 0; i < len(reached); i++ {
		add(next(reached[i]))
	}
	return reached
}

func (k *schemaKey) allUses() []symbol {
	uses := slices.Clone(k.uses)
	for _, nested := range k.nested {
		uses = append(uses, nested.allUses()...)
	}
	return uses
}

// Line gives the line that declares an argument of a resource type, such as "rule.action". If that is not
// found, it gives the line of the block around it, or of the type. It is nil for a type that was not found.
func (x *Index) Line(typeName, argument string) *result.Location {
	makers := x.makersOf(typeName)
	if makers == nil {
		return nil
	}
	// The other methods of a framework resource may hold its older schemas.
	key := &schemaKey{uses: lo.Map(makers, func(maker symbol, _ int) symbol {
		method := symbol{maker.pkg, maker.name + ".Schema"}
		return lo.Ternary(x.decls[method] != nil, method, maker)
	})}
	key.at = x.declared(key.uses)[0].at
	for step := range strings.SplitSeq(argument, ".") {
		nested := x.find(key, step)
		if nested == nil {
			break
		}
		key = nested
	}
	return new(key.at)
}

// find looks for a key directly in another, and then in the functions that that one uses.
func (x *Index) find(in *schemaKey, name string) *schemaKey {
	keys := slices.Clone(in.nested)
	for _, d := range x.reach(in.uses, func(d *declaration) []symbol { return d.schema.uses }) {
		keys = append(keys, d.schema.nested...)
	}
	found, _ := lo.Find(keys, func(k *schemaKey) bool { return x.textOf(k.name) == name })
	return found
}
