package scenario

import (
	"bytes"
	"io"
	"os"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// formatVersion is the newest format of scenario.hcl and suite.hcl that we read.
const formatVersion = 1

const maxFileBytes = 1 << 20

// parseFile returns nil if the file cannot be decoded at all.
func parseFile(path string) (*hclsyntax.Body, hcl.Diagnostics) {
	name := shown(path)
	source, diags := readFile(path, name)
	if diags != nil {
		return nil, diags
	}
	file, diags := limited.ParseConfig(source, name, hcl.InitialPos)
	body := file.Body.(*hclsyntax.Body)
	// A newer format is reported alone, since it may be the cause of the other errors.
	if refusal := checkFormat(body); refusal != nil {
		return nil, refusal
	}
	if diags.HasErrors() {
		return nil, diags
	}
	return body, nil
}

func readFile(path, name string) ([]byte, hcl.Diagnostics) {
	// Opening a named pipe would block.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, problem("%s is not a regular file", name)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, problem("%s", err)
	}
	defer f.Close()
	source, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, problem("%s", err)
	case len(source) > maxFileBytes:
		return nil, problem("%s is larger than the limit of %d MiB", name, maxFileBytes>>20)
	case !utf8.Valid(source) || bytes.IndexByte(source, 0) >= 0:
		return nil, problem("%s is not UTF-8 text; save it as UTF-8", name)
	}
	// HCL reads CRLF, but would keep it in heredocs.
	source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
	// HCL does not take CR for a line end, so a comment would swallow the lines after it.
	if before, _, found := bytes.Cut(source, []byte("\r")); found {
		return nil, problem("%s:%d: a line ends in a bare carriage return; save the file with LF or CRLF", name, 1+bytes.Count(before, []byte("\n")))
	}
	return source, nil
}

func checkFormat(body *hclsyntax.Body) hcl.Diagnostics {
	attribute, ok := body.Attributes["format"]
	if !ok {
		return nil
	}
	var e evaluator
	format, ok := e.known(expression{Expression: attribute.Expr}, constants, cty.Number)
	switch current := cty.NumberIntVal(formatVersion); {
	case !ok || format.RawEquals(current):
	case format.GreaterThan(current).True():
		number, _ := format.AsBigFloat().Float64()
		e.fail(attribute.SrcRange, "Newer format", "This file has format %v, and this release reads format %d. Upgrade tfroundtrip.", number, formatVersion)
	default:
		e.fail(attribute.SrcRange, "Invalid value", "The only format is %d.", formatVersion)
	}
	return e.diags
}
