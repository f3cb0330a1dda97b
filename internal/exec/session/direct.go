package session

import (
	"errors"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

var _ protocol.Providers = (*Session)(nil)

var errNoHost = errors.New("this needs the provider host; leave out --no-host")

// KeepCalls keeps the engine's calls of these methods, until the session is stopped
// or a provider is swapped. Without the host it keeps none.
func (s *Session) KeepCalls(methods ...string) {
	if s.host != nil {
		s.host.KeepCalls(methods...)
	}
}

// TakeCalls returns the calls that were kept, and forgets them.
func (s *Session) TakeCalls() []protocol.Instance {
	if s.host == nil {
		return nil
	}
	return s.host.TakeCalls()
}

// Client calls a provider with no engine. It can only read.
func (s *Session) Client(instance protocol.Instance) (*protocol.Client, error) {
	if s.host == nil {
		return nil, errNoHost
	}
	return s.host.Client(instance)
}
