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
	"sync"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// ChangedSince leaves a root out only if each file that has changed in git, since the current
// branch left ref, belongs to another root and is shown not to be read by this one.
// Uncommitted and untracked files count. varFiles are those that all roots are planned with.
func ChangedSince(ctx context.Context, all []Root, ref string, varFiles []string) ([]Root, error) {
	changedIn := map[string][]change{}
	owners := newOwners(all)
	var kept []Root
	for _, root := range all {
		top := files.Repository(root.Dir)
		if top == "" {
			return nil, fmt.Errorf("--changed-since needs a git repository, and %s is in none", tfconfig.Display(root.Dir))
		}
		if _, listed := changedIn[top]; !listed {
			paths, err := changedFiles(ctx, top, ref)
			if err != nil {
				return nil, err
			}
			changedIn[top] = lo.Map(paths, func(file string, _ int) change { return change{file, owners.of(file, top)} })
		}
		inputs := sync.OnceValue(func() inputs { return root.inputs(varFiles, owners) })
		if slices.ContainsFunc(changedIn[top], func(c change) bool { return root.mayRead(c, inputs) }) {
			kept = append(kept, root)
		}
	}
	return kept, nil
}

// change is a changed file, and the innermost root whose folder holds it, if any.
type change struct {
	file  string
	owner *Root
}

// owners holds the root in each folder, or nil where it is known that there is none.
type owners map[string]*Root

func newOwners(all []Root) owners {
	o := owners{}
	for i := range all {
		o[all[i].Dir] = &all[i]
	}
	return o
}

// of gives the owner of a file in the repository at top. A root that is not being checked counts if it has a state.
func (o owners) of(file, top string) *Root {
	if _, err := os.Readlink(file); err == nil {
		return nil // Any chain of links may lead through it.
	}
	for dir := filepath.Dir(file); subpath.Within(top, dir); dir = filepath.Dir(dir) {
		if _, known := o[dir]; !known {
			o[dir] = nil
			if root := newRoot(dir, ""); root.HasState && !root.isShared() {
				o[dir] = &root
			}
		}
		if o[dir] != nil || dir == top {
			return o[dir]
		}
	}
	return nil
}

// isShared reports whether a folder that seems to have a state may be a part of Terragrunt
// units: a configuration that they include, or a module with an empty backend block.
func (r Root) isShared() bool {
	if r.Terragrunt {
		return terragrunt.IsOnlyIncluded(r.Dir)
	}
	return slices.ContainsFunc(r.configs, func(c *tfconfig.Config) bool {
		if c.Root.Backend == nil {
			return false
		}
		settings, constant := c.Root.Backend.Settings()
		return constant && len(settings) == 0
	})
}

// mayRead reports false if a changed file is shown to be no part of the root.
func (r Root) mayRead(c change, inputs func() inputs) bool {
	// The folder of a root may hold what the roots below it share, such as a suite.hcl.
	if c.owner == nil || subpath.Within(c.owner.Dir, r.Dir) {
		return true
	}
	// A folder with no state may be the source of a unit in a way that we cannot see.
	if r.Terragrunt && !c.owner.HasState {
		return true
	}
	return inputs().include(c)
}

// branchPoint gives the commit at which the current branch left ref.
func branchPoint(ctx context.Context, dir, ref string) (string, error) {
	base, err := git(ctx, dir, "merge-base", "--end-of-options", ref, "HEAD")
	if err != nil {
		return "", fmt.Errorf("cannot find where this branch left %q; a shallow clone must fetch its history first: %w",
			ref, err)
	}
	return strings.TrimSpace(base), nil
}

func changedFiles(ctx context.Context, top, ref string) ([]string, error) {
	base, err := branchPoint(ctx, top, ref)
	if err != nil {
		return nil, err
	}
	changed, err := git(ctx, top, "diff", "--name-only", "--no-renames", "-z", base, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := git(ctx, top, "ls-files", "-z", "--others", "--exclude-standard",
		"--exclude=.terraform", "--exclude=.terragrunt-cache")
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
	return gitWith(ctx, dir, nil, nil, args...)
}

// gitWith is git with more environment variables and settings, each as NAME=VALUE.
func gitWith(ctx context.Context, dir string, env, settings []string, args ...string) (string, error) {
	options := lo.FlatMap(settings, func(setting string, _ int) []string { return []string{"-c", setting} })
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}
