package tfconfig

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// LockFile is the name of the dependency lock file.
const LockFile = ".terraform.lock.hcl"

// Lock is one provider's entry in the lock file.
type Lock struct {
	Source  string   `hcl:"source,label"`
	Version string   `hcl:"version"`
	Hashes  []string `hcl:"hashes,optional"`
	Rest    hcl.Body `hcl:",remain"`
}

// Locks is the content of a lock file.
type Locks []Lock

// ReadLocks reads the lock file in dir, which need not have one.
func ReadLocks(dir string) (Locks, error) {
	path := filepath.Join(dir, LockFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	file, diags := parseFile(path)
	if diags.HasErrors() {
		return nil, Error(diags)
	}
	// gohcl evaluates with no limit, so each argument is first evaluated within one.
	var budget limited.Budget
	for _, attr := range hclread.Nodes[*hclsyntax.Attribute](file.Body) {
		if _, diags := budget.Value(attr.Expr, nil); limited.Exceeded(diags) {
			return nil, Error(diags)
		}
	}
	var decoded struct {
		Locks Locks    `hcl:"provider,block"`
		Rest  hcl.Body `hcl:",remain"`
	}
	diags = gohcl.DecodeBody(file.Body, nil, &decoded)
	return decoded.Locks, Error(diags)
}

// DropHashes rewrites the lock file in dir, if there is one, without its hashes.
func DropHashes(dir string) error {
	path := filepath.Join(dir, LockFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	file, diags := limited.ParseForWriting(text, path, hcl.InitialPos)
	if diags.HasErrors() {
		return Error(diags)
	}
	for _, block := range file.Body().Blocks() {
		block.Body().RemoveAttribute("hashes")
	}
	return os.WriteFile(path, file.Bytes(), 0o600)
}

// Find gives the entry for a source. An entry under the other engine's registry
// fixes the version only, as the two registries serve different builds.
func (locks Locks) Find(source tfaddr.Provider) (lock Lock, found bool) {
	for _, l := range locks {
		locked, err := tfaddr.ParseProviderSource(l.Source)
		switch {
		case err != nil:
		case locked == source:
			return l, true
		case Name(locked) == Name(source):
			lock, found = Lock{Source: l.Source, Version: l.Version}, true
		}
	}
	return lock, found
}
