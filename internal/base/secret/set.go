// Package secret has the one rule for what is secret, which reports, edits, generated files
// and recordings all follow.
//
// A value is secret where a schema, a plan or the configuration marks it, and where it has a
// credential's name. The engines mark values only in some places, so a Set remembers each
// one and looks for it in all text, in any encoding. A short value is not looked for in
// other values, since it would be found there by chance.
package secret

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// Mask takes the place of a secret in text.
const Mask = "(sensitive value)"

// Set holds the secrets seen so far. It is safe for concurrent use. The zero value is empty.
type Set struct {
	mu     sync.Mutex
	values map[string]bool
	// parts are secret unless they are in plain view.
	parts map[string]bool
	// paired holds the values of pairs such as {name = "DB_PASSWORD", value = "..."}, however short.
	paired map[string]bool
	// shown holds the hashes of the values in plain view. A large state would not fit as text.
	shown map[uint64]bool
	// matcher is built from the above when it is needed.
	matcher *matcher
}

// Add remembers secrets.
func (s *Set) Add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addTo(&s.values, values...)
}

// AddParts remembers texts from which a secret is built. One that a plan shows as
// an ordinary value, such as a region, is not treated as a secret.
func (s *Set) AddParts(parts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addTo(&s.parts, parts...)
}

func (s *Set) addTo(set *map[string]bool, texts ...string) {
	if *set == nil {
		*set = map[string]bool{}
	}
	for _, text := range texts {
		if strings.TrimSpace(text) != "" && !(*set)[text] {
			(*set)[text], s.matcher = true, nil
		}
	}
}

// AddPublic notes texts that are in plain view, unless they are secrets as a whole.
func (s *Set) AddPublic(texts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range texts {
		s.show(text)
	}
}

var seed = maphash.MakeSeed()

func (s *Set) show(text string) (isNew bool) {
	if s.isShown(text) {
		return false
	}
	if s.shown == nil {
		s.shown = map[uint64]bool{}
	}
	s.shown[maphash.String(seed, text)] = true
	if s.matcher != nil && s.matcher.unlessShown[text] {
		s.matcher = nil
	}
	return true
}

func (s *Set) isShown(text string) bool { return s.shown[maphash.String(seed, text)] }

// IsPublic reports whether a text is in plain view, and is not a secret as a whole.
func (s *Set) IsPublic(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.isPublic(text)
}

func (s *Set) isPublic(text string) bool { return s.isShown(text) && !s.values[text] }

// MinCredential is the length of the shortest real credential. A shorter value
// is a switch such as "true", or a dummy such as "test".
const MinCredential = 8

// AddCredential remembers a value that is a credential by its name, unless it is too short to be one.
func (s *Set) AddCredential(value cty.Value) {
	if value.Type() == cty.String && !value.IsNull() && len(value.AsString()) >= MinCredential {
		s.Add(value.AsString())
	}
}

// AddEnv remembers the credentials in an environment.
func (s *Set) AddEnv(env []string) {
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); IsCredential(name) && len(value) >= MinCredential {
			s.Add(value)
		}
	}
}

// Values lists the secrets, and the parts that are not public. It does not take
// documents apart; see Leaves.
func (s *Set) Values() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(s.privateParts(), maps.Keys(s.values)))))
}

func (s *Set) privateParts() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(s.parts)), s.isPublic)
}
