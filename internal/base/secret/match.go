package secret

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
)

// minPart is the length from which a piece of a secret, or a value that only its name makes
// one, is looked for elsewhere. A shorter one, such as "admin", is an ordinary word.
const minPart = 6

// isShort reports whether a secret could turn up in another value by chance, as "2", "prod"
// and "staging" could. A mix of letters and other characters, such as "hunter2", does so less.
func isShort(value string) bool {
	isOther := func(r rune) bool { return !unicode.IsLetter(r) }
	mixed := strings.ContainsFunc(value, unicode.IsLetter) && strings.ContainsFunc(value, isOther)
	return len(value) < minPart || len(value) < MinCredential && !mixed
}

// matcher finds the secrets that a Set held when it was built.
type matcher struct {
	long, short *Index
	// unlessShown holds the texts that stop being looked for once they are in plain view.
	unlessShown map[string]bool
}

func (s *Set) currentMatcher() *matcher {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.matcher != nil {
		return s.matcher
	}
	parts := s.privateParts()
	for _, text := range slices.AppendSeq(slices.Clone(parts), maps.Keys(s.values)) {
		leaves, _ := Leaves(text, s.isPublic)
		parts = append(parts, leaves...)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) < minPart })
	unlessShown := map[string]bool{}
	for _, part := range parts {
		unlessShown[part] = true
	}
	var long, short []string
	for _, text := range slices.AppendSeq(parts, maps.Keys(s.values)) {
		if !isShort(text) {
			long = append(long, spellings(text)...)
		} else if !s.isShown(text) && !switchValue.MatchString(text) {
			short, unlessShown[text] = append(short, spellings(text)...), true
		}
	}
	s.matcher = &matcher{long: NewIndex(long), short: NewIndex(short), unlessShown: unlessShown}
	return s.matcher
}

// secrets finds the known secrets that are not short, and the values under a credential's name.
func (m *matcher) secrets(text string) []span {
	return searchAll(text, func(decoded string) (found []span) {
		for at, form := range m.long.Find(decoded) {
			found = append(found, span{at, at + len(form)})
		}
		return append(found, namedSpans(decoded)...)
	})
}

// shortWords finds the short secrets that stand alone. One inside a name such as web-prod does not.
func (m *matcher) shortWords(text string) (found []span) {
	isWordByte := func(i int) bool {
		return 0 <= i && i < len(text) && nameBytes[text[i]] && text[i] != '.' && text[i] != '-'
	}
	continues := func(i, step int) bool {
		return isWordByte(i) || isWordByte(i+step) && (text[i] == '.' || text[i] == '-')
	}
	for at, form := range m.short.Find(text) {
		if end := at + len(form); !continues(at-1, -1) && !continues(end, 1) {
			found = append(found, span{at, end})
		}
	}
	return found
}

// In reports whether a text holds a secret: a known one that is not short, or a
// value under a credential's name. Either may be escaped or encoded.
func (s *Set) In(text string) bool { return len(s.currentMatcher().secrets(text)) > 0 }

// Scrub masks the secrets in a message. Besides what In finds, it masks a short secret
// that stands alone as a word, since a provider may quote a password for being too short.
func (s *Set) Scrub(text string) string {
	m := s.currentMatcher()
	return mask(text, append(m.secrets(text), m.shortWords(text)...))
}

// ScrubCode masks only what In finds. It is for configuration, in which a short word is no quotation.
func (s *Set) ScrubCode(text string) string { return mask(text, s.currentMatcher().secrets(text)) }

// InArgument reports whether the value of an argument, a variable or a map key is or holds a secret.
func (s *Set) InArgument(name string, value cty.Value) bool {
	return s.inArgument(name, decoded(value))
}

func (s *Set) inArgument(name string, value any) bool {
	if namesASecretStore(name) {
		name = ""
	}
	return s.inValue(name, value)
}

// inValue takes a decoded JSON value.
func (s *Set) inValue(name string, value any) bool {
	switch value := value.(type) {
	case []any:
		for i, element := range value {
			if s.inValue(cmp.Or(optionBefore(value, i), name), element) {
				return true
			}
		}
	case map[string]any:
		for key, member := range value {
			if s.In(key) || s.inValue(memberName(value, key), member) {
				return true
			}
		}
	}
	text := scalarText(value)
	return text != "" && (IsNamedSecret(name, text) || isPairValue(name) && s.isPaired(text) || s.In(text))
}

func (s *Set) isPaired(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.paired[text]
}
