// Package cloud reads existing objects through a configured provider, with no engine,
// and tells whether two values are of one object. It only reads.
package cloud

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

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

// Reader reads through one provider, and asks each question once. It is safe for concurrent use.
type Reader struct {
	Provider Provider
	Schemas  *protocol.Schemas
	// TimeLimit, if set, fails a call that stays silent for longer. Each listed object starts it again.
	TimeLimit time.Duration
	// Backoff, if set, is the first pause before a throttled call is repeated.
	Backoff time.Duration

	objects         memo[protocol.Object]
	listings, names memo[Listing]
	data            memo[cty.Value]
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

// ImportOnly imports without reading, which for most types costs no API call.
func (r *Reader) ImportOnly(ctx context.Context, typeName string, target Target) (protocol.Object, error) {
	objects, err := call(ctx, r, func(ctx context.Context, _ func()) ([]protocol.Object, error) {
		if target.ID == "" {
			return r.Provider.ImportByIdentity(ctx, typeName, target.Identity)
		}
		return r.Provider.Import(ctx, typeName, target.ID)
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

// Fetch imports and reads, as an import block does. The Value is null if there is no such object.
func (r *Reader) Fetch(ctx context.Context, typeName string, target Target) (protocol.Object, error) {
	return r.objects.get(questionOf(typeName, target.Identity)+target.ID, func() (protocol.Object, error) {
		imported, err := r.ImportOnly(ctx, typeName, target)
		if err != nil {
			return imported, err
		}
		return call(ctx, r, func(ctx context.Context, _ func()) (protocol.Object, error) {
			return r.Provider.Read(ctx, imported)
		})
	})
}

// Listing is what a list resource gave.
type Listing struct {
	// Objects has a null Value for an object that the provider named but did not read.
	Objects []protocol.Object
	// Skipped, if set, says why objects may be missing.
	Skipped error
}

// List lists twice, with the objects' values and without them. Providers skip an object that they
// may not read, and report no error. Many read nothing when no values are wanted, so the second
// listing names what the first one skipped. The others only log an error.
func (r *Reader) List(ctx context.Context, typeName string, arguments map[string]cty.Value) (Listing, error) {
	return r.listings.get(questionOf(typeName, arguments), func() (Listing, error) {
		full, err := r.listOnce(ctx, typeName, arguments, true)
		if err != nil {
			return Listing{}, err
		}
		bare, err := r.ListIdentities(ctx, typeName, arguments)
		read := lo.Keyify(lo.Map(full.Objects, func(o protocol.Object, _ int) string { return IdentityKey(o) }))
		unread := lo.Reject(bare.Objects, func(o protocol.Object, _ int) bool {
			return lo.HasKey(read, IdentityKey(o))
		})
		return Listing{Objects: append(full.Objects, unread...), Skipped: bare.Skipped}, err
	})
}

// ListIdentities lists without values. After an error it still gives the objects that were listed.
func (r *Reader) ListIdentities(ctx context.Context, typeName string, arguments map[string]cty.Value) (Listing, error) {
	return r.names.get(questionOf(typeName, arguments), func() (Listing, error) {
		return r.listOnce(ctx, typeName, arguments, false)
	})
}

func (r *Reader) listOnce(
	ctx context.Context, typeName string, arguments map[string]cty.Value, withValues bool,
) (Listing, error) {
	return call(ctx, r, func(ctx context.Context, answered func()) (l Listing, failure error) {
		for listed, err := range r.Provider.List(ctx, typeName, arguments, withValues) {
			answered()
			_, skipped := errors.AsType[*protocol.SkippedError](err)
			switch {
			case err == nil:
				l.Objects = append(l.Objects, listed.Object)
			case skipped:
				l.Skipped = err
			case failure == nil || IsCrash(err):
				failure = err
			}
		}
		return l, failure
	})
}

// IdentityKey is an object's identity as a map key, or "".
func IdentityKey(object protocol.Object) string {
	if object.Identity.IsNull() {
		return ""
	}
	return object.Identity.GoString()
}

// ReadData reads a data source with some of its arguments.
func (r *Reader) ReadData(ctx context.Context, typeName string, arguments map[string]cty.Value) (cty.Value, error) {
	return r.data.get(questionOf(typeName, arguments), func() (cty.Value, error) {
		value, err := call(ctx, r, func(ctx context.Context, _ func()) (cty.Value, error) {
			return r.Provider.ReadDataSource(ctx, typeName, arguments)
		})
		if err != nil {
			return cty.NilVal, fmt.Errorf("the data source %s could not be read: %w", typeName, err)
		}
		return value, nil
	})
}

// Plan returns the planned values, and the top-level arguments that force a replacement.
func (r *Reader) Plan(
	ctx context.Context, object protocol.Object, config cty.Value,
) (planned cty.Value, replacing []string, err error) {
	change, err := call(ctx, r, func(ctx context.Context, _ func()) (protocol.Change, error) {
		return r.Provider.Plan(ctx, object, config)
	})
	for _, path := range change.Replace {
		for _, step := range path[:min(len(path), 1)] {
			if argument, ok := step.(cty.GetAttrStep); ok {
				replacing = append(replacing, argument.Name)
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.replacing == nil {
		r.replacing = map[string][]string{}
	}
	known := slices.Concat(r.replacing[object.TypeName], replacing)
	slices.Sort(known)
	r.replacing[object.TypeName] = slices.Compact(known)
	return change.Planned.Value, replacing, err
}

// KnownToReplace lists the arguments of a type that a Plan has shown to force a replacement.
func (r *Reader) KnownToReplace(typeName string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.replacing[typeName]
}
