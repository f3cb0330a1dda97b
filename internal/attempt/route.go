package attempt

import "github.com/tfroundtrip/tfroundtrip/internal/exec/session"

// routeBlocks has each provider block send its calls to the recorder, if there is one.
func (a *Attempt) routeBlocks(options *session.StartOptions) {
	if a.recorder != nil {
		options.ProviderBlock = a.recorder.Block
	}
}
