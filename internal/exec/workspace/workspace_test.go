package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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

func create(t *testing.T) (w *Workspace, project string) {
	t.Helper()
	project, err := filepath.EvalSymlinks(t.TempDir())
	must(t, errors.Join(err, txtar.Write(txtar.Parse([]byte(`-- root/main.tf --
module "m" { source = "./linked" }
locals { a = file("${path.module}/../data/a.txt") }
-- root/zzz_override.tf --
-- root/terraform.tfstate --
-- root/terraform.tfstate.d/x/terraform.tfstate --
-- root/.terraform/terraform.tfstate --
-- root/.terraform.lock.hcl --
-- modules/m/main.tf --
module "n" { source = "../n" }
-- modules/n/main.tf --
-- data/a.txt --
-- data/unrelated.txt --
`)), project), os.Symlink("../modules/m", filepath.Join(project, "root", "linked"))))
	config, err := tfconfig.Load(filepath.Join(project, "root"), false)
	must(t, err)
	w, err = Create(t.TempDir(), config, filepath.Join(config.Root.Dir, ".terraform"))
	must(t, err)
	return w, project
}

func TestCopyHoldsWhatIsNeededAndLeadsNowhereElse(t *testing.T) {
	w, project := create(t)
	var files []string
	must(t, fs.WalkDir(os.DirFS(w.Mirror(project)), ".", func(path string, entry fs.DirEntry, err error) error {
		if target, _ := filepath.EvalSymlinks(filepath.Join(w.Mirror(project), path)); !within(w.Base, target) {
			t.Errorf("%s leads to %s", path, target)
		}
		if entry.Type().IsRegular() {
			files = append(files, path)
		}
		return err
	}))
	if want := []string{"data/a.txt", "modules/m/main.tf", "modules/n/main.tf", "root/main.tf", "root/zzz_override.tf"}; !slices.Equal(files, want) {
		t.Errorf("got %q", files)
	}
}

func TestWriteLastSortsLast(t *testing.T) {
	w, _ := create(t)
	must(t, errors.Join(w.WriteLast("_override.tf", nil), w.WriteLast("_override.tf", nil)))
	config, err := tfconfig.Load(w.Dir, false)
	must(t, err)
	if files := config.Root.Files; len(files) != 3 || !w.Wrote(files[2]) || w.Wrote(files[1]) {
		t.Errorf("got %q", files)
	}
}

func TestOriginalsAreNeverEdited(t *testing.T) {
	w, _ := create(t)
	if _, err := w.Apply(plan.Overlay{Edits: []plan.Edit{{Range: hcl.Range{Filename: filepath.Join(w.Source, "main.tf")}, Text: "x"}}}); err == nil {
		t.Error("it edited the user's file")
	}
}

func TestAnOverlayIsUndone(t *testing.T) {
	w, _ := create(t)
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
