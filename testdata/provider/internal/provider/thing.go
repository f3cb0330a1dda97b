package provider

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

const thingPrefix = "thing-"

// rememberedValues maps an ID to the value that only this process knows.
var rememberedValues sync.Map

// thing is the resource faulty_thing.
type thing struct {
	cloud   *cloud
	release int
}

// refuseTogether is called whatever the fault is, so that a search for the
// smallest refused set does not find the fault argument in that set.
func refuseTogether(diags *diag.Diagnostics, a, b string) {
	diags.AddAttributeError(path.Root(a), "Invalid Attribute Combination", fmt.Sprintf("Only one of %q or %q can be specified.", a, b))
}

func (*thing) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	o := decode(ctx, req.Config.Raw, &resp.Diagnostics)
	if failed(&resp.Diagnostics, o.triggerFault(ctx, "validate")) {
		return
	}
	if o.Fault != nil && !knownFault(*o.Fault) {
		resp.Diagnostics.AddAttributeError(path.Root("fault"), "Unknown fault", fmt.Sprintf("There is no fault %q.", *o.Fault))
	}
	if o.SizeGB != nil && o.SizeMB != nil {
		refuseTogether(&resp.Diagnostics, "size_gb", "size_mb")
	}
	if o.TargetID != nil && o.TargetName != nil {
		refuseTogether(&resp.Diagnostics, "target_id", "target_name")
	}
}

func (t *thing) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	o := decode(ctx, req.Config.Raw, &resp.Diagnostics)
	t.cloud.log("plan", thingPrefix+text(o.Name))
	if !failed(&resp.Diagnostics, o.triggerFault(ctx, "plan")) && o.RuleID != nil && o.RuleName != nil {
		refuseTogether(&resp.Diagnostics, "rule_id", "rule_name")
	}
}

func (t *thing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	o := decode(ctx, req.Plan.Raw, &resp.Diagnostics)
	o.ID, o.Region = new(thingPrefix+text(o.Name)), &t.cloud.region
	t.cloud.log("create", *o.ID)
	if failed(&resp.Diagnostics, o.triggerFault(ctx, "create")) {
		return
	}
	switch text(o.Fault) {
	case nilListElement:
		o.Items = expandItems(o.Items)
	case missingReplyField:
		o.Value = new(readEndpoint(createReply{}))
	case exclusiveComputed:
		o.SizeMB = cmp.Or(o.SizeMB, new(1024**cmp.Or(o.SizeGB, new(int64(1)))))
		o.SizeGB = new(*o.SizeMB / 1024)
	}
	if failed(&resp.Diagnostics, t.cloud.create(*o.ID, o.stored())) {
		return
	}
	switch text(o.Fault) {
	case missingReplyFieldStored:
		o.Value = new(readEndpoint(createReply{}))
	case inconsistentResult:
		o.Value = new(text(o.Value) + "-altered")
	}
	resp.Diagnostics.Append(o.encode(ctx, &resp.State, resp.Identity)...)
}

// stored returns what the cloud keeps of o.
func (o object) stored() object {
	if text(o.Fault) == rememberedValue {
		rememberedValues.Store(*o.ID, o.Value)
		o.Value = nil
	}
	return o
}

func (t *thing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	prior := decode(ctx, req.State.Raw, &resp.Diagnostics)
	t.cloud.log("read", text(prior.ID))
	o := prior
	if text(prior.Fault) != blindRead {
		o = object{}
		found, err := t.cloud.load(text(prior.ID), &o)
		if failed(&resp.Diagnostics, cmp.Or(err, o.triggerFault(ctx, "read"))) {
			return
		}
		if !found {
			resp.Diagnostics.Append(resp.Identity.SetAttribute(ctx, path.Root("id"), prior.ID)...)
			resp.State.RemoveResource(ctx)
			return
		}
		o.distort(prior)
	}
	resp.Diagnostics.Append(o.encode(ctx, &resp.State, resp.Identity)...)
}

// distort changes an object that was just loaded, as its fault demands.
func (o *object) distort(prior object) {
	importing := prior.Name == nil
	switch text(o.Fault) {
	case missingAction:
		o.Actions = flattenFirstAction(o.Actions)
	case perpetualDiff:
		o.Value = new(text(o.Value) + "-normalized")
	case lostValue:
		o.Value = prior.Value
	case lostZone:
		o.Zone = prior.Zone
	case rememberedValue:
		o.Value = prior.Value
		if value, ok := rememberedValues.Load(*o.ID); ok {
			o.Value = value.(*string)
		}
	case exclusive:
		both := cmp.Or(o.TargetID, o.TargetName, new("default"))
		o.TargetID, o.TargetName = prior.TargetID, prior.TargetName
		if importing {
			o.TargetID, o.TargetName = both, both
		}
	case exclusiveAtPlan:
		both := cmp.Or(o.RuleID, o.RuleName, new("default"))
		o.RuleID, o.RuleName = prior.RuleID, prior.RuleName
		if importing {
			o.RuleID, o.RuleName = both, both
		}
	}
}

func (t *thing) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	o := decode(ctx, req.Plan.Raw, &resp.Diagnostics)
	t.cloud.log("update", text(o.ID))
	if !failed(&resp.Diagnostics, o.triggerFault(ctx, "update")) && !failed(&resp.Diagnostics, t.cloud.save(*o.ID, o.stored())) {
		resp.Diagnostics.Append(o.encode(ctx, &resp.State, resp.Identity)...)
	}
}

func (t *thing) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	id := text(decode(ctx, req.State.Raw, &resp.Diagnostics).ID)
	t.cloud.log("delete", id)
	var o object
	found, err := t.cloud.load(id, &o)
	if !failed(&resp.Diagnostics, cmp.Or(err, o.triggerFault(ctx, "delete"))) && found {
		failed(&resp.Diagnostics, t.cloud.remove(id))
	}
}

func (t *thing) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id := req.ID
	if id == "" {
		resp.Diagnostics.Append(req.Identity.GetAttribute(ctx, path.Root("id"), &id)...)
	}
	t.cloud.log("import", id)
	var o object
	_, err := t.cloud.load(id, &o)
	if text(o.Fault) == wrongObject {
		id, err = t.cloud.otherThan(id)
	}
	if !failed(&resp.Diagnostics, cmp.Or(err, o.triggerFault(ctx, "import"))) {
		resp.Diagnostics.Append(object{ID: &id}.encode(ctx, &resp.State, resp.Identity)...)
	}
}

func (t *thing) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: {PriorSchema: new(thingSchema()), StateUpgrader: t.upgradeFromRelease1}}
}

func (t *thing) upgradeFromRelease1(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
	o := decode(ctx, req.State.Raw, &resp.Diagnostics)
	t.cloud.log("upgrade", text(o.ID))
	if !failed(&resp.Diagnostics, o.triggerFault(ctx, "upgrade")) {
		resp.Diagnostics.Append(resp.State.Set(ctx, o)...)
	}
}
