// Package limited parses and evaluates HCL within limits. HCL's own parser
// recurses once for each level of nesting, and its evaluator does any amount of
// work, so a small file could end the process or keep it busy for hours. All HCL
// that comes from a user goes through this package.
//
// Each Parse function returns what its namesake in HCL returns. For refused text
// that is an error with the file and line, and an empty result that is never nil.
package limited

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// ParseConfig is hclsyntax.ParseConfig.
func ParseConfig(src []byte, filename string, start hcl.Pos) (*hcl.File, hcl.Diagnostics) {
	if diags := Check(src, filename, start); diags != nil {
		return &hcl.File{Body: &hclsyntax.Body{}}, diags
	}
	return hclsyntax.ParseConfig(src, filename, start)
}

// ParseExpression is hclsyntax.ParseExpression.
func ParseExpression(src []byte, filename string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := Check(src, filename, start); diags != nil {
		return placeholder(*diags[0].Subject), diags
	}
	return hclsyntax.ParseExpression(src, filename, start)
}

// ParseTemplate is hclsyntax.ParseTemplate.
func ParseTemplate(src []byte, filename string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := checkNative(hclsyntax.LexTemplate, src, filename, start); diags != nil {
		return placeholder(*diags[0].Subject), diags
	}
	return hclsyntax.ParseTemplate(src, filename, start)
}

// ParseTraversalAbs is hclsyntax.ParseTraversalAbs.
func ParseTraversalAbs(src []byte, filename string, start hcl.Pos) (hcl.Traversal, hcl.Diagnostics) {
	if diags := Check(src, filename, start); diags != nil {
		return hcl.Traversal{}, diags
	}
	return hclsyntax.ParseTraversalAbs(src, filename, start)
}

// ParseForWriting is hclwrite.ParseConfig.
func ParseForWriting(src []byte, filename string, start hcl.Pos) (*hclwrite.File, hcl.Diagnostics) {
	if diags := Check(src, filename, start); diags != nil {
		return hclwrite.NewEmptyFile(), diags
	}
	return hclwrite.ParseConfig(src, filename, start)
}

// ParseJSON is Parse of HCL's JSON syntax.
func ParseJSON(src []byte, filename string) (*hcl.File, hcl.Diagnostics) {
	if diags := checkJSON(src, filename); diags != nil {
		return &hcl.File{Body: hcl.EmptyBody()}, diags
	}
	return hcljson.Parse(src, filename)
}

// ParseJSONExpression is ParseExpression of HCL's JSON syntax.
func ParseJSONExpression(src []byte, filename string) (hcl.Expression, hcl.Diagnostics) {
	if diags := checkJSON(src, filename); diags != nil {
		return placeholder(*diags[0].Subject), diags
	}
	return hcljson.ParseExpression(src, filename)
}

func placeholder(at hcl.Range) hclsyntax.Expression {
	return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
}
