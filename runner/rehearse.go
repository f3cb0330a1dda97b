package runner

import "errors"

var (
	errRehearseNoHost  = errors.New("a rehearsal needs the provider host; leave out --no-host")
	errRehearseUpgrade = errors.New("an upgrade cannot be rehearsed; check the new release by itself, with --provider")
)

func (o Options) rehearses() bool { return o.Rehearse || o.AllowStateOnly }
