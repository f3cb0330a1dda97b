package ids

import (
	"context"
	"errors"
	"fmt"

	ctyjson "github.com/zclconf/go-cty/cty/json"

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
	s.elsewhere = owners{}
	if s.OtherStates == nil {
		return
	}
	var others []OtherState
	others, s.unreadState = s.OtherStates(ctx)
	for _, other := range others {
		if err := s.addOwners(other); err != nil && s.unreadState == nil {
			s.unreadState = fmt.Errorf("the state of %s could not be read: %w", other.Name, err)
		}
	}
}

func (s *Search) addOwners(other OtherState) error {
	if other.Err != nil {
		return other.Err
	}
	for _, object := range other.State.Objects() {
		var value, identity ctyjson.SimpleJSONValue
		if value.UnmarshalJSON(object.Attributes()) != nil {
			return errors.New(object.Address() + " has no attributes")
		}
		// Without an identity, the key only tells less.
		_ = identity.UnmarshalJSON(object.Identity())
		s.elsewhere.add(keyOf(object.Type(), value.Value).within(identity.Value), other.Name+" as "+object.Address())
	}
	return nil
}
