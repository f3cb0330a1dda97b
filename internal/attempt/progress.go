package attempt

import (
	"fmt"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// Progress is runner.Progress. It is an alias, so that runner.Options converts to Settings.
type Progress = interface {
	Stage(scenario, stage string)
	Log(scenario, text string)
	Done(*result.Scenario)
}

// Silent is a Progress that shows nothing.
type Silent struct{}

// Stage implements Progress.
func (Silent) Stage(_, _ string) {}

// Log implements Progress.
func (Silent) Log(_, _ string) {}

// Done implements Progress.
func (Silent) Done(*result.Scenario) {}

// ProgressBar draws a fraction, for the stage of a long search.
func ProgressBar(done, total int) string {
	const width = 20
	return fmt.Sprintf("[%-*s]", width, strings.Repeat("=", width*done/max(total, 1)))
}
