// Package login runs a login program once for a whole command, however many plans that
// takes. A one-time code cannot be typed twice, so the program's reply is what is kept,
// and only in memory.
//
// Engines and providers find login programs on the PATH: the AWS SDKs run a
// credential_process with "sh -c", and Kubernetes clients run an exec plugin by its name.
// A Cache puts stand-ins with those names first on the PATH. A stand-in asks the Cache
// for a reply, and runs the real program if there is none.
package login

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
)

const (
	socketName = "socket"
	// expiryMargin keeps a provider from being given credentials that are about to expire.
	expiryMargin = time.Minute
	// failureLife is how long a failed login is not tried again. It covers the plans that
	// follow a failed one, and still lets a later destroy ask.
	failureLife = 30 * time.Second
)

// request is what a stand-in sends first.
type request struct {
	// Key is a digest of all that the reply may depend on.
	Key string
	// Caller is the ID of the process that runs the login program.
	Caller int
}

// reply is how a login program ended.
type reply struct {
	Stdout []byte
	Status int
}

// Cache holds the replies of login programs. A nil Cache holds none.
type Cache struct {
	// dir holds the socket, and the stand-ins in its folder bin.
	dir, self string
	listener  net.Listener
	cleaner   *proc.Cleaner

	mu sync.Mutex
	// entries has a list for each key. A caller that asks again was not content with its
	// reply, as when a token is refused, so its nth request gets the nth entry.
	entries map[string][]*entry
	asked   map[request]int
}

type entry struct {
	// mu is held while the program runs, so that other callers wait for its reply.
	mu    sync.Mutex
	reply *reply
	// until is zero for a reply that does not expire.
	until time.Time
}

// Start begins to serve stand-ins. They run the program self, whose main function must
// call StandIn.
func Start(self string) (*Cache, error) {
	dir, err := proc.SocketDir()
	if err != nil {
		return nil, err
	}
	c := &Cache{
		dir: dir, self: self, cleaner: proc.StartCleaner(dir), entries: map[string][]*entry{}, asked: map[request]int{},
	}
	if c.listener, err = net.Listen("unix", filepath.Join(dir, socketName)); err != nil {
		c.Close()
		return nil, err
	}
	go func() {
		for {
			conn, err := c.listener.Accept()
			if err != nil {
				return
			}
			go c.serve(conn)
		}
	}()
	return c, nil
}

// Close removes the stand-ins.
func (c *Cache) Close() {
	if c.listener != nil {
		_ = c.listener.Close()
	}
	c.cleaner.Close()
	_ = os.RemoveAll(c.dir)
}

type contextKey struct{}

// NewContext has the sessions that are prepared with the result use a cache.
func NewContext(ctx context.Context, c *Cache) context.Context {
	return context.WithValue(ctx, contextKey{}, c)
}

// FromContext gives the cache of NewContext, or nil.
func FromContext(ctx context.Context) *Cache {
	c, _ := ctx.Value(contextKey{}).(*Cache)
	return c
}

// serve sends the reply that is kept. If there is none it sends null, and the stand-in
// sends one back once the program has run.
func (c *Cache) serve(conn net.Conn) {
	defer conn.Close()
	in := json.NewDecoder(conn)
	var r request
	if in.Decode(&r) != nil {
		return
	}
	e := c.entryFor(r)
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.until.IsZero() && time.Now().After(e.until) {
		e.reply = nil
	}
	var fresh reply
	if json.NewEncoder(conn).Encode(e.reply) != nil || e.reply != nil || in.Decode(&fresh) != nil {
		return
	}
	if until, keep := fresh.life(); keep {
		e.reply, e.until = &fresh, until
	}
}

func (c *Cache) entryFor(r request) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := c.asked[r]
	c.asked[r]++
	if n == len(c.entries[r.Key]) {
		c.entries[r.Key] = append(c.entries[r.Key], &entry{})
	}
	return c.entries[r.Key][n]
}

// life says whether a reply may be used again, and until when. Output in neither AWS's
// nor Kubernetes's format for credentials is that of some other program.
func (r reply) life() (until time.Time, keep bool) {
	if r.Status != 0 {
		return time.Now().Add(failureLife), true
	}
	var document struct {
		AccessKeyID string
		Expiration  time.Time
		Kind        string
		Status      struct{ ExpirationTimestamp time.Time }
	}
	if json.Unmarshal(r.Stdout, &document) != nil || document.AccessKeyID == "" && document.Kind != "ExecCredential" {
		return time.Time{}, false
	}
	if expiry := cmp.Or(document.Expiration, document.Status.ExpirationTimestamp); !expiry.IsZero() {
		return expiry.Add(-expiryMargin), true
	}
	return time.Time{}, true
}
