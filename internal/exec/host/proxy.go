package host

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// proxy is the gRPC server that the engine takes for a provider.
type proxy struct {
	pool   *pool
	addr   net.Addr
	server *grpc.Server
	served chan struct{}
}

func newProxy(p *pool) (*proxy, error) {
	listener, err := p.host.socketDir.listen()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	x := &proxy{pool: p, addr: listener.Addr(), served: make(chan struct{})}
	x.server = grpc.NewServer(
		grpc.ForceServerCodec(rawCodec{}),
		grpc.UnknownServiceHandler(x.handle),
		grpc.StatsHandler(x),
		grpc.MaxRecvMsgSize(math.MaxInt32),
		grpc.WaitForHandlers(true))
	go func() {
		defer close(x.served)
		_ = x.server.Serve(listener)
	}()
	return x, nil
}

func (x *proxy) close() {
	x.server.Stop()
	<-x.served
}

func (x *proxy) handle(_ any, stream grpc.ServerStream) error {
	path, _ := grpc.MethodFromServerStream(stream)
	name, ok := strings.CutPrefix(path, protocol.Service(x.pool.schema.version))
	if !ok {
		// The engine needs none of go-plugin's own services, and Shutdown among
		// them would end a process that later commands use.
		return status.Error(codes.Unimplemented, path+" is not served")
	}
	h, provider := x.pool.host, x.pool.provider.Name
	method, known := protocol.MethodNamed(name)
	if !known {
		h.requestFallback(fmt.Sprintf("the engine called %s of %s, which the provider host does not know", name, provider))
	}
	c := &call{ctx: stream.Context(), Request: protocol.Request{Method: method}}
	if c.Streams() {
		c.stream = stream
	} else if err := stream.RecvMsg(&c.Body); err != nil {
		return err
	}

	start := time.Now()
	reply, reused, err := connectionOf(c.ctx).answer(c)
	h.stats.add(provider, method, reused, time.Since(start))

	if failed, ok := errors.AsType[*failure](err); ok {
		diagnostic := failed.render(h.failures.Add(1))
		if c.Streams() {
			return status.Error(codes.Aborted, diagnostic.Error())
		}
		reply, err = c.ErrorReply(diagnostic), nil
	}
	if err != nil || c.Streams() {
		return err
	}
	return stream.SendMsg(&reply)
}

// The rest implements stats.Handler, through which gRPC reports each connection.

type connectionKey struct{}

func connectionOf(ctx context.Context) *connection {
	return ctx.Value(connectionKey{}).(*connection)
}

func (x *proxy) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, connectionKey{}, &connection{pool: x.pool})
}

func (x *proxy) HandleConn(ctx context.Context, event stats.ConnStats) {
	if _, ended := event.(*stats.ConnEnd); ended {
		connectionOf(ctx).end()
	}
}

func (x *proxy) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }

func (x *proxy) HandleRPC(context.Context, stats.RPCStats) {}
