package verify

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/overlap"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// overlapHelp says what mends an overlap. Blocks to copy follow its first line.
func overlapHelp(f *result.Finding, o overlap.Overlap, otherRoot string) string {
	help, blocks := remedy(f.Resource, o, otherRoot)
	if o.Doubt != "" {
		help = "If it does concern the imported object: " + strings.ToLower(help[:1]) + help[1:]
	}
	switch {
	case o.Doubt != "" && otherRoot != "":
		help += " If you know that it does not, keep this report as JSON and give it to --baseline."
	case o.Doubt != "":
		help += " If you know that it does not, put only the `expect` block below in scenario.hcl."
		blocks = strings.TrimSpace(blocks + "\n\n" + expectBlock(f.Kind, f.Resource, f.Paths, "It is another object."))
	case otherRoot != "" && f.Severity == result.Error:
		help = "Do not apply " + otherRoot + " as it is. " + help
	}
	return strings.TrimSpace(help + "\n" + blocks)
}

func remedy(addr string, o overlap.Overlap, otherRoot string) (help, blocks string) {
	other, action, arguments := o.Other.Address, o.Other.Delta.Action, strings.Join(o.Arguments, ", ")
	if action == plan.Delete {
		blocks = removedBlocks(o.Other)
	}
	switch {
	case o.Other.Deposed:
		return "That is a deposed object, which an earlier replacement left to be destroyed. " +
			"Take it out of the state before you import.", ""
	case o.Relation == overlap.Holder:
		return fmt.Sprintf("Let only one resource manage it. "+
			"Either take %s out of %s, or put the object there and drop the import. "+
			"If the argument must stay, list the object in it as it is now.", arguments, other), ""
	case o.Relation == overlap.Part && action == plan.Delete:
		return "To keep that part, drop " + other + " from the state without destroying it.", blocks
	case o.Relation == overlap.Part:
		return fmt.Sprintf("Let only one resource manage that part. Either set it in %[1]s and drop %[2]s, "+
			"or, if %[3]s is optional, take that out of %[1]s.", addr, other, arguments), ""
	case o.Other.Imported && o.Relation == overlap.Same:
		return "Keep one of the two resources, or correct an import ID.", ""
	case !o.Harms && o.Other.Forgets():
		return "This does no harm: only the new address will manage the object.", ""
	case action == plan.Create:
		return "Delete " + other + " from the configuration, or correct the arguments that say which object it is for.", ""
	case action == plan.Replace && o.Relation != overlap.Same:
		return "Undo the change that replaces " + other +
			". If you do mean to replace it, drop the import and let the apply create the object anew.", ""
	case action == plan.Update && o.Relation != overlap.Same:
		return "Take the change of " + other + " out of this plan, and let only one resource manage the object.", ""
	case otherRoot != "":
		return "To hand the object over, drop it from " + otherRoot +
			" with a `removed` block that has `destroy = false`.", blocks
	case o.Relation == overlap.Same && strings.HasPrefix(localAddress(addr), o.Other.Type()+"."):
		return fmt.Sprintf("To rename it, replace the import block with a `moved` block from %s to %s. "+
			"Otherwise drop the other address with a `removed` block that has `destroy = false`.", other, addr), blocks
	case action == plan.Delete:
		return "Add this to the root module, so that the apply drops " + other +
			" from the state without destroying it.", blocks
	}
	return "Delete the block of " + other + ", and add a `removed` block for it that has `destroy = false`.", ""
}

func localAddress(addr string) string {
	_, local := address.Split(addr)
	return local
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// removedBlocks makes the plan forget a resource that it would destroy. A removed block takes only a whole
// resource whose block is gone, so an instance of a block that stays is first moved to an address of its own.
func removedBlocks(o *overlap.Object) string {
	const removed = "removed {\n  from = %s\n  lifecycle {\n    destroy = false\n  }\n}"
	if o.Reason == tfjson.ActionReasonDeleteBecauseNoResourceConfig ||
		o.Address == address.Config(o.Address) && o.Reason == "" {
		return fmt.Sprintf(removed, address.Config(o.Address))
	}
	name := strings.NewReplacer("module.", "", o.Type()+".", "").Replace(o.Address)
	free := o.Type() + ".old_" + strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
	return fmt.Sprintf("moved {\n  from = %s\n  to   = %s\n}\n"+removed, o.Address, free, free)
}

func expectBlock(kind result.Kind, resource string, paths []string, reason string) string {
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("expect", []string{string(kind)}).Body()
	body.SetAttributeValue("resource", cty.StringVal(resource))
	if len(paths) > 0 {
		body.SetAttributeValue("paths", cty.TupleVal(lo.Map(paths, func(path string, _ int) cty.Value {
			return cty.StringVal(path)
		})))
	}
	body.SetAttributeValue("reason", cty.StringVal(reason))
	return strings.TrimSpace(string(file.Bytes()))
}
