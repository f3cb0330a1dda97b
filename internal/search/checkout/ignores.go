package checkout

import (
	"go/ast"
	"regexp"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// Ignore is an entry of ImportStateVerifyIgnore. The testing library skips each key of the flattened
// state that begins with it: "rule.0.name" skips that attribute, and "name" skips name_prefix too.
type Ignore struct {
	Prefix string
	At     result.Location
	// Shared is set when the same entry serves the tests of another type.
	Shared bool
}

// importStep is a test step that verifies an import. In a helper its terms may be parameters.
type importStep struct {
	address, ignored term
	// variadic counts the helper's parameters, if the last one takes the rest of the arguments.
	variadic int
}

// stepCall is a call that may be of a helper that makes an importStep.
type stepCall struct {
	helper    symbol
	arguments []term
}

var resourceAddress = regexp.MustCompile(`^(?:module\.[^.]+\.)*([a-z0-9]+_\w+)\.`)

func (f *goFile) readSteps(self symbol, node ast.Node) {
	inTest := f.folder.IsTest(node)
	fn, _ := node.(*ast.FuncDecl)
	ast.Inspect(node, func(node ast.Node) bool {
		f.assign(node)
		switch node := node.(type) {
		case *ast.CompositeLit:
			fields := fieldsOf(node)
			if verify := fields["ImportStateVerify"]; verify == nil || nameOf(verify) == "false" {
				break
			}
			step := importStep{address: f.term(fields["ResourceName"]), ignored: f.term(fields["ImportStateVerifyIgnore"])}
			f.steps = append(f.steps, step)
			if fn != nil && fn.Type.Results != nil {
				if n := len(fn.Type.Params.List); n > 0 && isVariadic(fn.Type.Params.List[n-1]) {
					step.variadic = fn.Type.Params.NumFields()
				}
				f.stepHelpers[self] = step
			}
		case *ast.CallExpr:
			if helper, ok := f.symbolOf(node.Fun); ok && inTest {
				f.addCall(helper, f.elements(node.Args))
			}
		}
		return true
	})
}

func isVariadic(parameter *ast.Field) bool {
	_, variadic := parameter.Type.(*ast.Ellipsis)
	return variadic
}

// addCall keeps a call if one of its arguments can be an address.
func (f *goFile) addCall(helper symbol, arguments []term) {
	if slices.ContainsFunc(arguments, func(t term) bool {
		return t.constant != symbol{} || t.joined != nil || resourceAddress.MatchString(t.text)
	}) {
		for i := range arguments {
			// The caller's parameters are not the helper's.
			if arguments[i].parameter > 0 {
				arguments[i] = unknownTerm
			}
		}
		f.stepCalls = append(f.stepCalls, stepCall{helper, arguments})
	}
}

// Ignores lists what the tests of a resource type ignore when they verify an import, in the order of the source.
func (x *Index) Ignores(typeName string) []Ignore {
	if x == nil {
		return nil
	}
	if x.ignores == nil {
		x.resolveIgnores()
	}
	return x.ignores[typeName]
}

func (x *Index) resolveIgnores() {
	x.ignores = map[string][]Ignore{}
	// users has the types that an entry serves, with "" for one that is not known.
	users := map[Ignore][]string{}
	add := func(step importStep, arguments []term) {
		r, typeName := &resolver{Index: x, arguments: arguments, left: maxListTerms}, ""
		if match := resourceAddress.FindStringSubmatch(x.textOf(step.address, arguments...)); match != nil {
			typeName = match[1]
		} else if step.address.parameter > len(arguments) {
			return
		}
		r.each(step.ignored, func(prefix string, at result.Location) {
			if entry := (Ignore{Prefix: prefix, At: at}); !slices.Contains(users[entry], typeName) {
				users[entry], x.ignores[typeName] = append(users[entry], typeName), append(x.ignores[typeName], entry)
			}
		})
	}
	for _, step := range x.steps {
		add(step, nil)
	}
	for _, call := range x.stepCalls {
		step, isHelper := x.stepHelpers[call.helper]
		if fixed := step.variadic - 1; isHelper && fixed >= 0 && fixed <= len(call.arguments) {
			add(step, append(call.arguments[:fixed:fixed], term{listed: call.arguments[fixed:]}))
		} else if isHelper {
			add(step, call.arguments)
		}
	}
	for _, entries := range x.ignores {
		for i, entry := range entries {
			entries[i].Shared = len(users[entry]) > 1
		}
	}
}
