package plan

import "regexp"

// Class says what sort of error the engine reported. Engines give errors no codes,
// so it comes from their words. It only ever decides between a finding and "could
// not be verified", or names the one harmless skip.
type Class struct {
	// Environment is a fault of the network, the account or a condition in the
	// configuration, and so no answer of the provider's.
	Environment bool
	// BrokenProtocol is a provider that broke the rules of the plugin protocol.
	BrokenProtocol bool
	// NoImporter is a resource type that cannot be imported.
	NoImporter bool
	// PreventDestroy is a plan that prevent_destroy refused.
	PreventDestroy bool
	// LostProvider is a call that failed because the provider's process had gone.
	LostProvider bool
	// Cancelled is a call that was stopped before it had an answer.
	Cancelled bool
}

var (
	network = regexp.MustCompile(`(?i)connection (refused|reset)|no such host|i/o timeout|deadline exceeded|proxyconnect|TLS handshake|x509:|` +
		`closed network connection|broken pipe|network is unreachable|no route to host|server closed idle connection|request send failed|` +
		`permission denied|no valid credential|rate exceeded|Too Many Requests|(StatusCode:|status code:?|Error) (40[1378]|429|5\d\d)\b|` +
		`(pre|post)condition failed`)
	// noReply is how Go begins the error of an HTTP call that the server did not answer. The words that follow
	// may be anyone's, such as those of a proxy that refuses the host.
	noReply = regexp.MustCompile(`\b(Get|Head|Post|Put|Patch|Delete) "https?://[^"\s]+":\s`)
	// errorCode matches whole words only, since arguments have names such as throttle_settings.
	errorCode = regexp.MustCompile(`\b([A-Z][A-Za-z]*)?(AccessDenied|Unauthorized|Forbidden|ExpiredToken|InvalidClientTokenId|Throttl(ed|ing))[A-Za-z]*\b|` +
		`(: |\b(is|was) )(unauthorized|forbidden|throttled)(\s|[:,)]|\.?$|\.\s)`)
	brokenProtocol = regexp.MustCompile(`(?i)Provider (produced|returned) (an? )?(inconsistent|invalid|null)|bug in the provider|` +
		`always (a bug in|an (issue|error|problem) (in|with)) the (Terraform )?provider`)
	noImporter     = regexp.MustCompile(`(?i)doesn't support import|does not support import|Import Not Implemented|import is not supported`)
	preventDestroy = regexp.MustCompile(`(?is)instance cannot be destroyed.*prevent_destroy`)
	lostProvider   = regexp.MustCompile(`Plugin did not respond|Request cancelled|rpc error: code = (Unavailable|Canceled)|connection is shut down`)
	cancelled      = regexp.MustCompile(`(?i)cancell?ed|interrupt|execution halted|Provider stopped`)
)

// Classify reads the text of an engine's error.
func Classify(text string) Class {
	return Class{
		Environment:    network.MatchString(text) || noReply.MatchString(text) || errorCode.MatchString(text),
		BrokenProtocol: brokenProtocol.MatchString(text),
		NoImporter:     noImporter.MatchString(text),
		PreventDestroy: preventDestroy.MatchString(text),
		LostProvider:   lostProvider.MatchString(text),
		Cancelled:      cancelled.MatchString(text),
	}
}
