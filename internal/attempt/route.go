package attempt

import "github.com/tfroundtrip/tfroundtrip/internal/exec/session"

// routeBlocks gives each provider block its own way to the recorder or the player, if there is one.
func (a *Attempt) routeBlocks(options *session.StartOptions) {
	switch {
	case a.recorder != nil:
		options.ProviderBlock, options.BlockEnv, options.Hosts = a.recorder.Block, a.recorder.BlockEnv, a.recorder.Awaited
	case a.player != nil:
		options.ProviderBlock, options.BlockEnv = a.player.Block, a.player.BlockEnv
	}
}
