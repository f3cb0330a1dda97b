package depgraph

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Folders says where the files of a configuration are.
type Folders struct {
	// Repository is the top folder of the user's files.
	Repository string
	// Original gives the user's path for a path in the private copy.
	Original func(path string) string
}

// fileReads describes what the file functions in an argument get from the disk.
type fileReads struct {
	*expressions
	Folders
	// searched remembers the answers of filesBelow, by folder, function and ending.
	searched map[[3]string]string
}

func newFileReads(e *expressions, folders Folders) *fileReads {
	r := &fileReads{e, folders, map[[3]string]string{}}
	e.cwd = cty.StringVal(filepath.ToSlash(e.config.Root.Dir))
	e.functions["abspath"] = function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.StringVal(filepath.ToSlash(filepath.Clean(files.From(e.config.Root.Dir, args[0].AsString())))), nil
		},
	})
	e.functions["fileset"] = function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}, {Type: cty.String}},
		Type:   function.StaticReturnType(cty.Set(cty.String)),
		Impl:   r.fileset,
	})
	return r
}

func (r *fileReads) fileset(args []cty.Value, _ cty.Type) (cty.Value, error) {
	dir := r.locate(args[0].AsString())
	matches, err := doublestar.Glob(filepath.Join(dir, args[1].AsString()))
	names := lo.FilterMap(matches, func(path string, _ int) (cty.Value, bool) {
		return cty.StringVal(files.Relative(dir, path)), isFile(path)
	})
	if len(names) == 0 {
		return cty.SetValEmpty(cty.String), err
	}
	return cty.SetVal(names), err
}

// locate finds what the engine reads at a path. Fetched modules are only in the private copy.
func (r *fileReads) locate(path string) string {
	if rest, isInHome := strings.CutPrefix(path, "~/"); isInHome {
		home, _ := os.UserHomeDir() // Without one, the plan has failed.
		return filepath.Join(home, rest)
	}
	root := r.config.Root.Dir
	if path = files.From(root, filepath.FromSlash(path)); subpath.Within(filepath.Join(root, ".terraform"), path) {
		return path
	}
	return r.Original(path)
}

// filesOf gives a text for each file, or list of files, that an argument's own expressions may read.
func (r *fileReads) filesOf(n node) (reads []string) {
	for _, call := range nodesIn[*hclsyntax.FunctionCallExpr](r.parts[n]) {
		if tfconfig.IsFileFunction(call.Name) && len(call.Args) > 0 {
			each := lo.Map(r.scopes(n, call), func(s scope, _ int) string { return r.ofCall(n, call, s) })
			reads = append(reads, fmt.Sprint(call.Name, each))
		}
	}
	slices.Sort(reads) // The arguments of a nested block come in no fixed order.
	return reads
}

func (r *fileReads) ofCall(n node, call *hclsyntax.FunctionCallExpr, s scope) string {
	path, name := string(r.pattern(n, call.Args[0], s)), nameOf(call)
	if name == "fileset" {
		if names := r.value(n, call, s); names.IsWhollyKnown() {
			return string(ctyvalue.ToJSON(names))
		}
		path = anyText
	}
	if last := strings.LastIndex(path, anyText); last >= 0 {
		return r.filesEndingIn(n, name, path[last+1:])
	}
	return r.ofFile(n, name, r.locate(path))
}

// ofFile describes what a function learns of one file.
func (r *fileReads) ofFile(n node, call, path string) string {
	switch {
	case !isFile(path):
		return "missing"
	case call == "fileexists" || call == "fileset":
		return "exists"
	case call == "templatefile" && tfconfig.MayCallFileFunction(path):
		return digestOfFile(path) + r.filesEndingIn(n, "file", "")
	}
	return digestOfFile(path)
}

// engineFiles matches the files whose effect a plan shows, and those that the engine and git write.
var engineFiles = regexp.MustCompile(`\.(tf|tofu|tfvars)(\.json)?$|` +
	`\.tfstate|\.tfplan$|^\.terraform\.lock\.hcl$|^\.git$`)

// filesEndingIn describes all the files that a path may name when only its end is known. The unknown
// piece may hold "..", so they can be anywhere in the repository, or in the module if that was fetched.
func (r *fileReads) filesEndingIn(n node, call, ending string) string {
	ending = ending[strings.LastIndex(ending, "/")+1:]
	return r.filesBelow(n, r.Repository, call, ending) +
		r.filesBelow(n, r.locate(r.config.Modules[n.module].Dir), call, ending)
}

func (r *fileReads) filesBelow(n node, dir, call, ending string) string {
	key := [3]string{dir, call, ending}
	if r.searched[key] == "" {
		hash := sha256.New()
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && files.IsDownload(entry.Name()):
				return fs.SkipDir
			case !entry.IsDir() && strings.HasSuffix(path, ending) && !engineFiles.MatchString(entry.Name()):
				_, _ = fmt.Fprintln(hash, files.Relative(dir, path), r.ofFile(n, call, path))
			}
			return nil //nolint:nilerr // The engine reports a file that it needs and cannot read.
		})
		r.searched[key] = fmt.Sprintf("%x", hash.Sum(nil))
	}
	return r.searched[key]
}

// filesNamedBy describes the file or the folder that an argument gives a provider to read, if it names one.
func (r *fileReads) filesNamedBy(n node) (reads []string) {
	if strings.HasPrefix(n.argument, "output") {
		return nil
	}
	for _, p := range r.patternsOf(n) {
		if path := r.locate(string(p)); isFile(path) {
			reads = append(reads, digestOfFile(path))
		} else if strings.HasSuffix(n.argument, "dir") && files.Exists(path) {
			reads = append(reads, r.filesBelow(n, path, "file", ""))
		}
	}
	return reads
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// digestOfFile is empty for a file that cannot be read.
func digestOfFile(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	_, _ = io.Copy(hash, file) // The engine reports a file that it needs and cannot read.
	return fmt.Sprintf("%x", hash.Sum(nil))
}
