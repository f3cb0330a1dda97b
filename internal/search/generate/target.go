package generate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

const importsFile = "zz_tfroundtrip_instances.tf"

// target is one instance that an import block without a resource block imports.
type target struct {
	verify.ImportInstance
	// key is a string for for_each, a number for count, and cty.NilVal for neither.
	key cty.Value
	// importedAs is its address in the first plan. With no resource block, the engine imports no instance
	// that has a key or is in a module, so such a one gets a name of its own in the root module.
	importedAs string
	// provider is the root module's provider configuration that imports it, or empty for the default one.
	provider string
}

// Missing lists the import blocks whose targets have no resource block.
func Missing(root *plan.Root) ([]tfconfig.Import, error) {
	var missing []tfconfig.Import
	var errs []error
	for _, block := range root.Config.Root.Imports {
		if block.To == "" || root.Config.Resource(block.To) != nil {
			continue
		}
		if _, err := rootProvider(root.Config, block.To); err != nil {
			errs = append(errs, errorAt(root, block, err.Error()))
		}
		missing = append(missing, block)
	}
	return missing, errors.Join(errs...)
}

func errorAt(root *plan.Root, block tfconfig.Import, text string) error {
	at := root.Location(block.Range)
	return fmt.Errorf("%s:%d: %s %s", at.File, at.Line, block.To, text)
}

// targets lists the instances that the blocks import.
func (g *Generator) targets(ctx context.Context, blocks []tfconfig.Import) ([]target, error) {
	g.imports = blocks
	var targets []target
	for _, block := range blocks {
		if block.Instance == block.To && moduleOf(block.To) == "" {
			instance := verify.ImportInstance{Block: block, Address: block.To, ID: block.ID}
			targets = append(targets, target{ImportInstance: instance, importedAs: block.To, provider: block.Provider})
		} else {
			g.renamed = append(g.renamed, block)
		}
	}
	instances, err := verify.ExpandImports(ctx, g.Root, g.State, g.renamed)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(instances, func(a, b verify.ImportInstance) int { return address.Compare(a.Address, b.Address) })
	for i, instance := range instances {
		parsed, ok := address.Parse(instance.Address)
		if !ok || len(parsed.Local()) != 2 || instance.ID == "" && instance.Identity == nil {
			return nil, errorAt(g.Root, instance.Block, "has an import block whose `to` or `id` is not known until apply")
		}
		local := parsed.Local()
		t := target{ImportInstance: instance, key: local[1].Key, provider: instance.Block.Provider}
		t.importedAs = fmt.Sprintf("%s.tfroundtrip_instance_%d", local[0].Name, i)
		if moduleOf(t.Address) != "" {
			t.provider, _ = rootProvider(g.Root.Config, t.Block.To) // Missing has reported the error.
		}
		targets = append(targets, t)
	}
	first := map[string]target{}
	g.instances = map[string]int{}
	for _, t := range targets {
		if g.instances[t.Block.To]++; g.instances[t.Block.To] == 1 {
			first[t.Block.To] = t
		} else if other := first[t.Block.To]; moduleOf(t.Address) != moduleOf(other.Address) {
			return nil, errorAt(g.Root, t.Block, "is imported into several instances of its module. They share one block, "+
				"and only you can say which of the module's variables give each its values. "+moveByHand)
		} else if t.key.Type() != other.key.Type() || t.Block.Provider != other.Block.Provider {
			return nil, errorAt(g.Root, t.Block, "cannot be written as one resource block, "+
				"because its import blocks use different providers, or mix numbers and strings as instance keys")
		}
	}
	return targets, nil
}

// importOverlay takes some of the user's import blocks out, and imports targets by
// constant blocks instead. addressOf says to where.
func (g *Generator) importOverlay(removed []tfconfig.Import, targets []target, addressOf func(target) string) plan.Overlay {
	file := hclwrite.NewEmptyFile()
	for _, t := range targets {
		body := file.Body().AppendNewBlock("import", nil).Body()
		body.SetAttributeRaw("to", hclgen.Source(addressOf(t)))
		if t.ID != "" {
			body.SetAttributeValue("id", cty.StringVal(t.ID))
		} else {
			body.SetAttributeValue("identity", cty.ObjectVal(t.Identity))
		}
		if t.provider != "" {
			body.SetAttributeRaw("provider", hclgen.Source(t.provider))
		}
	}
	return plan.Overlay{Files: map[string][]byte{filepath.Join(g.Root.Config.Root.Dir, importsFile): file.Bytes()}, Edits: plan.RemoveImports(removed)}
}

// withoutGaps leaves out the blocks whose numbered instances do not run from 0, since
// count would create the missing ones.
func (g *Generator) withoutGaps(resources []*resource) []*resource {
	groups := byBlock(resources)
	return slices.DeleteFunc(resources, func(r *resource) bool {
		for i, member := range groups[r.Block.To] {
			if r.key.Type() == cty.Number && !member.key.RawEquals(cty.NumberIntVal(int64(i))) {
				g.Tally.Error(r.Address, fmt.Sprintf(
					"no block was written for it, because count needs every index from 0 and %s[%d] was not imported", r.Block.To, i))
				return true
			}
		}
		return false
	})
}

// byBlock groups instances by the resource block that is written for them.
func byBlock(resources []*resource) map[string][]*resource {
	return lo.GroupBy(resources, func(r *resource) string { return r.Block.To })
}
