package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// PoolOptions configure a Pool. Both functions may be nil.
type PoolOptions struct {
	// Packages is install.Cache.Packages. Without it, or after
	// install.ErrNoPackages, programs are looked for on PATH only.
	Packages func(ctx context.Context, specs []string) (prefix string, err error)
	// Log is given a line of progress at a time.
	Log func(line string)
}

// Running is a service that was ready when Get returned it.
type Running struct {
	Name string
	// Port is 0 for an external service.
	Port int
	Env  map[string]string

	// prefix is where its packages are installed, if anywhere.
	prefix   string
	instance *instance
}

// Alive returns an error if the service has died, after which no verdict of its
// scenarios can be trusted. An external service is taken to be alive.
func (r Running) Alive() error {
	if r.instance == nil {
		return nil
	}
	return r.instance.alive()
}

// Pool starts each distinct service once. It is safe for concurrent use.
type Pool struct {
	options PoolOptions
	// shared, if set, has the services that are not for one scenario.
	shared *Pool
	// ctx ends with the pool: a start is shared, so no caller's context may end it.
	ctx    context.Context
	cancel context.CancelFunc

	mu     sync.Mutex
	starts map[string]*start
	// order has each service after those that it needs.
	order []*start
}

type start struct {
	done    chan struct{}
	running Running
	err     error
}

// NewPool returns an empty pool, which must be closed.
func NewPool(options PoolOptions) *Pool {
	if options.Log == nil {
		options.Log = func(string) {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	return &Pool{options: options, ctx: ctx, cancel: cancel, starts: map[string]*start{}}
}

// ForScenario returns a pool that starts the services that are for one scenario, and
// takes the others from p, unless it is to start them all. It must be closed.
func (p *Pool) ForScenario(all bool) *Pool {
	own := NewPool(PoolOptions{Packages: p.options.Packages})
	if !all {
		own.shared = p
	}
	return own
}

// Get waits until the service is ready. One that failed to start, or has died
// since, is not started again: every caller gets the same error.
func (p *Pool) Get(ctx context.Context, spec Spec) (Running, error) {
	if spec.External {
		launch, err := spec.Launch(Self{})
		return Running{Name: spec.Name, Env: launch.Env}, err
	}
	if p.shared != nil && !spec.private() {
		return p.shared.Get(ctx, spec)
	}
	needs := map[string]Self{}
	for _, needed := range spec.Needs {
		running, err := p.Get(ctx, needed)
		if err != nil {
			return Running{}, err
		}
		needs[needed.Name] = running.instance.self
	}
	s, err := p.begin(spec, needs)
	if err != nil {
		return Running{}, err
	}
	select {
	case <-ctx.Done():
		return Running{}, fmt.Errorf("waiting for service %q: %w", spec.Name, context.Cause(ctx))
	case <-s.done:
	}
	if s.err != nil {
		return Running{}, fmt.Errorf("%s: service %q did not start: %w", spec.Location, spec.Name, s.err)
	}
	return s.running, s.running.Alive()
}

func (p *Pool) begin(spec Spec, needs map[string]Self) (*start, error) {
	key, err := spec.key()
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, fmt.Errorf("service %q was asked for after services had been stopped", spec.Name)
	}
	if s, ok := p.starts[key]; ok {
		return s, nil
	}
	s := &start{done: make(chan struct{})}
	p.starts[key], p.order = s, append(p.order, s)
	go func() {
		defer close(s.done)
		s.running, s.err = startInstance(p.ctx, spec, needs, p.options)
	}()
	return s, nil
}

// Close stops every service, even one that is still starting, and removes its folder.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.cancel()
	starts := p.order
	p.starts, p.order = nil, nil
	p.mu.Unlock()

	var errs []error
	for _, s := range slices.Backward(starts) {
		<-s.done
		if s.err == nil {
			errs = append(errs, s.running.instance.close())
		}
	}
	return errors.Join(errs...)
}
