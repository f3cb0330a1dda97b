package backend

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// stateOf is a state that holds one terraform_data with a name.
func stateOf(name string) string {
	return `{"version": 4, "serial": 1, "lineage": "x", "resources": [{"mode": "managed", "type": "terraform_data",
"name": "` + name + `", "provider": "provider[\"terraform.io/builtin/terraform\"]", "instances": [{"attributes": {"id": "x"}}]}]}
`
}

func withBackend(block string) string {
	return "-- main.tf --\nterraform {\n  backend " + block + "\n}\n"
}

func TestDetach(t *testing.T) {
	const needsInit = "init` there first"
	local := "-- main.tf --\n-- terraform.tfstate --\n" + stateOf("default") +
		"-- terraform.tfstate.d/dev/terraform.tfstate --\n" + stateOf("dev")
	const initialised = "-- .terraform/terraform.tfstate --\n" + `{"backend": {"type": "local", "config": {"path": "a.tfstate"}}}`
	// want is the name of the object in the state, or a part of the error.
	for _, c := range []struct{ name, files, env, want string }{
		{"no backend", local, "", "terraform_data.default"},
		{"selected workspace", local + "-- .terraform/environment --\ndev", "", "terraform_data.dev"},
		{"TF_WORKSPACE", local, "TF_WORKSPACE=dev", "terraform_data.dev"},
		{"mistyped workspace", local, "TF_WORKSPACE=typo", "does not exist"},
		{"path as a workspace", local, "TF_WORKSPACE=../x", "is not the name of a workspace"},
		{"local path", withBackend(`"local" { path = "a.tfstate" }`) + "-- a.tfstate --\n" + stateOf("a"), "", "terraform_data.a"},
		{"changed path", withBackend(`"local" { path = "b.tfstate" }`) + initialised, "", needsInit},
		{"changed type", withBackend(`"s3" {}`) + initialised, "", needsInit},
		{"init could write", withBackend(`"gcs" { bucket = "b" }`), "", needsInit},
		{"settings in a file", withBackend(`"s3" { key = "dev" }`) + "-- env/prod.tfbackend --", "", "env/prod.tfbackend"},
		{"settings elsewhere", withBackend(`"local" {}`), "TF_CLI_ARGS_init=-backend-config=x", needsInit},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, err := filepath.EvalSymlinks(t.TempDir())
			must(t, errors.Join(err, txtar.Write(txtar.Parse([]byte(c.files)), dir)))
			s, err := session.Prepare(t.Context(), session.Options{
				Cache: testenv.Cache(t), Dir: dir, Work: t.TempDir(), Engine: "terraform@1.15.5", Env: []string{c.env},
			})
			must(t, err)
			state, err := Detach(t.Context(), s, false)
			if err != nil {
				if !strings.Contains(err.Error(), c.want) {
					t.Errorf("got %v, want %q", err, c.want)
				}
				return
			}
			if objects := state.Objects(); len(objects) != 1 || objects[0].Address() != c.want {
				t.Errorf("got %v, want %q", state.Objects(), c.want)
			}
			if backend := s.Config.Root.Backend; backend != nil && !s.Workspace.Wrote(backend.Range.Filename) {
				t.Errorf("the copy still has the backend in %s", backend.Range.Filename)
			}
		})
	}
}
