package advice

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// fileEdits are the edits of one file.
type fileEdits struct {
	file  *hcledit.File
	edits []hcledit.Edit
}

// editsOf gives the edits that some changes make in files, in the order of the paths.
func (r *round) editsOf(changes []origin.Change) []fileEdits {
	byFile := origin.Edits(where(changes, func(c origin.Change) bool { return c.Owner != origin.Outside }), r.sources.hidden)
	var all []fileEdits
	for _, file := range slices.SortedFunc(maps.Keys(byFile), func(a, b *hcledit.File) int { return cmp.Compare(a.Path, b.Path) }) {
		all = append(all, fileEdits{file, byFile[file]})
	}
	return all
}

// showsSecret reports whether the diff of a trial would show a sensitive value.
func (r *round) showsSecret(tr *trial) bool {
	return slices.ContainsFunc(tr.steps(), func(s step) bool { return s.sensitive }) ||
		slices.ContainsFunc(r.editsOf(tr.changes()), func(f fileEdits) bool { return r.sources.touchesHidden(f.file, f.edits) })
}

// addEdits fills in the edits, the diff and the variables of a confirmed trial. It
// returns what must be known to apply them.
func (r *round) addEdits(advice *result.Advice, tr *trial) (remark string) {
	changes, secret := tr.changes(), r.showsSecret(tr)
	files := r.editsOf(changes)
	advice.Variables = r.outsideVariables(changes, secret)
	if slices.ContainsFunc(files, func(f fileEdits) bool { return r.isUnitSource(f.file.Path) }) {
		return "Make this edit in the source that " + r.UnitConfig + " names, because Terragrunt overwrites its cache."
	}
	var edits []result.Edit
	for _, f := range files {
		for _, e := range f.edits {
			span := result.Range{Start: position(f.file, e.Start), End: position(f.file, e.End)}
			edits = append(edits, result.Edit{File: tfconfig.Display(r.sources.userPath(e.File)), Range: span, NewText: e.Text})
		}
	}
	if !slices.ContainsFunc(edits, func(e result.Edit) bool { return r.Root.Secrets.In(e.NewText) }) {
		advice.Edits = edits
	}
	if secret && len(files) > 0 {
		return "No diff is shown, because it would hold a sensitive value."
	}
	// Other advice may change the inside of another block, so that is no context either.
	unfit := func(file *hcledit.File, line int) bool {
		return r.sources.hidden(file, line) || inOtherBlock(file, line, changes)
	}
	var diffs []hcledit.Diff
	for _, f := range files {
		diffs = append(diffs, f.file.Diff(r.sources.userPath(f.file.Path), f.edits, unfit))
	}
	patch := hcledit.Join(diffs)
	advice.Diff, advice.DiffRoot = patch.Text, patch.Root
	if patch.LacksContext {
		return "The next line may hold a secret, so the diff has no context. Use git apply --unidiff-zero."
	}
	return ""
}

func position(file *hcledit.File, offset int) result.Position {
	line, column := file.Position(offset)
	return result.Position{Line: line, Column: column, Byte: offset}
}

// outsideVariables gives the new values of the variables that no .tfvars file gives.
func (r *round) outsideVariables(changes []origin.Change, secret bool) []result.Variable {
	changes = where(changes, func(c origin.Change) bool { return c.Owner == origin.Outside })
	if len(changes) == 0 {
		return nil
	}
	revised, _ := r.revise(changes) // The same changes have just been planned.
	var variables []result.Variable
	for _, name := range slices.Sorted(maps.Keys(revised.variables)) {
		v := result.Variable{Name: name, Value: literal(revised.variables[name])}
		if secret || r.Root.Config.Root.Variables[name].Sensitive || r.Root.Secrets.InArgument(name, revised.variables[name]) {
			v.Value = ""
		}
		variables = append(variables, v)
	}
	return variables
}

// inOtherBlock reports whether a line is inside a top-level block that has none of the changes.
func inOtherBlock(file *hcledit.File, line int, changes []origin.Change) bool {
	blocks := file.Body.Blocks
	i := sort.Search(len(blocks), func(i int) bool { return blocks[i].Range().End.Line >= line })
	if i == len(blocks) || slices.ContainsFunc(changes, func(c origin.Change) bool { return c.Range.Overlaps(blocks[i].Range()) }) {
		return false
	}
	start, end := blocks[i].Range().Start.Line, blocks[i].Range().End.Line
	return start < line && line < end || start == line && line == end
}
