package origin

import (
	"cmp"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// Edits turns changes that do not conflict into edits, by file. Where it has the
// choice, it adds no line next to one that is hidden, which a diff could not show.
func Edits(changes []Change, hidden hcledit.Hidden) map[*hcledit.File][]hcledit.Edit {
	changes = lo.UniqBy(changes, Change.Key)
	values := map[string]cty.Value{}
	for _, c := range changes {
		if _, started := values[c.slot()]; !started {
			values[c.slot()] = c.base
		}
		values[c.slot()] = c.goal.apply(values[c.slot()])
	}

	editors, byPath := map[*hcledit.File]*hcledit.Editor{}, map[string]*hcledit.File{}
	for _, c := range changes {
		// Each tracer parses the same text anew.
		c.File = cmp.Or(byPath[c.File.Path], c.File)
		byPath[c.File.Path] = c.File
		if editors[c.File] == nil {
			editors[c.File] = hcledit.NewEditor(c.File, hidden)
		}
		if c.action == addElement || c.action == addBlock {
			c.edit(editors[c.File], c.Value)
		} else if value, pending := values[c.slot()]; pending {
			c.edit(editors[c.File], value)
			delete(values, c.slot())
		}
	}
	return lo.MapValues(editors, func(e *hcledit.Editor, _ *hcledit.File) []hcledit.Edit { return e.Edits() })
}

func (c Change) edit(editor *hcledit.Editor, value cty.Value) {
	text := cmp.Or(c.Text, c.write(value))
	switch c.action {
	case replaceValue, renameMember:
		editor.Replace(c.Range, text)
	case wrapInMerge:
		editor.Wrap(c.Range, "merge", text)
	case addMember:
		name := c.member
		if c.enclosure.IsObject() {
			name = hclgen.Key(name)
		}
		editor.Assign(c.enclosure, name, text)
	case addElement:
		editor.AppendElement(c.tuple, text)
	case addBlock:
		editor.AppendBlock(c.enclosure, text)
	case removeMember:
		editor.Remove(c.Range)
	}
}
