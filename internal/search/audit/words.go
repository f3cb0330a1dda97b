package audit

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

// The functions of this file read descriptions and errors. What they find is only
// ever tried: the provider's answer decides.

const madeUpSecret = "Made-up-Value-0123456789"

// kind is a sort of value, known by an argument's name or by words about it.
type kind struct {
	name, about *regexp.Regexp
	values      func() []string
}

func newKind(name, about string, values ...string) kind {
	return kind{regexp.MustCompile(`(^|_)(` + name + `)$`), regexp.MustCompile(`(?i)\b(` + about + `)\b`), func() []string { return values }}
}

func (k kind) made(values func() []string) kind {
	k.values = values
	return k
}

// duration has two spellings, since an API may answer with the one that it was not given.
var duration = newKind(`ttl|period|timeout|duration|interval|seconds|expiry|lifetime|leeway|buffer|window|skew`, `duration|number of seconds|in seconds`, "1h", "3600", "60")

var kinds = []kind{
	duration,
	newKind(`cidrs?|cidr_(blocks?|list)|ip_ranges`, `CIDRs?`, "192.0.2.0/24"),
	newKind(`ips?`, `IP address(es)?`, "192.0.2.1"),
	newKind(`ur[li]s?|endpoints?|issuer`, `UR[LI]s?`, "https://"+nowhere+"/sample"),
	newKind(`dsn|conninfo|connection_string`, `connection string`, "host=127.0.0.1"),
	newKind(`json|policy|document`, `JSON`, `{"sample":"value"}`),
	newKind(`base64|b64`, `base-?64`, "c2FtcGxl"),
	newKind(`arns?`, `ARNs?`, "arn:aws:iam::123456789012:role/sample"),
	newKind(`uuid|guid`, `[UG]UID`, "3f2b8c1e-5d4a-4b6f-9c7e-1a2b3c4d5e6f"),
	newKind(`e?mails?|email_address(es)?`, `e-?mail address(es)?`, "someone@sample.invalid"),
	newKind(`domains?`, `domain names?`, "sample.invalid"),
	newKind(`time|date|timestamp|until|not_after|not_before`, `RFC ?3339|ISO ?8601|timestamp`, "2099-01-01T00:00:00Z"),
	newKind(`schedule|cron`, `cron`, "0 0 * * 6"),
	newKind(`oids?`, `OIDs?`, "1.2.3.4"),
	newKind(`dn|[a-z]+dn`, `distinguished name`, "dc=sample,dc=invalid"),
	// Sizes of keys, then of hashes.
	newKind(`bits`, `number of bits`, "4096", "384", "256"),
	newKind(`private_key|tls_key|client_key`, `private key`).made(func() []string { return keyPair()[1:2] }),
	newKind(`cert|certs|certificates?|ca|pem|pem_bundle`, `PEM|x\.?509`).made(func() []string { return keyPair()[:1] }),
	newKind(`pubkeys|public_keys?|pem_keys`, `public keys?`).made(func() []string { return keyPair()[2:] }),
}

// byKind gives values for what an argument's name, or a text about it, says that it is.
func byKind(name, about string, sensitive bool) (values []string) {
	var described []string
	for _, k := range kinds {
		if k.name.MatchString(name) {
			values = append(values, k.values()...)
		} else if k.about.MatchString(about) {
			described = append(described, k.values()...)
		}
	}
	if len(values) == 0 && (sensitive || secret.IsSecretField(name)) {
		values = []string{madeUpSecret}
	}
	return append(values, described...)
}

// keyPair gives a certificate, its private key and its public key. They are the same in
// every audit, so that a stopped one can resume, and protect nothing.
var keyPair = sync.OnceValue(func() []string {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "sample.invalid"}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC),
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	// These cannot fail with a valid key, and Ed25519 reads no random bytes.
	certificate, _ := x509.CreateCertificate(bytes.NewReader(nil), template, template, key.Public(), key)
	private, _ := x509.MarshalPKCS8PrivateKey(key)
	public, _ := x509.MarshalPKIXPublicKey(key.Public())
	encode := func(title string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: title, Bytes: der}))
	}
	return []string{encode("CERTIFICATE", certificate), encode("PRIVATE KEY", private), encode("PUBLIC KEY", public)}
})

var (
	listStart = regexp.MustCompile(`(?i)\b(one of|(valid|allowed|possible|accepted|supported|permitted)( \w+){0,3} (are|is|include)|` +
		`(values|options|choices|types):|must be|can be|may be|either)`)
	listEnd    = regexp.MustCompile(`\.\s|\.$|,? got\b|\n\n`)
	quotedWord = regexp.MustCompile("[\"'`]([\\w][\\w./:+-]*)[\"'`]")
	bareList   = regexp.MustCompile(`^:?\s*(?:\[([\w\s,./:-]+)\]|([\w-]+(?:(?:,|,? or|,? and) [\w-]+)+)\s*$)`)
	bounds     = regexp.MustCompile(`(?i)(?:range|between|at least|at most|minimum(?: of)?|maximum(?: of)?)[ (:` + "`" + `]+(\d+)(?:\W+(?:and|to)?\W*(\d+))?`)
	word       = regexp.MustCompile(`[\w./:-]+`)
)

// listedIn finds the values that a description or a validator's message names.
func listedIn(text string) (values []string) {
	for _, at := range listStart.FindAllStringIndex(text, -1) {
		list := text[at[1]:]
		if end := listEnd.FindStringIndex(list); end != nil {
			list = list[:end[0]]
		}
		for _, match := range quotedWord.FindAllStringSubmatch(list, -1) {
			values = append(values, match[1])
		}
		if match := bareList.FindStringSubmatch(list); match != nil {
			values = append(values, slices.DeleteFunc(word.FindAllString(match[1]+match[2], -1), func(w string) bool { return w == "or" || w == "and" })...)
		}
	}
	for _, match := range bounds.FindAllStringSubmatch(text, -1) {
		values = append(values, slices.DeleteFunc(match[1:], func(bound string) bool { return bound == "" })...)
	}
	return values
}

var (
	// requestLine matches the part of an error that quotes the request, and says nothing of a value.
	requestLine = regexp.MustCompile(`(URL: )?([A-Z]+ )?"?\w+://\S+`)
	nameOrWord  = regexp.MustCompile(`[a-z0-9]+(?:_[a-z0-9]+)*`)
	camelHump   = regexp.MustCompile(`([a-z])([A-Z])`)
)

var (
	checkSwitch = regexp.MustCompile(`(^|_)(verify|validate|check)_conn|^skip_.*(verif|validat|check|rotation)`)
	unreachable = regexp.MustCompile(regexp.QuoteMeta(nowhere) + `\b|connection refused`)
)

// concerns reports whether an error may be about an argument: it mentions it, or the argument
// switches off a check that has failed to connect.
func concerns(text, name string) bool {
	return mentions(text, name) || checkSwitch.MatchString(name) && unreachable.MatchString(text)
}

// stemLength makes "verify" match "verifying", and "allowed" match "allow".
const stemLength = 5

// mentions reports whether an error names an argument, or has all the words of its name.
func mentions(text, name string) bool {
	words := nameOrWord.FindAllString(strings.ToLower(camelHump.ReplaceAllString(requestLine.ReplaceAllString(text, ""), "$1 $2")), -1)
	parts := strings.Split(name, "_")
	return slices.Contains(words, name) || len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool {
		return !slices.ContainsFunc(words, func(w string) bool {
			return w == part || len(part) >= stemLength && strings.HasPrefix(w, part[:stemLength])
		})
	})
}
