package host

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// maxAttempts bounds how often a call is routed to a process that ends before
// the call is sent.
const maxAttempts = 5

// connection is one provider instance in the engine, which connects anew for each.
type connection struct {
	pool *pool

	mu            sync.Mutex
	configuration *configuration
	// setUpErr is why no process could be set up. There is no second try, or else
	// each of hundreds of calls would start a process.
	setUpErr error
	ended    bool
}

// answer returns the reply to a call, and whether it came from a cache. An
// error is a *failure, or a gRPC status for the engine.
func (n *connection) answer(c *call) (reply []byte, reused bool, err error) {
	p := n.pool
	if c.method.effect == writes && p.host.readOnly.Load() {
		return nil, false, &failure{
			summary: "Change refused",
			detail:  fmt.Sprintf("This tfroundtrip command only reads, so %s was not sent to the provider.", c.request),
		}
	}
	switch c.method.name {
	case getSchema:
		return p.schema.types, true, nil
	case getIdentities:
		if !p.schema.hasIdentities {
			return nil, true, status.Error(codes.Unimplemented, "the provider has no resource identities")
		}
		return p.schema.identities, true, nil
	case validateProvider:
		return n.validate(c)
	case configure:
		return n.configure(c)
	case stopProvider:
		return p.stop(c.ctx, c.request), false, nil
	}
	p.noteType(c.typeName())
	reply, err = n.forward(c)
	return reply, false, err
}

func (n *connection) validate(c *call) (reply []byte, reused bool, err error) {
	digest := sha256.Sum256(c.body)
	if earlier, ok := n.pool.validations.Load(digest); ok {
		return earlier.([]byte), true, nil
	}
	reply, err = n.forward(c)
	if _, failed := c.method.firstError(reply); err == nil && !failed {
		n.pool.validations.Store(digest, reply)
	}
	return reply, false, err
}

func (n *connection) configure(c *call) (reply []byte, reused bool, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ended {
		return nil, false, context.Canceled
	}
	if n.configuration != nil {
		n.pool.release(n.configuration)
	}
	n.configuration, n.setUpErr = n.pool.use(c.request), nil
	err = retryUnsent(func() (err error) {
		_, reply, reused, err = n.pool.processFor(c.ctx, n.configuration)
		return err
	})
	if rejected, ok := errors.AsType[*rejection](err); ok {
		return rejected.reply, false, nil
	}
	return reply, reused, err
}

func (n *connection) forward(c *call) (reply []byte, err error) {
	if refusal := n.pool.refuseAfterCrashes(c); refusal != nil {
		return nil, refusal
	}
	err = retryUnsent(func() error {
		process, err := n.route(c.ctx)
		if err == nil {
			reply, err = process.do(c)
		}
		return err
	})
	if err == nil {
		n.pool.crashCounts.answered(c.request)
	}
	return reply, err
}

// route finds this connection's process, which a crash or a Stop may have ended.
func (n *connection) route(ctx context.Context) (found *process, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case n.setUpErr != nil:
		return nil, n.setUpErr
	case n.configuration == nil:
		found, err = n.pool.anyProcess(ctx)
	default:
		found, _, _, err = n.pool.processFor(ctx, n.configuration)
	}
	if err == nil || errors.Is(err, errUnsent) || errors.Is(err, errKilled) || ctx.Err() != nil {
		return found, err
	}
	n.setUpErr = n.pool.setUpFailure(err)
	return nil, n.setUpErr
}

func (n *connection) end() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.ended = true
	if n.configuration != nil {
		n.pool.release(n.configuration)
	}
}

func retryUnsent(attempt func() error) error {
	for range maxAttempts {
		if err := attempt(); !errors.Is(err, errUnsent) {
			return err
		}
	}
	return &failure{summary: "Provider not reached", detail: "One provider process after another ended before it got this call."}
}
