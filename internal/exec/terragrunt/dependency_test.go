package terragrunt

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestInitRunsOnlyWhereItCannotWrite(t *testing.T) {
	for _, c := range []struct {
		name, block, args, env string
		allowed                bool
	}{
		{"no backend", "", "", "", true},
		{"s3", `backend "s3" {}`, "-get=false", "", true},
		{"gcs", `backend "gcs" {}`, "", "", false},
		{"cloud", `cloud {}`, "", "", false},
		{"unreadable", `backend "s3" {`, "", "", false},
		{"another workspace", `backend "s3" {}`, "", "TF_WORKSPACE=typo", false},
		{"migration", `backend "s3" {}`, "-migrate-state", "", false},
		{"migration by the environment", `backend "s3" {}`, "", "TF_CLI_ARGS_init=-force-copy", false},
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "backend.tf"), "terraform {\n"+c.block+"\n}\n")
		if err := refuseInit(call{Dir: dir, Args: []string{"init", c.args}, Env: []string{c.env}}); (err == nil) != c.allowed {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}

func TestMockedOutputs(t *testing.T) {
	const cache = `"/live/net/.terragrunt-cache/1"`
	const actual = `{"id": {"value": "x"}, "tags": {"value": {"a": 1}}}`
	for _, c := range []struct{ name, strategy, read, want string }{
		{"not asked", "", `{}`, "extra id tags"},
		{"not applied", "", `{` + cache + `: {}}`, "extra id tags"},
		{"applied", "", `{` + cache + `: ` + actual + `}`, ""},
		{"cached elsewhere", "", `{"/downloads/1": ` + actual + `}`, ""},
		{"only another is applied", "", `{"/live/other": ` + actual + `}`, "extra id tags"},
		{"merged", "shallow", `{` + cache + `: ` + actual + `}`, "extra"},
		{"merged deeply", "deep_map_only", `{` + cache + `: ` + actual + `}`, "extra tags"},
	} {
		var read map[string]outputs
		net := dependency{ConfigPath: "../net", Strategy: c.strategy}
		if err := errors.Join(json.Unmarshal([]byte(c.read), &read),
			json.Unmarshal([]byte(`{"id": "x", "extra": 1, "tags": {"b": 2}}`), &net.Mocks)); err != nil {
			t.Fatal(err)
		}
		mocked := mockedOutputs("/live/app", map[string]dependency{"net": net, "other": {ConfigPath: "../other"}}, read)
		if got := strings.ReplaceAll(strings.Join(mocked, " "), "dependency.net.outputs.", ""); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestMocksMayBeInAnIncludedFile(t *testing.T) {
	const parent = `include "root" { path = find_in_parent_folders("root.hcl") }`
	for _, c := range []struct {
		unit, root string
		want       bool
	}{
		{parent, "", false},
		{parent, "mock_outputs = {}", true},
		{`include "common" { path = "../common/app.hcl" }`, "", true},
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, ".git"), "")
		write(t, filepath.Join(dir, "root.hcl"), c.root)
		write(t, filepath.Join(dir, "app", ConfigFile), c.unit)
		if got := mayHaveMocks(filepath.Join(dir, "app")); got != c.want {
			t.Errorf("%s with %q: got %t", c.unit, c.root, got)
		}
	}
}
