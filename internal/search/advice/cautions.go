package advice

import (
	"fmt"
	"path/filepath"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/errtext"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// cautions say what a confirmed edit gives up, and whom else it concerns.
func (r *round) cautions(tr *trial) []string {
	loss := r.describeLoss(tr)
	cautions := []string{loss, describeSources(tr), describeCreates(tr)}
	if loss != "" && r.occasion == pendingImports && tr.target.origin == "" && len(tr.remaining) == 0 {
		cautions[0] = paragraph(loss,
			"If you want that value, import first with this edit, then undo it and apply the change.")
	}
	if r.occasion == repeatedImports && len(tr.changes()) > 0 {
		cautions = append(cautions,
			"The edit suits the imported state only. With the state that an apply wrote, it may plan a change.")
	}
	for _, s := range tr.steps() {
		for _, c := range s.options[0] {
			if c.Owner == origin.InLocalModule && r.occasion != providerUpgrade {
				cautions = append(cautions, "The module has no input for "+s.path+" ("+r.place(c)+").")
			}
		}
	}
	return lo.Uniq(lo.Compact(append(cautions, r.reachCautions(tr)...)))
}

func describeCreates(tr *trial) string {
	if len(tr.creates) == 0 {
		return ""
	}
	return "The same input gives a value to " + shortList(tr.creates) + ", which the plan creates."
}

// describeLoss names what the user wrote and an edit replaces or removes.
func (r *round) describeLoss(tr *trial) string {
	var lost, references []string
	secret := r.showsSecret(tr)
	for _, c := range where(tr.changes(), func(c origin.Change) bool { return c.Overrides && !c.Renames() }) {
		text := "the value of " + c.Name
		if old := quote(c.Reference, c.Old, ""); old != "" && !secret && !r.Root.Secrets.In(c.Name+" = "+old) {
			text = c.Name + " = " + old
		}
		lost = append(lost, text)
		if c.Reference != "" && !c.Removes() && c.Text == "" {
			references = append(references, c.Name)
		}
	}
	if len(lost) == 0 {
		return ""
	}
	loss := "This gives up " + list(lo.Uniq(lost)) + ", which the configuration asks for."
	if len(references) > 0 {
		return paragraph(loss, "It puts a literal in the place of a reference in "+list(references)+".")
	}
	return loss
}

// describeSources names the values of an edit that do not come from the cloud.
func describeSources(tr *trial) string {
	var sentences []string
	for _, s := range tr.steps() {
		if s.source == fromCloud {
			continue
		}
		planned := "the planned value"
		if !s.sensitive {
			planned = s.path + " = " + quote("", fromJSON(s.move.in.planned[s.move.name]), "its planned value")
		}
		format := "The provider does not read %s from the cloud, so it has no live value. The edit gives up %s."
		if s.source == maybeStateOnly {
			format = "The setting %s may exist only in the state, and have no live value. The edit gives up %s."
		}
		sentences = append(sentences, fmt.Sprintf(format, s.path, planned))
	}
	return paragraph(sentences...)
}

func (r *round) ignoreCautions(tr *trial) []string {
	hides := "This hides every later change of " + tr.ignoredPaths() +
		" in all instances of the block, whether it is made in the configuration or outside Terraform."
	return lo.Compact(append([]string{hides}, r.reachCautions(tr)...))
}

// reachCautions say who else reads the edited text. Some may be empty.
func (r *round) reachCautions(tr *trial) []string {
	if r.occasion == repeatedImports && origin.Option(tr.changes()).Owner() != origin.InLocalModule {
		return nil
	}
	reason := r.whyNotWritten(tr)
	if readers := r.unplannedReaders(tr); reason == "" && len(readers) > 0 {
		return []string{"The edited text is also read by " + nameAll(readers) + ". Check the plan there too."}
	}
	return []string{reason}
}

// unplannedReaders lists the other environments in which no plan has tried a trial's edit.
func (r *round) unplannedReaders(tr *trial) []*environment {
	return where(r.readers(tr.changes()), func(e *environment) bool {
		return e.Err != nil || !e.MayBeUnused && (!r.plansOthers || tr == tr.target.ignore)
	})
}

// whyNotWritten says why --fix leaves a trial's edit to the user, or gives "".
func (r *round) whyNotWritten(tr *trial) string {
	for _, c := range tr.changes() {
		switch {
		case r.isUnitInput(c):
			return "Terragrunt may take this input from an included file or a dependency, so --fix does not write it."
		case c.Owner == origin.Outside:
			return "The value of var." + c.Variable + " is not in a .tfvars file, so --fix cannot write it."
		case r.isUnitSource(c.File.Path):
			return "Other units may use the same source. Their plans were not checked, so --fix does not write it."
		case c.Owner != origin.InRoot:
			return "This edits " + r.place(c) + " in a child module, which other root modules may call. " +
				"Their plans were not checked, so --fix does not write it."
		case !r.isOwnFile(c):
			return "This edits " + r.place(c) + " outside the root module's folder, where other roots may use it. " +
				"Their plans were not checked, so --fix does not write it."
		case r.last != nil && r.last.run.Failed && !c.Range.Overlaps(tr.target.block.Syntax.Range()):
			return "The plan still fails elsewhere, so it may not show everything that uses " + r.place(c) + ". " +
				"Until the plan succeeds, --fix does not write this edit."
		}
	}
	if r.showsSecret(tr) {
		return "The edit touches a sensitive value, so --fix does not write it."
	}
	return r.describeUnplannable(tr)
}

// describeUnplannable names an environment that reads a trial's edit and cannot be planned.
func (r *round) describeUnplannable(tr *trial) string {
	e, found := lo.Find(r.readers(tr.changes()), func(e *environment) bool { return e.Err != nil })
	if !found {
		return ""
	}
	return "The edited text is also read by " + e.Name + ", which could not be planned: " + errtext.FirstLine(e.Err) + ". " +
		"The edit may do harm there, so --fix does not write it."
}

// isOwnFile reports whether a change is in the root module's folder, or in a var-file
// below it that is not beside another module.
func (r *round) isOwnFile(c origin.Change) bool {
	path := r.sources.userPath(c.File.Path)
	rel, err := filepath.Rel(r.sources.userPath(r.Root.Config.Root.Dir), filepath.Dir(path))
	return err == nil && !isDownloaded(path) &&
		(rel == "." || c.Variable != "" && filepath.IsLocal(rel) && !tfconfig.HasFiles(filepath.Dir(path)))
}
