package traffic

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

// Placeholders are numbered, not derived, so they reveal nothing of the value.
// They need no escaping, and those of 24 characters are valid base64.
const (
	// DummyCredential stands for every credential.
	DummyCredential    = "redactedcredentialvalue0"
	secretPlaceholder  = "redactedsecretvalue%05d"
	numberPlaceholder  = "99990%04d"
	accountPlaceholder = "99999999%04d"
)

// minSecret is the length below which a value is too common to replace.
const minSecret = 4

var (
	countedPlaceholder = regexp.MustCompile(`redactedsecretvalue\d{5}|99999999\d{4}|\b99990\d{4}\b`)
	wordPlaceholder    = regexp.MustCompile(`redactedsecretvalue\d{5}|` + DummyCredential)
	digits             = regexp.MustCompile(`^\d+$`)
	accountInARN       = regexp.MustCompile(`arn(?::|%3A)aws[\w-]*(?::|%3A)[\w-]+(?::|%3A)[\w-]*(?::|%3A)(\d{12})\b`)
	accountField       = regexp.MustCompile(`(?i)(account|owner|registry|catalog|requester)_?(id)?$`)
)

// Placeholders lists the numbered placeholders in a text.
func Placeholders(text string) []string { return countedPlaceholder.FindAllString(text, -1) }

// placeholders gives a placeholder to each text that must not be stored.
type placeholders struct {
	of                map[string]string
	secrets, accounts int
	// isPublic is Redaction.IsPublic.
	isPublic func(string) bool
	// filler holds the words of Redaction.Filler.
	filler []string
	// importIDs is Redaction.ImportIDs.
	importIDs []string
	// tooShort counts the secrets that are too short to replace.
	tooShort int
}

func newPlaceholders(redaction Redaction) *placeholders {
	p := &placeholders{of: map[string]string{}, isPublic: redaction.IsPublic, importIDs: redaction.ImportIDs, filler: words(strings.Join(redaction.Filler, " "))}
	if p.isPublic == nil {
		p.isPublic = func(string) bool { return false }
	}
	return p
}

func isPunctuation(r rune) bool { return r < utf8.RuneSelf && !isWordByte(byte(r)) }

func words(text string) []string { return strings.FieldsFunc(text, isPunctuation) }

func (p *placeholders) addCredentials(credentials []string) {
	for _, credential := range credentials {
		switch {
		case len(credential) < secret.MinCredential:
		case webToken.MatchString(credential):
			p.of[credential] = dummyWebToken(credential)
		default:
			p.of[credential] = DummyCredential
		}
	}
}

// addSecrets replaces a secret by its parts wherever it has any: a configuration that
// builds it from them then still agrees with the answers.
func (p *placeholders) addSecrets(secrets []string) {
	pieces := lo.FlatMap(secrets, func(text string, _ int) []string { return p.split(text) })
	index := secret.NewIndex(slices.Clone(pieces))
	for _, piece := range pieces {
		if !p.isBuiltFrom(piece, index) && !p.addSecret(piece) {
			p.tooShort++
		}
	}
	// An importer may derive a second spelling from its ID, which must then agree with the state.
	for _, id := range p.importIDs {
		if derived, spelled := hexOfBase64(id), hexOfBase64(p.of[id]); p.of[derived] != "" && spelled != "" {
			p.of[derived] = spelled
		}
	}
}

// split returns the leaves of a JSON document, the lines inside PEM, and any other
// text without the space around it. What is left out gives the value its shape.
func (p *placeholders) split(text string) (pieces []string) {
	if leaves, isDocument := secret.Leaves(text, p.isPublic); isDocument {
		return lo.FlatMap(leaves, func(leaf string, _ int) []string { return p.split(leaf) })
	}
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, pemStart) || !strings.Contains(text, "\n") {
		return []string{text}
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= minSecret && !strings.HasPrefix(line, "-----") {
			pieces = append(pieces, line)
		}
	}
	return pieces
}

