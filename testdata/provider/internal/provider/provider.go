// Package provider implements the faulty provider.
package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type faulty struct {
	release    int
	configured atomic.Bool
	cloud      cloud
	api        api
}

// New returns the given release of the provider.
func New(release int) func() provider.Provider {
	return func() provider.Provider { return &faulty{release: release} }
}

func (p *faulty) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "faulty"
	resp.Version = fmt.Sprintf("%d.0.0", p.release)
}

func (*faulty) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"store":      schema.StringAttribute{Required: true},
		"region":     schema.StringAttribute{Optional: true},
		"log_calls":  schema.BoolAttribute{Optional: true},
		"token":      schema.StringAttribute{Optional: true, Sensitive: true},
		"token_file": schema.StringAttribute{Optional: true},
		"port":       schema.Int64Attribute{Optional: true},
		"api_fault":  schema.StringAttribute{Optional: true},
	}
}

func (p *faulty) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if p.configured.Swap(true) {
		resp.Diagnostics.AddError("Configured twice", "One provider process takes one configuration, once.")
		return
	}
	var config struct {
		Store     types.String `tfsdk:"store"`
		Region    types.String `tfsdk:"region"`
		LogCalls  types.Bool   `tfsdk:"log_calls"`
		Token     types.String `tfsdk:"token"`
		TokenFile types.String `tfsdk:"token_file"`
		Port      types.Int64  `tfsdk:"port"`
		APIFault  types.String `tfsdk:"api_fault"`
	}
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	p.cloud = cloud{
		dir:      config.Store.ValueString(),
		region:   cmp.Or(config.Region.ValueString(), "local"),
		logCalls: config.LogCalls.ValueBool(),
	}
	p.api.configure(config.Token.ValueString(), config.TokenFile.ValueString(), config.Port.ValueInt64(), config.APIFault.ValueString())
	p.cloud.log("configure", "-")
}

func (p *faulty) Resources(context.Context) []func() resource.Resource {
	return append(slices.Concat(hardToAudit(&p.cloud), plantedTypes(&p.cloud)),
		func() resource.Resource { return &thing{cloud: &p.cloud, release: p.release} },
		func() resource.Resource { return remote{&p.api} },
		func() resource.Resource { return described{} },
		func() resource.Resource { return &plain{cloud: &p.cloud, kind: "unimportable"} },
		func() resource.Resource {
			return importable{&plain{cloud: &p.cloud, kind: "evolving", settings: evolvingSettings(p.release)}}
		},
		func() resource.Resource {
			r := &plain{cloud: &p.cloud, kind: "once_importable"}
			if p.release == 1 {
				return importable{r}
			}
			return r
		},
	)
}

func (p *faulty) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return lookup{&p.cloud} }}
}

func (p *faulty) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return token{&p.cloud} }}
}

func (*faulty) Functions(context.Context) []func() function.Function {
	return []func() function.Function{func() function.Function { return shout{} }}
}
