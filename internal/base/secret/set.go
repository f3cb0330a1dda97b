// Package secret keeps sensitive values out of everything that a person sees.
// The engines mark values only in some places, so each one seen is remembered
// and looked for in all text.
package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// Mask takes the place of a secret in text.
const Mask = "(sensitive value)"

// minInsideWord is the length from which a secret is masked inside a longer word.
// A shorter one would match parts of ordinary words.
const minInsideWord = 6

// Set holds the secrets seen so far. It is safe for concurrent use. The zero value is empty.
type Set struct {
	mu     sync.Mutex
	values map[string]bool
	// parts are texts from which a secret is built. They are secret unless they are public.
	parts map[string]bool
	// public holds the values that a plan has shown. It may hold secrets too; values wins.
	public map[string]bool
	// forms holds every spelling of every value, the longest first. Add clears it.
	forms []string
}

// Add remembers secrets.
func (s *Set) Add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addTo(&s.values, values)
}

// AddParts remembers texts from which a secret is built. One that a plan shows as
// an ordinary value, such as a region, is not treated as a secret.
func (s *Set) AddParts(parts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addTo(&s.parts, parts)
}

// AddPublic notes texts that are in plain view, unless they are secrets as a whole.
func (s *Set) AddPublic(texts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addTo(&s.public, texts)
}

func (s *Set) addTo(set *map[string]bool, texts []string) {
	if *set == nil {
		*set = map[string]bool{}
	}
	for _, text := range texts {
		if strings.TrimSpace(text) != "" && !(*set)[text] {
			(*set)[text], s.forms = true, nil
		}
	}
}

// IsPublic reports whether a text is in plain view, and is not a secret as a whole.
func (s *Set) IsPublic(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.isPublic(text)
}

func (s *Set) isPublic(text string) bool { return s.public[text] && !s.values[text] }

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

func (s *Set) spellings() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.forms == nil {
		parts := s.privateParts()
		for _, text := range slices.AppendSeq(slices.Clone(parts), maps.Keys(s.values)) {
			leaves, _ := Leaves(text, s.isPublic)
			parts = append(parts, leaves...)
		}
		// A short part, such as "true" or "admin", would mask ordinary words.
		parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) < minInsideWord })
		for _, text := range slices.AppendSeq(parts, maps.Keys(s.values)) {
			s.forms = append(s.forms, spellings(text)...)
		}
		slices.SortFunc(s.forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
		s.forms = slices.Compact(s.forms)
	}
	return s.forms
}

// spellings lists the ways in which messages, URLs, JSON and HCL write a value.
func spellings(value string) []string {
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asJSON, _ := json.Marshal(value) // A string always marshals.
	asGo := unquoted(strconv.Quote(value))
	forms := []string{
		value, asGo, unquoted(string(asJSON)), url.QueryEscape(value), url.PathEscape(value),
		strings.NewReplacer("${", "$${", "%{", "%%{").Replace(asGo),
	}
	if len(value) >= minInsideWord {
		forms = append(forms, base64.RawStdEncoding.EncodeToString([]byte(value)))
	}
	// A key or a certificate is often quoted a line at a time.
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= 16 && !strings.HasPrefix(line, "-----") {
			forms = append(forms, line)
		}
	}
	return forms
}

// Scrub masks the secrets in a text.
func (s *Set) Scrub(text string) string {
	// Mask is put in last, since a secret such as "value" could match inside it.
	const placeholder = "\x00"
	text = strings.ReplaceAll(text, placeholder, "")
	for _, form := range s.spellings() {
		switch {
		case !strings.Contains(text, form):
		case len(form) >= minInsideWord:
			text = strings.ReplaceAll(text, form, placeholder)
		default:
			text = replaceWord(text, form, placeholder)
		}
	}
	return strings.ReplaceAll(text, placeholder, Mask)
}

func replaceWord(text, word, with string) string {
	isWordByte := func(i int) bool {
		if i < 0 || i >= len(text) {
			return false
		}
		c := text[i] | 0x20
		return 'a' <= c && c <= 'z' || '0' <= text[i] && text[i] <= '9' || text[i] == '_'
	}
	var out strings.Builder
	for i := 0; i < len(text); {
		if strings.HasPrefix(text[i:], word) && !isWordByte(i-1) && !isWordByte(i+len(word)) {
			out.WriteString(with)
			i += len(word)
		} else {
			out.WriteByte(text[i])
			i++
		}
	}
	return out.String()
}

// In reports whether a text holds a secret.
func (s *Set) In(text string) bool { return s.Scrub(text) != text }
