package plan

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Overlay changes the private copy for one plan. The Planner always undoes it.
type Overlay struct {
	// Files are added, or replace the copy's own. The keys are paths in the copy.
	Files map[string][]byte
	// Edits have ranges of Root.Config, in files that Files does not replace.
	Edits []Edit
	// Variables win over all other values of the root module's variables.
	Variables map[string]cty.Value
}

// Edit puts a text in the place of a range. A text with fewer lines is padded, so
// that the lines below keep their numbers.
type Edit struct {
	Range hcl.Range
	Text  string
}

// RemoveImports gives the edits that take import blocks out of the configuration.
func RemoveImports(blocks []tfconfig.Import) []Edit {
	edits := make([]Edit, len(blocks))
	for i, block := range blocks {
		// In JSON syntax the range is the key "import", and the key "//" makes a comment.
		edits[i].Range = block.Range
		if strings.HasSuffix(block.Range.Filename, ".json") {
			edits[i].Text = `"//"`
		}
	}
	return edits
}
