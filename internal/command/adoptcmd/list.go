package adoptcmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/search/inventory"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// progressInterval is the least time between two lines of progress.
const progressInterval = 5 * time.Second

// list gives the objects of all the root's provider blocks. It enters in the report how much was listed, and what failed.
func list(
	ctx context.Context, a *attempt.Attempt, options inventory.Options, report *result.Inventory,
) ([]*object, []inventory.RegionFailure, error) {
	blocks, err := providerBlocks(a.Root())
	if err != nil {
		return nil, nil, err
	} else if len(blocks) == 0 {
		return nil, nil, errors.New("the root module has no provider to list objects with; add a provider block")
	}
	if err := configure(ctx, a, blocks); err != nil {
		return nil, nil, err
	}
	fail := func(block, typeName string, err error) {
		failure := result.ListingFailure{Provider: block, Type: typeName, Reason: a.Root().Secrets.Scrub(err.Error())}
		report.Failures = append(report.Failures, failure)
	}
	var listable []inventory.Block
	for i, b := range blocks {
		hasTwin := slices.ContainsFunc(blocks[:i], func(earlier *providerBlock) bool {
			return earlier.Source == b.Source && bytes.Equal(earlier.instance.Configure.Body, b.instance.Configure.Body)
		})
		if b.err != nil {
			fail(b.name, "", b.err)
		}
		if b.instance.Provider == "" || hasTwin {
			continue
		}
		client, err := a.Session.ClientOfAllTypes(ctx, b.instance)
		if err != nil {
			return nil, nil, err
		}
		defer client.Close()
		// A provider takes an unknown setting as unset, and would list another account.
		config, err := client.Schemas.ProviderConfig(b.instance.Configure)
		if err != nil || !config.IsWhollyKnown() {
			fail(b.name, "", errors.New("the provider block has a value that is known only after apply"))
			continue
		}
		b.schemas = client.Schemas.Resources
		listable = append(listable, inventory.Block{
			Name: b.name, Provider: b.instance.Provider, Client: client, Schemas: client.Schemas,
			Reconfigure: func(ctx context.Context, settings map[string]cty.Value) (cloud.Provider, func(), error) {
				return clientWith(ctx, a, b.instance, client.Schemas, lo.Assign(config.AsValueMap(), settings))
			},
		})
	}

	if len(listable) == 0 && len(report.Failures) > 0 {
		return nil, nil, fmt.Errorf("nothing could be listed through %s: %s", report.Failures[0].Provider, report.Failures[0].Reason)
	}
	a.Clock.Stage("list")
	options.Progress = progress(a)
	found, err := inventory.List(ctx, listable, options)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range found.Failures {
		fail(f.Block, f.Type, f.Err)
	}
	for _, c := range found.Coverage {
		report.Providers = append(report.Providers, result.ListedProvider{
			Name: c.Block, Types: c.Types, Listed: len(c.Listed), Partly: len(c.Partly), Unrecognized: c.Unrecognized,
		})
		for _, gap := range c.Gaps {
			report.Gaps = append(report.Gaps, result.ListingGap(gap))
		}
	}
	// A type that one block has as a child is not named again for a block that found no parent.
	slices.SortStableFunc(report.Gaps, func(a, b result.ListingGap) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(b.Parent, a.Parent))
	})
	report.Gaps = lo.UniqBy(report.Gaps, func(gap result.ListingGap) string { return gap.Type })
	if len(found.Objects)+len(found.Failures) == 0 &&
		lo.EveryBy(found.Coverage, func(c inventory.Coverage) bool { return len(c.Listed)+len(c.Partly) == 0 }) {
		return nil, nil, errors.New("this root's providers can list none of " +
			lo.Ternary(len(options.Types) > 0, "the resource types that were asked for", "their resource types") +
			"; write an import block for each object, and run `tfroundtrip generate`")
	}
	objects, err := newObjects(found.Objects, blocks)
	return objects, found.RegionFailures, err
}

// clientWith gives a client of a provider with other settings, and a function that closes it.
func clientWith(
	ctx context.Context, a *attempt.Attempt, instance protocol.Instance, schemas *protocol.Schemas,
	settings map[string]cty.Value,
) (_ cloud.Provider, _ func(), err error) {
	if instance.Configure, err = schemas.WithProviderConfig(instance.Configure, cty.ObjectVal(settings)); err != nil {
		return nil, nil, err
	}
	client, err := a.Session.ClientOfAllTypes(ctx, instance)
	if err != nil {
		return nil, nil, err
	}
	return client, client.Close, nil
}

func progress(a *attempt.Attempt) func(inventory.Progress) {
	last := time.Now()
	return func(p inventory.Progress) {
		if time.Since(last) >= progressInterval {
			last = time.Now()
			a.Progress.Log(a.Spec.Label, fmt.Sprintf("listing: %d objects after %d of %d steps", p.Objects, p.Done, p.Total))
		}
	}
}
