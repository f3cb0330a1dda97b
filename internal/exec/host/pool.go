package host

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// maxSpares bounds the processes that are started ahead of need.
const maxSpares = 4

// pool holds the processes of one provider.
type pool struct {
	host     *Host
	provider Provider
	// schema and proxy are set by open.
	schema    *schema
	proxy     *proxy
	connected atomic.Bool
	// validations maps the digest of a provider configuration to the reply.
	validations sync.Map
	strikes     strikes
	// repeating lets one inquest at a time repeat calls, to bound memory.
	repeating sync.Mutex
	running   sync.WaitGroup

	mu sync.Mutex
	// processes have not ended yet; the oldest is first.
	processes []*process
	// configurations are in order of use; the latest is last.
	configurations []*configuration
	// refusing is set from kill to restart, and for good by close.
	refusing, closed bool
}

func newPool(h *Host, provider Provider) *pool {
	return &pool{host: h, provider: provider}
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
	p.proxy, err = newProxy(p)
	return err
}

// spawn starts a process in the background. It needs mu.
func (p *pool) spawn(private bool) *process {
	fresh := &process{
		pool:    p,
		child:   newChild(p.host.sandbox, p.provider, p.host.config.Dir),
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

func (p *process) shared() bool { return !p.retired && !p.private }

func (p *process) spare() bool { return p.shared() && p.configuration == nil }

// keepSpares needs mu.
func (p *pool) keepSpares(want int) {
	want = min(want, maxSpares)
	for _, process := range p.processes {
		if process.spare() {
			want--
		}
	}
	for ; want > 0 && !p.refusing; want-- {
		p.spawn(false)
	}
}

// acquire waits for the process that choose picks while it holds mu.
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
		return p.spawn(false)
	})
}

// begin admits a call unless the process is retired.
func (p *pool) begin(process *process) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !process.retired {
		process.inFlight++
	}
	return !process.retired
}

// end is told the call if the process died under it.
func (p *pool) end(process *process, lost *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if lost != nil {
		process.lost = append(process.lost, lost)
	}
	if process.inFlight--; process.inFlight == 0 && process.retired {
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

// retire needs pool.mu.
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

// configured counts the processes that a restart would replace. It needs mu.
func (p *pool) configured() (count int) {
	for _, process := range p.processes {
		if process.shared() && !process.spare() {
			count++
		}
	}
	return count
}

func (p *pool) prewarm() {
	p.mu.Lock()
	defer p.mu.Unlock()
	want := p.configured()
	if want == 0 {
		want = 2 // one for the next command, and its replacement
	}
	p.keepSpares(want)
}

func (p *pool) restart() {
	p.strikes.reset()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusing = p.closed
	replacements := max(1, p.configured())
	for _, process := range p.processes {
		if !process.spare() {
			process.retire()
		}
	}
	p.keepSpares(replacements)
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
func (p *pool) stop(ctx context.Context, r request) (reply []byte) {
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
		if complaint, _ := process.exchange(ctx, process.conn, r); len(complaint) > 0 {
			reply = complaint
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
