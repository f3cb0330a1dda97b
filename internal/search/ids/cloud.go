package ids

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// Provider is what a search needs of one configured provider. None of it writes.
type Provider interface {
	Import(ctx context.Context, typeName, id string) ([]protocol.Object, error)
	ImportByIdentity(ctx context.Context, typeName string, identity map[string]cty.Value) ([]protocol.Object, error)
	Read(ctx context.Context, object protocol.Object) (protocol.Object, error)
	Plan(ctx context.Context, prior protocol.Object, config cty.Value) (protocol.Change, error)
	List(
		ctx context.Context, typeName string, arguments map[string]cty.Value, withObjects bool,
	) iter.Seq2[protocol.Listed, error]
	ReadDataSource(ctx context.Context, typeName string, arguments map[string]cty.Value) (cty.Value, error)
}

// cloud reads through one provider, and asks each question once. It is safe for concurrent use.
type cloud struct {
	provider Provider
	schemas  *protocol.Schemas

	objects  memo[protocol.Object]
	listings memo[listing]
	data     memo[cty.Value]
	// calls is held for reading by each call, and for writing by one that runs alone.
	calls sync.RWMutex

	mu sync.Mutex
	// replacing has, by type, the arguments that were seen to force a replacement.
	replacing map[string][]string
}

// memo keeps the answer to each question, which concurrent callers share.
type memo[T any] struct{ answers sync.Map }

func (m *memo[T]) get(question string, ask func() (T, error)) (T, error) {
	answer, _ := m.answers.LoadOrStore(question, sync.OnceValues(ask))
	return answer.(func() (T, error))()
}

func questionOf(typeName string, arguments map[string]cty.Value) string {
	return typeName + cty.ObjectVal(arguments).GoString()
}

// call repeats a call alone if the provider crashed, since a crash also fails the
// calls that did not cause it.
func call[T any](c *cloud, send func() (T, error)) (T, error) {
	c.calls.RLock()
	reply, err := send()
	c.calls.RUnlock()
	if _, crashed := errors.AsType[*protocol.CrashError](err); !crashed {
		return reply, err
	}
	c.calls.Lock()
	defer c.calls.Unlock()
	return send()
}

// importOnly imports without reading, which for most types costs no API call.
func (c *cloud) importOnly(ctx context.Context, typeName string, target Target) (protocol.Object, error) {
	objects, err := call(c, func() ([]protocol.Object, error) {
		if target.ID == "" {
			return c.provider.ImportByIdentity(ctx, typeName, target.Identity)
		}
		return c.provider.Import(ctx, typeName, target.ID)
	})
	if err != nil {
		return protocol.Object{}, err
	}
	objects = slices.DeleteFunc(objects, func(o protocol.Object) bool { return o.TypeName != typeName })
	if len(objects) != 1 {
		return protocol.Object{}, fmt.Errorf("the import gave %d objects", len(objects))
	}
	return objects[0], nil
}

// fetch imports and reads, as an import block does. The Value is null if there is no such object.
func (c *cloud) fetch(ctx context.Context, typeName string, target Target) (protocol.Object, error) {
	return c.objects.get(questionOf(typeName, target.Identity)+target.ID, func() (protocol.Object, error) {
		imported, err := c.importOnly(ctx, typeName, target)
		if err != nil {
			return imported, err
		}
		return call(c, func() (protocol.Object, error) { return c.provider.Read(ctx, imported) })
	})
}

// listing is what a list resource gave.
type listing struct {
	// objects has a null Value for an object that the provider named but did not read.
	objects []protocol.Object
	// skipped, if set, says why objects may be missing.
	skipped error
}

// list lists twice, with the objects' values and without them. Providers skip an object that they
// may not read, and report no error. Many read nothing when no values are wanted, so the second
// listing names what the first one skipped. The others only log an error.
func (c *cloud) list(ctx context.Context, typeName string, arguments map[string]cty.Value) (listing, error) {
	return c.listings.get(questionOf(typeName, arguments), func() (listing, error) {
		full, err := call(c, func() (listing, error) { return c.listOnce(ctx, typeName, arguments, true) })
		if err != nil {
			return listing{}, err
		}
		bare, err := call(c, func() (listing, error) { return c.listOnce(ctx, typeName, arguments, false) })
		read := lo.Keyify(lo.Map(full.objects, func(o protocol.Object, _ int) string { return identityKey(o) }))
		unread := lo.Reject(bare.objects, func(o protocol.Object, _ int) bool {
			return lo.HasKey(read, identityKey(o))
		})
		return listing{objects: append(full.objects, unread...), skipped: bare.skipped}, err
	})
}

func (c *cloud) listOnce(
	ctx context.Context, typeName string, arguments map[string]cty.Value, withValues bool,
) (l listing, _ error) {
	for listed, err := range c.provider.List(ctx, typeName, arguments, withValues) {
		if _, skipped := errors.AsType[*protocol.SkippedError](err); skipped {
			l.skipped = err
		} else if err != nil {
			return listing{}, err
		} else {
			l.objects = append(l.objects, listed.Object)
		}
	}
	return l, nil
}

func (c *cloud) readData(ctx context.Context, typeName string, arguments map[string]cty.Value) (cty.Value, error) {
	return c.data.get(questionOf(typeName, arguments), func() (cty.Value, error) {
		return call(c, func() (cty.Value, error) { return c.provider.ReadDataSource(ctx, typeName, arguments) })
	})
}

// plan returns the planned values, and the top-level arguments that force a replacement.
func (c *cloud) plan(
	ctx context.Context, object protocol.Object, config cty.Value,
) (planned cty.Value, replacing []string, err error) {
	change, err := call(c, func() (protocol.Change, error) { return c.provider.Plan(ctx, object, config) })
	for _, path := range change.Replace {
		for _, step := range path[:min(len(path), 1)] {
			if argument, ok := step.(cty.GetAttrStep); ok {
				replacing = append(replacing, argument.Name)
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	known := slices.Concat(c.replacing[object.TypeName], replacing)
	slices.Sort(known)
	c.replacing[object.TypeName] = slices.Compact(known)
	return change.Planned.Value, replacing, err
}

func (c *cloud) knownToReplace(typeName string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.replacing[typeName]
}
