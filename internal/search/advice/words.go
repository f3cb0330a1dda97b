package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// maxQuoted is the length of the longest value that a sentence quotes.
const maxQuoted = 120

// describeChanges names what a confirmed edit does.
func (r *round) describeChanges(tr *trial) string {
	// groups has the changes of one call, or of one other place, in one clause.
	var groups []string
	parts, places := map[string][]string{}, map[string]string{}
	secret := r.showsSecret(tr)
	for _, c := range tr.changes() {
		value := "the live value"
		if !secret && !c.Removes() && !c.AddsBlock() {
			value = quote(c.Text, c.Value, value)
		}
		var text string
		switch {
		case c.Removes():
			text = "remove " + c.Name
		case c.Renames():
			text = "rename " + c.Name + " to " + c.Text
		case c.AddsBlock():
			text = "add " + c.Name
		case c.Appends():
			text = "add " + value + " to " + c.Name
		default:
			text = "set " + c.Name + " to " + value
		}
		place := r.describePlace(c, tr.target)
		group := cmp.Or(c.Call, place)
		if parts[group] == nil {
			groups, places[group] = append(groups, group), place
		}
		if !slices.Contains(parts[group], text) {
			parts[group] = append(parts[group], text)
		}
	}
	if len(groups) == 0 {
		return "it needs no edit of its own: the edit that is advised for a resource that it refers to fixes it too"
	}
	for i, group := range groups {
		groups[i] = list(parts[group]) + places[group]
	}
	return clauses(groups...)
}

// describePlace says where a change is, unless that is the resource's own block in the root module.
func (r *round) describePlace(c origin.Change, t *target) string {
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
	return fmt.Sprintf("%s:%d", tfconfig.Display(r.sources.userPath(c.File.Path)), c.Line())
}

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

// describeImport says what the provider fails to read back, when we know that the configuration made the object.
func (r *round) describeImport(t *target) string {
	if r.occasion != repeatedImports {
		return ""
	}
	var unread, misread []string
	for _, c := range t.delta.Causes() {
		switch {
		case c.Unknown || len(c.Path) == 0 || t.setting != nil && slices.Contains(t.setting.paths, c.Path.String()):
		case t.importedValue(c.Path) == nil:
			unread = append(unread, c.Path.String())
		default:
			misread = append(misread, c.Path.String())
		}
	}
	var parts []string
	if len(unread) > 0 {
		parts = append(parts, "leaves "+list(unread)+" null")
	}
	if len(misread) > 0 {
		parts = append(parts, "does not read "+list(misread)+" back as applied")
	}
	if len(parts) == 0 {
		return ""
	}
	return "import " + strings.Join(parts, ", and ")
}

// describeFailure says why no edit plans empty.
func (r *round) describeFailure(t *target) string {
	if t.skipReason != "" {
		return t.skipReason
	}
	if reason := r.describeCause(t); reason != "" {
		return reason
	}
	switch tried := t.tried(); {
	case tried == 0 && t.stopped == nil:
		return "no edit was tried, as none could bring the block closer to the live object"
	case tried == 0:
		return "no edit was tried"
	case t.stopped != nil:
		return "no edit was confirmed"
	case t.screened != nil && len(t.screened.hits()) > 0:
		return "the block would plan empty with the live values of " + list(t.screened.fixable()) + ", but no edit that was tried gives it those"
	case tried == 1:
		return "the one edit tried does not plan empty"
	default:
		return fmt.Sprintf("none of the %d edits tried plans empty", tried)
	}
}

// describeCause names a setting of the provider block, and what stood in the way of an edit.
func (r *round) describeCause(t *target) string {
	var setting string
	if s := t.setting; s != nil {
		setting = fmt.Sprintf("the change of %s comes from %s in the provider block (%s): a plan without that setting does not have it",
			list(s.paths), s.name, r.place(s.removal))
	}
	o := t.fix.obstacle
	if t.fix.isConfirmed() && !slices.ContainsFunc(t.fix.remaining, func(path string) bool { return overlap(path, o.path) }) {
		return setting
	}
	return sentences(setting, r.describeObstacle(t, o))
}

func (r *round) describeObstacle(t *target, o obstacle) string {
	location := r.Root.Location(cmp.Or(o.at, t.block.Syntax.Range()))
	at := fmt.Sprintf("%s:%d", location.File, location.Line)
	if o.change != nil {
		at = r.place(*o.change)
	}
	switch o.kind {
	case noInput:
		return fmt.Sprintf("the module has no input for %s (%s), so the call cannot give it the live value", o.path, at)
	case notFollowed:
		return fmt.Sprintf("no input of the module was found that gives %s (%s) the live value", o.path, at)
	case needsSecret:
		return fmt.Sprintf("an edit would need the live value of %s, which is sensitive and so is not written here", o.path)
	case needsValue:
		return fmt.Sprintf("the new release requires %s, and the state has no value for it", o.path)
	case sharedText:
		return fmt.Sprintf("%s gives %s to several instances, whose live values differ; give each its own", at, o.path)
	case doesHarm:
		return fmt.Sprintf("an edit of %s (%s) is not advised, as it would %s", o.path, at, o.harm)
	case notPlanned:
		return "no edit could be confirmed, as errors elsewhere keep it out of the plan"
	}
	return ""
}

func (r *round) describeRemaining(t *target) string {
	if len(t.fix.remaining) == 0 {
		return ""
	}
	return sentences("the plan then still changes "+list(t.fix.remaining), r.describeCause(t))
}

func (r *round) describeApply(t *target) string {
	switch f := verify.ChangeFinding(t.delta, result.StageImport, t.address()); {
	case t.delta.Action == plan.NoChange:
		return ""
	case f.Kind == result.KindReplace && len(f.Paths) == 0:
		return "an apply would destroy and recreate it"
	case f.Kind == result.KindReplace:
		return "an apply would destroy and recreate it, because of " + list(f.Paths)
	default:
		return "an apply would change " + list(f.Paths) + " in place"
	}
}

func describeIgnore(t *target) string {
	switch {
	case t.ignore.isConfirmed() && len(t.ignore.remaining) > 0:
		return "as a last resort, ignore_changes = [" + t.ignore.ignoredPaths() + "] silences all but " + list(t.ignore.remaining)
	case t.ignore.isConfirmed():
		return "as a last resort, ignore_changes = [" + t.ignore.ignoredPaths() + "] silences it"
	case t.ignore != nil && t.ignore.planned && t.stopped == nil:
		return "adding ignore_changes = [" + strings.Join(t.ignored, ", ") + "] does not give an empty plan either"
	}
	return ""
}

func (tr *trial) ignoredPaths() string { return strings.Join(tr.changes()[0].Ignores, ", ") }

func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func clauses(parts ...string) string {
	return strings.Join(where(parts, func(part string) bool { return part != "" }), "; ")
}

// sentences joins parts with full stops. All but the first get a capital, unless they start with a name.
func sentences(parts ...string) string {
	parts = where(parts, func(part string) bool { return part != "" })
	for i, part := range parts {
		if word, _, _ := strings.Cut(part, " "); i > 0 && !strings.ContainsAny(word, "._:/") {
			parts[i] = strings.ToUpper(part[:1]) + part[1:]
		}
	}
	return strings.Join(parts, ". ")
}
