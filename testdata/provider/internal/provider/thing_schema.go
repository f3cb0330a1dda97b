package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// object is a thing, both in state and in the store.
type object struct {
	ID         *string   `tfsdk:"id"          json:"id"`
	Name       *string   `tfsdk:"name"        json:"name"`
	Region     *string   `tfsdk:"region"      json:"region"`
	Fault      *string   `tfsdk:"fault"       json:"fault,omitzero"`
	Delay      *string   `tfsdk:"delay"       json:"delay,omitzero"`
	Value      *string   `tfsdk:"value"       json:"value,omitzero"`
	Zone       *string   `tfsdk:"zone"        json:"zone,omitzero"`
	Secret     *string   `tfsdk:"secret"      json:"secret,omitzero"`
	Items      []*string `tfsdk:"items"       json:"items,omitzero"`
	Actions    []action  `tfsdk:"action"      json:"action,omitempty"`
	SizeGB     *int64    `tfsdk:"size_gb"     json:"size_gb,omitzero"`
	SizeMB     *int64    `tfsdk:"size_mb"     json:"size_mb,omitzero"`
	TargetID   *string   `tfsdk:"target_id"   json:"target_id,omitzero"`
	TargetName *string   `tfsdk:"target_name" json:"target_name,omitzero"`
	RuleID     *string   `tfsdk:"rule_id"     json:"rule_id,omitzero"`
	RuleName   *string   `tfsdk:"rule_name"   json:"rule_name,omitzero"`
}

type action struct {
	Type   *string `tfsdk:"type"   json:"type"`
	Target *string `tfsdk:"target" json:"target,omitzero"`
}

func text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

var (
	computed = schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}
	replaces = []planmodifier.String{stringplanmodifier.RequiresReplace()}
	optional = schema.StringAttribute{Optional: true}
)

func thingSchema() schema.Schema {
	size := schema.Int64Attribute{Optional: true, Computed: true, PlanModifiers: []planmodifier.Int64{int64planmodifier.UseStateForUnknown()}}
	return schema.Schema{
		Attributes: map[string]schema.Attribute{
			"id":          computed,
			"region":      computed,
			"name":        schema.StringAttribute{Required: true, PlanModifiers: replaces},
			"zone":        schema.StringAttribute{Optional: true, PlanModifiers: replaces},
			"secret":      schema.StringAttribute{Optional: true, Sensitive: true},
			"items":       schema.ListAttribute{Optional: true, ElementType: types.StringType},
			"fault":       optional,
			"delay":       optional,
			"value":       optional,
			"size_gb":     size,
			"size_mb":     size,
			"target_id":   optional,
			"target_name": optional,
			"rule_id":     optional,
			"rule_name":   optional,
		},
		Blocks: map[string]schema.Block{
			"action": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
				"type":   schema.StringAttribute{Required: true},
				"target": optional,
			}}},
		},
	}
}

func (*thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "faulty_thing"
}

func (t *thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = thingSchema()
	resp.Schema.Version = int64(t.release - 1)
}

func (*thing) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		"id": identityschema.StringAttribute{RequiredForImport: true},
	}
}

// decode reads a configuration, plan or state. Unknown values become null.
func decode(ctx context.Context, raw tftypes.Value, diags *diag.Diagnostics) (o object) {
	known, err := tftypes.Transform(raw, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if !v.IsKnown() {
			return tftypes.NewValue(v.Type(), nil), nil
		}
		return v, nil
	})
	if !failed(diags, err) {
		diags.Append(tfsdk.State{Raw: known, Schema: thingSchema()}.Get(ctx, &o)...)
	}
	return o
}

func (o object) encode(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity) diag.Diagnostics {
	o.Actions = append([]action{}, o.Actions...) // A list of blocks is never null.
	return append(state.Set(ctx, o), identity.SetAttribute(ctx, path.Root("id"), o.ID)...)
}
