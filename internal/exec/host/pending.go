package host

import (
	"maps"
	"slices"
	"sync"
)

// PendingCall is a call that a provider has not answered yet.
type PendingCall struct {
	// Provider is a Provider's Name. TypeName is empty for a call about no type.
	Provider, Method, TypeName string
}

// pendingCalls follows the calls of all the processes of a host.
type pendingCalls struct {
	mu    sync.Mutex
	calls map[*call]PendingCall
	ended int
}

func (p *pendingCalls) begin(provider string, c *call) (end func()) {
	pending := PendingCall{Provider: provider, Method: c.Method, TypeName: c.TypeName()}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.calls == nil {
		p.calls = map[*call]PendingCall{}
	}
	p.calls[c] = pending
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.calls, c)
		p.ended++
	}
}

// Pending gives the calls that providers are working on, in no order, and the number that have ended.
func (h *Host) Pending() (calls []PendingCall, ended int) {
	h.pending.mu.Lock()
	defer h.pending.mu.Unlock()
	return slices.Collect(maps.Values(h.pending.calls)), h.pending.ended
}
