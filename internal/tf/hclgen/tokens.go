package hclgen

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// maxInlineTuple is the longest tuple, in bytes, that stays on one line.
const maxInlineTuple = 80

// Tokens writes one known value. Style.Expression gets an Item that has only Value.
func Tokens(value cty.Value, style Style) hclwrite.Tokens {
	return style.attribute(node{Item: Item{Value: value}})
}

func (s Style) literal(item Item, value cty.Value) hclwrite.Tokens {
	switch t := value.Type(); {
	case !value.IsKnown():
		// The time is not known during a plan, and so nor is the type or value that is decoded from it.
		return Source("jsondecode(timestamp())")
	case value.IsNull():
	case t == cty.String && s.JSONEncode:
		if document, ok := jsonDocument(value.AsString()); ok {
			// A document inside a document is text, whose form must not change.
			s.JSONEncode = false
			return hclwrite.TokensForFunctionCall("jsonencode", s.literal(item, document))
		}
	case t.IsMapType() || t.IsObjectType():
		var members, long []hclwrite.ObjectAttrTokens
		for key, element := range value.Elements() {
			if m := member(key.AsString(), s.element(item, element)); s.ShortFirst && isLong(m.Value) {
				long = append(long, m)
			} else {
				members = append(members, m)
			}
		}
		return hclwrite.TokensForObject(append(members, long...))
	case value.CanIterateElements():
		var elements []hclwrite.Tokens
		for _, element := range value.Elements() {
			elements = append(elements, s.element(item, element))
		}
		return Tuple(elements)
	}
	return hclwrite.TokensForValue(value)
}

func (s Style) element(item Item, value cty.Value) hclwrite.Tokens {
	if value.Type() == cty.String && !value.IsNull() {
		if tokens := s.expression(item, value); tokens != nil {
			return tokens
		}
	}
	return s.literal(item, value)
}

// plainName is narrower than hclsyntax.ValidIdentifier, which passes a leading
// byte order mark.
var plainName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// member quotes a key that would not be read as a plain name.
func member(key string, value hclwrite.Tokens) hclwrite.ObjectAttrTokens {
	name := hclwrite.TokensForValue(cty.StringVal(key))
	if plainName.MatchString(key) && !slices.Contains([]string{"for", "null", "true", "false"}, key) {
		name = hclwrite.TokensForIdentifier(key)
	}
	return hclwrite.ObjectAttrTokens{Name: name, Value: value}
}

// Tuple gives each element a line, unless all fit on a short one.
func Tuple(elements []hclwrite.Tokens) hclwrite.Tokens {
	inline := hclwrite.TokensForTuple(elements)
	if text := inline.Bytes(); !bytes.Contains(text, []byte("\n")) && (len(text) <= maxInlineTuple || len(elements) == 1) {
		return inline
	}
	tokens := hclwrite.Tokens{token(hclsyntax.TokenOBrack, "["), token(hclsyntax.TokenNewline, "\n")}
	for _, element := range elements {
		tokens = append(tokens, element...)
		tokens = append(tokens, token(hclsyntax.TokenComma, ","), token(hclsyntax.TokenNewline, "\n"))
	}
	return append(tokens, token(hclsyntax.TokenCBrack, "]"))
}

func token(kind hclsyntax.TokenType, text string) *hclwrite.Token {
	return &hclwrite.Token{Type: kind, Bytes: []byte(text)}
}
