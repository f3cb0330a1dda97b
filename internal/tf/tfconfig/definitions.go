package tfconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// Definitions reads the module's files again, and gives the blocks that can refer to others.
func (m *Module) Definitions() hcl.Blocks {
	var blocks hcl.Blocks
	for _, path := range m.Files {
		if file, diags := parseFile(path); !diags.HasErrors() {
			blocks = append(blocks, content(file.Body, nil,
				header("locals"), header("import"), header("output", "name"), header("module", "name"), header("provider", "name"),
				header("resource", "type", "name"), header("data", "type", "name"), header("ephemeral", "type", "name")).Blocks...)
		}
	}
	return blocks
}

// Sets reports whether the block writes an argument, or a nested block of that name.
func (r *Resource) Sets(name string) bool {
	found := content(r.body, nil, header(name), header("dynamic", "name"))
	isBlock := slices.ContainsFunc(found.Blocks, func(b *hcl.Block) bool { return b.Type == name || b.Labels[0] == name })
	return isBlock || content(r.body, []string{name}).Attributes[name] != nil
}
