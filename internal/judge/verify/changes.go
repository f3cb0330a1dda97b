package verify

import (
	"bytes"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Delta is what a plan does to one resource, in terms of its attributes.
type Delta struct {
	// Action is "update", "replace", "create", "delete" or, for nothing, empty.
	Action  string
	Changes []diff.Change
	// Reason is the engine's reason for a replacement, such as "replace_because_tainted".
	Reason tfjson.ActionReason
}

// DeltaOf reads one entry of a plan. An update that changes no value, as
// Terraform plans when only sensitivity differs, is nothing.
func DeltaOf(rc *tfjson.ResourceChange, schema *tfjson.SchemaBlock) Delta {
	switch actions := rc.Change.Actions; {
	case actions.Replace():
		return Delta{Action: "replace", Changes: diff.Resource(rc, schema), Reason: rc.ActionReason}
	case actions.Create():
		return Delta{Action: "create"}
	case actions.Delete():
		return Delta{Action: "delete"}
	case actions.Update():
		return update(diff.Resource(rc, schema))
	}
	return Delta{}
}

func update(changes []diff.Change) Delta {
	if len(changes) == 0 {
		return Delta{}
	}
	return Delta{Action: "update", Changes: changes}
}

// Minus leaves out what an earlier plan of the same resource changed too.
func (d Delta) Minus(earlier Delta) Delta {
	if earlier.Action == "" || d.Action == "" {
		return d
	}
	if d.Action == "create" || d.Action == "delete" {
		if d.Action == earlier.Action {
			return Delta{}
		}
		return d
	}
	rest := slices.DeleteFunc(slices.Clone(d.Changes), func(c diff.Change) bool {
		return slices.ContainsFunc(earlier.Changes, func(e diff.Change) bool {
			return slices.Equal(e.Path, c.Path) && (c.Unknown && e.Unknown || bytes.Equal(e.Before, c.Before))
		})
	})
	if d.Action == "replace" && (earlier.Action != "replace" || slices.ContainsFunc(rest, forces)) {
		return Delta{Action: "replace", Changes: rest, Reason: d.Reason}
	}
	if !slices.ContainsFunc(rest, known) {
		return Delta{}
	}
	return update(rest)
}

// withoutCopyPaths leaves out the changes that arise only because the plan was
// made in a copy of the folder, as with path.cwd and abspath.
func (d Delta) withoutCopyPaths(unmirror func(string) string) Delta {
	rest := slices.DeleteFunc(slices.Clone(d.Changes), func(c diff.Change) bool {
		return c.After != nil && !bytes.Equal(c.Before, c.After) && unmirror(string(c.After)) == string(c.Before)
	})
	switch {
	case len(rest) == len(d.Changes):
		return d
	case slices.ContainsFunc(rest, forces):
		return Delta{Action: "replace", Changes: rest, Reason: d.Reason}
	case slices.ContainsFunc(rest, known):
		return update(rest)
	}
	return Delta{}
}

func forces(c diff.Change) bool { return c.ForcesReplacement }
func known(c diff.Change) bool  { return !c.Unknown }

// causes leaves out the values that are unknown only because the resource changes.
func (d Delta) causes() []diff.Change {
	causes := slices.DeleteFunc(slices.Clone(d.Changes), func(c diff.Change) bool { return c.Unknown && !c.ForcesReplacement })
	if len(causes) == 0 && d.Action == "update" {
		return d.Changes
	}
	return causes
}

// MayFollow reports whether an upstream change could explain all of the delta.
func (d Delta) MayFollow() bool {
	if d.Action == "replace" {
		return !slices.ContainsFunc(d.Changes, func(c diff.Change) bool { return forces(c) && known(c) })
	}
	return d.Action == "update" && !slices.ContainsFunc(d.Changes, known)
}

var stageLead = map[result.Stage]string{
	result.StageReplan:  "straight after apply",
	result.StageImport:  "after import",
	result.StageUpgrade: "after the upgrade",
}

// Finding words a delta that is not nothing.
func (d Delta) Finding(stage result.Stage, addr string) result.Finding {
	f := result.Finding{Kind: result.KindDrift, Severity: result.Error, Stage: stage, Resource: addr, Action: d.Action}
	verb := map[string]string{"update": "update it in place", "create": "create it", "delete": "destroy it"}[d.Action]
	if d.Action == "replace" {
		f.Kind, f.Action, verb = result.KindReplace, "", "destroy and recreate it"
	}
	f.Summary = strings.TrimPrefix(stageLead[stage]+", the plan would "+verb, ", ")
	for _, c := range d.causes() {
		f.Attributes = append(f.Attributes, Attribute(c))
		if d.Action != "replace" || c.ForcesReplacement {
			f.Paths = append(f.Paths, c.Path.String())
		}
	}
	if d.Action == "replace" && len(f.Paths) == 0 && d.Reason != "" {
		f.Detail = "The engine gives the reason " + string(d.Reason) + "."
	}
	return f
}

// Attribute is a change as a report shows it.
func Attribute(c diff.Change) result.Attribute {
	a := result.Attribute{
		Path: c.Path.String(), Before: c.Before, After: c.After,
		Unknown: c.Unknown, Sensitive: c.Sensitive, ForcesReplacement: c.ForcesReplacement,
	}
	switch {
	case c.OnlyJSONForm:
		a.Note = "the same JSON in another form"
	case c.OnlyEmptiness:
		a.Note = "null against empty"
	}
	return a
}

// outputFindings reports the outputs that a plan changes and an earlier one did not.
func outputFindings(stage result.Stage, plan, earlier *tfjson.Plan) []result.Finding {
	var findings []result.Finding
	for name, change := range plan.OutputChanges {
		changes := diff.Output(change)
		if len(changes) == 0 || earlier != nil && earlier.OutputChanges[name] != nil && !earlier.OutputChanges[name].Actions.NoOp() {
			continue
		}
		f := result.Finding{
			Kind: result.KindDrift, Severity: result.Warning, Stage: stage, Resource: "output." + name, Action: "output",
			Summary: stageLead[stage] + ", the plan would change this output",
		}
		for _, c := range changes {
			f.Attributes = append(f.Attributes, Attribute(c))
			if len(c.Path) > 0 {
				f.Paths = append(f.Paths, c.Path.String())
			}
		}
		findings = append(findings, f)
	}
	return findings
}
