package scenario

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
)

// folder is a folder as it was reached, and as it is with links resolved.
type folder struct{ logical, resolved string }

// loader reads each file once, and gathers the errors and notes of all.
type loader struct {
	files map[string]*Scenario
	diags hcl.Diagnostics
	notes []string
}

func (l *loader) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(l.notes, note) {
		l.notes = append(l.notes, note)
	}
}

func (l *loader) file(path string) *Scenario {
	layer, ok := l.files[path]
	if !ok {
		var diags hcl.Diagnostics
		layer, diags = decodeFile(path)
		l.files[path], l.diags = layer, append(l.diags, diags...)
	}
	return layer
}

// load reads the scenario in dir, found at or below the folder that was named.
func (l *loader) load(dir, named folder) *Scenario {
	if archive.IsRecording(dir.resolved) {
		return loadRecording(dir, named)
	}
	// Behind a link there are two sets of parents, and either may hold the fence.
	logical, resolved := l.suites(dir.logical, named.logical), l.suites(dir.resolved, named.resolved)
	var paths []string
	for _, suite := range slices.Concat(logical, resolved) {
		target, err := filepath.EvalSymlinks(suite)
		if err != nil {
			l.diags = append(l.diags, problem("%s", err)...)
		} else if file := filepath.Join(target, suiteFile); !slices.Contains(paths, file) {
			paths = append(paths, file)
		}
	}
	l.checkSpelling(dir.resolved, scenarioFile)
	if own := filepath.Join(dir.resolved, scenarioFile); files.Exists(own) {
		paths = append(paths, own)
	}

	s := &Scenario{Dir: dir.resolved, Providers: map[string]string{}}
	switch {
	case len(resolved) > 0:
		s.Name = nameBelow(resolved[0], dir.resolved)
	case len(logical) > 0:
		s.Name = nameBelow(logical[0], dir.logical)
	case dir == named:
		s.Name = filepath.Base(dir.resolved)
	default:
		s.Name = nameBelow(named.logical, dir.logical)
	}
	l.combine(s, paths)
	return s
}

// combine puts the settings of files into s, the nearest last.
func (l *loader) combine(s *Scenario, files []string) {
	s.files = files
	complete := true
	for _, file := range files {
		if layer := l.file(file); layer != nil {
			s.layer(layer)
		} else {
			complete = false
		}
	}
	// Without one of its files, references to services would be blamed wrongly.
	if complete {
		l.diags = append(l.diags, s.checkExpressions()...)
	}
}

// checkSpelling refuses a file such as scenario.HCL. A case-insensitive file system
// reads it, and elsewhere going on without it could mean going on without its fence.
func (l *loader) checkSpelling(dir, name string) {
	if files.Exists(filepath.Join(dir, name)) {
		return
	}
	entries, _ := os.ReadDir(dir) // A parent folder need not be readable.
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), name) {
			l.diags = append(l.diags, problem("%s is not read under that name; rename it to %s", shown(filepath.Join(dir, entry.Name())), name)...)
		}
	}
}

func nameBelow(root, dir string) string {
	if rel, err := filepath.Rel(root, dir); err == nil && rel != "." {
		return filepath.ToSlash(rel)
	}
	return filepath.Base(dir)
}

// suites lists the folders from dir upwards whose suite.hcl applies, outermost
// first. A suite can run commands, so one that anybody could have put above the
// folder that was named is never read.
func (l *loader) suites(dir, named string) []string {
	var chain []string
	inRepository := false
	for above := false; ; dir = filepath.Dir(dir) {
		if above && isShared(dir) {
			if file := filepath.Join(dir, suiteFile); files.Exists(file) {
				l.note("%s was not read, since its folder is shared by all users", filepath.ToSlash(file))
			}
			break
		}
		chain = append(chain, dir)
		if inRepository = files.Exists(filepath.Join(dir, ".git")); inRepository || dir == filepath.Dir(dir) {
			break
		}
		above = above || dir == named || !subpath.Within(named, dir)
	}
	chain = slices.DeleteFunc(chain, func(dir string) bool {
		file := filepath.Join(dir, suiteFile)
		l.checkSpelling(dir, suiteFile)
		if !files.Exists(file) {
			return true
		}
		// Some CI systems check out with mode 0777, so a repository is trusted.
		// Going on without the suite could mean going on without its fence.
		if !inRepository && !subpath.Within(named, dir) && isWorldWritable(dir) {
			l.diags = append(l.diags, problem("%s is not trusted, since anybody can write to its folder; run chmod o-w on that folder, or remove the file", filepath.ToSlash(file))...)
			return true
		}
		return false
	})
	slices.Reverse(chain)
	return chain
}

// isShared reports whether dir is a place for everybody's files, like /tmp.
func isShared(dir string) bool {
	if runtime.GOOS == "windows" {
		return dir == filepath.Dir(dir) || subpath.Within(dir, os.TempDir()) && subpath.Within(os.TempDir(), dir)
	}
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&fs.ModeSticky != 0 && isWorldWritable(dir)
}

func isWorldWritable(dir string) bool {
	info, err := os.Stat(dir)
	// On Windows the mode says nothing of who may write.
	return err == nil && runtime.GOOS != "windows" && info.Mode()&0o002 != 0
}
