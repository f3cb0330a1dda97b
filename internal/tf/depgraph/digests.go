package depgraph

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Digests tells whether two configurations compute an argument in the same way. That is
// the only evidence that two values are equal when both are unknown until apply.
type Digests struct {
	graph *Graph
	// texts has what is written for each argument and definition, with the values of the variables in it.
	texts, done map[node]string
}

// NewDigests reads a configuration's files. variables are those of its plan.
func NewDigests(config *tfconfig.Config, variables map[string]*tfjson.PlanVariable) *Digests {
	d := &Digests{graph: FromConfig(config), texts: map[node]string{}, done: map[node]string{}}
	for key, module := range config.Each() {
		sources := map[string][]byte{}
		for _, path := range module.Files {
			sources[path], _ = os.ReadFile(path) // Definitions leaves out a file that cannot be read.
		}
		for _, block := range module.Definitions() {
			definition := newGraph().addDefinition(key, block, newProviderLinks())
			ranges, references := argumentRanges(block.Body), argumentReferences(block.Body)
			for _, name := range slices.Sorted(maps.Keys(ranges)) {
				var texts []string
				for _, at := range ranges[name] {
					texts = append(texts, withoutLayout(at.SliceBytes(sources[at.Filename])))
				}
				var values []string
				for _, names := range references[name] {
					if len(names) < 2 || names[0] != "var" {
						continue
					} else if given := variables[names[1]]; key == "" && given != nil {
						values = append(values, fmt.Sprintf("%s %#v", names[1], given.Value))
					} else if declared := module.Variables[names[1]]; declared != nil {
						values = append(values, fmt.Sprintf("%s %#v", names[1], declared.Default))
					}
				}
				slices.Sort(values)
				text := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", texts, values)))
				d.texts[node{key, definition.name, name}] += text
				d.texts[definition] += name + text
			}
		}
	}
	return d
}

// Of covers a top-level argument of an address, and the locals, variables, outputs and data sources that lead to
// it. It stops at other resources, whose changes the plan shows.
func (d *Digests) Of(addr, argument string) string {
	module, name := address.Split(addr)
	return d.of(node{module, name, argument})
}

func (d *Digests) of(n node) string {
	if digest, done := d.done[n]; done {
		return digest
	}
	d.done[n] = "" // This ends a cycle, which the engine reports.
	parts := []string{d.texts[n]}
	for _, to := range d.graph.edges[n] {
		if d.graph.blocks[to] == "" || strings.HasPrefix(to.name, "data.") || strings.HasPrefix(to.name, "ephemeral.") {
			parts = append(parts, d.of(to))
		}
	}
	slices.Sort(parts[1:])
	d.done[n] = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
	return d.done[n]
}

// argumentRanges gives where a body writes each top-level argument or nested block.
func argumentRanges(body hcl.Body) map[string][]hcl.Range {
	ranges := map[string][]hcl.Range{}
	attrs, _ := body.JustAttributes() // It complains of nested blocks, and still gives the arguments.
	for name, attr := range attrs {
		ranges[name] = append(ranges[name], attr.Expr.Range())
		if blocks, _ := hcl.ExprMap(attr.Expr); name == "dynamic" {
			for _, block := range blocks {
				ranges[hcl.ExprAsKeyword(block.Key)] = append(ranges[hcl.ExprAsKeyword(block.Key)], block.Value.Range())
			}
		}
	}
	if native, isNative := body.(*hclsyntax.Body); isNative {
		for _, block := range native.Blocks {
			ranges[blockName(block)] = append(ranges[blockName(block)], block.Range())
		}
	}
	return ranges
}

// withoutLayout drops the comments, the spaces and the line breaks between tokens.
func withoutLayout(source []byte) string {
	var text strings.Builder
	tokens, _ := hclsyntax.LexConfig(source, "", hcl.InitialPos)
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline {
			text.WriteString(strings.ReplaceAll(string(token.Bytes), "\r\n", "\n") + "\x00")
		}
	}
	return text.String()
}
