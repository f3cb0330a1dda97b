package host

import (
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// Sandbox is Client for a rehearsal, and the only way to send an apply with no engine.
// Its processes belong to a host of their own, which no engine can reach and which
// shares only the binary, the schema and the working folder with h. They get env and
// the instance's configuration, so the caller must keep credentials out of both.
// Where proc.CanConfine, they connect only to ports, and write no file of the user's.
func (h *Host) Sandbox(instance protocol.Instance, env []string, ports []uint16) (*protocol.Client, error) {
	live, schemas, err := h.poolOf(instance)
	if err != nil {
		return nil, err
	}
	dir, err := newSocketDir()
	if err != nil {
		return nil, err
	}
	own := &Host{config: Config{Dir: h.config.Dir}, socketDir: dir, limits: &proc.Limits{Ports: ports, Dir: dir.path}}
	// The fields are named one by one, since others lead to credentials or to the recorder.
	p := &pool{host: own, schema: live.schema, provider: Provider{
		Source: live.provider.Source, Name: live.provider.Name, Version: live.provider.Version, Binary: live.provider.Binary, Key: live.provider.Key,
		// Older providers put their socket in the temporary folder.
		Env: append(slices.Clip(env), "TMPDIR="+dir.path),
	}}
	own.pools = []*pool{p}
	conn := &directConn{pool: p, configuration: p.use(instance.Configure), mayUpdate: true}
	return &protocol.Client{Conn: sandboxConn{conn}, Schemas: schemas}, nil
}

type sandboxConn struct{ *directConn }

// Close kills the provider, so that it sends nothing more as it shuts down.
func (c sandboxConn) Close() {
	c.pool.host.Kill()
	c.pool.host.Close()
}
