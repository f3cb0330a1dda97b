package inventory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// separators join the parts of an import ID.
var separators = []string{",", "/", ":", "_", "|"}

// readListed reads an object of which a list resource gave the identity, and finds an ID for it, since
// OpenTofu and older releases of Terraform import by nothing else.
func (w *walk) readListed(ctx context.Context, listed protocol.Object, parent *Object) error {
	if row := w.rows[listed.TypeName].ImportID; row != nil {
		id, err := w.evaluate(ctx, row.Expr, map[string]cty.Value{"self": listed.Identity})
		if err != nil {
			return err
		}
		target := cloud.Target{ID: ctyvalue.Text(id)}
		object, err := w.reader.Fetch(ctx, listed.TypeName, target)
		if err != nil {
			return cloud.Unreadable(target, err)
		}
		if !object.Value.IsNull() {
			w.add(ctx, object, target, parent)
			return nil
		}
	}
	target := cloud.ByIdentity(listed)
	object, failure := w.reader.Fetch(ctx, listed.TypeName, target)
	switch {
	case failure == nil && object.Value.IsNull():
		w.noteUnrecognized(listed.TypeName + " " + target.String()) // It may be on its way to deletion.
		return nil
	case failure == nil:
		if object.Identity.IsNull() {
			object.Identity = listed.Identity
		}
		if form, known := w.idForms.Load(listed.TypeName); known {
			if id := w.idsToTry(object)[form.(int)]; id != "" {
				w.add(ctx, object, cloud.Target{ID: id}, parent)
				return nil
			}
		}
		listed = object
	case !isRefusal(failure) && !cloud.IsCrash(failure):
		return cloud.Unreadable(target, failure)
	}

	ids := w.idsToTry(listed)
	for form, id := range ids {
		if id == "" || slices.Contains(ids[:form], id) {
			continue
		}
		imported, err := w.reader.Fetch(ctx, listed.TypeName, cloud.Target{ID: id})
		if err == nil && cloud.IsImportOf(listed, imported) {
			w.idForms.LoadOrStore(listed.TypeName, form)
			w.add(ctx, imported, cloud.Target{ID: id}, parent)
			return nil
		}
		if errors.Is(err, cloud.ErrNoAnswer) {
			return cloud.Unreadable(cloud.Target{ID: id}, err)
		}
	}
	if failure != nil {
		return cloud.Unreadable(target, failure)
	}
	w.add(ctx, object, target, parent)
	return nil
}

// idsToTry adds the parts of an identity, joined in the usual ways, to the likely IDs.
// Each position has the same meaning for all objects of a type.
func (w *walk) idsToTry(object protocol.Object) []string {
	ids := w.reader.LikelyIDs(object)
	names := w.reader.RequiredIdentity(object.TypeName)
	if len(names) < 2 {
		return ids
	}
	// An ID usually begins with the parent and ends with the object's own name or ID.
	rank := func(name string) int {
		switch name {
		case w.links[object.TypeName].argument:
			return 0
		case "id", "name":
			return 2
		}
		return 1
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	parts := lo.Map(names, func(name string, _ int) string {
		return ctyvalue.Text(ctyvalue.Attribute(object.Identity, name))
	})
	for range 2 {
		for _, separator := range separators {
			ids = append(ids, strings.Join(parts, separator))
		}
		slices.Reverse(parts)
	}
	return ids
}
