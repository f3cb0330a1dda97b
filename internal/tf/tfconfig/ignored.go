package tfconfig

import "github.com/hashicorp/hcl/v2"

// Ignored lists the top-level arguments that the block's ignore_changes names, whole
// or in part. It gives none for `all`.
func (r *Resource) Ignored() (names []string) {
	for _, block := range content(r.body, nil, header("lifecycle")).Blocks {
		attr := content(block.Body, []string{"ignore_changes"}).Attributes["ignore_changes"]
		if attr == nil {
			continue
		}
		paths, _ := hcl.ExprList(attr.Expr)
		for _, path := range paths {
			if steps := addressNames(path); len(steps) > 0 {
				names = append(names, steps[0])
			}
		}
	}
	return names
}
