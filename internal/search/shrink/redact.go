package shrink

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
)

// Placeholder takes the place of a secret in a fixture.
const Placeholder = "not-a-real-secret"

// rewrite gives src with the text that change returns for each of its tokens.
func rewrite(src []byte, change func(token hclsyntax.Token, before hclsyntax.Tokens) string) []byte {
	tokens, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	var out bytes.Buffer
	at := 0
	for i, token := range tokens {
		out.Write(src[at:token.Range.Start.Byte])
		out.WriteString(change(token, tokens[:i]))
		at = token.Range.End.Byte
	}
	return out.Bytes()
}

// tidy formats a file, with no comments, which may say anything, and no runs of empty lines.
func tidy(src []byte) []byte {
	startsLine := func(before hclsyntax.Tokens) bool {
		return len(before) == 0 || bytes.HasSuffix(before[len(before)-1].Bytes, []byte("\n"))
	}
	src = rewrite(src, func(token hclsyntax.Token, before hclsyntax.Tokens) string {
		switch {
		case token.Type != hclsyntax.TokenComment:
			return string(token.Bytes)
		case bytes.HasSuffix(token.Bytes, []byte("\n")) && !startsLine(before):
			return "\n"
		}
		return ""
	})
	src = rewrite(src, func(token hclsyntax.Token, before hclsyntax.Tokens) string {
		if n := len(before); token.Type == hclsyntax.TokenNewline && n > 1 && before[n-1].Type == token.Type &&
			(before[n-2].Type == token.Type || before[n-2].Type == hclsyntax.TokenOBrace) {
			return ""
		}
		return string(token.Bytes)
	})
	if src = bytes.TrimSpace(hclwrite.Format(src)); len(src) == 0 {
		return nil
	}
	return append(src, '\n')
}

// RedactionNote is for the report of a fixture whose secrets were replaced.
const RedactionNote = "Secrets were replaced: a UUID or a hexadecimal number by one of the same form, and any other text by `" + Placeholder + "`."

var (
	word = regexp.MustCompile(`[^\s"'=:\\]+`)
	// shaped matches a UUID or a long hexadecimal number.
	shaped = regexp.MustCompile(`^(?i)(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,})$`)
)

// Scrub replaces the secrets in a text by Placeholder. One that is a UUID or a hexadecimal number keeps its
// form, and gets the same replacement everywhere, since a server may refuse a token of any other form.
func Scrub(text []byte, secrets *secret.Set) []byte {
	var out []byte
	plain := func(part []byte) string {
		return strings.ReplaceAll(secrets.Scrub(string(part)), secret.Mask, Placeholder)
	}
	done := 0
	for _, match := range word.FindAllIndex(text, -1) {
		found := string(text[match[0]:match[1]])
		if !shaped.MatchString(found) {
			continue
		}
		values := secrets.Values()
		// Replacing a part of a longer secret would leave the rest of that unrecognized.
		inLonger := slices.ContainsFunc(values, func(value string) bool {
			return value != found && strings.Contains(value, found) && bytes.Contains(text, []byte(value))
		})
		if number := slices.Index(values, found); number >= 0 && !inLonger {
			out = append(out, plain(text[done:match[0]])+traffic.ShapedLike(found, number+1)...)
			done = match[1]
		}
	}
	return append(out, plain(text[done:])...)
}

// Redact replaces the secrets in a fixture that was read from the folder dir: those
// that runs have seen, and whatever is written in a sensitive expression.
func (f Fixture) Redact(dir string, secrets *secret.Set, expressions *sensitive.Expressions) Fixture {
	redacted := Fixture{}
	for name, file := range f {
		if !isHCL(name) {
			if bytes.IndexByte(file.Data, 0) < 0 {
				file.Data = Scrub(file.Data, secrets)
			}
			redacted[name] = file
			continue
		}
		var places []hcl.Range
		if name != scenario.File {
			places = expressions.Ranges(filepath.Join(dir, filepath.FromSlash(name)), file.Data)
		}
		redacted[name] = File{Data: rewrite(file.Data, func(token hclsyntax.Token, before hclsyntax.Tokens) string {
			placed := slices.ContainsFunc(places, func(at hcl.Range) bool { return at.ContainsOffset(token.Range.Start.Byte) })
			text := string(token.Bytes)
			// A bug report is published, so even a short secret counts, as it does in a message.
			holdsSecret := secrets.Scrub(text) != text
			switch literal := token.Type == hclsyntax.TokenQuotedLit || token.Type == hclsyntax.TokenStringLit; {
			case token.Type == hclsyntax.TokenNumberLit && (placed && before[len(before)-1].Type != hclsyntax.TokenOBrack || len(text) > 3 && holdsSecret):
				return strings.Repeat("1", len(text))
			case !literal:
				return text
			case holdsSecret:
				return string(Scrub(token.Bytes, secrets))
			case placed && token.Type == hclsyntax.TokenQuotedLit && isConstant(expressions, text):
				// A part this short is not masked in free text.
				return Placeholder
			}
			return text
		})}
	}
	return redacted
}

func isConstant(expressions *sensitive.Expressions, text string) bool {
	return slices.ContainsFunc(expressions.Constants(nil), func(c sensitive.Constant) bool { return c.Text == text && !c.Fragment })
}
