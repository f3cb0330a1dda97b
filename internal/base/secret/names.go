package secret

import "regexp"

const (
	// definiteWords mean a secret wherever they end a name.
	definiteWords = `passw(?:or)?d|passphrase|(?:api|private|secret|preshared)[_-]?key`
	// NameWords is a pattern for all the words that mark a credential's name. Those
	// that are not definite also name harmless API fields, such as NextToken.
	NameWords = definiteWords + `|secret|token|jwt|credentials?|(?:access|account|app|client)[_-]?key`
)

var (
	credentialName     = regexp.MustCompile(`(?i)` + NameWords)
	credentialArgument = regexp.MustCompile(`(?i)(^|[_-])(` + NameWords + `)$`)
	secretField        = regexp.MustCompile(`(?i)(` + definiteWords + `|(secret[_-]?access[_-]?key|client[_-]?secret))$|` +
		`^((access|refresh|id|session|security|auth|authorization|bearer|api|web[_-]?identity|subject)?[_-]?token|jwt|` +
		`(saml|client)?[_-]?assertion|secret[_-]?(string|binary)?|private[_-]?key[_-]?(pem|data)|key[_-]?material|plaintext|` +
		// Vault's client_token is a credential. AWS's ClientToken is not.
		`client_token|secret_id)$`)
)

// IsCredential reports whether a name holds one of NameWords. It is the widest
// test, for environment variables and headers.
func IsCredential(name string) bool { return credentialName.MatchString(name) }

// IsCredentialArgument reports whether an argument's name ends in one of NameWords,
// as client_secret does and token_name does not.
func IsCredentialArgument(name string) bool { return credentialArgument.MatchString(name) }

// IsSecretField reports whether APIs commonly keep a secret in a field of this name.
func IsSecretField(name string) bool { return secretField.MatchString(name) }
