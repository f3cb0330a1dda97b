package generate

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	ownFile = "zz_tfroundtrip_generated.tf"
	// maxConfirmations bounds the plans of the whole file.
	maxConfirmations = 5
)

// judgement is a real import plan of a document.
type judgement struct {
	// snapshot is nil when a block was invalid.
	snapshot *verify.Snapshot
	run      session.Run
	// refusals holds the errors by resource.
	refusals map[*resource][]session.Problem
}

func (j *judgement) clean(r *resource) bool {
	if j.snapshot == nil {
		return len(j.refusals[r]) == 0
	}
	rc := j.snapshot.Changes[r.block.To]
	return rc != nil && rc.Change.Importing != nil && j.snapshot.Deltas[r.block.To].Action == ""
}

// confirm plans the text as the user will. A block that does worse than it did in
// the search is written in literals, and planned again.
func (g *Generator) confirm(ctx context.Context, blocks []tfconfig.Import, resources []*resource) ([]byte, error) {
	// One invalid block leaves no verdict for the others, so later plans go without it.
	invalid := map[*resource][]session.Problem{}
	for round := 1; ; round++ {
		doc := g.render(resources)
		valid := slices.DeleteFunc(slices.Clone(resources), func(r *resource) bool { return invalid[r] != nil })
		j, err := g.judge(ctx, doc, blocks, valid)
		if err != nil {
			return nil, err
		}
		again := false
		for _, r := range valid {
			switch {
			case j.clean(r) || round == maxConfirmations:
			case !r.plain && cost(r.verdict) == 0 && r.subject.Accepted:
				r.plain, again = true, true
			case j.snapshot == nil:
				r.plain, invalid[r], again = true, j.refusals[r], true
			}
		}
		switch {
		case again:
		case j.snapshot == nil && len(j.run.Problems) == 0:
			g.Tally.AddCrashes(result.StageImport, j.run.Crashes)
			return nil, verify.ErrStoppedByFinding
		case j.snapshot == nil:
			return nil, errors.New("the generated configuration could not be planned: " + session.Explain(j.run.Problems))
		default:
			maps.Copy(j.refusals, invalid)
			return g.conclude(doc, j), nil
		}
	}
}

// judge plans some blocks of a document, with the user's own import blocks.
func (g *Generator) judge(ctx context.Context, doc *document, blocks []tfconfig.Import, resources []*resource) (_ *judgement, err error) {
	var targets []string
	for _, block := range blocks {
		targets = append(targets, block.To)
	}
	text, places := doc.assemble(resources, nil)
	path, config := filepath.Join(g.Session.Workspace.Dir, ownFile), g.Session.Config
	restore, err := g.hideImports(slices.DeleteFunc(slices.Clone(blocks), func(block tfconfig.Import) bool {
		return slices.ContainsFunc(resources, func(r *resource) bool { return r.block.To == block.To })
	}))
	defer func() {
		g.Session.Config = config
		err = errors.Join(err, restore(), os.Remove(path))
	}()
	if err := errors.Join(err, os.WriteFile(path, text, 0o600), g.Session.Reload(), g.setVariables(doc)); err != nil {
		return nil, err
	}

	j := &judgement{refusals: map[*resource][]session.Problem{}}
	if j.run, err = g.Session.Plan(ctx, engine.PlanRequest{State: g.State.Without(targets...)}); err != nil {
		return nil, err
	}
	for _, p := range j.run.Problems {
		for _, r := range resources {
			if p.Resource == r.block.To || filepath.Base(p.File) == ownFile && places[r].first <= p.Line && p.Line <= places[r].last {
				j.refusals[r] = append(j.refusals[r], p)
			}
		}
	}
	if j.run.File != "" {
		j.snapshot, err = verify.Read(ctx, g.Session, j.run)
	}
	return j, err
}

// setVariables hands the engine the values that the text leaves out.
func (g *Generator) setVariables(doc *document) error {
	inputs := g.Inputs
	inputs.Values = map[string]cty.Value{}
	for _, v := range doc.variables {
		inputs.Values[v.name] = v.value
		if v.lost {
			// A stand-in is no secret, whatever the argument is.
			g.Session.Config.Root.Variables[v.name].Sensitive = false
		}
	}
	_, err := g.Session.SetVariables(inputs)
	return err
}

