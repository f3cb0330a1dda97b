package checkout

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/printer"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

const testingModule = "github.com/hashicorp/terraform-plugin-testing"

// TestCase is how an acceptance test is set up, as Go source: all but its steps.
type TestCase struct {
	// Dir is the folder of the test, and Package the name in its package clause.
	Dir, Package string
	// Imports has a line for each package that the rest needs, but for "testing".
	Imports string
	// Setup are the statements that come first. They know the test as t.
	Setup string
	// Call is the call up to its TestCase, such as "resource.Test(t, ".
	Call string
	// Library is the name by which the package of TestCase is known.
	Library string
	// Fields has a line for PreCheck and for the provider factories.
	Fields string
	// ImportBlocks is set when the testing library can import by an import block.
	ImportBlocks bool
}

// DefaultTestCase is for a provider whose source is not at hand. It has the names of HashiCorp's template for providers.
var DefaultTestCase = TestCase{
	Dir: "internal/provider", Package: "provider", Imports: fmt.Sprintf("%q\n", testingModule+"/helper/resource"),
	Call: "resource.Test(t, ", Library: "resource", ImportBlocks: true,
	Fields: "ProtoV6ProviderFactories: testAccProtoV6ProviderFactories,\n",
}

var providerFields = []string{"Providers", "ProviderFactories", "ProtoV5ProviderFactories", "ProtoV6ProviderFactories"}

// TestCase gives the most common set-up among the tests beside a resource type, or else in the whole checkout.
func (x *Index) TestCase(typeName string) (found TestCase, ok bool) {
	if x == nil {
		return found, false
	}
	var counts map[TestCase]int
	if at := x.Line(typeName, ""); at != nil {
		counts = x.testCases[path.Dir(at.File)]
	}
	if counts == nil {
		counts = map[TestCase]int{}
		for _, inFolder := range x.testCases {
			maps.Copy(counts, inFolder)
		}
	}
	if len(counts) == 0 {
		return found, false
	}
	found = slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b TestCase) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)))
	})
	found.ImportBlocks = strings.Contains(found.Imports, testingModule) && semver.Compare(x.testingVersion, "v1.13.0") >= 0
	return found, true
}

// readTestCase counts the set-up of a test function that calls, say, resource.Test.
func (f *goFile) readTestCase(fn *ast.FuncDecl) {
	if !strings.HasPrefix(fn.Name.Name, "Test") || fn.Body == nil || f.locals["t"].parameter != 1 {
		return
	}
	for i, statement := range fn.Body.List {
		expr, _ := statement.(*ast.ExprStmt)
		if expr == nil {
			continue
		}
		if call, ok := expr.X.(*ast.CallExpr); ok && len(call.Args) > 0 {
			if c, ok := f.testCase(fn.Body.List[:i], call); ok {
				if f.testCases[c.Dir] == nil {
					f.testCases[c.Dir] = map[TestCase]int{}
				}
				f.testCases[c.Dir][c]++
			}
		}
	}
}

func (f *goFile) testCase(before []ast.Stmt, call *ast.CallExpr) (TestCase, bool) {
	last := len(call.Args) - 1
	literal, _ := call.Args[last].(*ast.CompositeLit)
	fields := fieldsOf(call.Args[last])
	if !slices.ContainsFunc(providerFields, func(name string) bool { return fields[name] != nil }) || literal == nil {
		return TestCase{}, false
	}
	typeName, _ := literal.Type.(*ast.SelectorExpr)
	if typeName == nil {
		return TestCase{}, false
	}
	// needed are the names that the copied source uses.
	needed := map[string]bool{}
	source := func(node ast.Node) string {
		addNames(node, needed)
		var text strings.Builder
		_ = printer.Fprint(&text, f.folder.Fset, node) // A Builder does not fail.
		return text.String()
	}
	c := TestCase{Dir: f.folder.Path, Package: f.syntax.Name.Name, Library: source(typeName.X), Call: source(call.Fun) + "("}
	for _, argument := range call.Args[:last] {
		c.Call += source(argument) + ", "
	}
	for _, name := range append([]string{"PreCheck"}, providerFields...) {
		if fields[name] != nil {
			c.Fields += name + ": " + source(fields[name]) + ",\n"
		}
	}
	for _, statement := range slices.Backward(before) {
		definition, _ := statement.(*ast.AssignStmt)
		if definition == nil || definition.Tok != token.DEFINE {
			// A var statement gets its value elsewhere, which is too much to copy.
			if declaresAny(statement, needed) {
				return TestCase{}, false
			}
			continue
		}
		var names, values []string
		for _, target := range definition.Lhs {
			if needed[nameOf(target)] {
				names = append(names, nameOf(target))
			} else {
				names = append(names, "_")
			}
		}
		if slices.ContainsFunc(names, func(name string) bool { return name != "_" }) {
			for _, value := range definition.Rhs {
				values = append(values, source(value))
			}
			c.Setup = strings.Join(names, ", ") + " := " + strings.Join(values, ", ") + "\n" + c.Setup
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.imports)) {
		if importPath := f.imports[name]; needed[name] && name != "_" && importPath != "testing" {
			c.Imports += strings.TrimPrefix(fmt.Sprintf("%s %q\n", name, importPath), path.Base(importPath)+" ")
		}
	}
	return c, true
}

// addNames adds the identifiers in a node, but for what follows a dot.
func addNames(node ast.Node, names map[string]bool) {
	ast.Inspect(node, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			addNames(selector.X, names)
			return false
		} else if ident, ok := node.(*ast.Ident); ok {
			names[ident.Name] = true
		}
		return true
	})
}

func declaresAny(statement ast.Stmt, names map[string]bool) (declares bool) {
	if declaration, ok := statement.(*ast.DeclStmt); ok {
		eachName(declaration.Decl, func(name string, _ ast.Node) { declares = declares || names[name] })
	}
	return declares
}
