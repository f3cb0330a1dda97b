package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// exitGrace is how long after a broken connection a process may take to exit.
const exitGrace = 3 * time.Second

// call is one attempt to have a process answer a request.
type call struct {
	ctx context.Context
	protocol.Request
	// stream is the caller's side of a streaming call.
	stream messageStream
	// noRepeat keeps the call from being sent again after a crash.
	noRepeat bool
	// connNumber is that of the writeConn that carried a write, or 0.
	connNumber int

	// If the process dies during the call, attributeCrash sets reply and err, and
	// then closes settled.
	reply   []byte
	err     error
	settled chan struct{}
}

func (c *call) repeatable() bool {
	return c.Effect() == protocol.Reads && !c.Streams() && !c.noRepeat
}

// do sends a call to the process. If the process dies meanwhile, it waits for
// attributeCrash to decide the outcome.
func (p *process) do(c *call) ([]byte, error) {
	if !p.pool.beginCall(p) {
		return nil, errUnsent
	}
	defer p.pool.host.pending.begin(p.pool.provider.Name, c)()
	reply, err := p.send(c)
	if deadline, set := c.ctx.Deadline(); err != nil && set && !deadline.After(time.Now()) {
		// gRPC can report a deadline that has passed just before the context does.
		<-c.ctx.Done()
	}
	died := p.diedOf(err)
	if died || c.ctx.Err() != nil || errors.Is(err, errUnsent) {
		// The provider may still be working on a call that the engine gave up.
		p.pool.retire(p)
	}
	if !died || errors.Is(err, errUnsent) {
		p.pool.endCall(p, nil)
		return reply, err
	}
	c.settled = make(chan struct{})
	p.pool.endCall(p, c)
	<-c.settled
	return c.reply, c.err
}

func (p *process) send(c *call) ([]byte, error) {
	if c.Method == protocol.ConfigureProvider {
		p.configuring.Lock()
		defer p.configuring.Unlock()
	} else {
		p.configuring.RLock()
		defer p.configuring.RUnlock()
	}
	if c.stream != nil {
		return nil, p.relay(c)
	}
	conn := p.conn
	if c.Effect() == protocol.Writes {
		if own := p.writeConns.acquire(p.addr); own != nil {
			defer p.writeConns.release(own)
			conn, c.connNumber = own.conn, own.number
		}
	}
	return p.exchange(c.ctx, conn, c.Request)
}

// diedOf reports whether err came from the death of the process, and not from
// the provider's code.
func (p *process) diedOf(err error) bool {
	// gRPC gives Internal for a reply that breaks off halfway.
	if code := status.Code(err); code != codes.Unavailable && code != codes.Internal && !errors.Is(err, errUnsent) {
		return false
	}
	select {
	case <-p.child.exited:
		return true
	case <-time.After(exitGrace):
		return false
	}
}

func (p *process) openStream(ctx context.Context, conn *grpc.ClientConn, r protocol.Request) (grpc.ClientStream, error) {
	shape := &grpc.StreamDesc{ClientStreams: r.Streams(), ServerStreams: r.Streams()}
	stream, err := conn.NewStream(ctx, shape, r.Path(p.version), grpc.ForceCodec(rawCodec{}))
	if status.Code(err) == codes.Unavailable {
		return nil, fmt.Errorf("%w: %w", errUnsent, err)
	}
	return stream, err
}

func (p *process) exchange(ctx context.Context, conn *grpc.ClientConn, r protocol.Request) ([]byte, error) {
	stream, err := p.openStream(ctx, conn, r)
	if err != nil {
		return nil, err
	}
	if err := stream.SendMsg(&r.Body); err != nil {
		return nil, err
	}
	var reply []byte
	err = stream.RecvMsg(&reply)
	return reply, err
}

// relay copies a streaming call both ways until the provider ends it.
func (p *process) relay(c *call) error {
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	upstream, err := p.openStream(ctx, p.conn, c.Request)
	if err != nil {
		return err
	}
	go func() {
		// Returning from the handler ends the engine's stream, and so this copy.
		if copyMessages(upstream, c.stream) == nil {
			_ = upstream.CloseSend()
		}
	}()
	return copyMessages(c.stream, upstream)
}

type messageStream interface {
	SendMsg(any) error
	RecvMsg(any) error
}

func copyMessages(to, from messageStream) error {
	for {
		var message []byte
		if err := from.RecvMsg(&message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := to.SendMsg(&message); err != nil {
			return err
		}
	}
}
