package roots

import (
	"context"
	"fmt"
	"strings"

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

// EarlierTexts gives what the edited files in and below dir held when the current branch left ref, by their paths
// from dir. It has only the files that match a pattern, such as "*.go".
func EarlierTexts(ctx context.Context, dir, ref, pattern string) (map[string]string, error) {
	base, err := branchPoint(ctx, dir, ref)
	if err != nil {
		return nil, err
	}
	edited, err := git(ctx, dir, "diff", "--name-only", "--no-renames", "--diff-filter=M", "--relative", "-z", base,
		"--", pattern)
	if err != nil {
		return nil, err
	}
	texts := map[string]string{}
	for name := range strings.FieldsFuncSeq(edited, func(r rune) bool { return r == 0 }) {
		if texts[name], err = git(ctx, dir, "cat-file", "blob", base+":./"+name); err != nil {
			return nil, err
		}
	}
	return texts, nil
}
