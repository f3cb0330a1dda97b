package checkout

import (
	"go/ast"
	"go/token"
	"path"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// Index is what the Go code of a checkout says about its resource types: where each is declared, what its
// tests ignore, and how they are set up. It keeps no syntax tree. Names are resolved once every folder has
// been read, since a package may use one that is read later. A nil Index knows nothing.
type Index struct {
	// modules maps the folder of each go.mod to its module path.
	modules map[string]string
	// testingVersion is the release of terraform-plugin-testing that the checkout requires.
	testingVersion string

	constants map[symbol]term
	decls     map[symbol]*declaration
	// registrations pair a possible name of a type with the code that makes it.
	registrations []registration
	// resourceFiles are the files that have a function that deletes a resource.
	resourceFiles map[string]bool

	steps       []importStep
	stepHelpers map[symbol]importStep
	stepCalls   []stepCall
	// testCases counts, for each folder, the ways in which its tests are set up.
	testCases map[string]map[TestCase]int

	// The rest is filled by the first question that needs it.
	shared  []string
	usedIn  map[*declaration][]string
	types   map[string][]symbol
	ignores map[string][]Ignore
}

// symbol is a package-level name, or TYPE.METHOD, in the package with an import path.
type symbol struct{ pkg, name string }

// NewIndex gives an empty index, whose Read is a reader for Walk.
func NewIndex() *Index {
	return &Index{
		modules: map[string]string{}, constants: map[symbol]term{}, decls: map[symbol]*declaration{},
		resourceFiles: map[string]bool{},
		stepHelpers:   map[symbol]importStep{}, testCases: map[string]map[TestCase]int{},
	}
}

// Read adds a folder. The folders above it must have been read.
func (x *Index) Read(folder *Folder) {
	for _, text := range folder.Texts {
		if path.Base(text.Path) == "go.mod" {
			x.readModule(folder.Path, text)
		}
	}
	names := map[string]bool{}
	for _, file := range folder.Go {
		for _, decl := range file.Decls {
			eachName(decl, func(name string, _ ast.Node) { names[name] = true })
		}
	}
	pkg := x.importPath(folder.Path)
	for _, file := range folder.Go {
		f := &goFile{Index: x, folder: folder, syntax: file, pkg: pkg, names: names, imports: importsOf(file)}
		for _, decl := range file.Decls {
			eachName(decl, f.read)
			f.readValues(decl)
		}
	}
}

func (x *Index) readModule(dir string, text Text) {
	file, err := modfile.ParseLax(text.Path, []byte(text.Content), nil)
	if err != nil || file.Module == nil {
		return
	}
	x.modules[dir] = file.Module.Mod.Path
	for _, required := range file.Require {
		if required.Mod.Path == testingModule && x.testingVersion == "" {
			x.testingVersion = required.Mod.Version
		}
	}
}

func (x *Index) importPath(dir string) string {
	if module, found := x.modules[dir]; found || dir == "." {
		return module
	}
	return path.Join(x.importPath(path.Dir(dir)), path.Base(dir))
}

func (x *Index) holdsPackage(importPath string) bool {
	for _, module := range x.modules {
		if strings.HasPrefix(importPath+"/", module+"/") {
			return true
		}
	}
	return false
}

// eachName visits what a declaration names. The node is a function, a value or a type, or nil if there is none.
func eachName(decl ast.Decl, visit func(name string, node ast.Node)) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		visit(strings.TrimPrefix(receiverOf(decl)+"."+decl.Name.Name, "."), decl)
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				visit(spec.Name.Name, spec.Type)
			case *ast.ValueSpec:
				for i, name := range spec.Names {
					if i < len(spec.Values) {
						visit(name.Name, spec.Values[i])
					} else {
						visit(name.Name, nil)
					}
				}
			}
		}
	}
}

// receiverOf gives the name of a method's type, or "".
func receiverOf(fn *ast.FuncDecl) (name string) {
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		ast.Inspect(fn.Recv.List[0].Type, func(node ast.Node) bool {
			if ident, ok := node.(*ast.Ident); ok && name == "" {
				name = ident.Name
			}
			return true
		})
	}
	return name
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// importsOf maps the names by which a file knows packages to their paths.
func importsOf(file *ast.File) map[string]string {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
		if spec.Name != nil {
			imports[spec.Name.Name] = importPath
		} else {
			imports[path.Base(majorVersion.ReplaceAllString(importPath, ""))] = importPath
		}
	}
	return imports
}

// goFile reads one file into the index.
type goFile struct {
	*Index
	folder  *Folder
	syntax  *ast.File
	pkg     string
	imports map[string]string
	// names are those that the folder declares at package level.
	names map[string]bool
	// locals are the variables of the function being read, as last assigned.
	locals map[string]term
}

func (f *goFile) read(name string, node ast.Node) {
	if node == nil || name == "_" {
		return
	}
	self := symbol{f.pkg, name}
	if name == "init" {
		// A package may have one in each file.
		self.name = atStart + f.at(node).File
	}
	f.locals = map[string]term{}
	switch node := node.(type) {
	case *ast.FuncDecl:
		f.addParameters(node)
		f.readTestCase(node)
	case ast.Expr:
		f.constants[self] = f.term(node)
	}
	if !f.folder.IsTest(node) {
		f.readDeclaration(self, node)
	}
	f.readSteps(self, node)
}

func (f *goFile) at(node ast.Node) result.Location {
	file, line := f.folder.Position(node)
	return result.Location{File: file, Line: line}
}

// symbolOf resolves NAME or PACKAGE.NAME, if it can be declared in the checkout.
func (f *goFile) symbolOf(node ast.Node) (symbol, bool) {
	switch node := node.(type) {
	case *ast.Ident:
		return symbol{f.pkg, node.Name}, f.names[node.Name]
	case *ast.SelectorExpr:
		importPath := f.imports[nameOf(node.X)]
		return symbol{importPath, node.Sel.Name}, importPath != "" && f.holdsPackage(importPath)
	}
	return symbol{}, false
}

// nameOf gives the name of an identifier, or "".
func nameOf(node ast.Node) string {
	if ident, ok := node.(*ast.Ident); ok {
		return ident.Name
	}
	return ""
}

// lastName gives NAME of NAME, X.NAME or *X.NAME.
func lastName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return lastName(expr.X)
	case *ast.SelectorExpr:
		return expr.Sel.Name
	}
	return nameOf(expr)
}

// fieldsOf gives the named fields of T{...} or &T{...}, or nil.
func fieldsOf(node ast.Node) (fields map[string]ast.Expr) {
	if address, ok := node.(*ast.UnaryExpr); ok && address.Op == token.AND {
		node = address.X
	}
	if literal, ok := node.(*ast.CompositeLit); ok {
		fields = map[string]ast.Expr{}
		for _, element := range literal.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && nameOf(pair.Key) != "" {
				fields[nameOf(pair.Key)] = pair.Value
			}
		}
	}
	return fields
}
