package advice

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Each function called describe gives whole sentences, or "" if it has nothing to say.

const (
	// maxQuoted is the length of the longest value that a sentence quotes.
	maxQuoted = 120
	// maxNamed keeps a long list of names from filling a sentence.
	maxNamed = 5
)

// describeEdit says what to change, and what for.
func (r *round) describeEdit(tr *trial) string {
	switch {
	case len(tr.changes()) == 0:
		return "It needs no edit of its own. The edit for a resource that it refers to fixes it too."
	case len(tr.remaining) > 0:
		return "To avoid a part of this change, " + r.instructions(tr) + "."
	case r.occasion == repeatedImports:
		return "To work around this, " + r.instructions(tr) + "."
	case r.occasion == providerUpgrade || tr.target.origin == result.OriginUpgrade:
		return "For the new release, " + r.instructions(tr) + "."
	}
	if tr.target.origin != "" {
		return "To keep the object as it is, " + r.instructions(tr) + "."
	}
	return "To import it with no changes, " + r.instructions(tr) + "."
}

// instructions names the changes of a trial, as in "set size to 3 (main.tf:4)".
func (r *round) instructions(tr *trial) string {
	// groups has the changes of one call, or of one other place, in one clause.
	var groups []string
	parts, places := map[string][]string{}, map[string]string{}
	secret := r.showsSecret(tr)
	for _, c := range tr.changes() {
		place := r.placeClause(c, tr.target)
		group := cmp.Or(c.Call, place)
		if parts[group] == nil {
			groups, places[group] = append(groups, group), place
		}
		parts[group] = append(parts[group], instruction(c, secret))
	}
	for i, group := range groups {
		groups[i] = list(lo.Uniq(parts[group])) + places[group]
	}
	return strings.Join(groups, ", and ")
}

func instruction(c origin.Change, secret bool) string {
	switch {
	case c.Removes():
		return "remove " + c.Name
	case c.Renames():
		return "rename " + c.Name + " to " + c.Text
	case c.AddsBlock():
		return "add " + c.Name
	}
	value := "the live value"
	if !secret {
		value = quote(c.Text, c.Value, value)
	}
	if c.Appends() {
		return "add " + value + " to " + c.Name
	}
	return "set " + c.Name + " to " + value
}

// placeClause says where a change is, unless that is the resource's own block in the root module.
func (r *round) placeClause(c origin.Change, t *target) string {
	switch {
	case r.isUnitInput(c):
		return " in the inputs of " + r.UnitConfig
	case c.Owner == origin.Outside:
		return " where var." + c.Variable + " is given its value (--var, TF_VAR_" + c.Variable + " or a JSON file)"
	case c.Call != "":
		return " in the call of " + c.Call + " (" + r.place(c) + ")"
	case c.Owner == origin.InRoot && c.Range.Overlaps(t.block.Syntax.Range()):
		return ""
	}
	return " (" + r.place(c) + ")"
}

func (r *round) isUnitInput(c origin.Change) bool {
	_, byFlag := r.Inputs.Flags[c.Variable]
	return c.Owner == origin.Outside && r.UnitConfig != "" && !byFlag
}

func (r *round) place(c origin.Change) string {
	if c.Owner == origin.Outside {
		return "var." + c.Variable
	}
	return r.fileLine(c.File.Path, c.Line())
}

// fileLine names a line of the user's. It gives no path in Terragrunt's cache, where edits are lost.
func (r *round) fileLine(path string, line int) string {
	if r.isUnitSource(path) {
		return fmt.Sprintf("%s:%d of the unit's source", filepath.Base(path), line)
	}
	return fmt.Sprintf("%s:%d", tfconfig.Display(r.sources.userPath(path)), line)
}

// describeImport says what the provider fails to read back, when we know that the configuration made the object.
func (r *round) describeImport(t *target) string {
	if r.occasion != repeatedImports {
		return ""
	}
	var unread, misread, all []string
	for _, c := range t.delta.Causes() {
		switch {
		case c.Unknown || len(c.Path) == 0 || t.setting != nil && slices.Contains(t.setting.paths, c.Path.String()):
		case t.importedValue(c.Path) == nil:
			unread = append(unread, c.Path.String())
		default:
			misread = append(misread, c.Path.String())
		}
	}
	if len(unread) > 0 {
		all = append(all, "The import leaves "+list(unread)+" null.")
	}
	if len(misread) > 0 {
		all = append(all, "The import does not read "+list(misread)+" back as it was applied.")
	}
	return paragraph(all...)
}

// describeFailure says why no edit gives a plan with no changes.
func (r *round) describeFailure(t *target) string {
	if t.skipReason != "" {
		return t.skipReason
	}
	if reason := r.describeCause(t); reason != "" {
		return reason
	}
	switch tried := t.tried(); {
	case tried == 0 && t.stopped == nil:
		return "No edit was tried, because none could bring the block closer to the live object."
	case tried == 0:
		return "No edit was tried."
	case t.stopped != nil:
		return "No edit was confirmed."
	case t.screened != nil && len(t.screened.hits()) > 0:
		return "The block needs the live values of " + list(t.screened.fixable()) +
			", but no edit that was tried gives it those."
	case tried == 1:
		return "One edit was tried, and the plan still had changes."
	default:
		return fmt.Sprintf("%d edits were tried, and none gave a plan with no changes.", tried)
	}
}

