package tfconfig

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDropHashesKeepsTheVersions(t *testing.T) {
	dir := t.TempDir()
	if err := DropHashes(dir); err != nil {
		t.Errorf("with no lock file: %v", err)
	}
	text := "provider \"example.com/acme/widget\" {\n  version = \"1.2.3\"\n  hashes = [\n    \"h1:AAAA\",\n  ]\n}\n"
	if err := os.WriteFile(filepath.Join(dir, LockFile), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := DropHashes(dir); err != nil {
		t.Fatal(err)
	}
	if locks, err := ReadLocks(dir); err != nil || len(locks) != 1 || locks[0].Version != "1.2.3" || locks[0].Hashes != nil {
		t.Errorf("got %+v, %v", locks, err)
	}
}
