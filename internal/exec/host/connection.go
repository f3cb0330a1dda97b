package host

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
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
	if c.Effect() == protocol.Writes && p.host.readOnly.Load() {
		return nil, false, changeRefused(c.Request)
	}
	if before := p.host.config.BeforeCall; before != nil {
		if err := before(p.provider.Name, c.Request); err != nil {
			return nil, false, &failure{summary: "Files not copied", detail: err.Error()}
		}
	}
	switch c.Method {
	case protocol.GetProviderSchema:
		return p.schema.types, true, nil
	case protocol.GetResourceIdentitySchemas:
		if !p.schema.hasIdentities {
			return nil, true, status.Error(codes.Unimplemented, "the provider has no resource identities")
		}
		return p.schema.identities, true, nil
	case protocol.ValidateProviderConfig:
		return n.validate(c)
	case protocol.ConfigureProvider:
		return n.configure(c)
	case protocol.StopProvider:
		return p.stop(c.ctx, c.Request), false, nil
	}
	p.noteType(c.TypeName())
	if reply, err = n.forwardWithinLimit(c); err == nil {
		n.keep(protocol.Exchange{Request: c.Request, Reply: reply})
	}
	return reply, false, err
}

func (n *connection) validate(c *call) (reply []byte, reused bool, err error) {
	digest := sha256.Sum256(c.Body)
	if earlier, ok := n.pool.validations.Load(digest); ok {
		return earlier.([]byte), true, nil
	}
	reply, err = n.forward(c)
	if err == nil && c.Error(reply) == nil {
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
	n.configuration, n.setUpErr = n.pool.use(c.Request), nil
	err = retryUnsent(func() (err error) {
		_, reply, reused, err = n.pool.processFor(c.ctx, n.configuration)
		return err
	})
	if rejected, ok := errors.AsType[*rejection](err); ok {
		return rejected.reply, false, nil
	}
	return reply, reused, err
}

// forwardWithinLimit sets no deadline, which gRPC would pass on for the provider to act on.
func (n *connection) forwardWithinLimit(c *call) ([]byte, error) {
	limit := n.pool.host.config.CallLimit
	if limit == 0 {
		return n.forward(c)
	}
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	timer := time.AfterFunc(limit, cancel)
	c.ctx = ctx
	reply, err := n.forward(c)
	if !timer.Stop() && err != nil {
		return nil, callGivenUp(c.Request, limit)
	}
	return reply, err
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
		n.pool.crashCounts.answered(c.Request)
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
