// Package host starts real providers and serves them to a real engine by
// reattach. It forwards gRPC messages as bytes, keeps providers running between
// engine commands, cuts their schemas down to the types in use, and finds the
// call behind a crash. docs/host.md describes the rules that it keeps.
package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// ErrUnsupported is wrapped by an error of Start about a provider that the host
// cannot serve. The plain engine may still be able to.
var ErrUnsupported = errors.New("the provider host cannot serve this provider")

// Provider is an installed provider, already checked against version
// constraints and the lock file.
type Provider struct {
	// Source is the full address as the engine resolves it, such as
	// "registry.opentofu.org/hashicorp/aws". It is the reattach key.
	Source string
	// Name is the source as reports show it, such as "hashicorp/aws".
	Name    string
	Version string
	Binary  string
	// Key changes whenever the binary does. Without one the schema is not cached.
	Key string
	// Env is the provider's whole environment. Nothing is inherited.
	Env []string
	// EditBlock, if set, changes the provider block before a process is configured with it.
	EditBlock func(cty.Value) (cty.Value, error)
	// EnvFor, if set besides EditBlock, gives the environment of the process for a provider block.
	// Where that differs from Env, no spare can serve the block.
	EnvFor func(cty.Value) []string
}

// Config describes the host of one scenario.
type Config struct {
	Providers []Provider
	// Dir is the working folder of the provider processes.
	Dir string
	// SchemaDir holds the schema cache; empty means no cache.
	SchemaDir string
	// Types names every resource, data source, ephemeral resource, list and
	// action type in use. All others are cut from the schemas, unless Types is nil.
	Types []string
	// ReadOnly refuses every call that changes infrastructure or stored state.
	ReadOnly bool
	// CallLimit, if set, fails a call of the engine that takes longer, so that the others continue.
	// A create that is given up may leave an object that is in no state.
	CallLimit time.Duration
	// BeforeCall, if set, sees each call of the engine before the provider does, from several
	// goroutines at once. provider is its Name. An error fails the call.
	BeforeCall func(provider string, request protocol.Request) error
}

// Host serves the providers of one scenario to one engine command at a time.
// Its methods are safe for concurrent use.
type Host struct {
	config    Config
	socketDir *socketDir
	pools     []*pool
	// limits confine the processes of a Sandbox; nil otherwise.
	limits   *proc.Limits
	readOnly atomic.Bool
	fallback atomic.Pointer[string]
	crashes  crashLog
	stats    callStats
	kept     keptCalls
	pending  pendingCalls
	// failures counts the failures sent to the engine, to make each marker unique.
	failures  atomic.Int64
	closeOnce sync.Once
}

// Start begins to serve. With a warm schema cache it does not wait for any
// provider. The context bounds only Start: providers run until Close, so that
// an interrupted run can still destroy. A provider that dies before it has sent
// its schema gives a *CrashError.
func Start(ctx context.Context, config Config) (*Host, error) {
	socketDir, err := newSocketDir()
	if err != nil {
		return nil, err
	}
	h := &Host{config: config, socketDir: socketDir}
	h.readOnly.Store(config.ReadOnly)
	for _, provider := range config.Providers {
		h.pools = append(h.pools, &pool{host: h, provider: provider})
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, p := range h.pools {
		group.Go(func() error {
			if err := p.open(ctx); err != nil {
				return fmt.Errorf("provider %s: %w", p.provider.Name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// Reattach tells the engine where the providers are. It stays valid until Close.
func (h *Host) Reattach() tfexec.ReattachInfo {
	info := tfexec.ReattachInfo{}
	for _, p := range h.pools {
		info[p.provider.Source] = tfexec.ReattachConfig{
			Protocol:        "grpc",
			ProtocolVersion: p.schema.version,
			Pid:             os.Getpid(),
			Test:            true, // or else the engine would kill Pid when it is done
			Addr:            tfexec.ReattachConfigAddr{Network: p.proxy.addr.Network(), String: p.proxy.addr.String()},
		}
	}
	return info
}

// FallbackReason gives the first reason to run the engine without the host. It is
// empty while the host is known to make no difference.
func (h *Host) FallbackReason() string {
	return lo.FromPtr(h.fallback.Load())
}

func (h *Host) requestFallback(reason string) {
	h.fallback.CompareAndSwap(nil, &reason)
}

// NoteError sets FallbackReason if an engine's error is about a type that was cut
// from a schema. The engine makes no call about such a type, so the host cannot
// notice this by itself.
func (h *Host) NoteError(text string) {
	if !missingType.MatchString(text) {
		return
	}
	for _, name := range word.FindAllString(text, -1) {
		for _, p := range h.pools {
			p.noteType(name)
		}
	}
}

// SetReadOnly changes Config.ReadOnly for later calls.
func (h *Host) SetReadOnly(readOnly bool) { h.readOnly.Store(readOnly) }

// Restart retires every process that has been configured, so that nothing that
// a provider remembers reaches the next engine command. It starts replacements
// and waits for nothing. Call it between engine commands.
func (h *Host) Restart() {
	for _, p := range h.pools {
		p.restart()
	}
}

// Kill kills every provider process and fails all calls until Restart, so that
// an engine that will not stop gets errors and saves its state. These deaths are
// not reported as crashes.
func (h *Host) Kill() {
	for _, p := range h.pools {
		p.kill()
	}
}

// TakeCrashes returns the crashes since it was last called. Call it after each
// engine command: it also gives calls that kept crashing another chance.
func (h *Host) TakeCrashes() []Crash {
	for _, p := range h.pools {
		p.crashCounts.reset()
	}
	return h.crashes.take()
}

// Close ends all processes, waits for them, and removes the sockets.
func (h *Host) Close() {
	h.closeOnce.Do(func() {
		var pools sync.WaitGroup
		for _, p := range h.pools {
			pools.Go(p.close)
		}
		pools.Wait()
		h.socketDir.close()
	})
}
