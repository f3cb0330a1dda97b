package generate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// block writes the resource block that serves some instances.
func (w *writer) block(instances []*resource) []byte {
	file, first := hclwrite.NewEmptyFile(), instances[0]
	block := hclwrite.NewBlock("resource", strings.Split(first.Block.To, "."))
	body := block.Body()
	if first.Block.Provider != "" {
		body.SetAttributeRaw("provider", hclgen.Source(first.Block.Provider))
		body.AppendNewline()
	}
	if first.key == cty.NilVal {
		first.body.Write(body, w.style(first))
	} else {
		w.writeInstances(file.Body(), body, instances)
	}
	writeOwners(body, instances)
	file.Body().AppendBlock(block)
	return hclwrite.Format(file.Bytes())
}

// writeInstances writes for_each or count, with an object for each instance that holds
// the values in which they differ. count takes no list, so its objects are a local value.
func (w *writer) writeInstances(file, body *hclwrite.Body, instances []*resource) {
	var bodies []*hclwrite.Body
	for _, r := range instances {
		own := hclwrite.NewEmptyFile().Body()
		r.body.Write(own, w.style(r))
		bodies = append(bodies, own)
	}
	merged := hclwrite.NewEmptyFile().Body()
	if first := instances[0]; first.key.Type() == cty.Number {
		local := strings.ReplaceAll(first.Block.To, ".", "_")
		objects := hclgen.Merge(merged, bodies, "local."+local+"[count.index]")
		file.AppendNewBlock("locals", nil).Body().SetAttributeRaw(local, hclgen.Tuple(objects))
		file.AppendNewline()
		body.SetAttributeRaw("count", hclgen.Source("length(local."+local+")"))
	} else {
		var members []hclwrite.ObjectAttrTokens
		for i, object := range hclgen.Merge(merged, bodies, "each.value") {
			members = append(members, hclwrite.ObjectAttrTokens{Name: hclgen.Source(hclgen.Key(instances[i].key.AsString())), Value: object})
		}
		body.SetAttributeRaw("for_each", hclwrite.TokensForObject(members))
	}
	body.AppendNewline()
	body.AppendUnstructuredTokens(merged.BuildTokens(nil))
}

// writeOwners says which arguments are left to other resources, and ignores those that need it.
func writeOwners(body *hclwrite.Body, instances []*resource) {
	owners := map[string][]string{}
	var ignored []string
	for _, r := range instances {
		for name, addresses := range r.owners {
			for _, addr := range addresses {
				owners[name] = append(owners[name], address.Config(addr))
			}
		}
		ignored = append(ignored, r.ignored...)
	}
	if len(owners) > 0 {
		body.AppendNewline()
	}
	for _, name := range slices.Sorted(maps.Keys(owners)) {
		managers := strings.Join(slices.Compact(slices.Sorted(slices.Values(owners[name]))), ", ")
		comment := fmt.Sprintf("# %s is left to %s.\n# If it were set here too, each apply would undo a change to the other.\n", name, managers)
		body.AppendUnstructuredTokens(hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: []byte(comment)}})
	}
	if len(ignored) > 0 {
		names := strings.Join(slices.Compact(slices.Sorted(slices.Values(ignored))), ", ")
		body.AppendNewBlock("lifecycle", nil).Body().SetAttributeRaw("ignore_changes", hclgen.Source("["+names+"]"))
	}
}
