package secret

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// definiteWords mean a secret wherever they end a name.
	definiteWords = `passw(?:or)?d|passphrase|(?:api|private|secret|preshared)[_-]?key`
	// NameWords is a pattern for all the words that mark a credential's name. Those
	// that are not definite also name harmless API fields, such as NextToken.
	NameWords = definiteWords + `|secret|token|jwt|credentials?|(?:access|account|app|client)[_-]?key`
	// variantWords may follow a credential's name, to say which one it is or how it is written.
	variantWords = `\d+|prod|production|stage|staging|dev|test|qa|uat|old|new|b64|base64`
)

var (
	credentialName = regexp.MustCompile(`(?i)` + NameWords)
	definiteName   = regexp.MustCompile(`(?i)` + definiteWords)
	secretName     = regexp.MustCompile(`(?i)(` + NameWords + `|(^|[_.-])(pass|pw)|[_.-]pwd|secret[_-]?(string|binary)|` +
		`(?-i:[a-z](Pass|Pwd?))|(?:` + definiteWords + `)s|private[_-]?key[_-]?(pem|data)|key[_-]?material)` +
		`([_.-]?(` + variantWords + `))?$|^(plaintext|(saml|client)?[_-]?assertion|secret_id)$`)
	// secretVariable matches more in an environment variable's name, such as DB_PASSWORD_PROD.
	secretVariable = regexp.MustCompile(`^[A-Z\d_]*(PASSWORD|PASSPHRASE|` +
		`(SECRET|API|PRIVATE|ENCRYPTION|SIGNING|MASTER|AUTH|LICENSE)_KEY)[A-Z\d_]*$`)
	// aboutSecret matches the variables that only say something about a secret, such as DB_PASSWORD_FILE.
	aboutSecret = regexp.MustCompile(`_(FILE|PATH|DIR|NAME|ARN|ID|ALIAS|PARAM|PARAMETER|UR[LI]|` +
		`HEADER|LENGTH|POLICY|VERSION|TTL|DAYS)$`)
	// bookkeepingToken matches the tokens that page through a list or make a call repeatable.
	// AWS's ClientToken is one. Vault's client_token is a credential.
	bookkeepingToken = regexp.MustCompile(`(?i)(^client|(next|page|pagination|continuation|starting|` +
		`idempotency|creation|request|sequence|sync|change|lock|update|forward|backward)[_-]?)token$`)
)

// nameHints holds a part of each secret's name. Most names have none, and so need no regular expression.
var nameHints = []string{"pass", "pw", "key", "secret", "token", "jwt", "credential", "plaintext", "assertion"}

// IsCredential reports whether a name holds one of NameWords anywhere. It is for the environment
// and the headers of our own process, in which a value is never needed in plain view.
func IsCredential(name string) bool { return credentialName.MatchString(name) }

// IsSecretField reports whether a field, a map key or a variable of this name holds a
// secret, as DB_PASSWORD and client_secret do, and token_name does not.
func IsSecretField(name string) bool {
	lower := strings.ToLower(name)
	if !slices.ContainsFunc(nameHints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return false
	}
	return secretName.MatchString(name) && !bookkeepingToken.MatchString(name) ||
		secretVariable.MatchString(name) && !aboutSecret.MatchString(name)
}

// namesASecretStore reports whether providers use an argument of this name to say where a
// secret is kept. Where such an argument holds the secret itself, its schema marks it.
func namesASecretStore(argument string) bool { return argument == "secret" || argument == "secret_id" }

var (
	switchValue = regexp.MustCompile(`(?i)^'?(true|false|null|none|yes|no|on|off|enabled|disabled|` +
		`required|optional|-?\d{1,3})'?$`)
	// pointerValue matches what says where a secret is: an ARN, a path, or a template's reference.
	pointerValue = regexp.MustCompile(`^(arn:[\w-]+:\S+|(projects|~|\.*)(/[a-z\d_.-]+){2,}|\$\{.*\}|\$\(.*\)|\{\{.*\}\})$`)
	alphanumeric = regexp.MustCompile(`[\pL\pN]`)
)

// IsNamedSecret reports whether a value is a secret because of the name that it has.
func IsNamedSecret(name, value string) bool {
	// Besides the header, this names arguments that choose a method, such as AWS_IAM.
	if strings.EqualFold(name, "authorization") {
		return isToken(value[strings.LastIndex(value, " ")+1:]) && isLiteral(value) && !strings.Contains(value, "${")
	}
	return IsSecretField(name) && mayBeSecret(value)
}

// mayBeSecret is false for a switch, a small number, a pointer to a secret, and a row of stars.
func mayBeSecret(value string) bool {
	return alphanumeric.MatchString(value) && value != Mask &&
		!switchValue.MatchString(value) && !pointerValue.MatchString(value)
}

// A pair is an object such as {"name": "DB_PASSWORD", "value": "..."}.

func isPairName(field string) bool {
	return equalsAny(field, "name", "key", "ParameterKey", "ParameterName", "parameter_key", "parameter_name", "OptionName")
}

func isPairValue(field string) bool {
	return equalsAny(field, "value", "ParameterValue", "parameter_value")
}

func equalsAny(text string, others ...string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(text, other) })
}
