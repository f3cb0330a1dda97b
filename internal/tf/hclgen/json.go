package hclgen

import (
	"encoding/json"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfroundtrip/tfroundtrip/diff"
)

// jsonDocument decodes a JSON object or array, provided that jsonencode would
// give back its meaning. HCL normalises Unicode, limits the digits of a number
// and has no repeated keys, so that does not always hold.
func jsonDocument(text string) (cty.Value, bool) {
	trimmed := strings.TrimSpace(text)
	if !json.Valid([]byte(text)) || trimmed[0] != '{' && trimmed[0] != '[' {
		return cty.NilVal, false
	}
	count, plain := countTokens(text)
	if !plain {
		return cty.NilVal, false
	}
	var decoded any
	if err := newDecoder(text).Decode(&decoded); err != nil {
		return cty.NilVal, false
	}
	document, err := decodeUntyped(decoded)
	if err != nil {
		return cty.NilVal, false
	}
	encoded, err := stdlib.JSONEncode(document)
	if err != nil {
		return cty.NilVal, false
	}
	countAgain, _ := countTokens(encoded.AsString())
	changes := diff.Output(&tfjson.Change{Before: text, After: encoded.AsString()})
	return document, count == countAgain && (len(changes) == 0 || changes[0].OnlyJSONForm)
}

// countTokens also reports whether all numbers are free of exponents, which HCL
// would write out digit by digit.
func countTokens(text string) (count int, plain bool) {
	decoder := newDecoder(text)
	for ; ; count++ {
		next, err := decoder.Token()
		if err != nil {
			return count, true
		}
		if number, ok := next.(json.Number); ok && strings.ContainsAny(number.String(), "eE") {
			return count, false
		}
	}
}

func newDecoder(text string) *json.Decoder {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder
}
