package provider

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Planted lists the regressions of this build, as README.md describes. If it is empty,
// the provider lacks the types of this file.
var Planted string

// planted is a plain resource type that has the regressions of the build.
type planted struct{ *plain }

type importablePlanted struct{ planted }

// has reports whether the build has a regression in an argument, or in the whole type if that is "".
func (r planted) has(argument, effect string) bool {
	return slices.Contains(strings.Split(Planted, "+"), strings.TrimSuffix(r.kind+"."+argument, ".")+":"+effect)
}

func plantedTypes(c *cloud) (all []func() resource.Resource) {
	for _, kind := range []string{"account", "policy", "queue"} {
		r := planted{&plain{cloud: c, kind: kind, settings: map[string]schema.Attribute{}}}
		for _, name := range []string{"owner", "description", "note", "scope"} {
			if !r.has(name, "removed") {
				r.settings[name] = r.attribute(name)
			}
		}
		switch {
		case Planted == "" || r.has("", "removed"):
		case kind == "queue" || r.has("", "no-importer"):
			all = append(all, func() resource.Resource { return r })
		default:
			all = append(all, func() resource.Resource { return importablePlanted{r} })
		}
	}
	return all
}

func (r planted) attribute(name string) schema.StringAttribute {
	required := name == "owner" || r.has(name, "required")
	a := schema.StringAttribute{Required: required, Optional: !required}
	if name == "scope" || r.has(name, "replaces") {
		a.PlanModifiers = replaces
	}
	if r.has(name, "default") {
		a.Computed, a.Default = true, stringdefault.StaticString("global")
	} else if name == "scope" {
		a.Computed, a.Default = true, stringdefault.StaticString("local")
	}
	return a
}

// set lists the arguments that have a value and a regression.
func (r planted) set(fields map[string]string, effect string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool { return !r.has(name, effect) })
}

func (r planted) Schema(ctx context.Context, req resource.SchemaRequest, resp *resource.SchemaResponse) {
	r.plain.Schema(ctx, req, resp)
	if r.has("", "no-upgrader") {
		resp.Schema.Version = 1
	}
}

func (r planted) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest,
	resp *resource.ValidateConfigResponse) {
	for name := range r.settings {
		var value types.String
		resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root(name), &value)...)
		if !value.IsNull() && r.has(name, "invalid") {
			resp.Diagnostics.AddAttributeError(path.Root(name), "Invalid value", "No value is good enough.")
		}
	}
}

func (r planted) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	fields := r.fields(ctx, resp.State, &resp.Diagnostics)
	if len(r.set(fields, "create-panics")) > 0 {
		panic("a planted crash in create")
	} else if len(r.set(fields, "create-fails")) > 0 {
		failed(&resp.Diagnostics, errors.New("400 Bad Request"))
		resp.State.RemoveResource(ctx)
		return
	}
	r.plain.Create(ctx, req, resp)
	if !resp.Diagnostics.HasError() {
		r.forget(r.fields(ctx, resp.State, &resp.Diagnostics), "not-created")
	}
}

func (r planted) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.plain.Update(ctx, req, resp)
	r.forget(r.fields(ctx, resp.State, &resp.Diagnostics), "not-updated")
}

// forget stores an object again, without the arguments that have a regression.
func (r planted) forget(fields map[string]string, effect string) {
	maps.DeleteFunc(fields, func(name, _ string) bool { return r.has(name, effect) })
	if err := r.cloud.save(fields["id"], fields); err != nil {
		panic(err)
	}
}

func (r planted) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if r.plain.Read(ctx, req, resp); resp.State.Raw.IsNull() {
		return
	}
	fields := r.fields(ctx, resp.State, &resp.Diagnostics)
	if len(r.set(fields, "read-panics")) > 0 {
		panic("a planted crash in read")
	}
	for name := range r.settings {
		// The policy's note is a fault that all builds have.
		if r.kind == "policy" && name == "note" || r.has(name, "not-read") {
			var value types.String
			resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root(name), &value)...)
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), value)...)
		}
	}
}

func (r planted) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if r.has("", "delete-fails") {
		failed(&resp.Diagnostics, errors.New("403 Forbidden"))
		return
	}
	r.plain.Delete(ctx, req, resp)
}

func (r importablePlanted) ImportState(ctx context.Context, req resource.ImportStateRequest,
	resp *resource.ImportStateResponse) {
	if r.has("", "import-fails") {
		failed(&resp.Diagnostics, errors.New("the importer is broken"))
		return
	}
	importable{r.plain}.ImportState(ctx, req, resp)
}
