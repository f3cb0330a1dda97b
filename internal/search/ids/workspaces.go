package ids

import (
	"context"
	"fmt"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// OtherState is a state, besides the root module's own, whose objects are never matched.
type OtherState struct {
	// Name says whose state it is, such as "the workspace prod".
	Name  string
	State *tfstate.State
	// Err says why State could not be read.
	Err error
}

// readOtherStates notes the owners of the objects in the other states. A state that cannot
// be read may hold any object, so nothing is matched then.
func (s *Search) readOtherStates(ctx context.Context) {
	s.elsewhere = cloud.Owners{}
	if s.OtherStates == nil {
		return
	}
	var others []OtherState
	others, s.unreadState = s.OtherStates(ctx)
	for _, other := range others {
		err := other.Err
		if err == nil {
			err = s.elsewhere.AddState(other.Name, other.State)
		}
		if err != nil && s.unreadState == nil {
			s.unreadState = fmt.Errorf("the state of %s could not be read: %w", other.Name, err)
		}
	}
}
