package rootgen

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// The folders of a refactor's two roots. Only a split has anything in the second.
const (
	FirstRoot  = "a"
	SecondRoot = "b"
)

// Refactor is a root module of faulty_thing and terraform_data, and the same objects at other addresses.
type Refactor struct {
	// Pure is set if no real change is mixed in.
	Pure bool
	// Split is set if some objects go to the second root.
	Split bool

	// Prefix starts the names of its resources and modules, so that several refactors can share the roots.
	Prefix string

	items  []*item
	random *rand.Rand
	// moduleAfter is the address that the module "m" gets.
	moduleAfter string
}

// item is a resource block, whose objects keep their numbers whatever their keys are.
type item struct {
	id     string
	isReal bool
	count  int
	on     *item
	// values says what tells its objects apart.
	values        distinction
	before, after place
	change        realChange
}

type distinction int

const (
	byOwnValue distinction = iota
	// byReference has only the ID of what it depends on, which is unknown until that is matched.
	byReference
	byNothing
)

type realChange int

const (
	noChange realChange = iota
	changeValue
	changeForcing
	deleteBlock
	addBlock
)

// place is where a block is, and how it is repeated.
type place struct {
	root, module, name string
	repeat             repeat
	// reversed gives the keys to the objects in the other order.
	reversed bool
}

// NewRefactor makes the refactor of a seed.
func NewRefactor(seed uint64) *Refactor {
	r := &Refactor{random: rand.New(rand.NewPCG(seed, 1)), moduleAfter: "m", Prefix: fmt.Sprintf("s%d_", seed)}
	r.Pure, r.Split = !r.chance(3), r.chance(4)
	if r.chance(3) {
		r.moduleAfter = []string{"n", "m[0]", `n["k"]`}[r.random.IntN(3)]
	}
	for i := range 3 + r.random.IntN(4) {
		r.items = append(r.items, r.newItem(fmt.Sprint(r.Prefix, "r", i)))
	}
	if !r.Pure {
		it := r.items[r.random.IntN(len(r.items))]
		it.change = realChange(1 + r.random.IntN(4))
	}
	return r
}

func (r *Refactor) chance(oneIn int) bool { return r.random.IntN(oneIn) == 0 }

func (r *Refactor) newItem(id string) *item {
	first := len(r.items) == 0
	it := &item{id: id, isReal: r.chance(2) || first && r.Split, count: 1, before: place{root: FirstRoot, name: id}}
	if it.before.repeat = repeat(r.random.IntN(3)); it.before.repeat != single {
		it.count = 1 + r.random.IntN(3)
	}
	if r.chance(3) {
		it.before.module = "m"
	}
	if !first && !r.chance(3) {
		it.on = r.items[r.random.IntN(len(r.items))]
	}
	// Two blocks that had the same reference and nothing else would be twins.
	isShared := slices.ContainsFunc(r.items, func(other *item) bool { return other.on == it.on && other.values == byReference })
	switch {
	case it.isReal:
	case it.on != nil && it.count <= it.on.count && !isShared && r.chance(2):
		it.values = byReference
	case r.chance(12):
		it.values, it.on = byNothing, nil
	}

	it.after = it.before
	if r.chance(2) {
		it.after.name = id + "_new"
	}
	if r.chance(3) {
		it.after.repeat = repeat(r.random.IntN(3))
		if it.after.repeat == single && it.count > 1 {
			it.after.repeat = forEach
		}
	}
	// Objects cannot trade keys within one resource, as a moved block cannot start at an address that is in use.
	it.after.reversed = it.values != byNothing && (it.after.repeat != it.before.repeat || it.after.name != id) && r.chance(3)
	if r.chance(3) {
		it.after.module = []string{"", "m", "w"}[r.random.IntN(3)]
	}
	if r.Split && it.isReal && (it.on == nil || it.on.isReal) && (first || r.chance(2)) {
		it.after.root = SecondRoot
	}
	return it
}

func (it *item) at(v version) place {
	if v == after {
		return it.after
	}
	return it.before
}

func (it *item) in(v version) bool {
	return it.change != deleteBlock && v == after || it.change != addBlock && v == before
}

func (it *item) typeName() string {
	if it.isReal {
		return "faulty_thing"
	}
	return "terraform_data"
}

// position is the place of an object among its block's instances. It is its own inverse.
func (it *item) position(v version, n int) int {
	if it.at(v).reversed {
		return it.count - 1 - n
	}
	return n
}

func (it *item) local(v version, n int) string {
	keys := []string{single: "", counted: fmt.Sprintf("[%d]", it.position(v, n)), forEach: fmt.Sprintf(`["k%d"]`, it.position(v, n))}
	return it.typeName() + "." + it.at(v).name + keys[it.at(v).repeat]
}

