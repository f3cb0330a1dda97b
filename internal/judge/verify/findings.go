package verify

import (
	"cmp"
	"fmt"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

var stageLead = map[result.Stage]string{
	result.StageReplan:  "straight after apply",
	result.StageImport:  "after import",
	result.StageUpgrade: "after the upgrade",
}

var verbs = map[plan.Action]string{
	plan.Update: "update it in place", plan.Create: "create it", plan.Replace: "destroy and recreate it",
	plan.Delete: "destroy it", plan.Forget: "drop it from the state",
}

// verbFor completes "the plan would".
func verbFor(d plan.Delta) string {
	if d.Forgets {
		return "drop it from the state and create another"
	}
	return cmp.Or(verbs[d.Action], fmt.Sprintf("take an action that is not known here, %q", d.Action))
}

// ChangeFinding reports a delta that changes something.
func ChangeFinding(d plan.Delta, stage result.Stage, addr string) result.Finding {
	f := result.Finding{Kind: result.KindDrift, Severity: result.Error, Stage: stage, Resource: addr, Action: string(d.Action)}
	if d.Action == plan.Replace {
		f.Kind, f.Action = result.KindReplace, ""
	}
	f.Summary = strings.TrimPrefix(stageLead[stage]+", the plan would "+verbFor(d), ", ")
	for _, c := range d.Causes() {
		f.Attributes = append(f.Attributes, Attribute(c))
		if d.Action != plan.Replace || c.ForcesReplacement {
			f.Paths = append(f.Paths, c.Path.String())
		}
	}
	if d.Reason == tfjson.ActionReasonReplaceByTriggers {
		f.Detail = "Its replace_triggered_by names a resource that this plan changes."
	} else if d.Action == plan.Replace && len(f.Paths) == 0 && d.Reason != "" {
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
	case c.KnownAfter != nil:
		a.After, a.Note = c.KnownAfter, "some parts are known only after apply"
	case c.OnlyJSONForm:
		a.Note = "the same JSON in another form"
	case c.OnlyEmptiness:
		a.Note = "null against empty"
	}
	return a
}

// outputFindings reports the outputs that a plan changes and an earlier one did not.
func outputFindings(stage result.Stage, now, earlier *tfjson.Plan) []result.Finding {
	var findings []result.Finding
	for name, change := range now.OutputChanges {
		changes := diff.Output(change)
		if len(changes) == 0 || earlier != nil && earlier.OutputChanges[name] != nil && !earlier.OutputChanges[name].Actions.NoOp() {
			continue
		}
		f := result.Finding{
			Kind: result.KindDrift, Severity: result.Warning, Stage: stage, Resource: "output." + name, Action: "output",
			Summary: strings.TrimPrefix(stageLead[stage]+", the plan would change this output", ", "),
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
