package sensitive

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// maxSecretFile is larger than any key or certificate chain.
const maxSecretFile = 1 << 20

// readFile returns the text of the file that an expression names, if its path is a constant.
func (f follower) readFile(a argument, name hclsyntax.Expression) (text string) {
	root := cty.StringVal(f.config.Root.Dir)
	value, _ := limited.Value(name, &hcl.EvalContext{Variables: map[string]cty.Value{
		"path": cty.ObjectVal(map[string]cty.Value{"module": cty.StringVal(a.dir), "root": root, "cwd": root}),
	}})
	path := keyName(value)
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.config.Root.Dir, path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSecretFile {
		return ""
	}
	if data, err := os.ReadFile(path); err == nil && utf8.Valid(data) {
		return strings.TrimSpace(string(data))
	}
	return ""
}

// followTemplateFile takes all the text that is written in a template's file for fragments.
func (f follower) followTemplateFile(a argument, name hclsyntax.Expression) {
	template, _ := limited.ParseTemplate([]byte(f.readFile(a, name)), "", hcl.InitialPos)
	for _, literal := range hclread.Nodes[*hclsyntax.LiteralValueExpr](template) {
		if literal.Val.Type() == cty.String {
			f.constants = append(f.constants, Constant{Text: literal.Val.AsString(), Fragment: true})
		}
	}
}

// followYAML takes the documents that yamldecode is given by their leaves. A placeholder
// for a whole document would not decode to the same shape.
func (f follower) followYAML(a argument, source hclsyntax.Expression) {
	before := len(f.constants)
	f.follow(a, source, nil)
	constants := lo.FlatMap(f.constants[before:], func(c Constant, _ int) []Constant { return yamlLeaves(c) })
	f.constants = append(f.constants[:before], constants...)
}

// yamlLeaves keeps a document whole if it spells a leaf in a way that a search would miss,
// as with escapes or folded lines.
func yamlLeaves(document Constant) (leaves []Constant) {
	var root yaml.Node
	whole := document.Fragment || yaml.Unmarshal([]byte(document.Text), &root) != nil
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode {
			leaves = append(leaves, Constant{Text: node.Value})
			whole = whole || node.Style&yaml.LiteralStyle == 0 && !strings.Contains(document.Text, node.Value)
		}
		for i, child := range node.Content {
			if isKey := node.Kind == yaml.MappingNode && i%2 == 0; !isKey {
				visit(child)
			}
		}
	}
	if visit(&root); whole {
		return []Constant{document}
	}
	return leaves
}
