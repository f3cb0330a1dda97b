package scenario

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// File is the name of a scenario's own file.
const File = scenarioFile

// Flatten writes the scenario's settings and those of its suites as one scenario.hcl
// for a copy of its folder. engine and providers, where set, take the place of its
// own. keep chooses among the blocks other than services, by type and label.
func (s *Scenario) Flatten(engine string, providers map[string]string, keep func(blockType, label string, inSuite bool) bool) ([]byte, error) {
	settings := map[string]string{}
	var variables, blocks []string
	// A nearer block with the same type and label takes the place of an earlier one.
	positions := map[string]int{}
	for _, path := range s.files {
		body, diags := parseFile(path)
		source, _ := readFile(path, path)
		if body == nil {
			return nil, tfconfig.Error(diags)
		}
		text := func(node hclsyntax.Node) string { return s.relocate(source, node, filepath.Dir(path)) }
		for name, attribute := range body.Attributes {
			switch name {
			case "variables":
				variables = append(variables, text(attribute.Expr))
			case "timeout", "destroy_timeout", "import_method", "parallelism":
				settings[name] = text(attribute.Expr)
			}
		}
		for _, block := range body.Blocks {
			label := strings.Join(block.Labels, " ")
			if earlier, seen := positions[block.Type+" "+label]; seen {
				blocks[earlier] = ""
			}
			if block.Type == "service" || keep(block.Type, label, filepath.Base(path) == suiteFile) {
				if block.Type == "service" || block.Type == "import" {
					positions[block.Type+" "+label] = len(blocks)
				}
				blocks = append(blocks, "\n"+text(block)+"\n")
			}
		}
	}
	if len(variables) == 1 {
		settings["variables"] = variables[0]
	} else if len(variables) > 1 {
		settings["variables"] = "merge(" + strings.Join(variables, ", ") + ")"
	}
	if engine == "" {
		engine = s.Engine
	}
	if engine != "" {
		settings["engine"] = ctyvalue.Literal(cty.StringVal(filepath.ToSlash(engine)))
	}
	choices := map[string]cty.Value{}
	for name, choice := range s.Providers {
		if filepath.IsAbs(choice) || len(providers) == 0 {
			choices[name] = cty.StringVal(filepath.ToSlash(choice))
		}
	}
	for name, choice := range providers {
		choices[name] = cty.StringVal(choice)
	}
	if len(choices) > 0 {
		settings["providers"] = ctyvalue.Literal(cty.ObjectVal(choices))
	}
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		out.WriteString(name + " = " + settings[name] + "\n")
	}
	return hclwrite.Format([]byte(out.String() + strings.Join(blocks, ""))), nil
}

// relocate gives the text of a node. If its file is not in the scenario's folder,
// the paths that start at the file's folder are made absolute.
func (s *Scenario) relocate(source []byte, node hclsyntax.Node, dir string) string {
	var out strings.Builder
	at := node.Range().Start.Byte
	paths := map[int]hcl.Range{}
	texts := map[int]string{}
	for _, n := range hclread.Nodes[hclsyntax.Node](node) {
		text, start := string(n.Range().SliceBytes(source)), n.Range().Start.Byte
		switch x := n.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			if text == "path.module" {
				paths[start], texts[start] = n.Range(), dir
			}
		case *hclsyntax.Attribute:
			// Only a service's program starts at the file's folder; a hook's starts at the copy.
			if block, ok := node.(*hclsyntax.Block); ok && block.Type == "service" {
				for _, program := range programs(x) {
					if name, isPath := (&decoder{dir: dir}).filePath(new(evaluator).text(expression{program, dir}, constants)); isPath {
						paths[program.Range().Start.Byte], texts[program.Range().Start.Byte] = program.Range(), name
					}
				}
			}
		}
	}
	for _, start := range slices.Sorted(maps.Keys(paths)) {
		if dir != s.Dir && start >= at {
			out.WriteString(string(source[at:start]) + ctyvalue.Literal(cty.StringVal(filepath.ToSlash(texts[start]))))
			at = paths[start].End.Byte
		}
	}
	out.Write(source[at:node.Range().End.Byte])
	if text := out.String(); strings.HasPrefix(text, "<<") {
		return text + "\n"
	}
	return out.String()
}

// programs lists the first words of the commands in an argument of a service.
func programs(attribute *hclsyntax.Attribute) (first []hcl.Expression) {
	commands := []hcl.Expression{attribute.Expr}
	if attribute.Name == "setup" || attribute.Name == "after_start" {
		commands, _ = hcl.ExprList(attribute.Expr)
	} else if attribute.Name != "command" {
		return nil
	}
	for _, command := range commands {
		if words, _ := hcl.ExprList(command); len(words) > 0 {
			first = append(first, words[0])
		}
	}
	return first
}

// Names reports whether the label of an import block names a resource block.
func Names(label, block string) bool {
	pattern, ok := address.Parse(address.Config(label))
	return ok && pattern.Matches(block)
}
