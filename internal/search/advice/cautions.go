package advice

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// cautions say what a confirmed edit gives up, and whom else it concerns.
func (r *round) cautions(tr *trial) []string {
	var cautions []string
	if loss := r.describeLoss(tr); loss != "" {
		cautions = append(cautions, loss+".")
		if r.occasion == pendingImports {
			cautions = append(cautions, "If you want that, import first with this edit, then undo it and apply the change on purpose.")
		}
	}
	if len(tr.creates) > 0 {
		cautions = append(cautions, describeCreates(tr)+".")
	}
	if r.occasion == repeatedImports && len(tr.changes()) > 0 {
		cautions = append(cautions, "The edit suits the imported state only. With the state that an apply wrote, it may plan a change.")
	}
	for _, s := range tr.steps() {
		for _, c := range where(s.options[0], func(c origin.Change) bool { return c.Owner == origin.InLocalModule && r.occasion != providerUpgrade }) {
			cautions = append(cautions, "The module has no input for "+s.path+" ("+r.place(c)+").")
		}
	}
	return slices.Compact(append(cautions, r.reachCautions(tr)...))
}

// maxNamed keeps the resources of a large module from filling a sentence.
const maxNamed = 5

func describeCreates(tr *trial) string {
	if len(tr.creates) == 0 {
		return ""
	}
	names := slices.Clone(tr.creates)
	if more := len(names) - maxNamed; more > 0 {
		names = append(names[:maxNamed], fmt.Sprintf("%d more", more))
	}
	return "The same input gives a value to " + list(names) + ", which the plan creates"
}

// describeLoss names what the user wrote and an edit replaces or removes.
func (r *round) describeLoss(tr *trial) string {
	var lost, references []string
	secret := r.showsSecret(tr)
	for _, c := range where(tr.changes(), func(c origin.Change) bool { return c.Overrides && !c.Renames() }) {
		text := "the value of " + c.Name
		if old := quote(c.Reference, c.Old, ""); old != "" && !secret && !r.Root.Secrets.In(old) {
			text = c.Name + " = " + old
		}
		if !slices.Contains(lost, text) {
			lost = append(lost, text)
		}
		if c.Reference != "" && !c.Removes() && c.Text == "" {
			references = append(references, c.Name)
		}
	}
	switch {
	case len(lost) == 0:
		return ""
	case len(references) > 0:
		return "This gives up " + list(lost) + ", which the configuration asks for, and puts a literal in the place of a reference in " + list(references)
	}
	return "This gives up " + list(lost) + ", which the configuration asks for"
}

func (r *round) ignoreCautions(tr *trial) []string {
	hides := "This hides any later change of " + tr.ignoredPaths() + ", in the configuration or outside Terraform, in every instance of the block."
	return append([]string{hides}, r.reachCautions(tr)...)
}

func (r *round) reachCautions(tr *trial) []string {
	reason := r.whyNotWritten(tr)
	if reason == "" || r.occasion != pendingImports && origin.Option(tr.changes()).Owner() != origin.InLocalModule {
		return nil
	}
	return []string{reason + "."}
}

// whyNotWritten says why --fix leaves a trial's edit to the user, or gives "".
func (r *round) whyNotWritten(tr *trial) string {
	root := r.sources.userPath(r.Root.Config.Root.Dir)
	for _, c := range tr.changes() {
		switch {
		case r.isUnitInput(c):
			return "Terragrunt may take this input from an included file or a dependency, so --fix does not write it"
		case c.Owner == origin.Outside:
			return fmt.Sprintf("The value of var.%s is not in a .tfvars file in native syntax, so --fix cannot write it", c.Variable)
		case c.Owner != origin.InRoot:
			return "This edits " + r.place(c) + " in a child module, which other root modules may call. Their plans were not checked, and --fix never writes it"
		case filepath.Dir(r.sources.userPath(c.File.Path)) != root || isDownloaded(r.sources.userPath(c.File.Path)):
			return r.place(c) + " is not in the root module's own folder, so other root modules may use it. Their plans were not checked, and --fix never writes it"
		case r.last != nil && r.last.run.Failed && !c.Range.Overlaps(tr.target.block.Syntax.Range()):
			return "The plan still fails elsewhere, so it may not show all that " + r.place(c) + " gives a value to. Until it succeeds, --fix does not write this"
		}
	}
	if r.showsSecret(tr) {
		return "The edit touches a sensitive value, so --fix never writes it"
	}
	return ""
}

// help says what to do. It blames the provider only where there is evidence.
func (r *round) help(t *target, advice result.Advice) string {
	const report = "Try a newer provider release, and report it to the provider's maintainers if it is still there."
	switch unread := t.unreadArguments(); {
	case t.setting != nil && r.occasion == pendingImports:
		return "Choose one: let the apply make that change, make it on the live object first, or import through a provider configuration without " +
			t.setting.name + "."
	case r.occasion == repeatedImports:
		return "The configuration describes this object, so the provider's import is at fault. " + report
	case r.occasion == providerUpgrade && advice.Found:
		return "Make the edit below together with the upgrade."
	case r.occasion == providerUpgrade:
		return ""
	case advice.Class == result.Fills:
		return "Make the edit below."
	case advice.Class == result.Overrides:
		return "Decide which is right, the configuration or the live object. If the live object is, make the edit below."
	case advice.Found:
		return "Make the edit that is advised for the resource that it refers to."
	case len(unread) > 0:
		return "Decide whether this change may be applied. Import leaves " + list(unread) + " null, and no configuration that was tried gets round that. " + report
	}
	return "Decide whether this change may be applied; if not, see the advice."
}

// unreadArguments lists the arguments that import leaves null, although no configuration
// can: they are required, or the provider fills in a default. That is the provider's fault.
func (t *target) unreadArguments() []string {
	if t.screened == nil || t.stopped != nil || len(t.screened.hits()) > 0 {
		return nil
	}
	var paths []string
	for _, c := range t.delta.Causes() {
		if len(c.Path) != 1 || c.Unknown || t.delta.Action == plan.Replace && !c.ForcesReplacement || t.importedValue(c.Path) != nil {
			continue
		}
		name := c.Path[0].Name
		if schema := t.search.draft.schema.Attributes[name]; schema != nil && (schema.Required || !schema.Computed && !t.search.draft.isWritten(name)) {
			paths = append(paths, name)
		}
	}
	return paths
}

// importedValue gives the value at a path before the change, or nil.
func (t *target) importedValue(path diff.Path) any {
	value := t.change.Change.Before
	for _, step := range path {
		object, _ := value.(values)
		list, _ := value.([]any)
		if value = object[step.Name]; step.Kind == diff.Index && step.Index < len(list) {
			value = list[step.Index]
		}
	}
	return value
}
