package host

import (
	"context"
	"math"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
)

const (
	// maxWriteConns is above the engine's default parallelism of 10.
	maxWriteConns = 16
	markTimeout   = 5 * time.Second
)

// writeConns give each write in flight a connection of its own. That tells which of
// several writes panicked, since writes cannot be repeated to find out.
//
// Connection n is marked with n idle gRPC health watches. Go's stack dump names
// the creator of every goroutine, and the handlers of one connection share a
// creator. So the watches that share the creator of the goroutine that panicked
// give the number of its connection.
type writeConns struct {
	mu  sync.Mutex
	all []*writeConn
	// unmarkable is set when the provider did not serve a watch.
	unmarkable bool
}

type writeConn struct {
	number int
	conn   *grpc.ClientConn
	busy   bool
}

// acquire returns nil when the write has to use the shared connection.
func (w *writeConns) acquire(addr net.Addr) *writeConn {
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := slices.IndexFunc(w.all, func(c *writeConn) bool { return !c.busy }); i >= 0 {
		w.all[i].busy = true
		return w.all[i]
	}
	if len(w.all) == maxWriteConns || w.unmarkable || addr.Network() != "unix" {
		return nil
	}
	conn, err := grpc.NewClient("passthrough:///provider",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, addr.Network(), addr.String())
		}),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil
	}
	fresh := &writeConn{number: len(w.all) + 1, conn: conn, busy: true}
	if w.unmarkable = !fresh.mark(); w.unmarkable {
		_ = conn.Close()
		return nil
	}
	w.all = append(w.all, fresh)
	return fresh
}

// mark opens the watches, which last as long as the connection, and waits until
// the provider serves each.
func (w *writeConn) mark() bool {
	defer time.AfterFunc(markTimeout, func() { _ = w.conn.Close() }).Stop()
	health := grpc_health_v1.NewHealthClient(w.conn)
	var watches []grpc_health_v1.Health_WatchClient
	for range w.number {
		watch, err := health.Watch(context.Background(), &grpc_health_v1.HealthCheckRequest{Service: plugin.GRPCServiceName})
		if err != nil {
			return false
		}
		watches = append(watches, watch)
	}
	for _, watch := range watches {
		if _, err := watch.Recv(); err != nil {
			return false
		}
	}
	return true
}

func (w *writeConns) release(c *writeConn) {
	w.mu.Lock()
	defer w.mu.Unlock()
	c.busy = false
}

func (w *writeConns) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.all {
		_ = c.conn.Close()
	}
}

var (
	goroutineHeader = regexp.MustCompile(`(?m)^goroutine (\d+) .*\]:$`)
	goroutineOrigin = regexp.MustCompile(`(?m)^created by (\S+) in goroutine (\d+)$`)
)

// panickedConn finds the number of a writeConn in the dump of a Go panic. It returns
// 0 unless the first goroutine handles a call on one, or descends from such a
// handler. Go before 1.21 does not name creators.
func panickedConn(dump string) int {
	type origin struct{ function, creator string }
	origins, watches, unsure := map[string]origin{}, map[string]int{}, map[string]bool{}
	headers := goroutineHeader.FindAllStringSubmatchIndex(dump, -1)
	for i, header := range headers {
		end := len(dump)
		if i+1 < len(headers) {
			end = headers[i+1][0]
		}
		stack := dump[header[0]:end]
		if m := goroutineOrigin.FindStringSubmatch(stack); m != nil {
			origins[dump[header[2]:header[3]]] = origin{m[1], m[2]}
			if strings.Contains(stack, "grpc/health.(*Server).Watch(") {
				watches[m[2]]++
			}
			unsure[m[2]] = unsure[m[2]] || strings.Contains(stack, "stack unavailable")
		}
	}
	if len(headers) == 0 || strings.Contains(dump, gap) {
		return 0
	}
	id := dump[headers[0][2]:headers[0][3]]
	for range origins {
		from := origins[id]
		if strings.Contains(from.function, "grpc.(*Server).serveStreams") && !unsure[from.creator] {
			return watches[from.creator]
		}
		id = from.creator
	}
	return 0
}
