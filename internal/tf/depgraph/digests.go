package depgraph

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Digests tells whether two configurations compute an argument in the same way, from the same inputs.
// That is the only evidence that two values are equal when both are unknown until apply.
type Digests struct {
	*fileReads
	// sources has the text of the configuration's files, and data the instances of each data block that has been read.
	sources map[string][]byte
	data    map[string][]*tfjson.StateResource
	// arguments lists the arguments of each definition.
	arguments map[node][]node
	done      map[node]string
}

// NewDigests reads a configuration's files, and those that lead to the unknown values in its plan.
// The private copy may be removed afterwards.
func NewDigests(config *tfconfig.Config, planned *tfjson.Plan, folders Folders) *Digests {
	d := &Digests{
		fileReads: newFileReads(WithExpressions(config, planned.Variables).expressions, folders),
		sources:   map[string][]byte{}, data: map[string][]*tfjson.StateResource{},
		arguments: map[node][]node{}, done: map[node]string{},
	}
	for n, parts := range d.parts {
		definition := node{module: n.module, name: n.name}
		d.arguments[definition] = append(d.arguments[definition], n)
		for _, p := range parts {
			if d.sources[p.at.Filename] == nil {
				d.sources[p.at.Filename], _ = os.ReadFile(p.at.Filename) // It has just been parsed.
			}
		}
	}
	if planned.PriorState != nil && planned.PriorState.Values != nil {
		d.addData(planned.PriorState.Values.RootModule)
	}
	for _, rc := range planned.ResourceChanges {
		unknown, _ := rc.Change.AfterUnknown.(map[string]any)
		for argument, marks := range unknown {
			if jsonvalue.AnyTrue(marks) {
				d.Of(rc.Address, argument)
			}
		}
	}
	for name, change := range planned.OutputChanges {
		if jsonvalue.AnyTrue(change.AfterUnknown) {
			d.Of("output."+name, "value")
		}
	}
	return d
}

func (d *Digests) addData(module *tfjson.StateModule) {
	if module == nil {
		return
	}
	for _, r := range module.Resources {
		if r.Mode == tfjson.DataResourceMode {
			block := address.Join(address.Split(r.Address))
			d.data[block] = append(d.data[block], r)
		}
	}
	for _, child := range module.ChildModules {
		d.addData(child)
	}
}

// Of covers a top-level argument of an address, and the locals, variables, outputs, data sources and files that
// lead to it. It stops at other resources, whose changes the plan shows.
func (d *Digests) Of(addr, argument string) string {
	module, name := address.Split(addr)
	return d.digest(node{module, name, argument})
}

func (d *Digests) digest(n node) string {
	if digest, done := d.done[n]; done {
		return digest
	}
	d.done[n] = "" // This ends a cycle, which the engine reports.
	var texts, inputs []string
	for _, p := range d.parts[n] {
		texts = append(texts, withoutLayout(p.at.SliceBytes(d.sources[p.at.Filename])))
	}
	for _, reference := range nodesIn[*hclsyntax.ScopeTraversalExpr](d.parts[n]) {
		inputs = append(inputs, d.given(n, hclread.Names(reference.Traversal))...)
	}
	for _, argument := range d.arguments[n] {
		inputs = append(inputs, argument.argument+d.digest(argument))
	}
	for _, to := range d.edges[n] {
		if d.blocks[to] == "" || strings.HasPrefix(to.name, "data.") || strings.HasPrefix(to.name, "ephemeral.") {
			inputs = append(inputs, d.digest(to))
		}
	}
	if strings.HasPrefix(n.name, "data.") && d.data[address.Join(n.module, n.name)] == nil {
		// A data source that is read only at apply has no values yet, so its files stand for them.
		inputs = append(inputs, d.filesNamedBy(n)...)
	}
	slices.Sort(inputs)
	d.done[n] = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", texts, inputs, d.filesOf(n))))
	return d.done[n]
}

// given describes the values behind a reference that no expression shows: those of a variable or a data source.
func (d *Digests) given(n node, names []string) (values []string) {
	switch {
	case len(names) > 2 && names[0] == "data":
		for _, r := range d.data[address.Join(n.module, strings.Join(names[:3], "."))] {
			used := r.AttributeValues
			if len(names) > 3 {
				used = lo.PickByKeys(used, names[3:4])
			}
			// Each plan has a private copy of its own, whose path is no difference.
			text := fmt.Sprintf("%s %#v %#v", names[2], r.Index, used)
			values = append(values, strings.ReplaceAll(text, filepath.ToSlash(d.config.Root.Dir), ""))
		}
	case len(names) > 1 && names[0] == "var":
		if given := d.variables[names[1]]; n.module == "" && given != nil {
			values = append(values, fmt.Sprintf("%s %#v", names[1], given.Value))
		} else if declared := d.config.Modules[n.module].Variables[names[1]]; declared != nil {
			values = append(values, fmt.Sprintf("%s %#v", names[1], declared.Default))
		}
	}
	return values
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
