package advice

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// revision is the user's files after some edits. Files go by their paths in the
// private copy, except for .tfvars files. The zero value has no edits.
type revision struct {
	// edits have the offsets of the user's own text, and texts their result.
	edits     map[string][]hcledit.Edit
	texts     map[string]string
	variables map[string]cty.Value
}

// revise gives the round's revision with the repairs and more changes.
func (r *round) revise(changes []origin.Change) (revision, error) {
	return r.reviseOnly(slices.Concat(changes, r.Repairs.changes()))
}

// reviseOnly is revise without the repairs.
func (r *round) reviseOnly(changes []origin.Change) (revision, error) {
	next := revision{edits: map[string][]hcledit.Edit{}, texts: map[string]string{}, variables: map[string]cty.Value{}}
	maps.Copy(next.edits, r.base.edits)
	maps.Copy(next.texts, r.base.texts)
	maps.Copy(next.variables, r.base.variables)
	for file, edits := range origin.Edits(changes, r.sources.hidden) {
		text, err := file.Apply(edits)
		if err != nil {
			return next, err
		}
		next.texts[file.Path], next.edits[file.Path] = text, hcledit.Compose(r.base.edits[file.Path], edits, text)
	}
	variables, err := origin.Variables(changes, next.texts)
	maps.Copy(next.variables, variables)
	return next, err
}

// planChanges plans a request with the round's revision and more changes. Its error
// means that the plan says nothing about them.
func (r *round) planChanges(ctx context.Context, request plan.Request, changes []origin.Change) (*outcome, error) {
	revised, err := r.revise(changes)
	if err != nil {
		return nil, err
	}
	edits, err := r.overlayEdits(revised, r.Root)
	if err != nil {
		return nil, err
	}
	request.Edits, request.Variables = slices.Concat(request.Edits, edits), revised.variables
	keepsImports := r.occasion == pendingImports && r.importsTheSame(revised)
	if keepsImports {
		// The first plan has read these objects, so the cloud need not be asked again.
		request.State = r.Baseline.State
	}
	root := r.Root
	if r.Repairs != nil {
		root = r.Repairs.unedited // The request has the repairs already.
	}
	snapshot, run, err := root.PlanAndShow(ctx, request)
	if err != nil && (!run.Failed || ctx.Err() != nil) {
		return nil, err
	}
	if keepsImports && snapshot != nil {
		for _, addr := range r.Baseline.Importing() {
			if rc := snapshot.Changes[addr]; rc != nil {
				rc.Change.Importing = r.Baseline.Changes[addr].Change.Importing
			}
		}
	}
	for _, p := range run.Problems {
		if p.Environment && p.Resource == "" && p.File == "" && len(changes) > 0 && !r.snapshot.Partial {
			return nil, errors.New(p.Text())
		}
	}
	return &outcome{snapshot, run}, nil
}

// overlayEdits gives a revision as edits of a private copy. They are of whole lines,
// since the copy's lines keep their numbers but not always their lengths.
func (r *round) overlayEdits(revised revision, root *plan.Root) ([]plan.Edit, error) {
	var edits []plan.Edit
	for _, path := range slices.Sorted(maps.Keys(revised.edits)) {
		if !r.sources.isConfiguration(path) {
			continue
		}
		file, err := r.sources.file(path)
		if err != nil {
			return nil, err
		}
		twin, err := r.sources.twin(path, root)
		if err != nil {
			return nil, err
		}
		copied, err := os.ReadFile(twin)
		if err != nil {
			return nil, err
		}
		starts := []int{0}
		for line := range strings.Lines(string(copied)) {
			starts = append(starts, starts[len(starts)-1]+len(line))
		}
		position := func(offset int) hcl.Pos {
			line := min(file.LineAt(offset), len(starts))
			if offset == len(file.Text) {
				line = len(starts)
			}
			return hcl.Pos{Line: line, Column: 1, Byte: starts[line-1]}
		}
		for _, e := range file.WholeLines(revised.edits[path]) {
			at := hcl.Range{Filename: twin, Start: position(e.Start), End: position(e.End)}
			edits = append(edits, plan.Edit{Range: at, Text: e.Text})
		}
	}
	return edits, nil
}

// importsTheSame reports whether a revision is shown to leave every import block's targets and IDs as they are.
func (r *round) importsTheSame(revised revision) bool {
	before := r.newTracer(revision{}).ImportInputs()
	return before.IsWhollyKnown() && before.RawEquals(r.newTracer(revised).ImportInputs())
}
