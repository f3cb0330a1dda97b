package provider

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

// hardToAudit gives the types whose import ID is not their id, one that expires, and one that refuses an empty block.
func hardToAudit(c *cloud) []func() resource.Resource {
	keyed := func(kind, separator, refusal string) func() resource.Resource {
		settings := map[string]schema.Attribute{"shelf": schema.StringAttribute{Required: true}}
		return func() resource.Resource {
			return entry{&plain{cloud: c, kind: kind, settings: settings}, separator, refusal}
		}
	}
	return []func() resource.Resource{
		keyed("entry", "@", "the ID must have the form <shelf>@<name>"),
		keyed("terse_entry", "|", "bad ID"),
		keyed("broken_entry", "", "missing entry path"),
		func() resource.Resource { return expiring{&plain{cloud: c, kind: "expiring"}} },
		func() resource.Resource { return limited{importable{&plain{cloud: c, kind: "limited"}}} },
	}
}

// entry is imported by its shelf and its name. With no separator, no ID imports it.
type entry struct {
	*plain
	separator, refusal string
}

func (r entry) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	_, name, found := strings.Cut(req.ID, r.separator)
	if !found || r.separator == "" {
		resp.Diagnostics.AddError("Invalid import ID", r.refusal)
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), r.kind+"-"+name)...)
}

// expiring is gone by the time that it is imported, as a token with a short life is.
type expiring struct{ *plain }

func (r expiring) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if strings.HasPrefix(req.ID, r.kind+"-") {
		failed(&resp.Diagnostics, r.cloud.remove(req.ID))
	}
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

// limited has a block of optional arguments, which it refuses to create empty.
type limited struct{ importable }

type limitedObject struct {
	ID     *string `tfsdk:"id"`
	Name   *string `tfsdk:"name"`
	Region string  `tfsdk:"-"`
	Limits *struct {
		CPU    *string `tfsdk:"cpu"`
		Memory *string `tfsdk:"memory"`
	} `tfsdk:"limits"`
}

func (r limited) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = r.attributes()
	resp.Schema.Blocks = map[string]schema.Block{
		"limits": schema.SingleNestedBlock{Attributes: map[string]schema.Attribute{"cpu": optional, "memory": optional}},
	}
}

func (r limited) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var o limitedObject
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), "")...)
	resp.Diagnostics.Append(resp.State.Get(ctx, &o)...)
	id := r.kind + "-" + text(o.Name)
	o.ID, o.Region = &id, r.cloud.region
	err := errors.New("expected a map, got <nil>")
	if o.Limits == nil || o.Limits.CPU != nil || o.Limits.Memory != nil {
		err = r.cloud.create(id, o)
	}
	if failed(&resp.Diagnostics, err) {
		resp.State.RemoveResource(ctx)
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, o)...)
}

func (r limited) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var o limitedObject
	found, err := r.cloud.load(r.fields(ctx, req.State, &resp.Diagnostics)["id"], &o)
	if found {
		resp.Diagnostics.Append(resp.State.Set(ctx, o)...)
	} else if !failed(&resp.Diagnostics, err) {
		resp.State.RemoveResource(ctx)
	}
}

func (r limited) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var o limitedObject
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.Get(ctx, &o)...)
	o.Region = r.cloud.region
	failed(&resp.Diagnostics, r.cloud.save(text(o.ID), o))
}