// isBuiltFrom reports whether a text, or what it holds in base64, consists of other
// secrets, public values, filler and punctuation.
func (p *placeholders) isBuiltFrom(text string, secrets *secret.Index) bool {
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil || !utf8.Valid(decoded) {
		decoded = nil
	}
	const gap = "\x00"
	parts := map[string]string{}
	for _, part := range secrets.Find(text + gap + string(decoded)) {
		if part != text && isReplaceable(part) {
			parts[part] = gap
		}
	}
	s, err := newScrubber(parts)
	if len(parts) == 0 || err != nil {
		return false
	}
	return slices.ContainsFunc([]string{text, string(decoded)}, func(whole string) bool {
		rests := strings.Split(string(s.plainText([]byte(whole))), gap)
		return len(rests) > 1 && !slices.ContainsFunc(rests, func(rest string) bool {
			rest = strings.TrimFunc(urlScheme.ReplaceAllString(rest, ""), isPunctuation)
			return !p.isPublic(rest) && slices.ContainsFunc(words(rest), func(word string) bool { return !slices.Contains(p.filler, word) })
		})
	})
}

func isReplaceable(text string) bool {
	return len(text) >= minSecret && !slices.Contains([]string{"true", "false", "null"}, text)
}

func (p *placeholders) addSecret(text string) (replaced bool) {
	if !isReplaceable(text) {
		return false
	}
	if p.of[text] == "" && !isPlaceholder(text) {
		p.secrets++
		p.of[text] = ShapedLike(text, p.secrets)
		if p.of[text] == fmt.Sprintf(secretPlaceholder, p.secrets) && slices.Contains(p.importIDs, text) {
			p.of[text] = sizedLike(text, p.secrets)
		}
	}
	return true
}

func isPlaceholder(text string) bool {
	return strings.HasSuffix(text, DummyCredential) || countedPlaceholder.FindString(text) == text
}

// addFields takes the values under a credential's name, and those in signed URLs, for secrets.
func (p *placeholders) addFields(exchanges []exchange, secrets []string) {
	var found []string
	known := lo.Keyify(secrets)
	add := func(values ...string) {
		for _, value := range values {
			decoded, _ := base64.StdEncoding.DecodeString(value)
			if !lo.HasKey(known, value) && !lo.HasKey(known, string(decoded)) {
				found = append(found, value)
			}
		}
	}
	eachMessage(exchanges, func(header map[string]string, data []byte) {
		p.addCredentials(signatures(data))
		p.addCredentials(signatures([]byte(header["location"] + " " + header["link"])))
		// The fields of a form or of CBOR can be told apart only once it is parsed.
		isText := !isCBOR(header) && (request{Header: header, Body: data}).form() == nil
		if isText {
			add(lo.Keys(secret.Named(string(data)))...)
		}
		eachField(header, data, func(name, value string) {
			if secret.IsNamedSecret(name, value) {
				add(value)
			} else if !isText {
				add(lo.Keys(secret.Named(value))...)
			}
		})
	})
	for _, value := range sortedSet(found) {
		for _, piece := range p.split(value) {
			p.addSecret(piece)
		}
	}
}

// addAccounts numbers the account of the caller first, so that it keeps its
// placeholder whichever others a release comes across.
func (p *placeholders) addAccounts(exchanges []exchange) {
	var callers, others []string
	eachMessage(exchanges, func(header map[string]string, data []byte) {
		others = append(others, accountsIn(data)...)
		eachField(header, data, func(name, value string) {
			if name == "Account" {
				callers = append(callers, value)
			} else if accountField.MatchString(name) {
				others = append(others, value)
			}
		})
	})
	for _, e := range exchanges {
		others = append(append(others, accountsIn([]byte(e.Request.Path+" "+e.Request.Query))...), e.Request.Header["x-amz-account-id"])
	}
	for _, account := range slices.Concat(sortedSet(callers), sortedSet(others)) {
		p.addAccount(account)
	}
}

func (p *placeholders) addAccount(account string) (added bool) {
	// An emulator's account of twelve zeros would match inside other numbers.
	if len(account) != 12 || !digits.MatchString(account) || strings.Trim(account, "0") == "" || p.of[account] != "" || isPlaceholder(account) {
		return false
	}
	p.accounts++
	p.of[account] = fmt.Sprintf(accountPlaceholder, p.accounts)
	return true
}

func accountsIn(text []byte) []string {
	return lo.Map(accountInARN.FindAllSubmatch(text, -1), func(m [][]byte, _ int) string { return string(m[1]) })
}

func eachMessage(exchanges []exchange, visit func(header map[string]string, data []byte)) {
	for _, e := range exchanges {
		visit(e.Request.Header, e.Request.Body)
		for _, a := range e.Answers {
			visit(a.Header, a.Body)
		}
	}
}
