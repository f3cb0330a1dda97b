package roots

import (
	"context"
	"fmt"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// ChangedFiles lists the files of the repository around dir that have changed since the current
// branch left ref. Uncommitted and untracked files count. dir and the files are absolute paths.
func ChangedFiles(ctx context.Context, dir, ref string) ([]string, error) {
	top := files.Repository(dir)
	if top == "" {
		return nil, fmt.Errorf("--changed-since needs a git repository, and %s is in none", tfconfig.Display(dir))
	}
	return changedFiles(ctx, top, ref)
}
