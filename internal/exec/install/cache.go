// Package install fetches engines, providers and service programs into one
// cache, which several processes can use at once and which survives a kill at
// any moment.
package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/natefinch/atomic"
)

// Source is where programs come from.
type Source string

// The sources.
const (
	Official   Source = "official"
	CondaForge Source = "conda-forge"
)

// ParseSource reads the value of --source. The empty string is Official.
func ParseSource(name string) (Source, error) {
	switch source := Source(name); source {
	case "":
		return Official, nil
	case Official, CondaForge:
		return source, nil
	}
	return "", fmt.Errorf("unknown source %q: use %s or %s", name, Official, CondaForge)
}

// DefaultDir is the cache folder of the current user.
func DefaultDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no default cache folder (%w): name one with --cache-dir", err)
	}
	return filepath.Join(dir, "tfroundtrip"), nil
}

// Options configure a Cache. The zero value is the official source and DefaultDir.
type Options struct {
	Dir    string
	Source Source
	// Progress, if set, receives a line for each install. Calls never overlap.
	Progress func(line string)
}

// Everything is kept below storeName, so that Options.Dir may be a folder that
// holds other things.
const (
	storeName   = "tfroundtrip-store"
	storeFormat = 1
)

// Cache installs programs and returns their paths. A program that it has returned
// cannot be pruned until Release or Close. It is safe for concurrent use.
type Cache struct {
	root   string
	source Source
	client sourceClient

	onProgress func(line string)
	progressMu sync.Mutex

	versions  memo[versionReply]
	listings  memo[listing]
	providers memo[Provider]
	packages  memo[string]
	schemaDir func() string

	cliConfigs map[EngineKind]cliConfig

	mu    sync.Mutex
	holds map[string]*hold // by entry ID; nil once closed
}

// Open opens the cache, and creates it if need be.
func Open(opts Options) (*Cache, error) {
	source, err := ParseSource(string(opts.Source))
	if err != nil {
		return nil, err
	}
	dir := opts.Dir
	if dir == "" {
		if dir, err = DefaultDir(); err != nil {
			return nil, err
		}
	}
	root, err := filepath.Abs(filepath.Join(dir, storeName))
	if err == nil {
		err = prepareStore(root)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as the cache (--cache-dir names another): %w", dir, err)
	}

	c := &Cache{root: root, source: source, onProgress: opts.Progress, holds: map[string]*hold{}}
	c.schemaDir = sync.OnceValue(c.holdSchemaDir)
	c.cliConfigs = map[EngineKind]cliConfig{Terraform: loadCLIConfig(Terraform), Tofu: loadCLIConfig(Tofu)}
	c.client = condaForge{c}
	if source == Official {
		c.client = newOfficial(c)
	}
	return c, nil
}

func prepareStore(root string) error {
	formatFile := filepath.Join(root, "format")
	text, err := os.ReadFile(formatFile)
	isNew := errors.Is(err, fs.ErrNotExist)
	if !isNew {
		if err != nil {
			return err
		}
		format, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			return fmt.Errorf("%s does not hold a format number", formatFile)
		}
		if format > storeFormat {
			return fmt.Errorf("it has format %d, and this release of tfroundtrip reads format %d", format, storeFormat)
		}
	}
	for _, name := range []string{entriesName, locksName} {
		if err := os.MkdirAll(filepath.Join(root, name), 0o755); err != nil {
			return err
		}
	}
	if isNew {
		return writeFile(formatFile, fmt.Sprintln(storeFormat))
	}
	return nil
}

// writeFile replaces a file atomically.
func writeFile(path, content string) error {
	if err := atomic.WriteFile(path, strings.NewReader(content)); err != nil {
		return err
	}
	return os.Chmod(path, 0o644)
}

// Close releases all entries that the cache holds, so that they can be pruned.
func (c *Cache) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var errs []error
	for _, h := range c.holds {
		errs = append(errs, h.lock.Close())
	}
	c.holds = nil
	return errors.Join(errs...)
}

// SchemaDir is a folder for cached provider schemas, or "" if the cache cannot
// provide one.
func (c *Cache) SchemaDir() string { return c.schemaDir() }
