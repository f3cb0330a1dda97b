package audit

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
)

var (
	outsidePath = regexp.MustCompile(`^([/\\~]|[A-Za-z]:[/\\])|(^|[/\\])\.\.([/\\]|$)`)
	// oftenAnObject matches the names of files that as often mean an object of the provider, such as a bucket.
	oftenAnObject = regexp.MustCompile(`(^|_)(source|folder|directory)s?$`)
	objectName    = regexp.MustCompile(`(^|_)(id|arn|name|path|bucket|key)$`)
)

// filesStayInside reports whether an argument, and each key in its value, names only files in the
// working folder if it is named like a file.
func filesStayInside(name string, x hcl.Expression) bool {
	inside := !fileName.MatchString(name) || pathStaysInside(name, x)
	_ = hclsyntax.VisitAll(x.(hclsyntax.Node), func(node hclsyntax.Node) hcl.Diagnostics {
		if object, ok := node.(*hclsyntax.ObjectConsExpr); ok {
			for _, item := range object.Items {
				if key, ok := scenario.Evaluate(item.KeyExpr, nil); ok && key.Type() == cty.String && !key.IsNull() {
					name := strings.ToLower(key.AsString())
					inside = inside && (!fileName.MatchString(name) || pathStaysInside(name, item.ValueExpr))
				}
			}
		}
		return nil
	})
	return inside
}

// pathStaysInside is false for a path that only the engine can work out, since that could be any file.
func pathStaysInside(name string, x hcl.Expression) bool {
	switch x := x.(type) {
	case *hclsyntax.TupleConsExpr:
		return lo.EveryBy(x.Exprs, func(element hclsyntax.Expression) bool { return pathStaysInside(name, element) })
	case *hclsyntax.ObjectConsExpr:
		return lo.EveryBy(x.Items, func(item hclsyntax.ObjectConsItem) bool { return pathStaysInside(name, item.ValueExpr) })
	}
	path, known := samplePath(name, x)
	// A run may put nothing in the place of the mark.
	return known && !outsidePath.MatchString(strings.ReplaceAll(path, addressMark, ""))
}

// samplePath gives the text of a path, with a plain name for each reference that may be part of one.
func samplePath(name string, x hcl.Expression) (path string, known bool) {
	if value, ok := scenario.Evaluate(x, nil); ok {
		if value.IsNull() || value.Type() != cty.String {
			return "", value.IsNull() || value.Type().IsPrimitiveType()
		}
		return value.AsString(), true
	}
	switch x := x.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		// An argument that is named like a file has had this check too.
		last := lastName(x)
		return "x", last == "id" || fileName.MatchString(last) && !oftenAnObject.MatchString(last) ||
			oftenAnObject.MatchString(name) && objectName.MatchString(last)
	case *hclsyntax.TemplateWrapExpr:
		return samplePath(name, x.Wrapped)
	case *hclsyntax.TemplateExpr:
		for _, part := range x.Parts {
			text, ok := samplePath(name, part)
			// Another file's name may be empty or a dot, and so make a path leave the folder.
			if ref, isRef := part.(*hclsyntax.ScopeTraversalExpr); !ok || isRef && fileName.MatchString(lastName(ref)) {
				return "", false
			}
			path += text
		}
		return path, true
	}
	return "", false
}

func lastName(x *hclsyntax.ScopeTraversalExpr) string {
	last, _ := x.Traversal[len(x.Traversal)-1].(hcl.TraverseAttr)
	return last.Name
}
