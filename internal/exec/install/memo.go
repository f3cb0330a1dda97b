package install

import (
	"context"
	"sync"
)

// memo remembers one answer a key. Errors are not remembered, since they may
// come from one caller's context.
type memo[T any] struct {
	mu    sync.Mutex
	slots map[string]*memoSlot[T]
}

type memoSlot[T any] struct {
	turn  chan struct{} // full while a caller is at work
	value *T
}

// get returns the remembered answer, unless there is none or reuse (which may
// be nil) turns it down. Callers with the same key take turns.
func (m *memo[T]) get(ctx context.Context, key string, reuse func(T) bool, compute func() (T, error)) (T, error) {
	slot := m.slot(key)
	select {
	case slot.turn <- struct{}{}:
		defer func() { <-slot.turn }()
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
		m.slots[key] = &memoSlot[T]{turn: make(chan struct{}, 1)}
	}
	return m.slots[key]
}