// conclude enters the verdicts, and gives the text with a remark on each block
// that is not clean.
func (g *Generator) conclude(doc *document, j *judgement) []byte {
	g.Tally.AddCrashes(result.StageImport, j.run.Crashes)
	findings, remarks := map[*resource]*result.Finding{}, map[*resource]string{}
	for _, r := range doc.resources {
		var remark string
		if findings[r], remark = g.verdict(r, j); remark != "" {
			remarks[r] = g.Session.Secrets.Scrub(remark)
		}
		if r.unfinished != nil {
			g.Session.Note("The search did not come to its end for all resources, so a better configuration may exist: " + r.unfinished.Error())
		}
	}
	text, places := doc.assemble(doc.resources, remarks)
	for _, r := range doc.resources {
		if f := findings[r]; f != nil {
			f.Location = &result.Location{File: g.File, Line: places[r].first}
			g.Tally.Add(*f)
		}
	}
	var names []string
	for _, v := range doc.variables {
		names = append(names, v.name)
	}
	if len(names) > 0 {
		g.Session.Note("Set these variables before you plan, as TF_VAR_NAME or in a .tfvars file; the file does not hold their values: " + strings.Join(names, ", ") + ".")
	}
	return text
}

// verdict gives a resource its status, and says what remains, if anything.
func (g *Generator) verdict(r *resource, j *judgement) (_ *result.Finding, remark string) {
	addr := r.block.To
	rc, delta := j.snapshot.Changes[addr], j.snapshot.Deltas[addr]
	status := result.Resource{Address: addr, Status: result.Passed, ImportMethod: verify.ByID}
	if rc != nil && rc.Change.Importing != nil && rc.Change.Importing.ID == "" {
		status.ImportMethod = verify.ByIdentity
	}
	var said []string
	for _, p := range j.refusals[r] {
		said = append(said, p.Text())
	}
	detail := strings.Join(slices.Compact(said), "\n")
	switch {
	case detail != "" && verify.IsEnvironmentError(detail):
		g.Tally.Error(addr, "its block could not be planned: "+detail)
		return nil, "NOT CONFIRMED: this block could not be planned."
	case detail == "" && len(j.run.Crashes) > 0 && rc == nil:
		g.Tally.Block(addr, "a crash kept its block from being planned")
		return nil, "NOT CONFIRMED: the provider crashed in the last plan."
	case detail == "" && (rc == nil || rc.Change.Importing == nil):
		g.Tally.Error(addr, "the last plan left it out: "+session.Explain(j.run.Problems))
		return nil, "NOT CONFIRMED: the last plan left this block out."
	}
	g.Tally.Set(status)
	g.Tally.Judge(result.StageImport, addr)
	switch {
	case detail != "":
		return &result.Finding{
			Kind: result.KindInvalidState, Severity: result.Error, Stage: result.StageImport, Resource: addr, Detail: detail,
			Summary: "the provider refuses every configuration that was tried for it",
			Help:    "Correct the block in " + g.File + " as the provider's message says, then run `tfroundtrip check`.",
		}, "NOT CLEAN: the provider refuses this block.\n" + detail
	case delta.Action == "":
		if rc.Change.Actions.Update() {
			g.Session.Note("The engine will show an update in which no value changes for " + addr + ", because a variable makes an argument sensitive.")
		}
		return nil, ""
	}
	return r.remainder(delta)
}

// remainder words the change that a block's plan still holds.
func (r *resource) remainder(delta verify.Delta) (*result.Finding, string) {
	f := delta.Finding(result.StageImport, r.block.To)
	remark := "NOT CLEAN: " + f.Summary + ", because of " + strings.Join(f.Paths, ", ") + "."
	f.Help = "No configuration was found that plans empty. `tfroundtrip check` tells whether ignore_changes would silence it."
	if f.Kind == result.KindReplace {
		f.Help, remark = "Do not apply this plan. "+f.Help, remark+"\nDo not apply such a plan."
	}
	for i, a := range f.Attributes {
		if string(a.After) == `"`+standIn+`"` {
			f.Attributes[i].After, f.Attributes[i].Unknown, f.Attributes[i].Note = nil, true, "an import does not give it"
		}
	}
	return &f, remark
}