// call gives the address of a module's instance, and a dot.
func (r *Refactor) call(v version, module string) string {
	switch {
	case module == "":
		return ""
	case module == "m" && v == after:
		module = r.moduleAfter
	}
	return "module." + r.Prefix + module + "."
}

// Origins maps the root and the address of each object after the refactor, as in "a/x.y", to its address before.
func (r *Refactor) Origins() map[string]string {
	origins := map[string]string{}
	for _, it := range r.items {
		for n := 0; n < it.count && it.in(before) && it.in(after); n++ {
			origins[it.after.root+"/"+r.call(after, it.after.module)+it.local(after, n)] = r.call(before, it.before.module) + it.local(before, n)
		}
	}
	return origins
}

// Before gives the files to apply, and After those of the refactor, by path. Each child module
// starts with the text requirements. The roots need a file for the provider besides.
func (r *Refactor) Before(requirements string) map[string]string {
	return r.files(before, FirstRoot, requirements)
}

// After is described at Before.
func (r *Refactor) After(requirements string) map[string]string {
	files := r.files(after, FirstRoot, requirements)
	if r.Split {
		maps.Copy(files, r.files(after, SecondRoot, requirements))
	}
	return files
}

// files has the IDs of each block's objects in a local of the root, which modules take as a variable.
func (r *Refactor) files(v version, root, requirements string) map[string]string {
	texts, arguments := map[string]string{}, map[string]string{}
	for _, it := range r.items {
		at := it.at(v)
		if !it.in(v) || at.root != root {
			continue
		}
		reference := ""
		if on := it.on; on != nil {
			reference = "local." + on.id
			if !on.in(v) || on.at(v).root != root {
				reference = list(on.count, func(n int) string { return fmt.Sprintf(`"thing-%s-%d"`, on.id, n) })
			}
			if at.module != "" {
				texts[at.module] += fmt.Sprintf("variable \"for_%s\" {}\n", it.id)
				arguments[at.module] += fmt.Sprintf("  for_%s = %s\n", it.id, reference)
				reference = "var.for_" + it.id
			}
		}
		ids := list(it.count, func(n int) string { return it.local(v, n) + ".id" })
		if texts[at.module] += it.block(v, reference); at.module != "" {
			texts[at.module] += fmt.Sprintf("output %q {\n  value = %s\n}\n", it.id, ids)
			ids = r.call(v, at.module) + it.id
		}
		texts[""] += fmt.Sprintf("locals {\n  %s = %s\n}\n", it.id, ids)
	}
	files := map[string]string{}
	for _, module := range []string{"m", "w"} {
		if texts[module] == "" {
			continue
		}
		name, key, _ := strings.Cut(strings.Split(r.call(v, module), ".")[1], "[")
		repeated := map[string]string{"0]": "  count = 1\n", `"k"]`: "  for_each = toset([\"k\"])\n"}[key]
		texts[""] += fmt.Sprintf("module %q {\n  source = \"./%s\"\n%s%s}\n", name, r.Prefix+module, repeated, arguments[module])
		files[root+"/"+r.Prefix+module+"/main.tf"] = requirements + texts[module]
	}
	files[root+"/"+r.Prefix+"main.tf"] = texts[""]
	return files
}

func list(count int, element func(int) string) string {
	var elements []string
	for n := range count {
		elements = append(elements, element(n))
	}
	return "[" + strings.Join(elements, ", ") + "]"
}

func (it *item) block(v version, reference string) string {
	numbers, lines, number := list(it.count, func(n int) string { return fmt.Sprint(it.position(v, n)) }), "", "0"
	switch it.at(v).repeat {
	case counted:
		lines, number = fmt.Sprintf("  count = %d\n", it.count), numbers+"[count.index]"
	case forEach:
		lines, number = fmt.Sprintf("  for_each = { for i, n in %s : \"k${i}\" => n }\n", numbers), "each.value"
	}
	own, value := fmt.Sprintf("%s-${%s}", it.id, number), it.id+"-constant"
	if reference != "" {
		value = fmt.Sprintf("${%s[%s %% %d]}", reference, number, it.on.count)
	}
	if v == after && it.change == changeValue {
		value += "-changed"
	}
	forcing := "null"
	if v == after && it.change == changeForcing {
		forcing = `"changed"`
	}
	switch {
	case it.isReal:
		lines += "  name = \"" + own + "\"\n  value = \"" + value + "\"\n  zone = " + forcing + "\n"
	case it.values == byOwnValue:
		lines += "  input = { own = \"" + own + "\", value = \"" + value + "\" }\n  triggers_replace = " + forcing + "\n"
	default:
		lines += "  input = \"" + value + "\"\n  triggers_replace = " + forcing + "\n"
	}
	return fmt.Sprintf("resource %q %q {\n%s}\n", it.typeName(), it.at(v).name, lines)
}
