package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
)

// lookup is the data source faulty_thing.
type lookup struct{ cloud *cloud }

func (lookup) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "faulty_thing"
}

func (lookup) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name":   schema.StringAttribute{Required: true},
		"id":     schema.StringAttribute{Computed: true},
		"value":  schema.StringAttribute{Computed: true},
		"region": schema.StringAttribute{Computed: true},
	}
}

func (l lookup) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var data struct {
		Name   string  `tfsdk:"name"`
		ID     *string `tfsdk:"id"`
		Value  *string `tfsdk:"value"`
		Region *string `tfsdk:"region"`
	}
	resp.Diagnostics.Append(req.Config.Get(ctx, &data)...)
	id := thingPrefix + data.Name
	l.cloud.log("lookup", id)
	found, err := l.cloud.load(id, &data)
	if err == nil && !found {
		err = fmt.Errorf("%s does not exist", id)
	}
	if !failed(&resp.Diagnostics, err) {
		resp.Diagnostics.Append(resp.State.Set(ctx, data)...)
	}
}
