package inventory

import (
	"context"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// maxReconfigured bounds the regions that are asked at once, where each takes a provider process.
const maxReconfigured = 4

// takesRegionInCalls reports whether the block's own provider process can ask other regions.
func (w *walk) takesRegionInCalls() bool { return w.takesRegion(w.knowledge.OwnersSource) }

func (w *walk) takesRegion(source string) bool {
	return lo.HasKey(lo.FromPtr(w.schemas.DataSources[source]).Attributes, w.knowledge.Regions.Argument)
}

// clientIn gives a client that reaches another region with the block's settings, and a function that closes it.
func (w *walk) clientIn(ctx context.Context, region string) (cloud.Provider, func(), error) {
	setting := map[string]cty.Value{w.knowledge.Regions.Argument: cty.StringVal(region)}
	if !w.takesRegionInCalls() {
		return w.block.Reconfigure(ctx, setting)
	}
	suffix := w.knowledge.Regions.ImportSeparator + region
	return regionClient{w.block.Client, w.takesRegion, setting, suffix}, func() {}, nil
}

// regionClient names a region in the calls that find owners: those for data sources, and imports by ID.
type regionClient struct {
	cloud.Provider
	takesRegion  func(source string) bool
	setting      map[string]cty.Value
	importSuffix string
}

func (c regionClient) ReadDataSource(
	ctx context.Context, source string, arguments map[string]cty.Value,
) (cty.Value, error) {
	if c.takesRegion(source) {
		arguments = lo.Assign(arguments, c.setting)
	}
	return c.Provider.ReadDataSource(ctx, source, arguments)
}

func (c regionClient) Import(ctx context.Context, typeName, id string) ([]protocol.Object, error) {
	return c.Provider.Import(ctx, typeName, id+c.importSuffix)
}
