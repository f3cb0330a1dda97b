package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// nameOf gives what a person calls an object.
func (w *walk) nameOf(ctx context.Context, o *Object) string {
	if name := w.rows[o.TypeName].Name; name != nil {
		if value, err := w.evaluate(ctx, name.Expr, map[string]cty.Value{"self": o.Value}); err == nil {
			return ctyvalue.Text(value)
		}
	}
	l := w.links[o.TypeName]
	if isSetting, _ := w.isSetting(o.TypeName); isSetting && o.Parent != nil &&
		o.Target.ID == o.Parent.text(l.attribute) {
		return ""
	}
	if argument := cloud.NameArgument(o.TypeName, o.Value); argument != "" && argument != l.argument {
		return o.text(argument)
	}
	if tag := cloud.TagsOf(o.Value, cloud.AllTags)[cloud.NameTag]; tag != "" {
		return tag
	}
	// What else identifies the object, without its parent and with the paths of other IDs cut off.
	var words []string
	for _, name := range w.reader.RequiredIdentity(o.TypeName) {
		if value := o.text(name); value != "" && name != l.argument && name != "id" && name != "arn" {
			words = append(words, lastPart(value))
		}
	}
	for _, name := range requiredStrings(w.schemas.Resources[o.TypeName]) {
		if len(words) == 0 && name != l.argument && strings.HasSuffix(name, "_name") {
			words = append(words, o.text(name))
		}
	}
	return cmp.Or(strings.Join(slices.Compact(words), " "), lastPart(cmp.Or(o.Target.ID, o.text("id"))))
}

// lastPart gives "b" for "a/b" and "a:b".
func lastPart(id string) string { return id[strings.LastIndexAny(id, "/:")+1:] }

// nameByReferences replaces the IDs of other objects in the names of children, as in that of the
// association of a subnet, with those objects' names.
func nameByReferences(objects []*Object) {
	names := map[string]string{}
	for _, o := range objects {
		if o.Parent == nil && o.Name != "" {
			names[o.text("id")] = o.Name
		}
	}
	for _, o := range objects {
		if words := strings.Fields(o.Name); o.Parent != nil {
			for i, word := range words {
				words[i] = cmp.Or(names[word], word)
			}
			o.Name = strings.Join(words, " ")
		}
	}
}
