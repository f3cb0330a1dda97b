// Package account fills moto with an AWS account that looks built by hand, and says what is in it.
package account

import (
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

var (
	//go:embed account.py
	script string
	//go:embed root/main.tf
	root []byte
)

// The states of an Object.
const (
	// Unmanaged objects are those that adopt should find.
	Unmanaged = "unmanaged"
	// Managed objects are held by the root, some of them inline.
	Managed = "managed"
	// Foreign objects are AWS's own, a stack's, a scaling group's, or superseded. The manifest has only some.
	Foreign = "foreign"
)

// Object is one entry of the manifest, under the type and the import ID that a reviewer would choose.
type Object struct{ Type, ID, State string }

// Account is what Make has made.
type Account struct {
	// Root is a root module that manages some of the objects. It has import blocks for them, and no state.
	Root    string
	Objects []Object
}

// Make fills an empty moto through its API.
func Make(t testing.TB, moto testenv.MotoServer) Account {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	prefix, err := testenv.Cache(t).Packages(t.Context(), testenv.MotoPackages)
	check(err)
	made := Account{Root: t.TempDir()}
	python := exec.CommandContext(t.Context(), filepath.Join(prefix, "bin", "python"), "-", made.Root)
	python.Env, python.Stdin = moto.Env, strings.NewReader(script)
	if output, err := python.CombinedOutput(); err != nil {
		t.Fatalf("making the account: %v\n%s", err, output)
	}
	check(os.WriteFile(filepath.Join(made.Root, "main.tf"), root, 0o644))
	manifest, err := os.ReadFile(filepath.Join(made.Root, "manifest.json"))
	check(err)
	check(json.Unmarshal(manifest, &made.Objects))
	return made
}
