package session

import (
	"os"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// Sandbox starts a provider that may be asked to update. Its environment is built
// anew, behind a fence and with an empty home folder, and route then says where its
// calls go. It takes nothing from the environment of the session's own providers.
func (s *Session) Sandbox(instance protocol.Instance, route func(env []string) (routed []string, ports []uint16)) (*protocol.Client, error) {
	if s.host == nil {
		return nil, errNoHost
	}
	home, err := os.MkdirTemp(s.Workspace.Base, "home")
	if err != nil {
		return nil, err
	}
	fence, err := service.NewFence(home)
	if err != nil {
		return nil, err
	}
	// Only the fence's environment is needed: route replaces its proxy.
	defer fence.Close()
	// With the user's PATH, a provider could run a login helper that reads a keyring.
	env, ports := route(fence.Env(append(os.Environ(), "PATH="+home), nil))
	return s.host.Sandbox(instance, env, ports)
}
