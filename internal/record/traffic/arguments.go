package traffic

import (
	"regexp"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

// asVariable spells a provider argument's name so that the patterns for variables apply to it.
func asVariable(argument string) string { return "PROVIDER_" + strings.ToUpper(argument) }

// IsServerArgument reports whether a provider argument of this name may give a server's URL.
func IsServerArgument(name string) bool {
	return endpointVariable.MatchString(asVariable(name)) && !strings.Contains(name, "proxy")
}

// IsMetadataArgument reports whether a provider argument of this name is about the service that gives
// a cloud machine its credentials.
func IsMetadataArgument(name string) bool { return metadataVariable.MatchString(asVariable(name)) }

var keyArgument = regexp.MustCompile(`^((client|tls)_)*key_(file|path|data|pem|material)$|^client_auth$`)

// IsTLSArgument reports whether a provider argument of this name gives an authority, a client
// certificate or its key. A replay needs none of them. A bare "key" may be an API key, so it is not one.
func IsTLSArgument(name string) bool {
	variable := asVariable(name)
	return authorityVariable.MatchString(variable) || keyArgument.MatchString(name) ||
		clientVariable.MatchString(variable) && strings.Contains(name, "cert")
}

var outsideArgument = regexp.MustCompile(`^(profile|shared_(config|credentials)_files?|(external_)?credentials|` +
	`config_paths?|exec|custom_ca_bundle|endpoints|\w+_custom_endpoint|\w*(metadata_service|msi)_endpoint\w*|` +
	`metadata_host|(\w+_)?proxy(_\w+)?|assume_role_with_web_identity|use_(cli|msi|oidc|aks_workload_identity)|` +
	`oidc_\w+|client_\w+_path)$`)

// LeadsOutside reports whether a provider argument of this name finds credentials,
// runs a program, or sends calls elsewhere than the environment says.
func LeadsOutside(name string) bool { return outsideArgument.MatchString(name) }

// SelectsContext reports whether a provider argument of this name chooses an entry of a kubeconfig. A replay
// has no kubeconfig, and the provider fails if the entry is missing.
func SelectsContext(name string) bool { return strings.HasPrefix(name, "config_context") }

// switchArgument matches the arguments that are about a credential and hold none, such as skip_child_token.
var switchArgument = regexp.MustCompile(`^(skip|use|disable|enable)_`)

// GetsDummy reports whether a recording holds DummyCredential for a provider argument of this name.
func GetsDummy(name string) bool {
	return secret.IsSecretField(name) && !switchArgument.MatchString(name) &&
		!LeadsOutside(name) && !IsTLSArgument(name)
}

// IsLabels reports whether a provider argument of this name only holds text to put on resources.
func IsLabels(name string) bool {
	return strings.HasSuffix(name, "tags") || strings.HasSuffix(name, "labels")
}
