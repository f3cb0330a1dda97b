package install

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// An entry has two lock files. Its users share the use lock, which Prune takes
// exclusively. The install lock admits one installer at a time. Lock files are
// never removed, because a waiting process would then lock a deleted file.
const (
	locksName   = "locks"
	useLock     = ".use"
	installLock = ".install"
	lockPoll    = 50 * time.Millisecond
)

// hold is a use lock that this process has taken, with a count of its users.
type hold struct {
	lock  *flock.Flock
	users int
}

func (c *Cache) lockFile(id, which string) *flock.Flock {
	return flock.New(filepath.Join(c.root, locksName, id+which), flock.SetPermissions(0o644))
}

// hold protects an entry from Prune until a matching call of release.
func (c *Cache) hold(ctx context.Context, id string) error {
	if c.holdIfHeld(id) {
		return nil
	}
	lock := c.lockFile(id, useLock)
	if _, err := lock.TryRLockContext(ctx, lockPoll); err != nil {
		return fmt.Errorf("locking the cache: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.holds == nil {
		return errors.Join(errors.New("the cache is closed"), lock.Close())
	}
	if h := c.holds[id]; h != nil {
		h.users++
		return lock.Close()
	}
	c.holds[id] = &hold{lock: lock, users: 1}
	return nil
}

// holdIfHeld adds a user to an entry, if this process still holds it.
func (c *Cache) holdIfHeld(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	h := c.holds[id]
	if h != nil {
		h.users++
	}
	return h != nil
}

func (c *Cache) release(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	h := c.holds[id]
	if h == nil {
		return
	}
	if h.users--; h.users == 0 {
		_ = h.lock.Close()
		delete(c.holds, id)
	}
}

// lockForInstall waits until nobody else is installing the entry. The caller closes the lock.
func (c *Cache) lockForInstall(ctx context.Context, key entryKey) (*flock.Flock, error) {
	lock := c.lockFile(key.id(), installLock)
	locked, err := lock.TryLock()
	if err == nil && !locked {
		if key.Kind.isProgram() {
			c.progress("waiting for another install of " + key.String())
		}
		_, err = lock.TryLockContext(ctx, lockPoll)
	}
	if err != nil {
		return nil, fmt.Errorf("locking the cache for %s: %w", key, err)
	}
	return lock, nil
}
