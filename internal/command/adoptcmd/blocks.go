package adoptcmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// providerBlock is one configuration of a provider in the root module.
type providerBlock struct {
	tfstate.ProviderConfig
	// name is, for example, "aws" or "aws.eu".
	name string
	// instance is the provider as the engine has configured it, unless err says why there is none.
	instance protocol.Instance
	err      error
	// schemas are those of all its resource types, once it has been listed.
	schemas map[string]*tfjson.SchemaBlock
}

// providerBlocks lists the root's provider blocks, each default one before those with an alias.
// A provider that has no block counts as having an empty one.
func providerBlocks(root *plan.Root) (blocks []*providerBlock, _ error) {
	requirements, err := root.Config.Requirements(root.RegistryHost)
	for _, r := range requirements {
		name, inRoot := root.Config.Root.ProviderName(r.Source, root.RegistryHost)
		if !inRoot || tfconfig.IsOffline(r.Source) {
			continue
		}
		written := lo.Filter(root.Config.Root.ProviderBlocks, func(b tfconfig.ProviderBlock, _ int) bool {
			return b.Name == name
		})
		if len(written) == 0 {
			written = []tfconfig.ProviderBlock{{}}
		}
		for _, b := range written {
			block := &providerBlock{ProviderConfig: tfstate.ProviderConfig{Source: r.Source, Alias: aliasOf(b)}}
			block.name = strings.TrimSuffix(name+"."+block.Alias, ".")
			if b.Arguments["for_each"] != nil {
				block.err = errors.New("adopt cannot list through a provider block that has for_each")
			}
			blocks = append(blocks, block)
		}
	}
	slices.SortStableFunc(blocks, func(a, b *providerBlock) int { return cmp.Compare(a.name, b.name) })
	// An override file repeats a block.
	return lo.UniqBy(blocks, func(b *providerBlock) string { return b.name }), err
}

func aliasOf(block tfconfig.ProviderBlock) string {
	if alias := block.Arguments["alias"]; alias != nil {
		if value, _ := alias.Expr.Value(nil); value.IsKnown() && !value.IsNull() && value.Type() == cty.String {
			return value.AsString()
		}
	}
	return ""
}

// configure has the engine evaluate each block and configure its provider. The engine does that only for a
// block that a resource uses, so the private state gets one made-up object for each. The plan does not
// refresh, so the object never reaches the cloud. The call that carries it tells which block is which.
func configure(ctx context.Context, a *attempt.Attempt, blocks []*providerBlock) error {
	if err := a.StartProviders(ctx); err != nil {
		return err
	} else if !a.Session.IsHosted() {
		return errors.New("listing objects needs the provider host")
	}
	request := plan.Request{State: a.State, NoRefresh: true}
	request.Edits = plan.RemoveImports(a.Session.Config.Root.Imports)
	markers := map[*providerBlock]string{}
	for i, b := range blocks {
		typeName, attribute, err := simplestType(ctx, a, b.Source)
		if err != nil {
			return err
		} else if b.err == nil && typeName != "" {
			markers[b] = fmt.Sprintf("tfroundtrip_block_%d_", i)
			object := tfstate.NewObject(b.ProviderConfig, typeName, markers[b], map[string]string{attribute: markers[b]})
			request.State, request.Targets = request.State.With(object), append(request.Targets, object.Address())
		}
	}
	if verify.HasPendingMoves(a.Session.Config, a.State) {
		// The engine refuses targets that leave a move out.
		request.Targets = nil
	}
	if err := restartWith(ctx, a, request.State); err != nil {
		return err
	}
	a.Session.KeepCalls(protocol.UpgradeResourceState)
	run, err := a.Root().Plan(ctx, request)
	instances := a.Session.TakeCalls()
	a.Session.KeepCalls()
	for b, marker := range markers {
		var found bool
		b.instance, found = lo.Find(instances, func(instance protocol.Instance) bool {
			return slices.ContainsFunc(instance.Calls, func(call protocol.Exchange) bool {
				return bytes.Contains(call.Body, []byte(marker))
			})
		})
		if !found && err == nil {
			b.err = fmt.Errorf("the provider could not be configured: %w", planFailure(ctx, a, run))
		}
	}
	return err
}

// restartWith starts the providers again. The host then serves the types of the copy's files and of a state.
func restartWith(ctx context.Context, a *attempt.Attempt, state *tfstate.State) error {
	own := a.State
	defer func() { a.State = own }()
	a.State = state
	a.Session.Stop()
	return a.StartProviders(ctx)
}

// simplestType chooses the provider's smallest resource type that has a string attribute, and names that
// attribute. It gives no type for a provider that has only data sources.
func simplestType(ctx context.Context, a *attempt.Attempt, source tfaddr.Provider) (typeName, attribute string, _ error) {
	client, err := a.Session.ClientOfAllTypes(ctx, protocol.Instance{Provider: tfconfig.Name(source)})
	if err != nil {
		return "", "", err
	}
	defer client.Close()
	schemas := client.Schemas.Resources
	size := func(schema *tfjson.SchemaBlock) int { return len(schema.Attributes) + len(schema.NestedBlocks) }
	for _, typeName := range slices.SortedFunc(maps.Keys(schemas), func(a, b string) int {
		return cmp.Or(cmp.Compare(size(schemas[a]), size(schemas[b])), cmp.Compare(a, b))
	}) {
		for _, name := range slices.Sorted(maps.Keys(schemas[typeName].Attributes)) {
			if schemas[typeName].Attributes[name].AttributeType == cty.String {
				return typeName, name, nil
			}
		}
	}
	return "", "", nil
}
