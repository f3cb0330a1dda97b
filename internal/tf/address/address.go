// Package address takes resource addresses apart. Keys may hold dots, quotes
// and brackets, so an address is never split on characters.
package address

import (
	"fmt"
	"regexp"
	"strings"
)

var instanceKey = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

// Config drops all instance keys: module.a["x"].t.n[0] gives module.a.t.n.
func Config(addr string) string {
	return instanceKey.ReplaceAllString(addr, "")
}

// AnyInstance puts [*] in the place of each instance key.
func AnyInstance(addr string) string { return instanceKey.ReplaceAllString(addr, "[*]") }

// Resource drops the resource's own key and keeps those of its modules.
func Resource(addr string) string {
	keys := instanceKey.FindAllStringIndex(addr, -1)
	if len(keys) == 0 || keys[len(keys)-1][1] != len(addr) {
		return addr
	}
	return addr[:keys[len(keys)-1][0]]
}

// Compare orders addresses by their text, but puts [2] before [10].
func Compare(a, b string) int {
	padded := func(addr string) string {
		return instanceKey.ReplaceAllStringFunc(addr, func(key string) string {
			if key[1] == '"' {
				return key
			}
			return fmt.Sprintf("[%020s", key[1:])
		})
	}
	return strings.Compare(padded(a), padded(b))
}

// Split gives the module's key ("a.b"; empty for the root) and the address of
// the resource within that module, without instance keys.
func Split(addr string) (module, resource string) {
	var calls []string
	parts := strings.Split(Config(addr), ".")
	for len(parts) >= 2 && parts[0] == "module" {
		calls, parts = append(calls, parts[1]), parts[2:]
	}
	return strings.Join(calls, "."), strings.Join(parts, ".")
}

// Join is the reverse of Split.
func Join(module, resource string) string {
	if module == "" {
		return resource
	}
	return "module." + strings.ReplaceAll(module, ".", ".module.") + "." + resource
}

// Covers reports whether addr is target, one of its instances, or inside the
// module that target names.
func Covers(target, addr string) bool {
	within := func(addr string) bool {
		rest, ok := strings.CutPrefix(addr, target)
		return ok && (rest == "" || rest[0] == '[' || rest[0] == '.' && strings.HasPrefix(target, "module."))
	}
	return within(addr) || within(Config(addr))
}
