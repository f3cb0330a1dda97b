package runner

import "github.com/tfroundtrip/tfroundtrip/internal/attempt"

// command is one call of a workflow.
type command struct{ *attempt.Shared }

// newCommand checks the options, and opens what the command's attempts share. Close must follow.
func newCommand(o Options) (*command, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	shared, err := attempt.NewShared(attempt.Settings(o))
	return &command{shared}, err
}
