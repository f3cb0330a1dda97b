package secret

import "slices"

// span is the offsets of a secret in a text.
type span struct{ start, end int }

// search applies a finder to a text, and to all that can be decoded from it.
type search struct {
	find func(text string) []span
	// budget is the number of bytes that may still be decoded. It bounds the work for
	// gzip inside gzip. What is left unread counts as a secret.
	budget int
}

// searchAll gives what find does. Where that is inside base64, hexadecimal or gzip, it gives the whole encoded part.
func searchAll(text string, find func(text string) []span) []span {
	s := search{find: find, budget: 16*maxUnpacked + 256*len(text)}
	return s.spans(text, MaxLayers)
}

func (s *search) spans(text string, layers int) []span {
	if s.budget -= len(text); s.budget < 0 {
		return []span{{0, len(text)}}
	}
	found := s.find(text)
	if layers == 0 {
		return found
	}
	for e := range Encodings(text) {
		if e.TooLarge || len(s.spans(e.Decoded, layers-1)) > 0 {
			found = append(found, span{e.Start, e.End})
		}
		if e.TooLarge {
			s.budget -= maxUnpacked
		}
		if s.budget < 0 {
			return []span{{0, len(text)}}
		}
	}
	if u := unescape(text); len(u.shifts) > 0 {
		for _, inner := range s.spans(u.text, layers-1) {
			found = append(found, span{u.original(inner.start), u.original(inner.end)})
		}
	}
	return found
}

// mask puts one Mask in the place of each group of spans that overlap.
func mask(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out []byte
	done := 0
	for _, s := range spans {
		if s.start >= done {
			out = append(append(out, text[done:s.start]...), Mask...)
		}
		done = max(done, s.end)
	}
	return string(append(out, text[done:]...))
}
