package archive_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func write(t *testing.T, dir, archive string) string {
	t.Helper()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		path := filepath.Join(dir, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, file.Data, 0o644))
	}
	return dir
}

func files(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		all[name] = string(data)
		return err
	}))
	return all
}

// frozen copies the recording of format 1, and gives the copy and its take.
func frozen(t *testing.T) (dir, take string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "a récording")
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "v1"))))
	return dir, filepath.Join(dir, "take-1")
}

// sample is what one command would record.
type sample struct {
	root, command, state string
	releases, secrets    []string
	variables            map[string]cty.Value
}

func (s sample) save(t *testing.T, dir string) archive.Saved {
	t.Helper()
	config, err := tfconfig.Load(s.root, false)
	must(t, err)
	var secrets secret.Set
	secrets.Add(s.secrets...)
	draft := archive.Draft{
		Origin: archive.Origin{Command: s.command, Name: "app"}, Variables: s.variables,
		Take: archive.Take{Engine: "terraform@1.7.5", Baseline: "replan", Providers: map[string][]string{"hashicorp/aws": s.releases}},
	}
	sensitive.Find(config, nil).AddTo(&secrets, s.variables)
	draft.Config, err = archive.Capture(config, s.variables, func(string) bool { return false })
	must(t, err)
	draft.State, err = tfstate.Parse([]byte(s.state))
	must(t, err)
	recorder, err := traffic.NewRecorder(traffic.Options{Dir: t.TempDir()})
	must(t, err)
	defer recorder.Close()
	saved, err := archive.Save(dir, draft, recorder, traffic.Redaction{Secrets: secrets.Values(), IsPublic: secrets.IsPublic})
	must(t, err)
	return saved
}
