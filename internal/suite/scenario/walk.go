package scenario

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
)

// walker searches folders for scenarios.
type walker struct {
	loader
	scenarios []*Scenario
	loaded    map[string]bool
	// plain are the Terraform folders that are neither a scenario nor part of one.
	plain []string
	// bare has the named folders that hold no scenario.
	bare []folder
}

func newWalker() *walker {
	return &walker{loader: loader{files: map[string]*Scenario{}}, loaded: map[string]bool{}}
}

// search is the walk below one named folder.
type search struct {
	*walker
	named   folder
	visited map[string]bool
	// links wait until the end, so that a folder is found by its own name first.
	links []link
	found bool
}

type link struct {
	folder
	inScenario bool
}

func (w *walker) discover(name string) {
	named, err := resolve(name)
	if err != nil {
		w.diags = append(w.diags, problem("%s", err)...)
		return
	}
	errorsBefore, plainBefore := len(w.diags), len(w.plain)
	s := &search{walker: w, named: named, visited: map[string]bool{}}
	s.visit(named, false)
	for i := 0; i < len(s.links); i++ {
		s.visit(s.links[i].folder, s.links[i].inScenario)
	}
	if s.found || len(w.diags) > errorsBefore {
		return
	}
	w.bare = append(w.bare, named)
	hint := ""
	if plain := w.plain[plainBefore:]; len(plain) > 0 {
		hint = ". " + describeSkipped(plain)
	}
	w.diags = append(w.diags, problem("no scenario in %s: it holds no Terraform files, and no folder below it has a %s%s", name, scenarioFile, hint)...)
}

func (s *search) visit(dir folder, inScenario bool) {
	if s.visited[dir.resolved] {
		return
	}
	s.visited[dir.resolved] = true
	entries, err := os.ReadDir(dir.resolved)
	if err != nil {
		s.diags = append(s.diags, problem("%s", err)...)
		return
	}
	s.checkSpelling(dir.resolved, scenarioFile)
	terraform, marked := slices.ContainsFunc(entries, isTerraformFile), files.Exists(filepath.Join(dir.resolved, scenarioFile))
	switch {
	case terraform && dir == s.named, archive.IsRecording(dir.resolved):
		s.add(dir)
		return
	case terraform && marked:
		s.add(dir)
		inScenario = true
	case marked:
		s.diags = append(s.diags, problem("%s has a %s but no Terraform files; what scenarios share belongs in a %s", shown(dir.resolved), scenarioFile, suiteFile)...)
	case terraform && !inScenario:
		s.plain = append(s.plain, dir.resolved)
	}
	for _, entry := range entries {
		child := folder{filepath.Join(dir.logical, entry.Name()), filepath.Join(dir.resolved, entry.Name())}
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			s.visit(child, inScenario)
		case entry.Type()&fs.ModeSymlink != 0:
			s.queue(child, inScenario)
		}
	}
}

func (s *search) queue(child folder, inScenario bool) {
	target, err := filepath.EvalSymlinks(child.resolved)
	if err != nil {
		s.note("%s is a link that leads nowhere", shown(child.resolved))
		return
	}
	// A link to a parent would bring in scenarios beside the folder that was named.
	if info, err := os.Stat(target); err == nil && info.IsDir() && !subpath.Within(target, child.resolved) {
		s.links = append(s.links, link{folder{child.logical, target}, inScenario})
	}
}

func (s *search) add(dir folder) {
	s.found = true
	if !s.loaded[dir.resolved] {
		s.loaded[dir.resolved] = true
		s.scenarios = append(s.scenarios, s.load(dir, s.named))
	}
}
