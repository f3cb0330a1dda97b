package traffic

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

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
	// tooShort counts the secrets that are too short to replace.
	tooShort int
}

func (p *placeholders) addCredentials(credentials []string) {
	for _, credential := range credentials {
		switch {
		case len(credential) < secret.MinCredential:
		case webToken.MatchString(credential):
			p.of[credential] = dummyWebToken
		default:
			p.of[credential] = DummyCredential
		}
	}
}

func (p *placeholders) addSecrets(secrets []string) {
	for _, secret := range secrets {
		if parts := composedOf(secret, secrets); parts != nil {
			p.addSecrets(parts)
		} else if !p.addSecret(secret) {
			p.tooShort++
		}
	}
}

func (p *placeholders) addSecret(secret string) (replaced bool) {
	if len(strings.TrimSpace(secret)) < minSecret || slices.Contains([]string{"true", "false", "null"}, secret) {
		return false
	}
	if p.of[secret] == "" && !isPlaceholder(secret) {
		p.secrets++
		p.of[secret] = fmt.Sprintf(secretPlaceholder, p.secrets)
		if digits.MatchString(secret) {
			// A number may appear in JSON without quotes.
			p.of[secret] = fmt.Sprintf(numberPlaceholder, p.secrets)
		}
	}
	return true
}

func isPlaceholder(text string) bool {
	return text == DummyCredential || text == dummyWebToken || countedPlaceholder.FindString(text) == text
}

// composedOf gives the values in a JSON document that holds another secret, and
// otherwise nil. A configuration builds such a document with jsonencode, so it
// agrees with the answers only if the parts are replaced and the whole is not.
func composedOf(secret string, secrets []string) []string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(secret), &fields) != nil {
		return nil
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		part := string(fields[name])
		if json.Unmarshal(fields[name], &part) != nil && strings.ContainsAny(part[:1], "[{") {
			return nil
		}
		parts = append(parts, part)
	}
	if !slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(secrets, part) }) {
		return nil
	}
	return parts
}

// addFields takes the values of well-known secret fields and signed URLs for
// secrets, unless they are made of known ones.
func (p *placeholders) addFields(exchanges []exchange, known []string) {
	var found []string
	eachMessage(exchanges, func(header map[string]string, data []byte) {
		p.addCredentials(signatures(data))
		p.addCredentials(signatures([]byte(header["location"] + " " + header["link"])))
		eachField(header, data, func(name, value string) {
			decoded, _ := base64.StdEncoding.DecodeString(value)
			masked := !plainRun.MatchString(value)
			if secret.IsSecretField(name) && !masked && p.of[string(decoded)] == "" && composedOf(value, known) == nil {
				found = append(found, value)
			}
		})
	})
	for _, value := range sortedSet(found) {
		p.addSecret(value)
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

func accountsIn(text []byte) (accounts []string) {
	for _, match := range accountInARN.FindAllSubmatch(text, -1) {
		accounts = append(accounts, string(match[1]))
	}
	return accounts
}

func eachMessage(exchanges []exchange, visit func(header map[string]string, data []byte)) {
	for _, e := range exchanges {
		visit(e.Request.Header, e.Request.Body)
		for _, a := range e.Answers {
			visit(a.Header, a.Body)
		}
	}
}
