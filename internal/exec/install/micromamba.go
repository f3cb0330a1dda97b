package install

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/samber/lo"
)

var errNoMicromamba = errors.New("the conda-forge source needs micromamba on PATH: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html")

// micromamba runs one of its commands on conda-forge alone, with the user's
// configuration of proxies and mirrors. Downloads go to the first of
// packageDirs, which are relative to dir: the list has no way to escape a comma.
func micromamba(ctx context.Context, dir string, packageDirs []string, verb string, args ...string) ([]byte, error) {
	program, err := exec.LookPath("micromamba")
	if err != nil {
		return nil, errNoMicromamba
	}
	// micromamba would lock even the folders that it only reads, and so make each
	// install wait for all others. The one that it writes is under our own lock.
	env := []string{"CONDA_PKGS_DIRS=" + strings.Join(packageDirs, ","), "MAMBA_USE_LOCKFILES=false"}
	cmd := command(ctx, dir, env, program, append([]string{verb, "--channel", "conda-forge", "--override-channels"}, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("micromamba %s: %w", verb, commandError(ctx, err, micromambaErrors(out, stderr.String())))
	}
	return out, nil
}

// logNoise is warnings, the start of each log line, and advice about a package cache that we do not use.
var logNoise = regexp.MustCompile(`(?m)^warning .*|^\w+ +libmamba |^ *If you .*|.*(mamba clean|mamba-org/mamba/issues|Multiple errors occurred).*`)

// micromambaErrors puts micromamba's errors on one line. With --json they are in its output.
func micromambaErrors(stdout []byte, stderr string) []byte {
	var reply struct {
		Log []struct{ Level, Message string } `json:"log_history"`
	}
	_ = json.Unmarshal(stdout, &reply) // other output has no errors in it
	for _, record := range reply.Log {
		if record.Level == "error" || record.Level == "critical" {
			stderr += "\n" + record.Message
		}
	}
	lines := strings.Split(logNoise.ReplaceAllString(stderr, ""), "\n")
	lines = lo.UniqMap(lines, func(line string, _ int) string { return strings.TrimSpace(line) })
	return []byte(strings.Join(lo.Compact(lines), "; "))
}

const condaIndexName = "conda-forge index"

// condaVersions lists the versions of a package, and so refreshes the index that installs read.
func (c *Cache) condaVersions(ctx context.Context, name string) ([]*version.Version, error) {
	index, release, err := c.folder(ctx, KindIndex, condaIndexName)
	if err != nil {
		return nil, err
	}
	defer release()
	lock, err := c.lockForInstall(ctx, entryKey{Kind: KindIndex, Name: condaIndexName})
	if err != nil {
		return nil, err
	}
	defer lock.Close()

	out, err := micromamba(ctx, index, []string{"."}, "search", "--json", name)
	if err != nil {
		return nil, err
	}
	var reply struct {
		Result struct {
			Pkgs []struct{ Version string }
		}
	}
	if err := json.Unmarshal(out, &reply); err != nil {
		return nil, fmt.Errorf("reading the reply of micromamba search: %w", err)
	}
	var names []string
	for _, pkg := range reply.Result.Pkgs {
		names = append(names, pkg.Version)
	}
	return parseVersions(names), nil
}

const condaPrefixName = "env"

// condaCreate makes the environment dir/env. Its downloads go to a folder that
// is removed afterwards, so each file is kept once and Prune really frees it.
func (c *Cache) condaCreate(ctx context.Context, dir, what string, args ...string) error {
	index, release, err := c.folder(ctx, KindIndex, condaIndexName)
	if err != nil {
		return err
	}
	defer release()
	if index, err = filepath.Rel(dir, index); err != nil {
		return err
	}
	downloads := filepath.Join(dir, "downloads")
	defer c.reportProgress(what, func() int64 { return sizeOf(downloads) })()

	flags := []string{"--yes", "--no-pin", "--no-always-softlink", "--no-allow-softlinks", "--prefix", filepath.Join(dir, condaPrefixName)}
	if _, err := micromamba(ctx, dir, []string{filepath.Base(downloads), index}, "create", append(flags, args...)...); err != nil {
		return err
	}
	return os.RemoveAll(downloads)
}
