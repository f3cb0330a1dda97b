package session

import (
	"context"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// IsStateOnly has the provider refresh an object in which one attribute has another value. If
// that value is still there afterwards, the provider does not read the attribute from the
// cloud. It runs no engine command, and known is false if the provider could not be asked.
func (s *Session) IsStateOnly(ctx context.Context, object tfstate.Object, name string, other cty.Value) (
	stateOnly, known bool,
) {
	provider, err := object.Provider()
	if err != nil || s.host == nil || s.repeatsProviders() {
		return false, false
	}
	instance, only := s.host.OnlyInstance(tfconfig.Name(provider.Source))
	if !only {
		return false, false
	}
	client, err := s.host.Client(instance)
	if err != nil {
		return false, false
	}
	defer client.Close()
	prior, err := client.Schemas.Stored(object.Type(), object.Attributes(), object.Identity(), object.Private())
	if err != nil || !prior.Value.Type().HasAttribute(name) {
		return false, false
	}
	attributes := prior.Value.AsValueMap()
	if attributes[name], err = convert.Convert(other, attributes[name].Type()); err != nil {
		return false, false
	}
	prior.Value = cty.ObjectVal(attributes)
	read, err := client.Read(ctx, prior)
	if err != nil {
		return false, false
	}
	return !read.Value.IsNull() && read.Value.GetAttr(name).RawEquals(attributes[name]), true
}
