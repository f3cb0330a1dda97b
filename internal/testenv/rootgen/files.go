package rootgen

import (
	"fmt"
	"slices"
	"strings"
)

// value is what each resource holds, unless its fate gives it another.
const value = 9000

const requirement = `terraform {
  required_providers {
    random = { source = "hashicorp/random" }
  }
}
`

// Import is an import that After asks for.
type Import struct {
	To string
	// ObjectID is the id attribute of the object that the import ID names.
	ObjectID string

	importID string
}

// Before gives the files to apply, by path.
func (r *Root) Before() map[string]string { return r.files(before, false) }

// After gives the files to plan, by path. Without protect, they have no prevent_destroy.
func (r *Root) After(imports []Import, protect bool) map[string]string {
	files := r.files(after, protect)
	var text strings.Builder
	for i, imp := range imports {
		if r.old || i%3 > 0 {
			fmt.Fprintf(&text, "import {\n  to = %s\n  id = %q\n}\n", imp.To, imp.importID)
		} else {
			fmt.Fprintf(&text, "import {\n  for_each = toset([%q])\n  to = %s\n  id = each.value\n}\n", imp.importID, imp.To)
		}
	}
	files["imports.tf"] = text.String()
	return files
}

// Imports chooses the imports, given the id of each instance in the prior state. Call it once.
func (r *Root) Imports(ids map[string]string) (imports []Import) {
	taken := map[string][]string{}
	for _, res := range r.resources {
		for _, i := range r.instances(res) {
			if id := ids[i.module+res.local(before)+i.key]; id != "" {
				taken[res.typeName] = append(taken[res.typeName], id)
			}
		}
	}
	for _, res := range r.resources {
		for _, i := range r.instances(res) {
			// A new ID is above all that random_integer can make here.
			id, others := fmt.Sprint(2*value+len(imports)), taken[res.typeName]
			switch {
			case res.fate < imported, res.fate == importedInPart && ids[i.address()] != "":
				continue
			case res.fate == imported && i.module != "" && r.chance(6):
				continue // One instance of a module imports what another creates.
			case res.fate == skipped:
				id = ids[i.address()]
			case res.fate == importedAgain && len(others) > 0:
				id = others[r.random.IntN(len(others))]
			}
			imp := Import{To: i.address(), ObjectID: id, importID: id}
			if res.typeName == "random_integer" {
				imp.importID = fmt.Sprintf("%s,1,%d", id, value)
			}
			imports, taken[res.typeName] = append(imports, imp), append(others, id)
		}
	}
	return imports
}

// texts holds the root module's file, the module's file and the arguments of its call.
type texts struct{ root, module, call strings.Builder }

func (t *texts) of(res *resource) *strings.Builder {
	if res.inModule {
		return &t.module
	}
	return &t.root
}

func (r *Root) files(v version, protect bool) map[string]string {
	var t texts
	for _, res := range r.resources {
		switch {
		case res.in(v):
			r.writeResource(&t, res, v, protect)
			if res.fate == moved && v == after {
				fmt.Fprintf(t.of(res), "moved {\n  from = %s\n  to = %s\n}\n", res.local(before), res.local(after))
			}
		case res.fate == removed:
			fmt.Fprintf(t.of(res), "removed {\n  from = %s\n  lifecycle {\n    destroy = false\n  }\n}\n", res.local(v))
		}
	}
	if r.moduleAfter != nil && r.moduleAfter.in(v) {
		fmt.Fprintf(&t.call, "  depends_on = [%s]\n", r.moduleAfter.local(v))
	}
	call := "module \"m\" {\n  source = \"./m\"\n" + r.moduleRepeat.argument(2) + t.call.String() + "}\n"
	return map[string]string{"main.tf": requirement + t.root.String() + call, "m/main.tf": requirement + t.module.String()}
}

// argument gives the line that makes one or two instances.
func (r repeat) argument(instances int) string {
	switch r {
	case counted:
		return fmt.Sprintf("  count = %d\n", instances)
	case forEach:
		return fmt.Sprintf("  for_each = toset([%s])\n", strings.Join([]string{`"a"`, `"b"`}[:instances], ", "))
	}
	return ""
}

func (r *Root) writeResource(t *texts, res *resource, v version, protect bool) {
	instances := 2
	if res.fate == importedInPart && v == before {
		instances = 1
	}
	lifecycle := []string{fmt.Sprint("prevent_destroy = ", protect && res.preventDestroy), fmt.Sprint("create_before_destroy = ", res.createFirst)}
	var dependsOn, reference string
	switch {
	case res.on == nil:
	case res.link == byDependsOn && res.on.inModule && !res.inModule:
		dependsOn = "  depends_on = [module.m]\n"
	case res.link == byDependsOn && res.on.in(v):
		dependsOn = "  depends_on = [" + res.on.local(v) + "]\n"
	case res.link == byTrigger && res.on.in(v):
		lifecycle = append(lifecycle, "replace_triggered_by = ["+res.on.local(v)+"]")
	case res.link < byDependsOn:
		reference = r.reference(t, res, v)
	}
	if res.ignoreChanges {
		lifecycle = append(lifecycle, "ignore_changes = all")
	}
	fmt.Fprintf(t.of(res), "resource %s {\n%s%s%s  lifecycle {\n    %s\n  }\n}\n", `"`+strings.ReplaceAll(res.local(v), ".", `" "`)+`"`,
		res.repeat.argument(instances), res.arguments(v, reference), dependsOn, strings.Join(lifecycle, "\n    "))
}

// arguments takes the expression that refers to another resource, or none.
func (res *resource) arguments(v version, reference string) string {
	changes := v == after && slices.Contains([]fate{updated, replaced, importedWithDrift}, res.fate)
	number := reference
	if number == "" {
		number = fmt.Sprint(value)
	}
	if changes {
		number += " + 1"
	}
	switch {
	case res.typeName == "random_integer":
		return "  min = 1\n  max = " + number + "\n"
	case res.fate >= imported && !changes && reference == "":
		return "" // An import of terraform_data reads no arguments.
	case res.fate == replaced || res.link == byForcingValue:
		return "  triggers_replace = " + number + "\n"
	}
	return "  input = " + number + "\n"
}

// reference gives an expression for the value of res.on, and writes what carries it there.
func (r *Root) reference(t *texts, res *resource, v version) string {
	expr := fmt.Sprint(value)
	if on := res.on; on.in(v) {
		expr = on.local(v) + on.repeat.keys()[0] + ".max"
		if on.typeName == "terraform_data" {
			expr = fmt.Sprintf("coalesce(%s%s.output, %d)", on.local(v), on.repeat.keys()[0], value)
		}
	}
	switch {
	case res.inModule && !res.on.inModule:
		fmt.Fprintf(&t.module, "variable %q {}\n", res.name)
		fmt.Fprintf(&t.call, "  %s = %s\n", res.name, expr)
		expr = "var." + res.name
	case !res.inModule && res.on.inModule:
		fmt.Fprintf(&t.module, "output %q {\n  value = %s\n}\n", res.name, expr)
		expr = "module.m" + r.moduleRepeat.keys()[0] + "." + res.name
	}
	if res.link == byLocal {
		fmt.Fprintf(t.of(res), "locals {\n  %s = %s\n}\n", res.name, expr)
		expr = "local." + res.name
	}
	return expr
}
