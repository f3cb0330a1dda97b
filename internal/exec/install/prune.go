package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// Entry is one thing in the cache.
type Entry struct {
	Kind     Kind      `json:"kind"`
	Name     string    `json:"name"`
	Version  string    `json:"version,omitempty"`
	Source   Source    `json:"source,omitempty"`
	Bytes    int64     `json:"bytes"`
	LastUsed time.Time `json:"last_used"`
	// InUse says that an open Cache, in this process or another, holds the entry.
	InUse bool `json:"in_use"`
}

// PruneOptions choose what Prune removes, besides unfinished installs. The zero
// value chooses nothing more.
type PruneOptions struct {
	// OlderThan, if positive, chooses what has not been used for that long.
	OlderThan time.Duration
	All       bool
	// DryRun removes nothing.
	DryRun bool
}

func (o PruneOptions) choose(e Entry) bool {
	return o.All || e.Kind == KindUnfinished || o.OlderThan > 0 && time.Since(e.LastUsed) > o.OlderThan
}

// List describes what the cache holds, from all sources.
func (c *Cache) List() ([]Entry, error) {
	return c.visit(func(Entry) bool { return true }, false)
}

// Prune removes the chosen entries that are not in use, and returns them.
func (c *Cache) Prune(opts PruneOptions) ([]Entry, error) {
	return c.visit(func(e Entry) bool { return !e.InUse && opts.choose(e) }, !opts.DryRun)
}

var entryID = regexp.MustCompile(`-[0-9a-f]{20}$`)

// visit returns the entries that pick accepts, sorted, and removes them if asked to.
func (c *Cache) visit(pick func(Entry) bool, remove bool) ([]Entry, error) {
	folders, err := os.ReadDir(c.entryDir(""))
	if err != nil {
		return nil, err
	}
	var picked []Entry
	var errs []error
	for _, folder := range folders {
		id := folder.Name()
		if !folder.IsDir() || !entryID.MatchString(id) {
			continue // not ours
		}
		err := c.withUseLock(id, func(inUse bool) error {
			e, exists := c.describe(id, inUse)
			if !exists || !pick(e) {
				return nil
			}
			if remove {
				if err := c.remove(id); err != nil {
					return err
				}
			}
			picked = append(picked, e)
			return nil
		})
		if err != nil {
			errs = append(errs, fmt.Errorf("cache entry %s: %w", id, err))
		}
	}
	slices.SortFunc(picked, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), compareVersions(a.Version, b.Version), cmp.Compare(a.Source, b.Source))
	})
	return picked, errors.Join(errs...)
}

func compareVersions(a, b string) int {
	if both := parseVersions([]string{a, b}); len(both) == 2 {
		return both[0].Compare(both[1])
	}
	return cmp.Compare(a, b)
}

// withUseLock calls do. If the entry is not in use, nobody can start to use it meanwhile.
func (c *Cache) withUseLock(id string, do func(inUse bool) error) error {
	lock := c.lockFile(id, useLock)
	locked, err := lock.TryLock()
	if err != nil {
		return err
	}
	defer lock.Close()
	return do(!locked)
}

func (c *Cache) describe(id string, inUse bool) (Entry, bool) {
	lastUsedFile := c.entryDir(id)
	key := entryKey{Kind: KindUnfinished, Name: entryID.ReplaceAllString(id, "")}
	if e, ok := c.readEntry(id); ok {
		key, lastUsedFile = e.entryKey, filepath.Join(lastUsedFile, markerName)
	}
	info, err := os.Stat(lastUsedFile)
	if err != nil {
		return Entry{}, false
	}
	return Entry{
		Kind: key.Kind, Name: key.Name, Version: key.Version, Source: key.Source,
		Bytes: sizeOf(c.entryDir(id)), LastUsed: info.ModTime(), InUse: inUse,
	}, true
}

// remove deletes an entry whose use lock the caller has. The marker goes first, so that a removal that is
// cut short leaves an unfinished entry and not a damaged one.
func (c *Cache) remove(id string) error {
	if err := os.Remove(filepath.Join(c.entryDir(id), markerName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(c.entryDir(id))
}

func (c *Cache) removeIfUnused(id string) error {
	return c.withUseLock(id, func(inUse bool) error {
		if inUse {
			return nil
		}
		return c.remove(id)
	})
}
