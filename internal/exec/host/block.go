package host

import "github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"

// editBlock applies Provider.EditBlock to a Configure request. Only the process gets the
// result: configurations are still told apart, and kept, as the engine sent them.
func (p *pool) editBlock(configure protocol.Request) (protocol.Request, error) {
	if p.provider.EditBlock == nil {
		return configure, nil
	}
	refuse := func(err error) (protocol.Request, error) {
		return configure, &failure{summary: "Provider not configured", detail: "tfroundtrip cannot record the calls of this provider block: " + err.Error() + "."}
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
	return configure, nil
}
