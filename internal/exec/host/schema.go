package host

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// schema is what a provider says about itself.
type schema struct {
	// version is that of the plugin protocol.
	version int
	// types and identities are the replies to GetProviderSchema and GetResourceIdentitySchemas.
	types, identities []byte
	// hasIdentities is false for a provider from before identities.
	hasIdentities bool
	// cut holds the type names that were left out.
	cut map[string]bool
}

// These fields of the two replies are maps by type name: of resources, data sources,
// ephemeral resources, lists and actions in the first, and of identities in the second.
var (
	typeMaps     = []protowire.Number{2, 3, 8, 9, 11}
	identityMaps = []protowire.Number{1}
)

// optional reports whether the provider works without being asked for its schema.
func (s *schema) optional() bool {
	const serverCapabilities, getProviderSchemaOptional = 6, 2
	return wire.Bool(s.types, serverCapabilities, getProviderSchemaOptional)
}

// keepOnly cuts all other types, unless names is nil. It copies what it keeps, so
// that the whole schema can be freed.
func (s *schema) keepOnly(names []string) *schema {
	if names == nil {
		return s
	}
	small := &schema{version: s.version, hasIdentities: s.hasIdentities, cut: map[string]bool{}}
	filter := func(reply []byte, maps []protowire.Number) (kept []byte) {
		const mapKey = 1
		for f := range wire.Fields(reply) {
			if slices.Contains(maps, f.Number) {
				if name := string(wire.Bytes(f.Value, mapKey)); !slices.Contains(names, name) {
					small.cut[name] = true
					continue
				}
			}
			kept = append(kept, f.Whole...)
		}
		return kept
	}
	small.types, small.identities = filter(s.types, typeMaps), filter(s.identities, identityMaps)
	return small
}

// loadSchema reads the cache, or else asks a process, which stays as a spare.
func (p *pool) loadSchema(ctx context.Context) (*schema, error) {
	cache := newSchemaCache(p.host.config.SchemaDir, p.provider)
	if s := cache.read(); s != nil {
		return s, nil
	}
	s, err := p.askSchema(ctx)
	if failed, ok := errors.AsType[*failure](err); ok {
		if failed.crashID == 0 {
			return nil, fmt.Errorf("%w: %s", ErrUnsupported, failed.detail)
		}
		return nil, &CrashError{Crash: p.host.crashes.takeOne(failed.crashID)}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	cache.write(s)
	return s, nil
}

func (p *pool) askSchema(ctx context.Context) (*schema, error) {
	process, err := p.anyProcess(ctx)
	if err != nil {
		return nil, err
	}
	ask := func(name string) ([]byte, error) {
		r := protocol.Request{Method: name}
		reply, err := process.do(&call{ctx: ctx, Request: r, noRepeat: true})
		if refused := r.Error(reply); refused != nil {
			return nil, fmt.Errorf("%s failed: %w", name, refused)
		}
		return reply, err
	}
	s := &schema{version: process.version}
	if s.types, err = ask(protocol.GetProviderSchema); err != nil {
		return nil, err
	}
	s.identities, err = ask(protocol.GetResourceIdentitySchemas)
	s.hasIdentities = err == nil
	if err != nil && status.Code(err) != codes.Unimplemented {
		return nil, err
	}
	return s, nil
}

// Schemas gives what the engine's "providers schema" would, by provider source, but
// with no descriptions, no versions and no built-in types.
func (h *Host) Schemas() (map[string]*tfjson.ProviderSchema, error) {
	wrap := func(blocks map[string]*tfjson.SchemaBlock) map[string]*tfjson.Schema {
		return lo.MapValues(blocks, func(b *tfjson.SchemaBlock, _ string) *tfjson.Schema {
			return &tfjson.Schema{Block: b}
		})
	}
	bySource := map[string]*tfjson.ProviderSchema{}
	for _, p := range h.pools {
		decoded, err := p.decodeSchema()
		if err != nil {
			return nil, err
		}
		bySource[p.provider.Source] = &tfjson.ProviderSchema{
			ConfigSchema: &tfjson.Schema{Block: decoded.Provider}, ResourceSchemas: wrap(decoded.Resources), DataSourceSchemas: wrap(decoded.DataSources),
		}
	}
	return bySource, nil
}

// noteType asks for a fallback if the engine needs a type that was cut.
func (p *pool) noteType(name string) {
	if p.schema.cut[name] {
		p.host.requestFallback(fmt.Sprintf("the engine needs %s, which was cut from the schema of %s", name, p.provider.Name))
	}
}

var (
	// missingType matches the engines' ways to say that a schema has no such type.
	missingType = regexp.MustCompile(`(?i)not\s+support\s+(\w+\s+){0,2}(type|source|resource|action)\b|no\s+(resource\s+)?schema|` +
		`(unsupported|unknown|invalid)\s+(\w+\s+)?(resource|data\s+source|action)\b|missing\s+resource\s+schema`)
	word = regexp.MustCompile(`[\w-]+`)
)
