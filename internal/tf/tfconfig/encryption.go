package tfconfig

import (
	"encoding/json"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// encryptedFiles are the blocks of OpenTofu's encryption settings that apply to the
// root's own files. The others define keys, or read the states of other roots.
var encryptedFiles = []string{"state", "plan"}

func (m *Module) addEncryption(block *hcl.Block) {
	for _, nested := range hclread.Nodes[*hclsyntax.Block](block.Body) {
		if slices.Contains(encryptedFiles, nested.Type) {
			m.Encryption = append(m.Encryption, nested.Range())
		}
	}
}

// WithoutStateEncryption takes the encryption of state and plans out of a value of
// TF_ENCRYPTION, which is HCL or JSON. Other text is left for the engine to refuse.
func WithoutStateEncryption(settings string) string {
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(settings), &object) == nil {
		for _, name := range encryptedFiles {
			delete(object, name)
		}
		text, _ := json.Marshal(object) // It has just been decoded.
		return string(text)
	}
	file, diags := limited.ParseForWriting([]byte(settings), "TF_ENCRYPTION", hcl.InitialPos)
	if diags.HasErrors() {
		return settings
	}
	for _, block := range file.Body().Blocks() {
		if slices.Contains(encryptedFiles, block.Type()) {
			file.Body().RemoveBlock(block)
		}
	}
	return string(file.Bytes())
}
