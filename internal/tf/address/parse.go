package address

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// Parsed is an address such as module.m["a"].aws_subnet.zone[0], a name at a time.
// With a single step it is a bare resource type.
type Parsed []Step

// Step is one name of an address, with its instance key.
type Step struct {
	Name string
	// Key is cty.NilVal when there is none.
	Key cty.Value
}

// Keyed reports whether the step has an instance key.
func (s Step) Keyed() bool { return s.Key != cty.NilVal }

// Parse reads the address of a resource or data source, or a bare type. For any
// other traversal, such as a module's address, it gives the steps and false.
func Parse(text string) (Parsed, bool) {
	traversal, diags := limited.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, false
	}
	a, whole := FromTraversal(traversal)
	local := a.Local()
	if len(local) == 3 && local[0].Name == "data" {
		local = local[1:]
	}
	return a, whole && !local[0].Keyed() && local[0].Name != "module" && (len(local) == 2 || len(a) == 1)
}

// FromTraversal reads as much of a traversal as has the form of an address.
func FromTraversal(traversal hcl.Traversal) (a Parsed, whole bool) {
	a = Parsed{{Name: traversal.RootName()}}
	for _, part := range traversal[1:] {
		last := &a[len(a)-1]
		switch part := part.(type) {
		case hcl.TraverseAttr:
			a = append(a, Step{Name: part.Name})
		case hcl.TraverseIndex:
			if last.Keyed() {
				return a, false
			}
			last.Key = part.Key
		}
	}
	return a, true
}

// Key is equal for all spellings of one address. Engines differ from JSON in how
// they escape an instance key.
func Key(addr string) string {
	if !strings.ContainsAny(addr, `\$%`) {
		return addr
	}
	if a, ok := Parse(addr); ok {
		return a.String()
	}
	return addr
}

func (a Parsed) String() string {
	steps := make([]string, len(a))
	for i, s := range a {
		steps[i] = s.Name
		if s.Keyed() {
			steps[i] += "[" + ctyvalue.Literal(s.Key) + "]"
		}
	}
	return strings.Join(steps, ".")
}

// Block is the address without keys: the name of a block in the configuration.
func (a Parsed) Block() string { return Config(a.String()) }

// Local is what follows the module path.
func (a Parsed) Local() Parsed {
	for len(a) > 2 && a[0].Name == "module" {
		a = a[2:]
	}
	return a
}

// Matches reports whether a, as a pattern, names the instance. A step with no key
// matches every key, and a bare type matches that type in every module.
func (a Parsed) Matches(instance string) bool {
	b, ok := Parse(instance)
	if ok && len(a) == 1 {
		return a[0].Name == b.Local()[0].Name
	}
	return ok && slices.EqualFunc(a, b, func(x, y Step) bool {
		return x.Name == y.Name && (!x.Keyed() || y.Keyed() && x.Key.RawEquals(y.Key))
	})
}

// Specificity is higher for the narrower of two patterns that match one instance.
func (a Parsed) Specificity() int {
	score := len(a)
	for _, s := range a {
		if s.Keyed() {
			score++
		}
	}
	return score
}

// InSameModuleInstances reports whether two addresses have the same keys in the
// module calls that they share. No instance of a call depends on another instance of it.
func InSameModuleInstances(a, b string) bool {
	if !strings.HasPrefix(a, "module.") || !strings.HasPrefix(b, "module.") {
		return true
	}
	x, _ := Parse(a)
	y, _ := Parse(b)
	for ; len(x) > 2 && len(y) > 2 && x[0].Name == "module" && y[0].Name == "module" && x[1].Name == y[1].Name; x, y = x[2:], y[2:] {
		if x[1].Keyed() && y[1].Keyed() && !x[1].Key.RawEquals(y[1].Key) {
			return false
		}
	}
	return true
}

// Sibling gives the address of a block in the module instance that holds addr. It is
// empty if the block is in another module.
func Sibling(addr, block string) string {
	module, own := Split(addr)
	if blockModule, local := Split(block); blockModule == module {
		return strings.TrimSuffix(Resource(addr), own) + local
	}
	return ""
}
