package generate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// block writes the resource block that serves some instances.
func (w *writer) block(instances []*resource) []byte {
	file, first := hclwrite.NewEmptyFile(), instances[0]
	block := hclwrite.NewBlock("resource", strings.Split(localAddress(first.Block.To), "."))
	body := block.Body()
	if first.Block.Provider != "" && moduleOf(first.Address) == "" {
		body.SetAttributeRaw("provider", hclgen.Source(first.Block.Provider))
		body.AppendNewline()
	}
	content := hclwrite.NewEmptyFile().Body()
	if first.key == cty.NilVal {
		first.written().Write(content, w.style(first))
	} else {
		w.writeInstances(file.Body(), body, content, instances)
	}
	first.order().Arrange(body, content)
	writeLifecycle(body, instances)
	file.Body().AppendBlock(block)
	text := hclwrite.Format(file.Bytes())
	if start, isEmpty := bytes.CutSuffix(text, []byte("{\n}\n")); isEmpty {
		return append(start, "{}\n"...)
	}
	return text
}

// writeInstances writes for_each or count, with an object for each instance that holds
// the values in which they differ. count takes no list, so its objects are a local value.
// The arguments go into merged.
func (w *writer) writeInstances(file, body, merged *hclwrite.Body, instances []*resource) {
	var bodies []*hclwrite.Body
	for _, r := range instances {
		own := hclwrite.NewEmptyFile().Body()
		r.written().Write(own, w.style(r))
		bodies = append(bodies, own)
	}
	if first := instances[0]; first.key.Type() == cty.Number {
		local := strings.ReplaceAll(localAddress(first.Block.To), ".", "_")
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
}

// order puts first what tells a reader which object it is: its name, the argument that
// is its ID, and the required ID of what it belongs to.
func (r *resource) order() hclgen.Order {
	var names, ids, parents []string
	for _, item := range r.body.Items() {
		nameWords := words(item.Name)
		kind := nameWords[len(nameWords)-1]
		switch text := ctyvalue.Text(item.Value); {
		case item.Parent != "" || text == "":
		case kind == "name" && lo.Some(words(r.referent.Type), nameWords):
			names = append(names, item.Name)
		case text == r.referent.Text("id"):
			ids = append(ids, item.Name)
		case kind == "id" && item.Required:
			parents = append(parents, item.Name)
		}
	}
	first := slices.Concat([]string{"name", "name_prefix"}, names, ids, []string{"description"}, parents)
	return hclgen.Order{First: first, Last: cloud.AllTags}
}
