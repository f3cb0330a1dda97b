package install

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
)

var versionInFileName = regexp.MustCompile(`_v?(\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?)(?:_|$)`)

// LocalProvider copies a locally built provider into the cache. The path is an
// executable of any name, or the folder that holds it. Thanks to the copy, building
// again does not change a run half-way.
func (c *Cache) LocalProvider(source tfaddr.Provider, path string) (Provider, error) {
	e, err := c.copyLocalBuild(providerProgram(source), path)
	if err != nil {
		return Provider{}, fmt.Errorf("provider %s: %w", source.ForDisplay(), err)
	}
	return e.provider(source, c.overrideNotes(source, filepath.Dir(e.Name))), nil
}

// overrideNotes warns of a dev_overrides folder that is not the one the build came from.
func (c *Cache) overrideNotes(source tfaddr.Provider, buildDir string) []string {
	for _, kind := range []EngineKind{Terraform, Tofu} {
		if dir, file := c.cliConfigs[kind].devOverride(source); dir != "" && !sameFile(dir, buildDir) {
			return []string{fmt.Sprintf("dev_overrides in %s names another build of %s: without the provider host, the engine runs the one in %s", file, source.ForDisplay(), dir)}
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func (c *Cache) copyLocalBuild(program, path string) (entry, error) {
	binary, err := findProgram(program, path)
	if err != nil {
		return entry{}, err
	}
	stamp, err := fileStamp(binary)
	if err != nil {
		return entry{}, err
	}
	key := entryKey{Kind: KindLocalBuild, Name: binary, Build: program + " " + stamp}
	if match := versionInFileName.FindStringSubmatch(strings.TrimSuffix(filepath.Base(binary), ".exe")); match != nil {
		key.Version = match[1]
	}
	return c.getOrInstall(context.Background(), key, func(dir string) (contents, error) {
		for _, earlier := range c.installed(key) {
			_ = c.removeIfUnused(earlier.id()) // else each build would add a gigabyte; Prune reports failures
		}
		name := executableName(program)
		hash, err := copyExecutable(binary, filepath.Join(dir, name))
		if err != nil {
			return contents{}, err
		}
		if after, err := fileStamp(binary); err != nil || after != stamp {
			return contents{}, fmt.Errorf("%s changed while it was read: let the build finish", binary)
		}
		return contents{Main: name, Hash: hash}, nil
	})
}

// findProgram returns the absolute path of path itself or, if that is a folder,
// of the executable in it that is named after program or is the only one.
func findProgram(program, path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case isExecutable(info):
		return path, nil
	case !info.IsDir():
		return "", fmt.Errorf("%s is not an executable file", path)
	}

	files, err := os.ReadDir(path)
	if err != nil {
		return "", err
	}
	var named, others []string
	for _, file := range files {
		info, err := os.Stat(filepath.Join(path, file.Name()))
		switch {
		case err != nil || !isExecutable(info):
		case namesProgram(file.Name(), program):
			named = append(named, file.Name())
		case !strings.HasPrefix(file.Name(), "terraform-provider-"):
			others = append(others, file.Name())
		}
	}
	if len(named) == 0 && len(others) == 1 {
		named = others
	}
	switch len(named) {
	case 0:
		return "", fmt.Errorf("%s holds no executable named %s", path, program)
	case 1:
		return filepath.Join(path, named[0]), nil
	}
	return "", fmt.Errorf("%s holds several builds (%s): name one of them", path, strings.Join(named, ", "))
}

// copyExecutable copies a file and returns its SHA-256.
func copyExecutable(from, to string) (string, error) {
	in, err := os.Open(from)
	if err != nil {
		return "", err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(out, hash), in)
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(err, out.Close())
}
