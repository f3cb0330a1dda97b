package host

import (
	"context"
	"math"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
)

// maxLanes is well above the engine's default parallelism of 10.
const maxLanes = 32

// lanes tell which of several writes panicked, since writes cannot be repeated.
//
// Each write in flight has a connection of its own, and lane n holds n idle
// health watches. Go's stack dump names the creator of every goroutine, and the
// handlers of one connection share a creator. So the number of watches beside
// the goroutine that panicked is the number of its lane.
type lanes struct {
	addr net.Addr

	mu  sync.Mutex
	all []*lane
}

type lane struct {
	number int
	conn   *grpc.ClientConn
	busy   bool
}

// acquire returns nil when the write has to use the shared connection.
func (l *lanes) acquire(ctx context.Context) *lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.all, func(lane *lane) bool { return !lane.busy }); i >= 0 {
		l.all[i].busy = true
		return l.all[i]
	}
	if len(l.all) == maxLanes || l.addr.Network() != "unix" {
		return nil
	}
	conn, err := grpc.NewClient("passthrough:///provider",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, l.addr.Network(), l.addr.String())
		}),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil
	}
	fresh := &lane{number: len(l.all) + 1, conn: conn, busy: true}
	if !fresh.mark(ctx) {
		_ = conn.Close()
		return nil
	}
	l.all = append(l.all, fresh)
	return fresh
}

// mark opens the watches, which last as long as the connection, and waits until
// the provider serves each.
func (l *lane) mark(ctx context.Context) bool {
	defer context.AfterFunc(ctx, func() { _ = l.conn.Close() })()
	health := grpc_health_v1.NewHealthClient(l.conn)
	var watches []grpc_health_v1.Health_WatchClient
	for range l.number {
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

func (l *lanes) release(lane *lane) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lane.busy = false
}

func (l *lanes) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, lane := range l.all {
		_ = lane.conn.Close()
	}
}

var (
	goroutineHeader = regexp.MustCompile(`(?m)^goroutine (\d+) .*\]:$`)
	goroutineOrigin = regexp.MustCompile(`(?m)^created by (\S+) in goroutine (\d+)$`)
)

// panickedLane reads the dump of a Go panic. It returns 0 unless the first
// goroutine is, or was started by, the handler of a call on a lane. Go before
// 1.21 does not name creators.
func panickedLane(dump string) int {
	type origin struct{ function, creator string }
	origins, watches := map[string]origin{}, map[string]int{}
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
		}
	}
	if len(headers) == 0 {
		return 0
	}
	id := dump[headers[0][2]:headers[0][3]]
	for range origins {
		if strings.Contains(origins[id].function, "grpc.(*Server).serveStreams") {
			return watches[origins[id].creator]
		}
		id = origins[id].creator
	}
	return 0
}
