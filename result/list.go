package result

import "encoding/json"

// List is a slice in a struct that must stay comparable with ==, as Advice has been since
// its first release. Lists compare as pointers do. In JSON it is an array.
type List[T any] struct {
	// Slice is nil for an empty list. It is exported so that packages such as go-cmp can read it.
	Slice *[]T
}

// ListOf makes a list, which shares its memory with the slice.
func ListOf[T any](items ...T) List[T] {
	if len(items) == 0 {
		return List[T]{}
	}
	return List[T]{&items}
}

// Items gives the slice.
func (l List[T]) Items() []T {
	if l.Slice == nil {
		return nil
	}
	return *l.Slice
}

// MarshalJSON implements json.Marshaler.
func (l List[T]) MarshalJSON() ([]byte, error) { return json.Marshal(l.Items()) }

// UnmarshalJSON implements json.Unmarshaler.
func (l *List[T]) UnmarshalJSON(data []byte) error {
	var items []T
	err := json.Unmarshal(data, &items)
	*l = ListOf(items...)
	return err
}
