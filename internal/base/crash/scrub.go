package crash

import (
	"regexp"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

const scrubbed = "(scrubbed)"

// secretPatterns match a secret in a log. Group 1 is the text to keep before it,
// and group 2 the text to keep after it.
var secretPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)(?s:.*?-----END [A-Z ]*-----|(?:(?:\s|\\[rn])*[A-Za-z0-9+/=]{16,})*)`),
	regexp.MustCompile(`(?i)((?:authorization|cookie)\\?["']?\s*[:=] *)[^\n]+`),
	regexp.MustCompile(`(?i)(\bbearer +)[\w.~+/=-]{8,}`),
	regexp.MustCompile(`(://[^\s/:@]*:)[^\s/]+(@)`),
	// The value may be quoted, with its quotes escaped, or wrapped as Go prints one.
	regexp.MustCompile(`(?i)((?:` + secret.NameWords + `|pwd|signature|\bsig)` +
		`(?:[_-]?(?:id|key|value|string|wo))?\\?["']? *(?:=>|[:=]) *)(?:[\w.]*[(\[])?` +
		`(?:\\"(?:[^\\\n]|\\[^"])*(?:\\")?|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|[^\s&]+)`),
	regexp.MustCompile(`()\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|` + secret.IssuedTokens + `)`),
}

var controlCharacters = regexp.MustCompile(`[^\P{Cc}\n\t]`)

// Scrub replaces the secrets that can be told by their form, or by the name
// before them, and any control characters or bytes that are not text.
func Scrub(text string) string {
	text = controlCharacters.ReplaceAllString(strings.ToValidUTF8(text, "\uFFFD"), "\uFFFD")
	for _, pattern := range secretPatterns {
		text = pattern.ReplaceAllString(text, "${1}"+scrubbed+"${2}")
	}
	return text
}
