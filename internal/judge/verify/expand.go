package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// ImportInstance is one of the imports that an import block makes.
type ImportInstance struct {
	Block tfconfig.Import
	// Address is the target with all its keys.
	Address string
	// ID is empty for an import by Identity, and when the plan does not know it.
	ID       string
	Identity map[string]cty.Value
}

// ExpandImports evaluates import blocks of Config.Imports, whether or not their
// targets are in state. A plan does not show the imports that it skips or that fail.
// So unless all the blocks are constant, it plans once, with no refresh and with a
// terraform_data resource that holds each block's expressions.
func ExpandImports(ctx context.Context, root *plan.Root, state *tfstate.State, blocks []tfconfig.Import) ([]ImportInstance, error) {
	var instances []ImportInstance
	request := plan.Request{State: state, NoRefresh: true}
	request.Files, request.Edits = map[string][]byte{}, plan.RemoveImports(root.Config.Root.Imports)
	holders := map[string]tfconfig.Import{}
	for i, block := range blocks {
		if block.Instance != "" && block.ID != "" && forEachOf(block) == nil {
			instances = append(instances, ImportInstance{Block: block, Address: block.Instance, ID: block.ID})
			continue
		}
		name := fmt.Sprintf("tfroundtrip_import_%d", i)
		if err := addHolder(request.Files, filepath.Join(root.Config.Modules[""].Dir, "zz_"+name), name, block); err != nil {
			at := root.Location(block.Range)
			return nil, fmt.Errorf("%s:%d: %w", at.File, at.Line, err)
		}
		holder := address.Join("", "terraform_data."+name)
		holders[holder], request.Targets = block, append(request.Targets, holder)
	}
	if len(holders) == 0 {
		return instances, nil
	}
	snapshot, run, err := root.PlanAndShow(ctx, request)
	if err != nil {
		return nil, err
	} else if run.Failed {
		root.LearnSecrets(ctx)
		return nil, errors.New("the import blocks could not be evaluated: " + plan.Explain(run.Problems))
	}
	for _, addr := range snapshot.Addresses() {
		if block, isHolder := holders[address.Config(addr)]; isHolder {
			rc := snapshot.Changes[addr]
			more, err := readHolder(block, rc.ModuleAddress, rc.Change.After)
			if err != nil {
				at := root.Location(block.Range)
				return nil, fmt.Errorf("%s:%d: %w", at.File, at.Line, err)
			}
			instances = append(instances, more...)
		}
	}
	return instances, nil
}

// addHolder writes the resource whose input lists a block's imports. The variable of
// its for expression is called each, so the block's expressions work as they are.
func addHolder(files map[string][]byte, path, name string, block tfconfig.Import) error {
	source, err := os.ReadFile(block.Range.Filename)
	if err != nil {
		return err
	}
	schema := &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "to", Required: true}, {Name: "for_each"}, {Name: "id"}, {Name: "identity"}}}
	content, _, diags := block.Body.PartialContent(schema)
	if diags.HasErrors() {
		return errors.New("the import block has no target")
	}
	texts := map[string]string{"for_each": "[null]", "id": "null", "identity": "null"}
	for name, attr := range content.Attributes {
		texts[name] = string(attr.Expr.Range().SliceBytes(source))
	}
	if strings.HasSuffix(block.Range.Filename, ".json") {
		if content.Attributes["for_each"] != nil {
			files[path+".tf.json"] = fmt.Appendf(nil, `{"locals": {%q: %s}}`, name, texts["for_each"])
			texts["for_each"] = "local." + name
		}
		// A JSON string or object of strings reads as native syntax too, once the quotes in its templates are bare.
		for _, name := range []string{"to", "id", "identity"} {
			texts[name] = strings.ReplaceAll(texts[name], `\"`, `"`)
		}
		texts["to"] = strings.Trim(texts["to"], `"`)
	}
	to, diags := limited.ParseExpression([]byte(texts["to"]), "", hcl.InitialPos)
	if diags.HasErrors() {
		return errors.New("the import block's target is not an address")
	}
	files[path+".tf"] = fmt.Appendf(nil, `resource "terraform_data" %q {
  input = [for each in [for key, value in (
%s
  ) : { key = key, value = value }] : { to = [%s], id = (
%s
  ), identity = (
%s
  ) }]
}
`, name, texts["for_each"], strings.Join(addressParts(to, []byte(texts["to"])), ", "), texts["id"], texts["identity"])
	return nil
}

// addressParts takes an address apart into expressions: a string for each fixed
// part, and a list of one for each key that is computed.
func addressParts(expr hcl.Expression, source []byte) []string {
	quoted := func(steps hcl.Traversal) string {
		return ctyvalue.Quote(string(hclwrite.TokensForTraversal(steps).Bytes()))
	}
	switch e := expr.(type) {
	case *hclsyntax.IndexExpr:
		return append(addressParts(e.Collection, source), "["+string(e.Key.Range().SliceBytes(source))+"]")
	case *hclsyntax.RelativeTraversalExpr:
		return append(addressParts(e.Source, source), quoted(e.Traversal))
	case *hclsyntax.ScopeTraversalExpr:
		return []string{quoted(e.Traversal)}
	}
	return nil
}

// readHolder reads the planned values of a holder in one instance of a module.
func readHolder(block tfconfig.Import, module string, planned any) ([]ImportInstance, error) {
	var holder struct {
		Input []struct {
			To           []ctyjson.SimpleJSONValue
			ID, Identity ctyjson.SimpleJSONValue
		}
	}
	errUnknown := errors.New("the plan does not know which instances the import block is for")
	encoded, err := json.Marshal(planned)
	if err := errors.Join(err, json.Unmarshal(encoded, &holder)); err != nil || holder.Input == nil {
		return nil, errUnknown
	}
	var instances []ImportInstance
	for _, row := range holder.Input {
		var to strings.Builder
		for _, part := range row.To {
			switch {
			case part.Type() == cty.String:
				to.WriteString(part.AsString())
			case part.IsNull() || part.Index(cty.Zero).IsNull():
				return nil, errUnknown
			default:
				to.WriteString("[" + ctyvalue.Literal(part.Index(cty.Zero)) + "]")
			}
		}
		instance := ImportInstance{Block: block, Address: strings.TrimPrefix(module+"."+to.String(), ".")}
		if !row.ID.IsNull() {
			if id, err := convert.Convert(row.ID.Value, cty.String); err == nil {
				instance.ID = id.AsString()
			}
		}
		if !row.Identity.IsNull() && row.Identity.Type().IsObjectType() {
			instance.Identity = row.Identity.AsValueMap()
		}
		instances = append(instances, instance)
	}
	return instances, nil
}
