package session

import (
	"context"
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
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

// ClientOfAllTypes is Client for the types that are not in use too.
func (s *Session) ClientOfAllTypes(ctx context.Context, instance protocol.Instance) (*protocol.Client, error) {
	if s.host == nil {
		return nil, errNoHost
	}
	return s.host.ClientOfAllTypes(ctx, instance)
}

// IsHosted reports whether the providers run under the provider host.
func (s *Session) IsHosted() bool { return s.host != nil }

// Unchanged implements plan.Planner.
func (s *Session) Unchanged(ctx context.Context, object tfstate.Object, arguments cty.Value) (bool, *result.Crash) {
	client, prior := s.clientFor(object)
	if client == nil {
		return false, nil
	}
	defer client.Close()
	change, err := client.ValidateAndPlan(ctx, prior, arguments)
	if crashed, ok := errors.AsType[*protocol.CrashError](err); ok {
		return false, &crashed.Crash
	}
	return err == nil && len(change.Changed()) == 0, nil
}

// clientFor gives a client of an object's provider, to be closed, and the object as that provider takes it.
// The client is nil if the provider cannot be asked.
func (s *Session) clientFor(object tfstate.Object) (_ *protocol.Client, stored protocol.Object) {
	provider, err := object.Provider()
	if err != nil || s.host == nil || s.repeatsProviders() {
		return nil, stored
	}
	instance, only := s.host.OnlyInstance(tfconfig.Name(provider.Source))
	if !only {
		return nil, stored
	}
	client, err := s.host.Client(instance)
	if err != nil {
		return nil, stored
	}
	stored, err = client.Schemas.Stored(object.Type(), object.Attributes(), object.Identity(), object.Private())
	if err != nil {
		client.Close()
		return nil, stored
	}
	return client, stored
}

// repeatsProviders reports whether a provider may have several blocks. The protocol does not tell which is whose.
func (s *Session) repeatsProviders() bool {
	for key, module := range s.Config.Modules {
		if slices.ContainsFunc(module.ProviderBlocks, func(b tfconfig.ProviderBlock) bool { return key != "" || b.Arguments["alias"] != nil }) {
			return true
		}
	}
	return false
}
