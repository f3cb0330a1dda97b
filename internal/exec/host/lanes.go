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
	// maxLanes is above the engine's default parallelism of 10.
	maxLanes    = 16
	markTimeout = 5 * time.Second
)

// lanes tell which of several writes panicked, since writes cannot be repeated.
//
// Each write in flight has a connection of its own, and lane n holds n idle
// health watches. Go's stack dump names the creator of every goroutine, and the
// handlers of one connection share a creator. So the number of watches beside
// the goroutine that panicked is the number of its lane.
type lanes struct {
	mu  sync.Mutex
	all []*lane
	// unmarkable is set when the provider did not serve a watch.
	unmarkable bool
}

type lane struct {
	number int
	conn   *grpc.ClientConn
	busy   bool
}

// acquire returns nil when the write has to use the shared connection.
func (l *lanes) acquire(addr net.Addr) *lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.all, func(lane *lane) bool { return !lane.busy }); i >= 0 {
		l.all[i].busy = true
		return l.all[i]
	}
	if len(l.all) == maxLanes || l.unmarkable || addr.Network() != "unix" {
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
	fresh := &lane{number: len(l.all) + 1, conn: conn, busy: true}
	if l.unmarkable = !fresh.mark(); l.unmarkable {
		_ = conn.Close()
		return nil
	}
	l.all = append(l.all, fresh)
	return fresh
}

// mark opens the watches, which last as long as the connection, and waits until
// the provider serves each.
func (l *lane) mark() bool {
	defer time.AfterFunc(markTimeout, func() { _ = l.conn.Close() }).Stop()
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
