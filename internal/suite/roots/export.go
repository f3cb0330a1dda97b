package roots

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Exported is a root as it is at a git reference.
type Exported struct {
	Ref string
	// Dir is empty if the reference has no such root.
	Dir string
	// VarFiles are those of the command, as they are at the reference.
	VarFiles []string
	// Err says why the files in Dir may not be the root as it was.
	Err error
}

// Export writes the roots' repositories as they are at ref into an empty folder, and gives
// the roots there by their Dir. It writes nothing into a repository.
func Export(ctx context.Context, all []Root, ref string, varFiles []string, into string) (map[string]Exported, error) {
	trees, exported := map[string]string{}, map[string]Exported{}
	for _, root := range all {
		top := files.Repository(root.Dir)
		if top == "" {
			return nil, fmt.Errorf("--against needs a git repository, and %s is in none", tfconfig.Display(root.Dir))
		}
		if trees[top] == "" {
			trees[top] = filepath.Join(into, strconv.Itoa(len(trees)), filepath.Base(top))
			if err := exportTree(ctx, top, ref, trees[top], filepath.Join(into, "index")); err != nil {
				return nil, fmt.Errorf("cannot read %q; a shallow clone must fetch it first: %w", ref, err)
			}
		}
		e := Exported{Ref: ref}
		dir := filepath.Join(trees[top], files.Relative(top, root.Dir))
		if root.Terragrunt && !files.Exists(filepath.Join(trees[top], ".git")) {
			if err := prepareForTerragrunt(ctx, top, trees[top]); err != nil {
				return nil, err
			}
		}
		entries, _ := os.ReadDir(dir)
		if terragrunt.IsUnit(dir) || slices.ContainsFunc(entries, func(f fs.DirEntry) bool { return isConfiguration(f.Name()) }) {
			e.Dir, e.VarFiles = dir, exportedVarFiles(ctx, top, trees[top], varFiles)
			e.Err = copyLocalFiles(ctx, root.Dir, trees[top], files.Relative(top, root.Dir))
		}
		exported[root.Dir] = e
	}
	return exported, nil
}

// exportTree goes through an index file of its own. git archive would leave out what is marked export-ignore.
func exportTree(ctx context.Context, top, ref, dir, index string) error {
	run := func(args ...string) (string, error) {
		return gitWith(ctx, top, []string{"GIT_INDEX_FILE=" + index}, []string{
			"core.sparseCheckout=false", "core.splitIndex=false", "core.fsmonitor=false", "core.hooksPath=" + os.DevNull,
		}, args...)
	}
	commit, err := git(ctx, top, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return err
	}
	if _, err := run("read-tree", strings.TrimSpace(commit)); err != nil {
		return err
	}
	if _, err := run("checkout-index", "--all", "--prefix="+filepath.ToSlash(dir)+"/"); err != nil {
		return err
	}
	entries, err := run("ls-files", "--stage", "-z")
	for entry := range strings.SplitSeq(entries, "\x00") {
		// A submodule is "160000 COMMIT 0\tPATH".
		if rest, isSubmodule := strings.CutPrefix(entry, "160000 "); isSubmodule {
			commit, path, _ := strings.Cut(rest, " 0\t")
			source, target := filepath.Join(top, path), filepath.Join(dir, path)
			if files.Repository(source) != source || exportTree(ctx, source, commit, target, index) != nil {
				// An empty folder would be planned as a module with no resources.
				err = errors.Join(err, os.RemoveAll(target))
			}
		}
	}
	return err
}

func isConfiguration(name string) bool {
	return slices.Contains([]string{".tf", ".tofu"}, filepath.Ext(strings.TrimSuffix(name, ".json")))
}

// copyLocalFiles copies what a root needs and git does not hold: the ignored variable and lock
// files, and init's choice of backend and workspace. No link can lead it out of the tree.
func copyLocalFiles(ctx context.Context, from, tree, folder string) error {
	to := filepath.Join(tree, folder)
	isUnit := terragrunt.IsUnit(from)
	if terragrunt.IsUnit(to) && !isUnit {
		return errors.New("it was a Terragrunt unit")
	}
	ignored, err := git(ctx, from, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	names := []string{filepath.Join(".terraform", "environment"), filepath.Join(".terraform", tfconfig.BackendFile)}
	for name := range strings.SplitSeq(ignored, "\x00") {
		switch {
		case strings.Contains(name, "/"):
		case isConfiguration(name) && isUnit && isGenerated(filepath.Join(from, name)):
		case isConfiguration(name):
			return fmt.Errorf("git ignores %s, so what it held is not known", name)
		case name == ".terraform.lock.hcl" || filepath.Ext(strings.TrimSuffix(name, ".json")) == ".tfvars":
			names = append(names, name)
		}
	}
	return copyMissing(from, tree, folder, names)
}

// isGenerated reports whether a file has the signature that Terragrunt's generate blocks write.
func isGenerated(path string) bool {
	text, _ := os.ReadFile(path) // A file that cannot be read is not known to be generated.
	first, _, _ := strings.Cut(string(text), "\n")
	return strings.Contains(first, "Generated by Terragrunt")
}

// prepareForTerragrunt makes an exported tree a repository, for get_repo_root, and copies
// the local states that git does not hold, from which a unit may read its dependencies.
func prepareForTerragrunt(ctx context.Context, top, tree string) error {
	if err := os.MkdirAll(tree, 0o700); err != nil {
		return err
	}
	// The flag wins over a GIT_DIR in the environment, as a git hook has it.
	if _, err := git(ctx, tree, "--git-dir=.git", "--work-tree=.", "init", "--quiet", "--template="); err != nil {
		return err
	}
	states, err := git(ctx, top, "ls-files", "-z", "--others", "--", "*.tfstate",
		":(exclude,glob)**/.terraform/**", ":(exclude,glob)**/.terragrunt-cache/**")
	if err != nil {
		return err
	}
	return copyMissing(top, tree, ".", strings.FieldsFunc(states, func(r rune) bool { return r == 0 }))
}

// copyMissing copies the named files that exist into a folder of the tree, unless it has them.
func copyMissing(from, tree, folder string, names []string) error {
	target, err := os.OpenRoot(tree)
	if err != nil {
		return err
	}
	defer target.Close()
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(from, name))
		if errors.Is(err, fs.ErrNotExist) || files.Exists(filepath.Join(tree, folder, name)) {
			continue
		} else if err != nil {
			return err
		}
		name = filepath.Join(folder, name)
		if err := errors.Join(target.MkdirAll(filepath.Dir(name), 0o700), target.WriteFile(name, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// exportedVarFiles takes a file from the reference if that has it, leaves out one that git has
// been given since, and keeps any other.
func exportedVarFiles(ctx context.Context, top, tree string, varFiles []string) (paths []string) {
	for _, file := range varFiles {
		// A file that cannot be found fails the plan of the working tree.
		path, _ := filepath.Abs(file)
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		if old := filepath.Join(tree, files.Relative(top, path)); subpath.Within(top, path) && files.Exists(old) {
			paths = append(paths, old)
		} else if _, err := git(ctx, top, "ls-paths", "--error-unmatch", "--", path); err != nil {
			paths = append(paths, file)
		}
	}
	return paths
}
