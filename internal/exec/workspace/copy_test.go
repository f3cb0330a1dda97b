package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// systems stand for one with symbolic links, and for Windows without the privilege.
var systems = map[string]func(target, link string) error{
	"links":    os.Symlink,
	"no links": func(_, _ string) error { return fs.ErrPermission },
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// inCopy does not clean the path, so that the system follows each step.
func inCopy(w *Workspace, path string) string { return w.Dir + "/" + path }

func entriesIn(t *testing.T, dir string) (count int) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(_ string, _ fs.DirEntry, err error) error {
		count++
		return err
	}))
	return count
}

func manyFiles(pattern string, count int) string {
	var archive strings.Builder
	for i := range count {
		fmt.Fprintf(&archive, "-- "+pattern+" --\n", i)
	}
	return archive.String()
}

const outputs = `-- envs/root/main.tf --
-- envs/root/out --
-> ../../linked
-- linked/x --
original
-- build/deep/x --
original
-- build/chain --
-> ../far/x
-- far/x --
original
-- script/x --
original
-- envs/root/bin/run.sh --
date >"$(dirname "$0")/../../../log/x"
-- log/x --
original
`

func TestAWriteToANamedPathStaysInTheCopy(t *testing.T) {
	for system, symlink := range systems {
		t.Run(system, func(t *testing.T) {
			dir := project(t, outputs)
			w := copyOf(t, filepath.Join(dir, "envs", "root"), symlink)
			before := entriesIn(t, dir)
			must(t, w.CopyNamed([]string{"./../../build/deep/x", "out/x", w.Dir + "/../../build/chain"}, ChangesFiles))
			must(t, w.CopyNamed([]string{"date >$PWD/../../script/x; true", "bin/run.sh"}, RunsProgram))
			for _, path := range []string{"../../build/deep/x", "out/x", "../../build/chain", "../../script/x", "../../log/x"} {
				if got := read(t, inCopy(w, path)); got != "original\n" {
					t.Errorf("%s holds %q", path, got)
				}
				must(t, os.WriteFile(inCopy(w, path), []byte("written"), 0o600))
				must(t, os.WriteFile(inCopy(w, path+".new"), nil, 0o600))
				if got := read(t, w.Source+"/"+path); got != "original\n" {
					t.Errorf("the user's %s was written", path)
				}
			}
			if after := entriesIn(t, dir); after != before {
				t.Errorf("the user's folders had %d entries, and have %d", before, after)
			}
		})
	}
}

func TestAProgramSeesTheGitRepository(t *testing.T) {
	dir := project(t, "-- root/main.tf --\n-- .git/HEAD --\nref: refs/heads/main\n")
	w := copyOf(t, filepath.Join(dir, "root"), os.Symlink)
	must(t, w.CopySurroundings())
	info, err := os.Lstat(inCopy(w, "../.git/HEAD"))
	must(t, err)
	if !info.Mode().IsRegular() {
		t.Errorf("HEAD has the mode %s, and git accepts only a file", info.Mode())
	}
}

func TestAProgramReadsAllAndWritesToCopies(t *testing.T) {
	const program = "-- envs/root/program.tf --\ndata \"external\" \"x\" {}\n"
	dir := project(t, outputs+program+manyFiles("big/%d", nearBudget.entries+1))
	w := copyOf(t, filepath.Join(dir, "envs", "root"), os.Symlink)
	read(t, inCopy(w, "../../big/7"))
	must(t, os.WriteFile(inCopy(w, "../../build/deep/x"), nil, 0o600))
	if read(t, filepath.Join(dir, "build/deep/x")) == "" || w.Doubt() != nil {
		t.Errorf("the user's file was written, or there is a doubt: %v", w.Doubt())
	}

	// Without links, the program may miss a file and say nothing.
	w = copyOf(t, filepath.Join(dir, "envs", "root"), systems["no links"])
	read(t, inCopy(w, "../../build/deep/x"))
	if err := w.Doubt(); err == nil || !strings.Contains(err.Error(), "Developer Mode") {
		t.Errorf("got %v", err)
	}
}

func TestANeighboursLinkIsNotFollowed(t *testing.T) {
	elsewhere := project(t, "-- a --\n")
	t.Setenv("TMPDIR", filepath.Dir(elsewhere))
	dir := project(t, "-- root/main.tf --\n-- other/link --\n-> "+elsewhere+"\n")
	w := copyOf(t, filepath.Join(dir, "root"), os.Symlink)
	must(t, w.CopySurroundings())
	if read(t, inCopy(w, "../other/link/a")); w.isPrivate(inCopy(w, "../other/link/a")) {
		t.Error("a folder outside the project was copied")
	}
}

func TestTheCopyDoesNotGrowWithTheNeighbours(t *testing.T) {
	dir := project(t, "-- envs/root/main.tf --\nlocals { a = file(var.path) }\n"+manyFiles("envs/%d.txt", 2*maxLinks))
	w := copyOf(t, filepath.Join(dir, "envs", "root"), os.Symlink)
	if count := entriesIn(t, w.Mirror(dir)); count > 5 {
		t.Errorf("the copy has %d entries", count)
	}
	must(t, w.CopyNamed([]string{"../7.txt"}, ReadsFile))
	read(t, inCopy(w, "../7.txt"))
}

func TestARootThatIsTheHomeFolderCopiesNoLogins(t *testing.T) {
	home := project(t, "-- main.tf --\n-- .ssh/key --\n-- .netrc --\n-- Documents/a --\n")
	t.Setenv("HOME", home)
	w := copyOf(t, home, os.Symlink)
	must(t, w.CopySurroundings())
	for _, path := range []string{".ssh/key", ".netrc", "Documents/a"} {
		if read(t, inCopy(w, path)); w.isPrivate(inCopy(w, path)) {
			t.Errorf("%s was copied", path)
		}
	}
}

func TestLinkOrCopy(t *testing.T) {
	dir := project(t, "-- folder/file --\ntext\n")
	for system, symlink := range systems {
		to := t.TempDir()
		must(t, linkOrCopy(dir+"/folder", to+"/a", symlink))
		must(t, linkOrCopy(dir+"/folder/file", to+"/b", symlink))
		if got := read(t, to+"/a/file") + read(t, to+"/b"); got != "text\ntext\n" {
			t.Errorf("%s: got %q", system, got)
		}
	}
}

func TestALinkThatLeadsNowhereStillFails(t *testing.T) {
	dir := project(t, "-- main.tf --\n-- a.auto.tfvars --\n-> ../gone/a.tfvars\n-- loop --\n-> loop\n")
	w := copyOf(t, dir, os.Symlink)
	_, listed := os.Lstat(inCopy(w, "a.auto.tfvars"))
	if _, err := os.Stat(inCopy(w, "a.auto.tfvars")); listed != nil || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v and %v", listed, err)
	}
}

func TestWhatCannotBeCopiedExactlyIsReported(t *testing.T) {
	w := copyOfModules(t)
	if err := w.CopyNamed([]string{strings.Repeat("../", 60) + "x"}, ReadsFolders); err == nil {
		t.Error("a path that leaves the tree was accepted")
	}
	must(t, w.CopyNamed([]string{"../data"}, ReadsFolders))
	must(t, w.Doubt())
	must(t, w.CopyNamed([]string{"."}, ReadsFolders))
	if w.Doubt() == nil {
		t.Error("an archive of the root module would hold our files, and there is no doubt")
	}
}
