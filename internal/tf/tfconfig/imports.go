package tfconfig

import (
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// Imports lists the import blocks of all modules that are loaded, the root's first,
// with To and Instance as full addresses. Instance is empty inside a module that
// has count or for_each. As in the engine, a block gives way to one in a calling
// module that has the same target.
func (c *Config) Imports() []Import {
	var all []Import
	importedBy := map[string]string{}
	for key, module := range c.Each() {
		for _, imp := range module.Imports {
			imp.Module, imp.To = key, address.Join(key, imp.To)
			if by, taken := importedBy[imp.To]; taken && by != key {
				continue
			}
			importedBy[imp.To] = key
			if imp.Instance != "" && !c.repeated(key) {
				imp.Instance = address.Join(key, imp.Instance)
			} else {
				imp.Instance = ""
			}
			all = append(all, imp)
		}
	}
	return all
}

// repeated reports whether a module, or one that leads to it, has count or for_each.
func (c *Config) repeated(key string) bool {
	parent := ""
	for _, name := range strings.FieldsFunc(key, func(r rune) bool { return r == '.' }) {
		if c.Modules[parent].Calls[name].repeated {
			return true
		}
		parent = strings.TrimPrefix(parent+"."+name, ".")
	}
	return false
}
