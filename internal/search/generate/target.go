package generate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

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
	// importedAs is its address in the first plan. The engine imports no instance
	// with a key unless it has a resource block, so such a one gets a name of its own.
	importedAs string
}

// Missing lists the import blocks whose targets have no resource block.
func Missing(root *plan.Root) ([]tfconfig.Import, error) {
	var missing []tfconfig.Import
	var errs []error
	for _, block := range root.Config.Root.Imports {
		switch {
		case block.To == "" || root.Config.Resource(block.To) != nil:
		case strings.HasPrefix(block.To, "module."):
			errs = append(errs, errorAt(root, block, "is in a module, and generate writes only resources of the root module. "+
				`Import it to an address without "module.", and move the generated block into the module afterwards`))
		default:
			missing = append(missing, block)
		}
	}
	return missing, errors.Join(errs...)
}

func errorAt(root *plan.Root, block tfconfig.Import, text string) error {
	at := root.Location(block.Range)
	return fmt.Errorf("%s:%d: %s %s", at.File, at.Line, block.To, text)
}

// targets lists the instances that the blocks import.
func (g *Generator) targets(ctx context.Context, blocks []tfconfig.Import) ([]target, error) {
	var targets []target
	for _, block := range blocks {
		if block.Instance == block.To {
			targets = append(targets, target{ImportInstance: verify.ImportInstance{Block: block, Address: block.To, ID: block.ID}, importedAs: block.To})
		} else {
			g.keyed = append(g.keyed, block)
		}
	}
	instances, err := verify.ExpandImports(ctx, g.Root, g.State, g.keyed)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(instances, func(a, b verify.ImportInstance) int { return address.Compare(a.Address, b.Address) })
	for i, instance := range instances {
		parsed, ok := address.Parse(instance.Address)
		if !ok || len(parsed) != 2 || instance.ID == "" && instance.Identity == nil {
			return nil, errorAt(g.Root, instance.Block, "has an import block whose `to` or `id` is not known until apply")
		}
		targets = append(targets, target{ImportInstance: instance, key: parsed[1].Key, importedAs: fmt.Sprintf("%s.tfroundtrip_instance_%d", parsed[0].Name, i)})
	}
	first := map[string]target{}
	g.instances = map[string]int{}
	for _, t := range targets {
		if g.instances[t.Block.To]++; g.instances[t.Block.To] == 1 {
			first[t.Block.To] = t
		} else if other := first[t.Block.To]; t.key.Type() != other.key.Type() || t.Block.Provider != other.Block.Provider {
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
		if t.Block.Provider != "" {
			body.SetAttributeRaw("provider", hclgen.Source(t.Block.Provider))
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
	groups := map[string][]*resource{}
	for _, r := range resources {
		groups[r.Block.To] = append(groups[r.Block.To], r)
	}
	return groups
}
