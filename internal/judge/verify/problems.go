package verify

import (
	"regexp"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// The engines give errors no codes, so their words are all there is to go by.
// Words only ever decide between a finding and "could not be verified", or
// name the one harmless skip.
var (
	brokenProtocol = regexp.MustCompile(`(?i)Provider (produced|returned) (an? )?(inconsistent|invalid|null)|bug in the provider|` +
		`always (a bug in|an (issue|error|problem) (in|with)) the (Terraform )?provider`)
	noImporter = regexp.MustCompile(`(?i)doesn't support import|does not support import|Import Not Implemented|import is not supported`)
	// surroundings are faults of the network, the account or the configuration.
	surroundings = regexp.MustCompile(`(?i)connection (refused|reset)|no such host|i/o timeout|deadline exceeded|proxyconnect|TLS handshake|x509:|` +
		`closed network connection|broken pipe|network is unreachable|no route to host|server closed idle connection|request send failed|` +
		`AccessDenied|Unauthorized|Forbidden|permission denied|ExpiredToken|InvalidClientTokenId|no valid credential|Throttl|rate exceeded|` +
		`Too Many Requests|(StatusCode:|status code:?|Error) (40[1378]|429|5\d\d)\b|(pre|post)condition failed`)
)

// IsEnvironmentError reports whether an error looks like no answer of the provider's.
func IsEnvironmentError(text string) bool { return surroundings.MatchString(text) }

// providerError words an error that is the provider's own fault.
func providerError(stage result.Stage, p session.Problem, summary string) result.Finding {
	return result.Finding{
		Kind: result.KindProviderError, Severity: result.Error, Stage: stage, Resource: p.Resource,
		Summary: summary, Detail: p.Text(),
	}
}

// sortProblems enters the protocol faults as findings, and returns the other problems.
func (t *Tally) sortProblems(stage result.Stage, problems []session.Problem) (rest []session.Problem) {
	reported := map[string]bool{}
	for _, p := range problems {
		if p.Resource == "" {
			p.Resource = subjectOf(p.Detail)
		}
		switch {
		case !brokenProtocol.MatchString(p.Text()):
			rest = append(rest, p)
		case !reported[p.Resource]:
			reported[p.Resource] = true
			t.Add(providerError(stage, p, "the provider broke the rules of the plugin protocol"))
			if p.Resource != "" {
				t.Block(p.Resource, "the provider broke the protocol on it")
				t.Judge(stage, p.Resource)
			}
		}
	}
	return rest
}

// The engine names the resource of a protocol fault only in its sentence.
var subject = regexp.MustCompile(`(?:applying changes to|expanding the plan for|planned (?:an|a non-\w+) (?:invalid )?value for|(?:value|object) (?:after apply )?for|while refreshing) ` +
	`((?:module\.[\w-]+(?:\[[^\]]+\])?\.)*[\w-]+\.[\w-]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?)`)

func subjectOf(detail string) string {
	if m := subject.FindStringSubmatch(detail); m != nil {
		return m[1]
	}
	return ""
}
