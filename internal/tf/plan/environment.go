package plan

import (
	"context"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Environment is another use of a root module's files, such as another workspace, another
// var-file, or another root module that links to one of the files.
type Environment struct {
	// Name is for sentences, as in "the workspace prod".
	Name string
	// Workspace is its value of terraform.workspace.
	Workspace string
	// Files, if not nil, are the only files of the root module that it reads, with links resolved.
	Files []string
	// Inputs are the sets of variables that it may be planned with. Terraform does not
	// record which set that is, so there can be several.
	Inputs []tfconfig.Inputs
	// StateUnknown is set when nothing tells where its state is.
	StateUnknown bool
	// MayBeUnused is set for a default workspace with an empty state. Every backend lists
	// that workspace, whether or not anybody uses it.
	MayBeUnused bool
	// Err says why it cannot be planned. Open is nil then.
	Err error
	// Open makes a private copy for one of Inputs, and calls use while its providers run.
	Open func(ctx context.Context, inputs tfconfig.Inputs, use func(*Root, *tfstate.State) error) error
}
