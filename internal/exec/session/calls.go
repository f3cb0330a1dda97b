package session

import (
	"bytes"
	"os"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// wrongInput matches HCL's errors for an argument that is missing, and for one that is not known.
var wrongInput = regexp.MustCompile(
	`^(?:The argument "([^"]+)" is required|An argument named "([^"]+)" is not expected)`)

// excuseInputs edits the module calls whose arguments do not fit their modules, and returns nil if the errors
// name none. Newer engines refuse such a call in every command, but only the plan should: its errors get advice.
func (s *Session) excuseInputs(errors []plan.Diagnostic) (undo func() error) {
	byFile := map[string][]plan.Diagnostic{}
	for _, d := range errors {
		if d.File != "" && wrongInput.MatchString(d.Detail) {
			d.File = files.From(s.Workspace.Dir, d.File)
			byFile[d.File] = append(byFile[d.File], d)
		}
	}
	overlay := plan.Overlay{Files: map[string][]byte{}}
	for path, errors := range byFile {
		text, _ := os.ReadFile(path) // A file that cannot be read has no call to edit.
		if edited := withFittingCalls(text, errors); edited != nil && !bytes.Equal(edited, text) {
			overlay.Files[path] = edited
		}
	}
	if len(overlay.Files) == 0 {
		return nil
	}
	undo, err := s.Workspace.Apply(overlay)
	if err != nil {
		_ = undo() // The command's own error is reported.
		return nil
	}
	return undo
}

// withFittingCalls gives a file's text with the unknown arguments left out and the missing ones null,
// or nil if none is in a call.
func withFittingCalls(text []byte, errors []plan.Diagnostic) (edited []byte) {
	parsed, diags := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil
	}
	file, _ := hclwrite.ParseConfig(text, "", hcl.InitialPos) // It has just been parsed.
	for i, block := range parsed.Body.(*hclsyntax.Body).Blocks {
		for _, d := range errors {
			if at := block.Range(); block.Type != "module" || d.Line < at.Start.Line || d.Line > at.End.Line {
				continue
			}
			body, names := file.Body().Blocks()[i].Body(), wrongInput.FindStringSubmatch(d.Detail)
			if names[1] == "" {
				body.RemoveAttribute(names[2])
			} else {
				if block.OpenBraceRange.Start.Line == block.CloseBraceRange.Start.Line {
					// A block on one line takes only one argument.
					tokens := slices.Clone(body.BuildTokens(nil))
					body.Clear()
					body.AppendNewline()
					body.AppendUnstructuredTokens(tokens)
					body.AppendNewline()
				}
				body.SetAttributeValue(names[1], cty.NullVal(cty.DynamicPseudoType))
			}
			edited = file.Bytes()
		}
	}
	return edited
}
