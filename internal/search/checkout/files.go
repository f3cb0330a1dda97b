package checkout

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// Files lists the Go files whose code a resource type may run, and those that may change a package-level variable
// that it uses. It is nil if the type was not found.
func (x *Index) Files(typeName string) []string {
	makers := x.makersOf(typeName)
	if makers == nil {
		return nil
	}
	if x.usedIn == nil {
		x.shared, x.usedIn = append(x.sharedFiles(), x.startFiles()...), map[*declaration][]string{}
		for _, d := range x.reach(lo.Flatten(lo.Values(x.types)), (*declaration).allUses) {
			for _, used := range x.declared(d.allUses()) {
				if used.variable {
					x.usedIn[used] = append(x.usedIn[used], d.at.File)
				}
			}
		}
	}
	files := slices.Clone(x.shared)
	for _, d := range x.reach(makers, (*declaration).allUses) {
		files = append(append(files, d.at.File), x.usedIn[d]...)
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

func (d *declaration) allUses() []symbol { return append(d.schema.allUses(), d.upgraders...) }

// sharedFiles lists what any type may run, outside the files of resources: what main, init and the provider
// itself lead to, and all methods, since without Go's types it is not known whose method a call names.
func (x *Index) sharedFiles() []string {
	files := []string{}
	outside := func(d *declaration) []symbol { return lo.Ternary(x.resourceFiles[d.at.File], nil, d.schema.allUses()) }
	var from []symbol
	for name, d := range x.decls {
		if !x.resourceFiles[d.at.File] && (d.registers || name.name == "main" || strings.Contains(name.name, ".")) {
			files, from = append(files, d.at.File), append(from, outside(d)...)
		}
	}
	for _, d := range x.reach(from, outside) {
		if !x.resourceFiles[d.at.File] {
			files = append(files, d.at.File)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// startFiles lists what runs when the provider starts or is configured, even in the file of a resource. It stops at
// the code of single resources and data sources.
func (x *Index) startFiles() []string {
	single, registering := map[*declaration]bool{}, map[*declaration]bool{}
	for _, r := range x.registrations {
		if strings.Contains(x.textOf(r.name), "_") {
			registering[r.in] = true
			for _, d := range x.declared(r.makers) {
				single[d] = true
			}
		}
	}
	isSingle := func(d *declaration) bool {
		// A constructor or a wrapper stands beside what it makes.
		return single[d] || d.deletes || !d.registers && slices.ContainsFunc(x.declared(d.allUses()),
			func(used *declaration) bool { return single[used] && used.at.File == d.at.File })
	}
	shared := func(names []symbol) []symbol {
		return lo.Filter(names, func(name symbol, _ int) bool { return x.decls[name] != nil && !isSingle(x.decls[name]) })
	}
	var from []symbol
	for _, name := range shared(slices.Collect(maps.Keys(x.decls))) {
		switch d := x.decls[name]; {
		case d.registers:
			from = append(from, shared(d.allUses())...)
		case name.name == "main" || strings.HasPrefix(name.name, atStart) && !registering[d]:
			from = append(from, name)
		}
	}
	reached := x.reach(from, func(d *declaration) []symbol { return shared(d.allUses()) })
	return lo.Map(reached, func(d *declaration, _ int) string { return d.at.File })
}

// atStart and the name of a file stand for the code that it runs at the start of the program.
const atStart = "init."

// readValues reads what eachName does not give: which names are variables, the names that have no value of their
// own, and the calls in "var _ = f()".
func (f *goFile) readValues(decl ast.Decl) {
	group, ok := decl.(*ast.GenDecl)
	if !ok || f.folder.IsTest(decl) {
		return
	}
	var valued *ast.ValueSpec
	for _, spec := range group.Specs {
		spec, ok := spec.(*ast.ValueSpec)
		if !ok {
			return
		} else if valued == nil || group.Tok == token.VAR || len(spec.Values) > 0 {
			valued = spec // A constant with no value repeats the one before it.
		}
		for i, name := range spec.Names {
			self := symbol{f.pkg, name.Name}
			switch {
			case name.Name != "_":
				if i >= len(spec.Values) {
					f.readDeclaration(self, valued)
				}
				f.declaration(self, spec).variable = group.Tok == token.VAR
			case slices.ContainsFunc(spec.Values, isCall):
				f.readDeclaration(symbol{f.pkg, atStart + f.at(spec).File}, spec)
			}
		}
	}
}

// isCall is false for the conversion in "var _ Interface = (*T)(nil)".
func isCall(expr ast.Expr) bool {
	call, ok := expr.(*ast.CallExpr)
	if ok {
		_, converts := ast.Unparen(call.Fun).(*ast.StarExpr)
		return !converts
	}
	return false
}
