package host

import (
	"bytes"
	"slices"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// keptCalls holds calls that an engine made, so that they can be sent again.
type keptCalls struct {
	mu        sync.Mutex
	methods   []string
	instances []protocol.Instance
}

// KeepCalls keeps the engine's calls of these methods from now on, and no others.
func (h *Host) KeepCalls(methods ...string) {
	h.kept.mu.Lock()
	defer h.kept.mu.Unlock()
	h.kept.methods = methods
}

// TakeCalls returns the calls that were kept, and forgets them.
func (h *Host) TakeCalls() []protocol.Instance {
	h.kept.mu.Lock()
	defer h.kept.mu.Unlock()
	taken := h.kept.instances
	h.kept.instances = nil
	return taken
}

// keep skips the calls to a provider that is not configured, which only validate.
func (n *connection) keep(e protocol.Exchange) {
	n.mu.Lock()
	configured := n.configuration
	n.mu.Unlock()
	if configured != nil {
		n.pool.host.kept.add(n.pool.provider.Name, configured.request, e)
	}
}

func (k *keptCalls) add(provider string, configure protocol.Request, e protocol.Exchange) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !slices.Contains(k.methods, e.Method) {
		return
	}
	i := slices.IndexFunc(k.instances, func(in protocol.Instance) bool {
		return in.Provider == provider && bytes.Equal(in.Configure.Body, configure.Body)
	})
	if i < 0 {
		i, k.instances = len(k.instances), append(k.instances, protocol.Instance{Provider: provider, Configure: configure})
	}
	k.instances[i].Calls = append(k.instances[i].Calls, e)
}
