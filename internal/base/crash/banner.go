package crash

import (
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// banner is a line of exclamation marks with which an engine announces a crash.
type banner struct {
	at result.Location
	// margin is the width of what a CI system put before the line.
	margin int
	// caption is the first text after the banner; open is set until that is seen.
	caption string
	open    bool
}

func readBanner(text string, at result.Location) banner {
	b := banner{at: at, open: true, margin: strings.IndexByte(text, '!')}
	b.setCaption(strings.TrimLeft(text[strings.LastIndex(text, " CRASH !")+len(" CRASH "):], "!"))
	return b
}

func (b *banner) setCaption(text string) {
	text, _, _ = strings.Cut(text[:min(len(text), maxMessage)], " goroutine ")
	b.caption = strings.Clone(strings.TrimSpace(text))
	b.open = b.caption == ""
}
