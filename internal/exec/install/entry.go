package install

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// An entry is a folder:
//
//	entries/ID/entry.json   written last: without it the entry does not count
//	entries/ID/ATTEMPT/     the files
//
// Each attempt to install has a folder of its own, because an installer can
// outlive a killed tfroundtrip and continue writing. Nothing is renamed
// afterwards, because a conda environment holds its own path.
const (
	entriesName = "entries"
	markerName  = "entry.json"
	platform    = runtime.GOOS + "_" + runtime.GOARCH
)

// Kind says what an entry of the cache holds.
type Kind string

// The kinds of entries.
const (
	KindEngine     Kind = "engine"
	KindProvider   Kind = "provider"
	KindLocalBuild Kind = "local-build" // a copy of a provider named by its path
	KindPackages   Kind = "packages"    // a conda environment for a service
	KindSchemas    Kind = "schemas"
	KindIndex      Kind = "index"      // lists of releases
	KindUnfinished Kind = "unfinished" // an install that is under way or was cut short
)

func (k Kind) isProgram() bool { return k == KindEngine || k == KindProvider || k == KindPackages }

// entryKey identifies an entry.
type entryKey struct {
	Kind    Kind   `json:"kind"`
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Source  Source `json:"source,omitempty"`
	// Build tells different files with the same name and version apart.
	Build string `json:"build,omitempty"`
}

var unsafeInID = regexp.MustCompile(`[^a-z0-9.]+`)

// id is a short, portable file name. The platform is part of it, as machines
// of several kinds may share a home folder.
func (k entryKey) id() string {
	label := unsafeInID.ReplaceAllString(strings.ToLower(path.Base(filepath.ToSlash(k.Name))+" "+k.Version), "-")
	label = strings.Trim(label[:min(len(label), 32)], "-.")
	return label + "-" + digest(string(k.Kind), k.Name, k.Version, string(k.Source), k.Build, platform)
}

func (k entryKey) String() string { return strings.TrimSpace(k.Name + " " + k.Version) }

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:10])
}

// entry is a finished install, as its marker records it. The marker's
// modification time is when it was last used.
type entry struct {
	entryKey
	Attempt string `json:"attempt"`
	contents

	dir string // the attempt's folder
}

// contents is what an installer put in its folder.
type contents struct {
	// Main is the program or folder that callers use, relative to the attempt's folder.
	Main string `json:"main"`
	// Hash identifies a provider's bytes.
	Hash string `json:"hash,omitempty"`
}

func (e entry) main() string { return filepath.Join(e.dir, e.Main) }

// installer fills a new, empty folder.
type installer func(dir string) (contents, error)

func (c *Cache) entryDir(id string) string { return filepath.Join(c.root, entriesName, id) }

// entryIDOf names the entry that a path lies in.
func (c *Cache) entryIDOf(file string) string {
	below, _ := strings.CutPrefix(file, c.entryDir("")+string(filepath.Separator))
	id, _, _ := strings.Cut(below, string(filepath.Separator))
	return id
}

// readEntry reports false for an entry that is absent, unfinished or has lost its program.
func (c *Cache) readEntry(id string) (entry, bool) {
	var e entry
	text, err := os.ReadFile(filepath.Join(c.entryDir(id), markerName))
	if err != nil || json.Unmarshal(text, &e) != nil || e.Attempt == "" {
		return entry{}, false
	}
	e.dir = filepath.Join(c.entryDir(id), e.Attempt)
	_, err = os.Stat(e.main())
	return e, err == nil
}

// installed returns this platform's finished entries with the kind, name and source of like.
func (c *Cache) installed(like entryKey) []entry {
	folders, _ := os.ReadDir(c.entryDir("")) // what cannot be read is installed anew
	var found []entry
	for _, folder := range folders {
		e, ok := c.readEntry(folder.Name())
		if ok && e.id() == folder.Name() && e.Kind == like.Kind && e.Name == like.Name && e.Source == like.Source {
			found = append(found, e)
		}
	}
	return found
}

// getOrInstall returns an entry, installing it first if need be. The caller must release it.
func (c *Cache) getOrInstall(ctx context.Context, key entryKey, install installer) (entry, error) {
	id := key.id()
	if err := c.hold(ctx, id); err != nil {
		return entry{}, err
	}
	e, ok := c.readEntry(id)
	if !ok {
		var err error
		if e, err = c.installOnce(ctx, key, install); err != nil {
			c.release(id)
			return entry{}, err
		}
	}
	now := time.Now()
	_ = os.Chtimes(filepath.Join(c.entryDir(id), markerName), now, now) // a read-only cache is still usable
	return e, nil
}

func (c *Cache) installOnce(ctx context.Context, key entryKey, install installer) (entry, error) {
	lock, err := c.lockForInstall(ctx, key)
	if err != nil {
		return entry{}, err
	}
	defer lock.Close()
	if e, ok := c.readEntry(key.id()); ok {
		return e, nil
	}

	parent := c.entryDir(key.id())
	e, err := installAttempt(parent, key, install)
	if err != nil {
		return entry{}, errors.Join(err, os.RemoveAll(parent))
	}
	return e, nil
}

// newAttempt replaces an entry's earlier attempts with a folder of a new name.
func newAttempt(parent string) (string, error) {
	_ = os.RemoveAll(parent) // an orphaned installer may still be writing; Prune removes the rest
	dir := filepath.Join(parent, fmt.Sprintf("%x", time.Now().UnixNano()))
	return dir, os.MkdirAll(dir, 0o755)
}

// installAttempt runs an installer in a new folder, and then writes the marker.
func installAttempt(parent string, key entryKey, install installer) (entry, error) {
	dir, err := newAttempt(parent)
	if err != nil {
		return entry{}, err
	}
	e := entry{entryKey: key, Attempt: filepath.Base(dir), dir: dir}
	if e.contents, err = install(e.dir); err != nil {
		return entry{}, err
	}
	marker, err := json.Marshal(e)
	if err != nil {
		return entry{}, err
	}
	return e, writeFile(filepath.Join(parent, markerName), string(marker))
}

// folder holds an entry that starts empty, for callers to store files in.
func (c *Cache) folder(ctx context.Context, kind Kind, name string) (dir string, release func(), err error) {
	key := entryKey{Kind: kind, Name: name}
	e, err := c.getOrInstall(ctx, key, func(string) (contents, error) { return contents{Main: "."}, nil })
	return e.dir, func() { c.release(key.id()) }, err
}

func (c *Cache) holdSchemaDir() string {
	dir, _, err := c.folder(context.Background(), KindSchemas, "provider schemas")
	if err != nil {
		c.progress("schemas will not be cached: " + err.Error())
	}
	return dir
}