// describeCause says what the provider adds to the change, and what stood in the way of an edit.
func (r *round) describeCause(t *target) string {
	var setting, obstacle string
	if s := t.setting; s != nil {
		setting = fmt.Sprintf("The change of %s comes from %s in the provider block (%s). "+
			"A plan without that setting does not have it.", list(s.paths), s.name, r.place(s.removal))
	}
	o := t.fix.obstacle
	stillChanged := slices.ContainsFunc(t.fix.remaining, func(path string) bool { return overlap(path, o.path) })
	if !t.fix.isConfirmed() || stillChanged {
		obstacle = r.describeObstacle(t, o)
	}
	return paragraph(setting, describeAddedKeys(t), describeLiveEntries(t), obstacle)
}

func (r *round) describeObstacle(t *target, o obstacle) string {
	source := cmp.Or(o.at, t.block.Syntax.Range())
	at := r.fileLine(source.Filename, source.Start.Line)
	if o.change != nil {
		at = r.place(*o.change)
	}
	switch o.kind {
	case noInput:
		return fmt.Sprintf("The module has no input for %s (%s), so the call cannot give it the live value.",
			o.path, at)
	case notFollowed:
		return fmt.Sprintf("No input of the module was found that gives %s (%s) the live value.", o.path, at)
	case byWorkspace:
		return fmt.Sprintf("The value of %s (%s) depends on the workspace, and no entry was found to change. "+
			"Give it the live value in this workspace only.", o.path, at)
	case needsSecret:
		return fmt.Sprintf("An edit needs the live value of %s, which is sensitive. Write it yourself.", o.path)
	case sharedText:
		return fmt.Sprintf("Several instances take %s from %s, and their live values differ. "+
			"Give each instance its own value.", o.path, at)
	case sharedInput:
		return fmt.Sprintf("An edit of %s (%s) would %s. Give each resource its own value.", o.path, at, o.harm)
	case doesHarm:
		return fmt.Sprintf("An edit of %s (%s) is not advised, because it would %s.", o.path, at, o.harm)
	case harmsElsewhere:
		return fmt.Sprintf("An edit of %s (%s) would %s. Take the value from a variable or a lookup by workspace, "+
			"and set it for this environment only.", o.path, at, o.harm)
	case notPlanned:
		return "No edit could be confirmed, because other errors keep this resource out of the plan."
	}
	return ""
}

// describeRemaining says what the plan still does after the target's edit.
func (r *round) describeRemaining(t *target) string {
	switch {
	case len(t.fix.replacedFor) > 0:
		return paragraph("With this edit the resource is still replaced, because of "+list(t.fix.replacedFor)+".",
			r.describeCause(t), describeIgnore(t))
	case len(t.fix.remaining) > 0:
		return paragraph("The plan then still changes "+list(t.fix.remaining)+".", r.describeCause(t))
	}
	return ""
}

func describeApply(t *target) string {
	switch f := verify.ChangeFinding(t.delta, result.StageImport, t.address()); {
	case t.delta.Action == plan.NoChange:
		return ""
	case f.Kind == result.KindReplace && len(f.Paths) == 0:
		return "An apply would destroy and recreate it."
	case f.Kind == result.KindReplace:
		return "An apply would destroy and recreate it, because of " + list(f.Paths) + "."
	default:
		return "An apply would change " + list(f.Paths) + " in place."
	}
}

func describeIgnore(t *target) string {
	switch tr := t.ignore; {
	case tr.isConfirmed() && len(tr.replacedFor) > 0:
		return "Even with ignore_changes = [" + tr.ignoredPaths() + "] it is still replaced, because of " +
			list(tr.replacedFor) + "."
	case tr.isConfirmed() && len(tr.remaining) > 0:
		return "As a last resort, add ignore_changes = [" + tr.ignoredPaths() + "]. The plan then still changes " +
			list(tr.remaining) + "."
	case tr.isConfirmed() && t.fix.isConfirmed():
		return "As a last resort, also add ignore_changes = [" + tr.ignoredPaths() + "], which hides the rest."
	case tr.isConfirmed():
		return "As a last resort, add ignore_changes = [" + tr.ignoredPaths() + "], which hides the change."
	case tr != nil && tr.planned && t.stopped == nil:
		return "Adding ignore_changes = [" + strings.Join(t.ignored, ", ") + "] does not help either."
	}
	return ""
}

func (tr *trial) ignoredPaths() string { return strings.Join(tr.changes()[0].Ignores, ", ") }

// quote gives a text or, without one, a value on one line. If that is long it gives the fallback.
func quote(text string, value cty.Value, fallback string) string {
	if text == "" && value.IsWhollyKnown() {
		text = origin.OneLine(value)
	}
	if text == "" || len(text) > maxQuoted || strings.Contains(text, "\n") {
		return fallback
	}
	return text
}

func literal(value cty.Value) string { return string(hclgen.Tokens(value, hclgen.Style{}).Bytes()) }

func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// shortList is list with at most maxNamed names.
func shortList(names []string) string {
	if more := len(names) - maxNamed; more > 0 {
		names = append(slices.Clone(names[:maxNamed]), fmt.Sprintf("%d more", more))
	}
	return list(names)
}

// paragraph joins whole sentences, and leaves out the empty ones.
func paragraph(sentences ...string) string { return strings.Join(lo.Compact(sentences), " ") }
