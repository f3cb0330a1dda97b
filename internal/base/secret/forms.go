package secret

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
)

// IssuedTokens is a pattern for the tokens that start with their issuer's prefix, and for a JWT.
const IssuedTokens = `gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[a-z]-[\w-]{10,}|AIza[\w-]{35}|` +
	`ya29\.[\w.-]{20,}|hv[sb]\.[\w-]{20,}|\w+\.atlasv1\.[\w-]{20,}|[sr]k_live_\w{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`

// credentialForm is a way to write a credential that does not put a name and a separator before it.
type credentialForm struct {
	// name is what such a value is called.
	name string
	// hints are in lower case. A text with none of them needs no regular expression.
	hints []string
	// pattern has the secret as its first group.
	pattern *regexp.Regexp
	// accepts, if set, tells a secret from an ordinary word in the same place.
	accepts func(value string) bool
}

var credentialForms = []credentialForm{
	{
		name: "private_key", hints: []string{"private key"},
		pattern: regexp.MustCompile(`(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\r?\n(?s:.*?)-----END [A-Z ]*-----)`),
	},
	{
		name: "api_key", pattern: regexp.MustCompile(`\b(` + IssuedTokens + `)`),
		hints: strings.Fields("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox aiza ya29. hvs. hvb. .atlasv1. k_live_ .eyj"),
	},
	{ // The value of an Authorization header.
		name: "api_key", hints: []string{"bearer ", "authorization"}, accepts: isToken,
		pattern: regexp.MustCompile(`(?i)\b(?:bearer|authorization["']? *[:=] *["']?[a-z]+) +([\w.~+/=-]+)`),
	},
	{ // Basic authentication, in a header or in Docker's config.json.
		name: "password", hints: []string{"basic ", `auth"`, "auth ", "auth:", "auth="}, accepts: isUserAndPassword,
		pattern: regexp.MustCompile(`(?:\bBasic |\bauth"? *[:=] *")([A-Za-z\d+/]{8,}=*)`),
	},
	{ // A URL that works without a login.
		name: "secret_key", hints: []string{"sig=", "hooks.slack.com/"},
		pattern: regexp.MustCompile(`(?:[?&]sig=|//hooks\.slack\.com/services/\w+/\w+/)([\w%+/=-]{8,})`),
	},
	{ // The connection string of Go's MySQL driver.
		name: "password", hints: []string{"@tcp("}, accepts: isLiteral,
		pattern: regexp.MustCompile(`\w:([^\s"':]+)@tcp\(`),
	},
	{
		name: "password", hints: []string{"curl "}, accepts: isLiteral,
		pattern: regexp.MustCompile(`\bcurl (?:[^\n|;&]* )?(?:-u|--user) +["']?[^\s:"']*:([^\s"'\\]+)`),
	},
	{ // SQL that creates or alters a user.
		name: "password", hints: []string{"password '", " by '"}, accepts: isLiteral,
		pattern: regexp.MustCompile(`(?i)\b(?:create|alter) +(?:user|role)\b[^;]*?\b(?:password|by) '([^'\n]+)'`),
	},
}

// formFields finds the secrets that can be told by their form.
func formFields(text string) (found []field) {
	lower := strings.ToLower(text)
	for _, f := range credentialForms {
		if !slices.ContainsFunc(f.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		for _, m := range f.pattern.FindAllStringSubmatchIndex(text, -1) {
			if value := text[m[2]:m[3]]; f.accepts == nil || f.accepts(value) {
				found = append(found, field{f.name, value, span{m[2], m[3]}})
			}
		}
	}
	return found
}

// isToken is false for a word of a sentence, as in "Bearer authentication".
func isToken(value string) bool {
	const longestWord = 20
	return len(value) > longestWord || len(value) >= MinCredential && strings.ContainsAny(value, "0123456789")
}

var userAndPassword = regexp.MustCompile(`^[!-~]*:[ -~]+\n?$`)

func isUserAndPassword(value string) bool {
	decoded, err := base64.StdEncoding.DecodeString(value)
	return err == nil && userAndPassword.Match(decoded)
}

// isLiteral is false for a variable or a template's reference.
func isLiteral(value string) bool {
	return mayBeSecret(value) && !shellVariable.MatchString(value) && !strings.HasPrefix(value, "$(")
}
