package sensitive

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

// syntaxPrefix matches the start of a URL or an ARN, which many other values share.
var syntaxPrefix = regexp.MustCompile(`^(\w+://|arn:[\w-]*:[\w-]*)`)

// minFragment is the length below which a piece of a template is taken for
// punctuation or a common word.
const minFragment = 8

// AddTo adds the Constants to secrets, as parts. It adds the configuration's own names as
// public, since replacing one would break the configuration.
func (e *Expressions) AddTo(secrets *secret.Set, variables map[string]cty.Value) {
	secrets.AddPublic(e.public...)
	for _, constant := range e.Constants(variables) {
		if !constant.Fragment {
			secrets.AddParts(constant.Text)
			continue
		}
		for _, piece := range fragmentPieces(constant.Text) {
			if len(piece) >= minFragment {
				secrets.AddParts(piece)
			}
		}
	}
}

// Filler lists the pieces of sensitive templates that are too short for AddTo, such as
// "user=". They stay in a recorded configuration.
func (e *Expressions) Filler() (filler []string) {
	for _, constant := range e.constants {
		if constant.Fragment {
			filler = append(filler, slices.DeleteFunc(fragmentPieces(constant.Text), func(piece string) bool { return len(piece) >= minFragment })...)
		}
	}
	return filler
}

// fragmentPieces cuts a template's text at line ends and quotes. A template may build
// a JSON document, whose punctuation must stay.
func fragmentPieces(fragment string) (pieces []string) {
	isPunctuation := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for piece := range strings.FieldsFuncSeq(fragment, func(r rune) bool { return r == '\n' || r == '"' }) {
		pieces = append(pieces, strings.TrimFunc(syntaxPrefix.ReplaceAllString(piece, ""), isPunctuation))
	}
	return pieces
}
