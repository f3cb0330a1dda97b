package cloud

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// Target is what an import block gives to name an object: an ID, or else an identity.
type Target struct {
	ID       string
	Identity map[string]cty.Value
}

// IsZero reports whether the target names nothing.
func (t Target) IsZero() bool { return t.ID == "" && t.Identity == nil }

// String gives the ID, or the identity as JSON.
func (t Target) String() string {
	if t.ID != "" {
		return t.ID
	}
	// Only an unknown value fails to encode.
	encoded, _ := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(t.Identity)}.MarshalJSON()
	return string(encoded)
}

// ByIdentity is the target that an object's identity gives. It is zero for an object that has none.
func ByIdentity(object protocol.Object) (target Target) {
	if object.Identity.IsNull() {
		return target
	}
	for name, value := range object.Identity.AsValueMap() {
		if ctyvalue.IsEmpty(value) {
			continue
		}
		if target.Identity == nil {
			target.Identity = map[string]cty.Value{}
		}
		target.Identity[name] = value
	}
	return target
}

// LikelyIDs lists what may be an object's import ID, the likeliest first. Each position has the same
// meaning for all objects of a type, so some may be empty or equal.
func (r *Reader) LikelyIDs(object protocol.Object) []string {
	ids := []string{TableID(object.TypeName, object.Value), ctyvalue.Text(ctyvalue.Attribute(object.Value, "id"))}
	for _, name := range r.RequiredIdentity(object.TypeName) {
		ids = append(ids, ctyvalue.Text(ctyvalue.Attribute(object.Identity, name)))
	}
	return ids
}

// RequiredIdentity lists, in order, the attributes of a type's identity that an import needs.
func (r *Reader) RequiredIdentity(typeName string) (names []string) {
	if schema := r.Schemas.Identities[typeName]; schema != nil {
		for _, name := range slices.Sorted(maps.Keys(schema.Attributes)) {
			if schema.Attributes[name].RequiredForImport {
				names = append(names, name)
			}
		}
	}
	return names
}

// TableID is the import ID that the built-in table gives for an object, or "".
func TableID(typeName string, object cty.Value) string {
	row := providers.LookupFor(typeName)
	if row.ID == nil {
		return ""
	}
	id, _ := scenario.Evaluate(row.ID.Expr, map[string]cty.Value{"self": object})
	return ctyvalue.Text(id)
}

// IsImportOf reports whether an import gave the object that was listed.
func IsImportOf(listed, imported protocol.Object) bool {
	if imported.Value.IsNull() {
		return false
	}
	if !listed.Identity.IsNull() && !imported.Identity.IsNull() && listed.Identity.RawEquals(imported.Identity) {
		return true
	}
	return !listed.Value.IsNull() && KeyOf(listed.TypeName, listed.Value).Same(KeyOf(imported.TypeName, imported.Value))
}

// Unreadable names the target in an error of Fetch.
func Unreadable(target Target, err error) error {
	return fmt.Errorf("%s could not be read: %w", target, err)
}
