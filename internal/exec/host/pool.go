package host

import (
	"context"
	"slices"
	"sync"
	"weak"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// maxSpares bounds the spares: processes that are started ahead of need.
const maxSpares = 4

// pool holds the processes of one provider.
type pool struct {
	host     *Host
	provider Provider
	// schema and proxy are set by open.
	schema *schema
	proxy  *proxy
	// decodeSchema is set by open too.
	decodeSchema func() (*protocol.Schemas, error)
	// whole has the schemas with no type cut, while a client uses them. decodingWhole guards it.
	whole         weak.Pointer[protocol.Schemas]
	decodingWhole sync.Mutex
	// validations holds the replies to ValidateProviderConfig, by a digest of the request.
	validations sync.Map
	crashCounts crashCounts
	// repeating lets only one crash at a time have its calls repeated, to bound memory.
	repeating sync.Mutex
	running   sync.WaitGroup

	mu sync.Mutex
	// processes have not ended yet; the oldest is first.
	processes []*process
	// configurations are in order of use; the latest is last.
	configurations []*configuration
	// refusing fails every call. It is set from kill to restart, and for good by close.
	refusing, closed bool
}

func (p *pool) open(ctx context.Context) error {
	whole, err := p.loadSchema(ctx)
	if err != nil {
		return err
	}
	p.mu.Lock()
	p.schema = whole.keepOnly(p.host.config.Types)
	p.keepSpares(1)
	p.mu.Unlock()
	p.decodeSchema = sync.OnceValues(func() (*protocol.Schemas, error) {
		return protocol.DecodeSchemas(p.schema.version, p.schema.types, p.schema.identities)
	})
	p.proxy, err = newProxy(p)
	return err
}

// spawn starts a process in the background. The caller holds mu.
func (p *pool) spawn(private bool, env []string) *process {
	provider := p.provider
	provider.Env = env
	fresh := &process{
		pool:    p,
		child:   newChild(p.host, provider),
		private: private,
		ready:   make(chan struct{}),
		drained: make(chan struct{}),
	}
	p.processes = append(p.processes, fresh)
	expected := p.schema
	p.running.Go(func() {
		fresh.run(expected)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.processes = slices.DeleteFunc(p.processes, func(other *process) bool { return other == fresh })
	})
	return fresh
}

// shared reports whether the process may take the engine's calls.
func (p *process) shared() bool { return !p.retired && !p.private }

func (p *process) spare() bool { return p.shared() && p.configuration == nil }

// keepSpares starts processes until there are want spares. The caller holds mu.
func (p *pool) keepSpares(want int) {
	want = min(want, maxSpares) - lo.CountBy(p.processes, (*process).spare)
	for ; want > 0 && !p.refusing; want-- {
		p.spawn(false, p.provider.Env)
	}
}

// acquire calls choose with mu held, and waits until the chosen process has started.
func (p *pool) acquire(ctx context.Context, choose func() *process) (*process, error) {
	p.mu.Lock()
	if p.refusing {
		p.mu.Unlock()
		return nil, errKilled
	}
	chosen := choose()
	p.mu.Unlock()
	return chosen, chosen.await(ctx)
}

// anyProcess serves a connection that is not configured. The oldest process is
// the likeliest to have started.
func (p *pool) anyProcess(ctx context.Context) (*process, error) {
	return p.acquire(ctx, func() *process {
		if i := slices.IndexFunc(p.processes, (*process).shared); i >= 0 {
			return p.processes[i]
		}
		return p.spawn(false, p.provider.Env)
	})
}

// beginCall counts a call as in flight, or returns false if the process is retired.
func (p *pool) beginCall(process *process) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !process.retired {
		process.inFlight++
	}
	return !process.retired
}

// endCall undoes beginCall. unanswered is the call if the process died during it.
func (p *pool) endCall(process *process, unanswered *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if unanswered != nil {
		process.unanswered = append(process.unanswered, unanswered)
	}
	process.inFlight--
	if process.inFlight > 0 {
		return
	}
	process.child.idle()
	if process.retired {
		close(process.drained)
	}
}

// retire gives the process no more calls, and has it end after its last. It
// reports whether the process was retired already.
func (p *pool) retire(process *process) (already bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	already = process.retired
	process.retire()
	return already
}

// retire is pool.retire for a caller that holds pool.mu.
func (p *process) retire() {
	if p.retired {
		return
	}
	p.retired = true
	if p.inFlight == 0 {
		close(p.drained)
	}
	if !closed(p.ready) {
		p.child.kill()
	}
}

func (p *pool) restart() {
	p.crashCounts.reset()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusing = p.closed
	replacements := 0
	for _, process := range p.processes {
		if process.spare() {
			continue
		}
		if process.shared() && p.provider.EnvFor == nil {
			replacements++
		}
		process.retire()
	}
	p.keepSpares(max(1, replacements))
}

func (p *pool) kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusing = true
	for _, process := range p.processes {
		process.child.kill()
		process.retire()
	}
}

// stop passes the engine's Stop to the processes with calls in flight. They are
// retired, since a stopped provider may cancel all later work too.
func (p *pool) stop(ctx context.Context, r protocol.Request) (reply []byte) {
	var busy []*process
	p.mu.Lock()
	for _, process := range p.processes {
		if process.inFlight > 0 {
			process.retire()
			busy = append(busy, process)
		}
	}
	p.mu.Unlock()
	for _, process := range busy {
		if stopError, _ := process.exchange(ctx, process.conn, r); len(stopError) > 0 {
			reply = stopError
		}
	}
	return reply
}

func (p *pool) close() {
	p.mu.Lock()
	p.refusing, p.closed = true, true
	for _, process := range p.processes {
		process.retire()
	}
	p.mu.Unlock()
	if p.proxy != nil {
		p.proxy.close()
	}
	p.running.Wait()
}
