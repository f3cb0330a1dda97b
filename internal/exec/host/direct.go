package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"
	"weak"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// Client calls a provider with no engine. It shares the process that has the
// instance's configuration, or starts one. Whatever Config.ReadOnly says, it
// sends only calls that read.
func (h *Host) Client(instance protocol.Instance) (*protocol.Client, error) {
	p, schemas, err := h.poolOf(instance)
	if err != nil {
		return nil, err
	}
	return &protocol.Client{Conn: &directConn{pool: p, configuration: p.use(instance.Configure)}, Schemas: schemas}, nil
}

// ClientOfAllTypes is Client with the types that were cut from the schema too. The engine still
// sees only the types in use, so its commands stay fast.
func (h *Host) ClientOfAllTypes(ctx context.Context, instance protocol.Instance) (*protocol.Client, error) {
	p, schemas, err := h.poolOf(instance)
	if err == nil && len(p.schema.cut) > 0 {
		schemas, err = p.wholeSchemas(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &protocol.Client{Conn: &directConn{pool: p, configuration: p.use(instance.Configure)}, Schemas: schemas}, nil
}

// wholeSchemas decodes them once for all the clients that exist at one time. They take tens of
// megabytes, so the pool does not keep them longer.
func (p *pool) wholeSchemas(ctx context.Context) (*protocol.Schemas, error) {
	p.decodingWhole.Lock()
	defer p.decodingWhole.Unlock()
	if schemas := p.whole.Value(); schemas != nil {
		return schemas, nil
	}
	s, err := p.loadSchema(ctx)
	if err != nil {
		return nil, err
	}
	schemas, err := protocol.DecodeSchemas(s.version, s.types, s.identities)
	if err == nil {
		p.whole = weak.Make(schemas)
	}
	return schemas, err
}

// OnlyInstance gives a provider as the engine has configured it, if it has done so in just one way.
func (h *Host) OnlyInstance(provider string) (_ protocol.Instance, only bool) {
	p, _, err := h.poolOf(protocol.Instance{Provider: provider})
	if err != nil {
		return protocol.Instance{}, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.configurations) != 1 {
		return protocol.Instance{}, false
	}
	return protocol.Instance{Provider: provider, Configure: p.configurations[0].request}, true
}

func (h *Host) poolOf(instance protocol.Instance) (*pool, *protocol.Schemas, error) {
	i := slices.IndexFunc(h.pools, func(p *pool) bool { return p.provider.Name == instance.Provider })
	if i < 0 {
		return nil, nil, fmt.Errorf("the provider host does not serve %s", instance.Provider)
	}
	schemas, err := h.pools[i].decodeSchema()
	return h.pools[i], schemas, err
}

// directConn is a protocol.Conn. Unlike an engine's connection, it tries to set up
// a new process for each call that needs one, and repeats no call after a crash.
type directConn struct {
	pool          *pool
	configuration *configuration
	// mayUpdate is set by Sandbox alone. Nothing may create, replace or destroy.
	mayUpdate bool
	closeOnce sync.Once
}

func (d *directConn) Close() { d.closeOnce.Do(func() { d.pool.release(d.configuration) }) }

func (d *directConn) Call(ctx context.Context, r protocol.Request) (protocol.Message, error) {
	return d.send(&call{ctx: ctx, Request: r, noRepeat: true})
}

// Stream queues the replies, so that the call ends whatever the caller does. Otherwise a crash in a
// call that the caller makes inside its loop would wait for this one for ever.
func (d *directConn) Stream(ctx context.Context, r protocol.Request) iter.Seq2[protocol.Message, error] {
	return func(yield func(protocol.Message, error) bool) {
		stream := &bufferedStream{request: r.Body, arrived: make(chan struct{}, 1)}
		var err error
		go func() {
			defer close(stream.arrived)
			_, err = d.send(&call{ctx: ctx, Request: r, stream: stream})
		}()
		wanted := true
		for range stream.arrived {
			for _, reply := range stream.take() {
				wanted = wanted && yield(reply, nil)
			}
		}
		if wanted && err != nil {
			yield(nil, err)
		}
	}
}

func (d *directConn) send(c *call) (reply []byte, err error) {
	if allowed := c.Effect() == protocol.Reads || d.mayUpdate && c.IsUpdate(); !allowed {
		return nil, changeRefused(c.Request)
	}
	err = retryUnsent(func() error {
		process, _, _, err := d.pool.processFor(c.ctx, d.configuration)
		if err != nil {
			return err
		}
		skipped := process.child.log.watchListing(c.TypeName())
		if reply, err = process.do(c); err == nil && c.Method == protocol.ListResource {
			return skipped()
		}
		return err
	})
	if failed, ok := errors.AsType[*failure](err); ok && failed.crashID != 0 {
		return nil, &protocol.CrashError{Crash: d.pool.host.crashes.takeOne(failed.crashID).Report}
	}
	if err != nil && c.ctx.Err() != nil {
		return nil, c.ctx.Err()
	}
	return reply, err
}

// bufferedStream is the caller's side of a stream with one request.
type bufferedStream struct {
	request protocol.Message
	sent    bool
	// arrived holds a value while there are replies to take.
	arrived chan struct{}

	mu      sync.Mutex
	replies []protocol.Message
}

func (s *bufferedStream) take() []protocol.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	replies := s.replies
	s.replies = nil
	return replies
}

func (s *bufferedStream) RecvMsg(into any) error {
	if s.sent {
		return io.EOF
	}
	*into.(*[]byte), s.sent = s.request, true
	return nil
}

func (s *bufferedStream) SendMsg(reply any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = append(s.replies, *reply.(*[]byte))
	select {
	case s.arrived <- struct{}{}:
	default:
	}
	return nil
}
