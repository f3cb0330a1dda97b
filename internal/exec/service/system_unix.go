//go:build unix

package service

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// nobody is the user and group number that owns no files.
const nobody = 65534

// canonicalName returns a variable's name unchanged, since case matters on Unix.
func canonicalName(name string) string { return name }

func programDirs(prefix string) []string { return []string{filepath.Join(prefix, "bin")} }

// account is the user that a service runs as: ourselves, or nobody.
type account struct{ dropRoot bool }

func accountFor(spec Spec) account { return account{spec.Unprivileged && os.Geteuid() == 0} }

// tempDir is a folder that the account can reach; root's TMPDIR may not be.
func (a account) tempDir() string {
	if a.dropRoot {
		return "/tmp"
	}
	return os.TempDir()
}

// reachable returns an installation that the account can use. nobody cannot read
// the cache in root's home, so it gets a copy in the service's folder.
func (a account) reachable(prefix, root string) (string, error) {
	if !a.dropRoot || prefix == "" {
		return prefix, nil
	}
	duplicate := filepath.Join(root, "prefix")
	if err := os.CopyFS(duplicate, os.DirFS(prefix)); err != nil {
		return "", err
	}
	return duplicate, relocate(prefix, duplicate)
}

// relocate points a copied installation at itself: conda writes the prefix into
// scripts and binaries. Slashes pad the new path, so that no offset moves.
func relocate(from, to string) error {
	if len(to) > len(from) {
		return fmt.Errorf("%s is too short a path to be moved to %s; use a longer --cache-dir", from, to)
	}
	old, padded := []byte(from), []byte(to+strings.Repeat("/", len(from)-len(to)))
	return filepath.WalkDir(to, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil || !bytes.Contains(data, old) {
			return err
		}
		return os.WriteFile(path, bytes.ReplaceAll(data, old, padded), 0o600)
	})
}

// own hands what is below root over to the account. Root itself stays ours, so
// that the account cannot swap the log that we write there for a link.
func (a account) own(root string) error {
	if !a.dropRoot {
		return nil
	}
	return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == root:
			return os.Chmod(root, 0o711)
		default:
			return os.Lchown(path, nobody, nobody)
		}
	})
}

func (a account) use(cmd *exec.Cmd) {
	if a.dropRoot {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}
