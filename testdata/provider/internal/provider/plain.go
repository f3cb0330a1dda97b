package provider

import (
	"context"
	"maps"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// plain is a resource type with a name, some settings, no faults and no importer.
type plain struct {
	cloud    *cloud
	kind     string
	settings map[string]schema.Attribute
}

// importable gives a plain resource type an importer.
type importable struct{ *plain }

func (r importable) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	r.cloud.log("import", req.ID)
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

func evolvingSettings(release int) map[string]schema.Attribute {
	if release == 1 {
		return map[string]schema.Attribute{"legacy": optional, "label": optional, "port": optional, "owner": optional}
	}
	return map[string]schema.Attribute{
		"label": schema.StringAttribute{Optional: true, DeprecationMessage: "Use name."},
		"port":  schema.Int64Attribute{Optional: true},
		"owner": schema.StringAttribute{Required: true},
	}
}

func (r *plain) attributes() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{
		"id":   computed,
		"name": schema.StringAttribute{Required: true, PlanModifiers: replaces},
	}
	maps.Copy(attributes, r.settings)
	return attributes
}

func (r *plain) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "faulty_" + r.kind
}

func (r *plain) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = r.attributes()
}

// fields returns the stored form of a state, in which every value is a string.
func (r *plain) fields(ctx context.Context, state tfsdk.State, diags *diag.Diagnostics) map[string]string {
	fields := map[string]string{"region": r.cloud.region}
	for name := range r.attributes() {
		var value attr.Value
		diags.Append(state.GetAttribute(ctx, path.Root(name), &value)...)
		if value == nil || value.IsNull() {
			continue
		}
		fields[name] = value.String()
		if s, ok := value.(types.String); ok {
			fields[name] = s.ValueString()
		}
	}
	return fields
}

func (r *plain) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	fields := r.fields(ctx, resp.State, &resp.Diagnostics)
	fields["id"] = r.kind + "-" + fields["name"]
	r.cloud.log("create", fields["id"])
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), fields["id"])...)
	if failed(&resp.Diagnostics, r.cloud.create(fields["id"], fields)) {
		resp.State.RemoveResource(ctx)
	}
}

func (r *plain) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	id := r.fields(ctx, req.State, &resp.Diagnostics)["id"]
	r.cloud.log("read", id)
	var fields map[string]*string
	found, err := r.cloud.load(id, &fields)
	if failed(&resp.Diagnostics, err) {
		return
	}
	if !found {
		resp.State.RemoveResource(ctx)
		return
	}
	for name, attribute := range r.attributes() {
		var value any = fields[name]
		if attribute.GetType().Equal(types.Int64Type) {
			value = types.Int64Null()
			if n, err := strconv.ParseInt(text(fields[name]), 10, 64); err == nil {
				value = n
			}
		}
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), value)...)
	}
}

func (r *plain) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
	fields := r.fields(ctx, resp.State, &resp.Diagnostics)
	r.cloud.log("update", fields["id"])
	failed(&resp.Diagnostics, r.cloud.save(fields["id"], fields))
}

func (r *plain) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	id := r.fields(ctx, req.State, &resp.Diagnostics)["id"]
	r.cloud.log("delete", id)
	failed(&resp.Diagnostics, r.cloud.remove(id))
}
