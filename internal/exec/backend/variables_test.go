package backend

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStoredVariables(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`variable "a" { default = "default" }`), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "terraform.tfvars"), []byte(`a = "file"`), 0o600))
	config, err := tfconfig.Load(dir, false)
	must(t, err)
	flag := tfconfig.Inputs{Flags: map[string]string{"a": "flag"}}
	type stored = []storedVariable
	for _, c := range []struct {
		name   string
		given  tfconfig.Inputs
		stored stored
		err    error
		// want is the value of a as JSON, or empty if it is not known.
		want string
	}{
		{name: "none", want: `"file"`},
		{name: "stored", stored: stored{{Key: "a", Value: "stored"}}, want: `"stored"`},
		{name: "HCL", stored: stored{{Key: "a", Value: "[1]", HCL: true}}, want: `[1]`},
		{name: "overridden", given: flag, stored: stored{{Key: "a", Value: "stored"}}, want: `"flag"`},
		{name: "environment", stored: stored{{Key: "TF_VAR_a", Value: "env", Category: "env"}}, want: `"file"`},
		{name: "undeclared", stored: stored{{Key: "b", Sensitive: true}}, want: `"file"`},
		{name: "sensitive", stored: stored{{Key: "a", Sensitive: true}}},
		{name: "sensitive and given", given: flag, stored: stored{{Key: "a", Sensitive: true}}, want: `"flag"`},
		{name: "set twice", stored: stored{{Key: "a", Value: "1"}, {Key: "a", Value: "2"}}},
		{name: "not listed", err: errors.New("403")},
		{name: "not listed and given", given: flag, err: errors.New("403"), want: `"flag"`},
	} {
		result := addStored(config.Root, c.given, c.stored, c.err)
		values, err := config.Root.Values(result.Inputs)
		must(t, err)
		got, err := workspace.VariablesFile(values)
		must(t, err)
		if (result.Unread != nil) != (c.want == "") || !strings.Contains(string(got), c.want) {
			t.Errorf("%s: got %s and %v", c.name, got, result.Unread)
		}
	}
}
