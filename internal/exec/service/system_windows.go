package service

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// canonicalName returns the one spelling of a variable's name.
func canonicalName(name string) string { return strings.ToUpper(name) }

func programDirs(prefix string) []string {
	return []string{prefix, filepath.Join(prefix, "Library", "bin"), filepath.Join(prefix, "Scripts"), filepath.Join(prefix, "bin")}
}

// account is always our own user: Windows has no root to drop.
type account struct{}

func accountFor(Spec) account { return account{} }

func (account) tempDir() string { return os.TempDir() }

func (account) reachable(prefix, _ string) (string, error) { return prefix, nil }

func (account) own(string) error { return nil }

func (account) use(*exec.Cmd) {}
