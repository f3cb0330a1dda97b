package session

import (
	"context"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// IsStateOnly has the provider refresh an object in which one attribute has another value. If
// that value is still there afterwards, the provider does not read the attribute from the
// cloud. It runs no engine command, and known is false if the provider could not be asked.
func (s *Session) IsStateOnly(ctx context.Context, object tfstate.Object, name string, other cty.Value) (
	stateOnly, known bool,
) {
	client, prior := s.clientFor(object)
	if client == nil {
		return false, false
	}
	defer client.Close()
	if !prior.Value.Type().HasAttribute(name) {
		return false, false
	}
	attributes := prior.Value.AsValueMap()
	changed, err := convert.Convert(other, attributes[name].Type())
	if err != nil {
		return false, false
	}
	attributes[name] = changed
	prior.Value = cty.ObjectVal(attributes)
	read, err := client.Read(ctx, prior)
	if err != nil {
		return false, false
	}
	return !read.Value.IsNull() && read.Value.GetAttr(name).RawEquals(attributes[name]), true
}
