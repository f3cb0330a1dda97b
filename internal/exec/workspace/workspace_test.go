package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project writes an archive into a new folder. A file whose text is "-> TARGET" becomes a link.
func project(t *testing.T, archive string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for _, file := range txtar.Parse([]byte(archive)).Files {
		path := filepath.Join(dir, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(string(file.Data), "-> "); isLink {
			must(t, os.Symlink(strings.ReplaceAll(strings.TrimSpace(target), "$DIR", dir), path))
		} else {
			must(t, os.WriteFile(path, file.Data, 0o644))
		}
	}
	return dir
}

func copyOf(t *testing.T, root string, symlink func(target, link string) error) *Workspace {
	t.Helper()
	config, err := tfconfig.Load(root, false)
	must(t, err)
	w, err := create(t.TempDir(), config, filepath.Join(root, ".terraform"), symlink)
	must(t, err)
	return w
}

const modules = `-- root/main.tf --
module "m" { source = "./linked" }
-- root/linked --
-> ../modules/m
-- root/zzz_override.tf --
-- root/terraform.tfstate --
-- root/terraform.tfstate.d/x/terraform.tfstate --
-- root/.terraform/terraform.tfstate --
-- root/.terraform.lock.hcl --
-- root/tests/a.tftest.hcl --
-- modules/m/main.tf --
module "n" { source = "../../other/n" }
-- other --
-> $DIR/modules
-- modules/n/main.tf --
-- data/a.txt --
original
`

func copyOfModules(t *testing.T) *Workspace {
	t.Helper()
	return copyOf(t, filepath.Join(project(t, modules), "root"), os.Symlink)
}

func TestModulesAreCopiedAndStateIsLeftOut(t *testing.T) {
	w := copyOfModules(t)
	config, err := tfconfig.Load(w.Dir, false)
	must(t, err)
	for key, module := range config.Each() {
		if !w.isPrivate(module.Files[0]) {
			t.Errorf("the module %q is not private: %s", key, module.Files[0])
		}
	}
	for _, name := range []string{
		"terraform.tfstate", "terraform.tfstate.d", ".terraform", ".terraform.lock.hcl", "tests/a.tftest.hcl",
	} {
		must(t, w.CopyNamed([]string{name, "../root/" + name}, ChangesFiles))
		if _, err := os.Lstat(filepath.Join(w.Dir, name)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is in the copy", name)
		}
	}
}

func TestWriteLastSortsLast(t *testing.T) {
	w := copyOfModules(t)
	must(t, errors.Join(w.WriteLast("_override.tf", nil), w.WriteLast("_override.tf", nil)))
	config, err := tfconfig.Load(w.Dir, false)
	must(t, err)
	if files := config.Root.Files; len(files) != 3 || !w.Wrote(files[2]) || w.Wrote(files[1]) {
		t.Errorf("got %q", files)
	}
}

func TestOriginalsAreNeverEdited(t *testing.T) {
	w := copyOfModules(t)
	if _, err := w.Apply(plan.Overlay{Edits: []plan.Edit{{Range: hcl.Range{Filename: filepath.Join(w.Source, "main.tf")}, Text: "x"}}}); err == nil {
		t.Error("it edited the user's file")
	}
	data := filepath.Join(w.Source, "..", "data", "a.txt")
	must(t, w.Remove(data))
	_, err := w.Apply(plan.Overlay{Files: map[string][]byte{w.Mirror(data): []byte("edited")}})
	must(t, err)
	if got := read(t, data); got != "original\n" {
		t.Errorf("behind a link, the user's file now holds %q", got)
	}
}

func TestAnOverlayIsUndone(t *testing.T) {
	w := copyOfModules(t)
	edited, empty, added := filepath.Join(w.Dir, "a.tf"), filepath.Join(w.Dir, "empty.tf"), filepath.Join(w.Dir, "added.tf")
	must(t, errors.Join(os.WriteFile(edited, []byte("one\ntwo\nthree\n"), 0o600), os.WriteFile(empty, nil, 0o600)))
	texts := func() (all []string) {
		for _, path := range []string{edited, empty, added} {
			text, err := os.ReadFile(path)
			if err != nil {
				text = []byte("missing")
			}
			all = append(all, string(text))
		}
		return all
	}
	undo, err := w.Apply(plan.Overlay{
		Files: map[string][]byte{empty: []byte("replaced"), added: []byte("added")},
		Edits: []plan.Edit{{Range: hcl.Range{Filename: edited, Start: hcl.Pos{Line: 1}, End: hcl.Pos{Line: 2, Byte: 7}}, Text: "x"}},
	})
	must(t, err)
	if got := texts(); !slices.Equal(got, []string{"x\n\nthree\n", "replaced", "added"}) {
		t.Errorf("with the overlay: %q", got)
	}
	must(t, undo())
	if got := texts(); !slices.Equal(got, []string{"one\ntwo\nthree\n", "", "missing"}) {
		t.Errorf("after it: %q", got)
	}
}
