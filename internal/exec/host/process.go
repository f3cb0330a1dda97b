package host

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// handshake is the same for every Terraform provider.
var handshake = plugin.HandshakeConfig{
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// shutdownGrace is how long a provider may take to end when asked to.
const shutdownGrace = 2 * time.Second

// process is one run of a provider. It is configured at most once.
type process struct {
	pool  *pool
	child *child
	// private is set for a process that only repeats the calls caught in a crash.
	private bool

	// ready is closed when the start has succeeded, or failed with startErr.
	ready    chan struct{}
	startErr error
	addr     net.Addr
	// version is that of the plugin protocol.
	version    int
	conn       *grpc.ClientConn
	writeConns writeConns
	// drained is closed when the process is retired and has no call in flight.
	drained chan struct{}
	// configuring keeps other calls away during Configure, as the engine does.
	configuring sync.RWMutex

	// The rest is guarded by pool.mu.
	configuration *configuration
	retired       bool
	inFlight      int
	// unanswered are the calls that were in flight when the process died.
	unanswered []*call
}

// run starts the process, waits until it dies or is no longer needed, and cleans up.
func (p *process) run(expected *schema) {
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]plugin.PluginSet{5: {}, 6: {}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		RunnerFunc: func(_ hclog.Logger, spec *exec.Cmd, _ string) (runner.Runner, error) {
			p.child.cmd.Env = append(p.child.cmd.Env, spec.Env...)
			return p.child, nil
		},
		SkipHostEnv:      true,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: p.pool.host.socketDir.path},
		// Only on Windows does a provider listen on a port that others can reach.
		AutoMTLS:        runtime.GOOS == "windows",
		Logger:          hclog.NewNullLogger(),
		SyncStderr:      &p.child.relayed,
		GRPCDialOptions: []grpc.DialOption{grpc.WithIdleTimeout(0)},
	})
	if err := p.connect(client, expected); err != nil {
		p.failStart(client, err)
		return
	}
	if socket, ok := p.addr.(*net.UnixAddr); ok {
		// Older providers put their socket in the shared temporary folder.
		_ = os.Chmod(socket.Name, 0o600)
		defer os.Remove(socket.Name)
	}
	close(p.ready)

	select {
	case <-p.child.exited:
	case <-p.drained:
	}
	if closed(p.child.exited) {
		p.pool.retire(p)
		<-p.drained
		p.attributeCrash()
	}
	p.writeConns.close()
	forceKill := time.AfterFunc(shutdownGrace, p.child.kill)
	defer forceKill.Stop()
	client.Kill()
}

func (p *process) connect(client *plugin.Client, expected *schema) error {
	addr, err := client.Start()
	if err != nil {
		return err
	}
	p.addr = addr
	rpc, err := client.Client()
	if err != nil {
		return err
	}
	p.version, p.conn = client.NegotiatedVersion(), rpc.(*plugin.GRPCClient).Conn
	switch {
	case expected == nil:
		return nil
	case expected.version != p.version:
		return fmt.Errorf("it speaks protocol %d, but its cached schema is of protocol %d", p.version, expected.version)
	case expected.optional():
		return nil
	}
	_, err = p.exchange(context.Background(), p.conn, protocol.Request{Method: protocol.GetProviderSchema})
	return err
}

// failStart sets startErr. It tells a provider that crashed from a program that we
// cannot talk to, such as one that prints something other than the handshake.
func (p *process) failStart(client *plugin.Client, err error) {
	if p.conn != nil {
		p.diedOf(err)
	}
	p.child.kill()
	client.Kill()
	wasRetired := p.pool.retire(p)
	switch {
	case p.child.diedByItself() && (p.addr != nil || p.child.stdout.size == 0):
		id := p.pool.host.crashes.record(p.describeExit())
		p.startErr = p.pool.crashFailure(id, crash.Bystander, "The provider died as it started.")
	case wasRetired:
		p.startErr = errUnsent
	default:
		reason := fmt.Sprintf("%s could not be started: %v", p.child.Name(), err)
		p.pool.host.requestFallback(reason)
		p.startErr = &failure{summary: "Provider not started", detail: reason}
	}
	close(p.ready)
}

// errUnsent means that a call never reached the process, so another may take it.
var errUnsent = errors.New("the provider process ended before it got the call")

func (p *process) await(ctx context.Context) error {
	select {
	case <-p.ready:
		return p.startErr
	case <-ctx.Done():
		return ctx.Err()
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
