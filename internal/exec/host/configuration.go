package host

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// maxIdle bounds the configurations that keep a process while no engine uses
// them. It matters when a configuration differs in every command, as one with a
// fresh token does.
const maxIdle = 4

// configuration is one distinct Configure request, and the process that got it.
type configuration struct {
	request protocol.Request
	// users counts the engine's connections. It is guarded by pool.mu.
	users int

	mu      sync.Mutex
	process *process
	reply   []byte
}

// rejection is a reply to Configure that holds an error.
type rejection struct {
	error
	reply []byte
}

func (r *rejection) Unwrap() error { return r.error }

// withoutDeferral removes deferral_allowed from a Configure request. Terraform 1.15
// sets it only while applying, when there is nothing to defer, and a request that
// differs would cost a second process.
func withoutDeferral(body []byte) []byte {
	const clientCapabilities, deferralAllowed = 3, 1
	if capabilities := wire.Bytes(body, clientCapabilities); capabilities != nil {
		return wire.AppendBytes(wire.Without(body, clientCapabilities), clientCapabilities, wire.Without(capabilities, deferralAllowed))
	}
	return body
}

// use finds or adds the configuration of a request. Release it after use.
func (p *pool) use(r protocol.Request) *configuration {
	r.Body = withoutDeferral(r.Body)
	p.mu.Lock()
	defer p.mu.Unlock()
	c := &configuration{request: r}
	if i := slices.IndexFunc(p.configurations, func(c *configuration) bool { return bytes.Equal(c.request.Body, r.Body) }); i >= 0 {
		c = p.configurations[i]
		p.configurations = slices.Delete(p.configurations, i, i+1)
	} else {
		p.dropIdle()
	}
	c.users++
	p.configurations = append(p.configurations, c)
	return c
}

func (p *pool) release(c *configuration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.users--
}

// dropIdle retires the processes of all but the latest maxIdle unused
// configurations. The caller holds mu.
func (p *pool) dropIdle() {
	idle := 0
	for i, c := range slices.Backward(p.configurations) {
		if c.users > 0 {
			continue
		}
		if idle++; idle <= maxIdle {
			continue
		}
		p.configurations = slices.Delete(p.configurations, i, i+1)
		for _, process := range p.processes {
			if process.configuration == c {
				process.retire()
			}
		}
	}
}

// processFor returns the configuration's process and its reply to Configure,
// and sets up a new one if the last is gone.
func (p *pool) processFor(ctx context.Context, c *configuration) (_ *process, reply []byte, reused bool, _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p.mu.Lock()
	reused = c.process != nil && !c.process.retired
	p.mu.Unlock()
	if !reused {
		var err error
		if c.process, c.reply, err = p.launch(ctx, c, false); err != nil {
			return nil, nil, false, err
		}
	}
	return c.process, c.reply, reused, nil
}

// launch configures a spare or a new process. A nil c leaves it unconfigured.
func (p *pool) launch(ctx context.Context, c *configuration, private bool) (*process, []byte, error) {
	var configure protocol.Request
	env := p.provider.Env
	if c != nil {
		var err error
		if configure, env, err = p.editBlock(c.request); err != nil {
			return nil, nil, err
		}
	}
	chosen, err := p.acquire(ctx, func() *process {
		var chosen *process
		if i := slices.IndexFunc(p.processes, (*process).spare); i >= 0 && !private && slices.Equal(env, p.provider.Env) {
			chosen = p.processes[i]
		} else {
			chosen = p.spawn(private, env)
		}
		chosen.configuration = c
		return chosen
	})
	var reply []byte
	if err == nil && c != nil {
		reply, err = chosen.do(&call{ctx: ctx, Request: configure})
		if refused := c.request.Error(reply); refused != nil {
			err = &rejection{refused, reply}
		}
	}
	if err != nil {
		if chosen != nil {
			p.retire(chosen)
		}
		return nil, nil, err
	}
	return chosen, reply, nil
}
