package audit

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// nowhere takes the place of every address. The fence stops only HTTP, and a server
// connects to the database or the directory that a resource names.
const nowhere = "127.0.0.1:1"

const addressWords = `(?:^|_)(?:ur[li]|host|hostname|addr|address|addresse|server|endpoint|broker|dsn|conninfo|connection_string)s?`

var (
	addressName = regexp.MustCompile(addressWords + `$`)
	// defaultsToAddress matches the arguments that, left out, may mean a well-known port of this machine.
	defaultsToAddress = regexp.MustCompile(`^(url|address|hosts?|connection_(url|string))$`)
	notAnAddress      = regexp.MustCompile(`(^|_)(e?mail|mac)_`)
	fileName          = regexp.MustCompile(`(^|_)(file|filename|dir|directory|folder|source|library|socket)s?(_paths?)?$|(output|local|cert|key|config)_path$`)

	quotedText    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	onlyReference = regexp.MustCompile(`^\[?\s*(?:[\w.-]+` + addressMark + `[\w.]*\s*,?\s*)+\]?$`)
	keyedText     = regexp.MustCompile(`([\w-]+)("?\s*[=:]\s*)(\[[^\]]*\]|"(?:[^"\\]|\\.)*")`)
	urlHost       = regexp.MustCompile(`(\w://(?:[^/\s"@]*@)?)[^/\s"?;\\]+`)
	dialled       = regexp.MustCompile(`\b(tcp[46]?|unix)\([^)]*\)`)
	keywordHost   = regexp.MustCompile(`(?i)\b(host|hostaddr|server|data source)=[^\s;"]+`)
	keywordPort   = regexp.MustCompile(`(?i)\bport=\d+`)
	hostAndPort   = regexp.MustCompile(`(?i)\b(localhost|(?:[a-z0-9-]+\.)+[a-z]+|(?:\d{1,3}\.){3}\d{1,3}):\d{2,5}\b`)
	outsideFile   = regexp.MustCompile(`^"(/|~|[A-Za-z]:[/\\])|\.\.[/\\]`)
)

func isAddress(name string) bool {
	return addressName.MatchString(name) && !notAnAddress.MatchString(name)
}

// confine rewrites the text of an argument's value so that it names no host but
// nowhere, and no file outside the working folder. It is empty if that fails.
func confine(name, text string) string {
	if !onlyReference.MatchString(text) {
		text = rewriteAddresses(name, text)
	}
	// A text that is one expression cannot end its block.
	if x, diags := limited.ParseExpression([]byte(text+"\n"), "", hcl.InitialPos); diags.HasErrors() || !filesStayInside(name, x) {
		return ""
	}
	return text
}

func rewriteAddresses(name, text string) string {
	text = keyedText.ReplaceAllStringFunc(text, func(pair string) string {
		parts := keyedText.FindStringSubmatch(pair)
		return parts[1] + parts[2] + confineNamed(strings.ToLower(parts[1]), parts[3])
	})
	if isAddress(name) && strings.HasPrefix(text, "<<") {
		text = `""`
	}
	text = confineNamed(name, text)
	text = urlHost.ReplaceAllString(text, "${1}"+nowhere)
	text = dialled.ReplaceAllString(text, "tcp("+nowhere+")")
	text = keywordPort.ReplaceAllString(keywordHost.ReplaceAllString(text, "${1}=127.0.0.1 port=1"), "port=1")
	return hostAndPort.ReplaceAllString(text, nowhere)
}

func confineNamed(name, text string) string {
	return quotedText.ReplaceAllStringFunc(text, func(quoted string) string {
		switch {
		case fileName.MatchString(name) && outsideFile.MatchString(quoted):
			return `"audit.txt"`
		case !isAddress(name) || urlHost.MatchString(quoted) || dialled.MatchString(quoted) || keywordHost.MatchString(quoted):
			return quoted
		}
		return `"` + nowhere + `"`
	})
}
