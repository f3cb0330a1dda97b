package generate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// writeLifecycle ends a block with what it ignores or leaves to other resources, and the reasons.
func writeLifecycle(body *hclwrite.Body, instances []*resource) {
	owners := map[string][]string{}
	var ignored, placeholders, secrets, unread []string
	for _, r := range instances {
		for name, addresses := range r.owners {
			owners[name] = append(owners[name], lo.Map(addresses, func(addr string, _ int) string { return address.Config(addr) })...)
		}
		for _, item := range r.placeholders {
			if isSecretArgument(item) {
				secrets = append(secrets, item.Name)
			} else {
				placeholders = append(placeholders, item.Name)
			}
		}
		ignored, unread = slices.Concat(ignored, r.ignored(), r.keptByIgnoring), append(unread, r.unread...)
	}

	var reasons []string
	for _, name := range slices.Sorted(maps.Keys(owners)) {
		reasons = append(reasons, fmt.Sprintf("%s is left to %s.", name, someOf(sortedSet(owners[name]))))
	}
	if len(owners) > 0 {
		reasons = append(reasons, "If it were set here too, each apply would undo a change to the other.")
	}
	if len(placeholders) > 0 {
		reasons = append(reasons, fmt.Sprintf("An import cannot read %s, so the value above is a placeholder and is ignored. "+
			"If this object were replaced, it would be destroyed, and the new one would fail or get the placeholder. "+
			"Before that, set the real value and remove it from ignore_changes.", listOf(placeholders)))
	}
	if len(secrets) > 0 {
		reasons = append(reasons, fmt.Sprintf("An import cannot read %s, so the variable's value is ignored. "+
			"If this object were replaced, the new one would get that value.", listOf(secrets)))
	}
	if len(unread) > 0 {
		reasons = append(reasons, fmt.Sprintf("An import gives no value for %s, so without ignore_changes the plan "+
			"would show a change. If this object were replaced, the new one would get the provider's default.", listOf(unread)))
	}
	preventsDestroy := false
	for _, path := range sortedSet(unread) {
		if harm := providers.ArgumentOf(instances[0].referent.Type, path).DestroyIfUnset; harm != "" {
			preventsDestroy = true
			reasons = append(reasons, fmt.Sprintf("While %s is ignored, a destroy would %s. "+
				"Remove this lifecycle block and apply before you destroy, replace or remove the resource.", path, harm))
		}
	}
	if len(reasons) == 0 {
		return
	}

	body.AppendNewline()
	text := comment(strings.Join(reasons, "\n"))
	body.AppendUnstructuredTokens(hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: text}})
	if len(ignored) > 0 {
		lifecycle := body.AppendNewBlock("lifecycle", nil).Body()
		if preventsDestroy {
			lifecycle.SetAttributeValue("prevent_destroy", cty.True)
		}
		paths := lo.Map(sortedSet(ignored), func(path string, _ int) hclwrite.Tokens { return hclgen.Source(path) })
		lifecycle.SetAttributeRaw("ignore_changes", hclgen.Tuple(paths))
	}
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// listOf joins names for a sentence that says no of each.
func listOf(names []string) string {
	names = sortedSet(names)
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return names[0]
}
