package limited

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	// maxDepth limits the brackets, quotes and template directives that are open at once.
	maxDepth = 1000
	// maxOperators limits the operators of one expression, each of which deepens its syntax tree.
	maxOperators = 50_000
	// firstPrefix is how many bytes of a large file are checked first.
	firstPrefix = 128 << 10
)

// hugeExponent matches a number that would take minutes to write out in digits.
var hugeExponent = regexp.MustCompile(`[eE][+-]?0*[1-9]\d{3}`)

// refusal marks the diagnostics of this package.
type refusal struct{}

func refuse(at hcl.Range, summary, detail string, args ...any) hcl.Diagnostics {
	return hcl.Diagnostics{{
		Severity: hcl.DiagError, Subject: &at, Summary: summary, Detail: fmt.Sprintf(detail, args...), Extra: refusal{},
	}}
}

// Exceeded reports whether a limit was exceeded, in which case the text may be valid all the same.
func Exceeded(diags hcl.Diagnostics) bool {
	return slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return d.Extra == refusal{} })
}

func tooDeep(at hcl.Range) hcl.Diagnostics {
	return refuse(at, "Nested too deeply", "The limit is %d levels.", maxDepth)
}

func outOfRange(at hcl.Range) hcl.Diagnostics {
	return refuse(at, "Number out of range", "An exponent can have three digits at most.")
}

// Check returns an error if text in native syntax exceeds a limit. It reports no syntax errors.
func Check(src []byte, filename string, start hcl.Pos) hcl.Diagnostics {
	return checkNative(hclsyntax.LexConfig, src, filename, start)
}

type lexer func(src []byte, filename string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

func checkNative(lex lexer, src []byte, filename string, start hcl.Pos) hcl.Diagnostics {
	if len(src) <= maxDepth && !hugeExponent.Match(src) {
		return nil
	}
	// A token takes a hundred bytes, so a large file is read in growing prefixes and refused at the first bad one.
	for size := firstPrefix; ; size *= 4 {
		whole := size*2 >= len(src)
		if whole {
			size = len(src)
		}
		tokens, _ := lex(src[:size], filename, start)
		if diags := checkTokens(tokens, whole); diags != nil || whole {
			return diags
		}
	}
}

var closers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenOQuote:          hclsyntax.TokenCQuote,
	hclsyntax.TokenOHeredoc:        hclsyntax.TokenCHeredoc,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// level is an open bracket or quote. Its counts include those of the levels around it.
type level struct {
	closer           hclsyntax.TokenType
	depth, operators int
	// outerDepth and outerOperators are the counts when the level was opened.
	outerDepth, outerOperators int
}

func checkTokens(tokens hclsyntax.Tokens, whole bool) hcl.Diagnostics {
	open := []level{{}}
	for i, token := range tokens {
		top := &open[len(open)-1]
		switch token.Type {
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			top.operators = top.outerOperators
		case hclsyntax.TokenTemplateControl:
			switch keywordAfter(tokens[i+1:]) {
			case "if", "for":
				top.depth++
			case "endif", "endfor":
				top.depth = max(top.depth-1, top.outerDepth)
			}
		case hclsyntax.TokenNumberLit:
			if hugeExponent.Match(token.Bytes) {
				return outOfRange(token.Range)
			}
		case hclsyntax.TokenStar:
			if !whole && i > 0 && tokens[i-1].Type == hclsyntax.TokenSlash {
				return nil // The prefix ends inside a comment.
			}
			top.operators++
		case hclsyntax.TokenOBrack, hclsyntax.TokenDot, hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus,
			hclsyntax.TokenSlash, hclsyntax.TokenPercent, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr,
			hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
			hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
			top.operators++
		}
		switch closer, opens := closers[token.Type]; {
		case top.operators > maxOperators:
			return refuse(token.Range, "Too many operators", "The limit is %d in one expression.", maxOperators)
		case opens && top.depth >= maxDepth:
			return tooDeep(token.Range)
		case opens:
			open = append(open, level{closer, top.depth + 1, top.operators, top.depth + 1, top.operators})
		case len(open) > 1 && token.Type == top.closer:
			open = open[:len(open)-1]
		}
	}
	return nil
}

func keywordAfter(tokens hclsyntax.Tokens) string {
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
			return string(token.Bytes)
		}
	}
	return ""
}

// checkJSON checks the strings too, since HCL parses each as a template when it looks for references.
func checkJSON(src []byte, filename string) hcl.Diagnostics {
	var open []byte
	pos := hcl.InitialPos
	here := func() hcl.Range { return hcl.Range{Filename: filename, Start: pos, End: pos} }
	for ; pos.Byte < len(src); pos.Byte++ {
		switch rest := src[pos.Byte:]; rest[0] {
		case '\n':
			pos.Line++
		case '[':
			open = append(open, ']')
		case '{':
			open = append(open, '}')
		case ']', '}':
			open = bytes.TrimSuffix(open, rest[:1])
		case 'e', 'E':
			number := rest[:len(rest)-len(bytes.TrimLeft(rest[1:], "+-0123456789"))]
			if hugeExponent.Match(number) {
				return outOfRange(here())
			}
		case '"':
			quoted := rest[:stringLength(rest)]
			var text string
			if bytes.ContainsAny(quoted, `{\`) && json.Unmarshal(quoted, &text) == nil {
				if diags := checkNative(hclsyntax.LexTemplate, []byte(text), filename, pos); diags != nil {
					diags[0].Subject = new(here())
					return diags
				}
			}
			pos.Byte += len(quoted) - 1
		}
		if len(open) > maxDepth {
			return tooDeep(here())
		}
	}
	return nil
}

// stringLength measures the JSON string at the start of src. As in HCL, a control character ends it.
func stringLength[Text string | []byte](src Text) int {
	escaped := false
	for i := 1; i < len(src); i++ {
		switch {
		case src[i] < ' ':
			return i
		case src[i] == '"' && !escaped:
			return i + 1
		}
		escaped = src[i] == '\\' && !escaped
	}
	return len(src)
}
