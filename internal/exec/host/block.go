package host

import "github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"

// editBlock applies Provider.EditBlock to a Configure request. Only the process gets the
// result: configurations are still told apart, and kept, as the engine sent them.
// env is the environment that the process needs.
func (p *pool) editBlock(configure protocol.Request) (_ protocol.Request, env []string, _ error) {
	env = p.provider.Env
	if p.provider.EditBlock == nil {
		return configure, env, nil
	}
	refuse := func(err error) (protocol.Request, []string, error) {
		detail := "tfroundtrip cannot record or replay the calls of this provider block: " + err.Error() + "."
		return configure, nil, &failure{summary: "Provider not configured", detail: detail}
	}
	schemas, err := p.decodeSchema()
	if err != nil {
		return refuse(err)
	}
	block, err := schemas.ProviderConfig(configure)
	if err != nil {
		return refuse(err)
	}
	edited, err := p.provider.EditBlock(block)
	if err == nil && !edited.RawEquals(block) {
		configure, err = schemas.WithProviderConfig(configure, edited)
	}
	if err != nil {
		return refuse(err)
	}
	if p.provider.EnvFor != nil {
		env = p.provider.EnvFor(block)
	}
	return configure, env, nil
}
