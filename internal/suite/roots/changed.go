package roots

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// ChangedSince keeps the roots whose files differ in git from where the current
// branch left ref. Uncommitted and untracked files count. So do varFiles, for all roots.
func ChangedSince(ctx context.Context, all []Root, ref string, varFiles []string) ([]Root, error) {
	changedIn := map[string][]string{}
	var kept []Root
	for _, root := range all {
		top := repository(root.Dir)
		if top == "" {
			return nil, fmt.Errorf("--changed-since needs a git repository, and %s is in none", tfconfig.Display(root.Dir))
		}
		if _, listed := changedIn[top]; !listed {
			var err error
			if changedIn[top], err = changedFiles(ctx, top, ref); err != nil {
				return nil, err
			}
		}
		inputs := root.inputs(varFiles)
		if slices.ContainsFunc(changedIn[top], func(file string) bool { return root.reads(file, inputs, all) }) {
			kept = append(kept, root)
		}
	}
	return kept, nil
}

// inputs lists the files and folders that a root is known to read.
func (r Root) inputs(varFiles []string) []string {
	paths := []string{r.Dir}
	for _, file := range varFiles {
		if file, err := filepath.Abs(file); err == nil {
			paths = append(paths, file)
		}
	}
	for _, config := range r.configs {
		for _, module := range config.Each() {
			paths = append(paths, module.Dir)
			for _, path := range module.ParentPaths {
				paths = append(paths, existingPart(filepath.Join(module.Dir, path)))
			}
			entries, _ := os.ReadDir(module.Dir) // It has just been loaded.
			for _, entry := range entries {
				if entry.Type()&os.ModeSymlink != 0 {
					paths = append(paths, filepath.Join(module.Dir, entry.Name()))
				}
			}
		}
	}
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
			paths = append(paths, target)
		}
	}
	return paths
}

// existingPart gives the folder of a path that does not exist, such as the start of
// "../config-${var.env}.yaml" or a deleted file.
func existingPart(path string) string {
	if exists(path) {
		return path
	}
	return filepath.Dir(path)
}

// reads reports whether a changed file may be part of the root.
func (r Root) reads(file string, inputs []string, all []Root) bool {
	// owner is the innermost root whose folder holds the file. A folder with no state
	// of its own owns nothing, as it may be a module in a way that we cannot see.
	var owner string
	for _, other := range all {
		if other.HasState && within(other.Dir, file) && len(other.Dir) > len(owner) {
			owner = other.Dir
		}
	}
	if len(r.configs) == 0 {
		// A Terragrunt unit, or a root that cannot be loaded, may read any file that is shared.
		return owner == "" || within(owner, r.Dir) || within(r.Dir, file)
	}
	return slices.ContainsFunc(inputs, func(input string) bool {
		inNestedRoot := owner != "" && owner != input && within(input, owner)
		// git names a changed submodule by its folder.
		return within(input, file) && !inNestedRoot || within(file, input)
	})
}

func changedFiles(ctx context.Context, top, ref string) ([]string, error) {
	base, err := git(ctx, top, "merge-base", "--end-of-options", ref, "HEAD")
	if err != nil {
		return nil, fmt.Errorf("cannot find where this branch left %q; a shallow clone must fetch its history first: %w", ref, err)
	}
	changed, err := git(ctx, top, "diff", "--name-only", "--no-renames", "-z", strings.TrimSpace(base), "--")
	if err != nil {
		return nil, err
	}
	untracked, err := git(ctx, top, "ls-files", "-z", "--others", "--exclude-standard", "--exclude=.terraform", "--exclude=.terragrunt-cache")
	if err != nil {
		return nil, err
	}
	var files []string
	for name := range strings.FieldsFuncSeq(changed+untracked, func(r rune) bool { return r == 0 }) {
		files = append(files, filepath.Join(top, name))
	}
	return files, nil
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}
