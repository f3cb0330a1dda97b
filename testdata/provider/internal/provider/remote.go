package provider

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

// remote is the resource faulty_remote.
type remote struct{ api *api }

type remoteState struct {
	Name  string  `tfsdk:"name"`
	Value *string `tfsdk:"value"`
	Note  *string `tfsdk:"note"`
	Label *string `tfsdk:"label"`
}

func (s remoteState) path() string { return "/objects/" + s.Name }

func (remote) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "faulty_remote"
}

func (remote) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true, PlanModifiers: replaces}, "value": optional, "note": optional, "label": optional,
	}
}

func (remote) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("name"), req, resp)
}

func (r remote) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var s remoteState
	resp.Diagnostics.Append(req.Plan.Get(ctx, &s)...)
	if !failed(&resp.Diagnostics, r.api.put(ctx, false, s.path(), apiObject{Value: s.Value, Note: s.Note})) {
		resp.State.Raw = req.Plan.Raw
	}
}

func (r remote) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var s remoteState
	resp.Diagnostics.Append(req.State.Get(ctx, &s)...)
	if r.api.fault == earlyRead {
		r.api.extra.Do(func() { _, _ = r.api.get(ctx, fmt.Sprint("/extra/", os.Getpid())) })
	}
	if r.api.fault == longerRefresh && s.Value != nil {
		_, err := r.api.get(ctx, "/extra")
		failed(&resp.Diagnostics, err)
	}
	o, err := r.api.get(ctx, s.path())
	s.Value, s.Note = o.Value, o.Note
	if r.api.fault == forgottenLabel {
		s.Label = nil
	}
	if !failed(&resp.Diagnostics, err) {
		resp.Diagnostics.Append(resp.State.Set(ctx, s)...)
	}
}

func (r remote) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var prior, planned remoteState
	resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	r.api.see(req.State.Raw.String(), req.Plan.Raw.String(), req.Config.Raw.String())
	var err error
	switch {
	case text(prior.Value) != text(planned.Value) || text(prior.Note) != text(planned.Note):
		err = r.write(ctx, planned)
	case r.api.fault == extraRead:
		r.api.extra.Do(func() { _, _ = r.api.get(ctx, "/extra") })
	case r.api.fault == fileWrite:
		err = os.WriteFile(text(planned.Label), nil, 0o600)
	}
	if err == nil {
		_, err = r.api.get(ctx, planned.path())
	}
	if !failed(&resp.Diagnostics, err) {
		resp.State.Raw = req.Plan.Raw
	}
}

func (r remote) write(ctx context.Context, s remoteState) error {
	o := apiObject{Value: s.Value, Note: s.Note, Seen: r.api.see()}
	for r.api.fault == endlessWrite {
		_ = r.api.put(context.Background(), true, s.path(), o)
		_ = r.api.put(context.Background(), false, s.path(), o)
		time.Sleep(10 * time.Millisecond)
	}
	err := r.api.put(ctx, false, s.path(), o)
	for r.api.fault == retriedWrite && err != nil && ctx.Err() == nil {
		time.Sleep(50 * time.Millisecond)
		err = r.api.put(ctx, false, s.path(), o)
	}
	return err
}

// Delete leaves the object, since the API has no such call.
func (remote) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
