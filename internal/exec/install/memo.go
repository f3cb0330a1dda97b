package install

import (
	"context"
	"sync"
)

// memo caches one value for each key. Errors are not cached, since they may
// come from one caller's context.
type memo[T any] struct {
	mu    sync.Mutex
	slots map[string]*memoSlot[T]
}

type memoSlot[T any] struct {
	busy  chan struct{} // a mutex that a cancelled caller can stop waiting for
	value *T
}

// get returns the cached value, unless there is none or reuse (which may be nil)
// rejects it. Calls with the same key run one at a time.
func (m *memo[T]) get(ctx context.Context, key string, reuse func(T) bool, compute func() (T, error)) (T, error) {
	slot := m.slot(key)
	select {
	case slot.busy <- struct{}{}:
		defer func() { <-slot.busy }()
	case <-ctx.Done():
		var zero T
		return zero, ctx.Err()
	}
	if slot.value != nil && (reuse == nil || reuse(*slot.value)) {
		return *slot.value, nil
	}
	value, err := compute()
	if err == nil {
		slot.value = &value
	}
	return value, err
}

func (m *memo[T]) slot(key string) *memoSlot[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.slots == nil {
		m.slots = map[string]*memoSlot[T]{}
	}
	if m.slots[key] == nil {
		m.slots[key] = &memoSlot[T]{busy: make(chan struct{}, 1)}
	}
	return m.slots[key]
}
