package rehearse

import (
	"errors"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// scrubChange replaces the secrets in a change as they were replaced in the replies.
// It fails where the provider would then be asked for another update than was planned.
func scrubChange(change protocol.Change, replace func(string) string) (protocol.Change, error) {
	if !change.Config.IsWhollyKnown() {
		return change, errNotKnown
	}
	originals, merged := map[string]string{}, false
	scrub := func(value cty.Value) cty.Value {
		return mapStrings(value, func(_ cty.Path, text string) string {
			scrubbed := replace(text)
			if earlier, seen := originals[scrubbed]; seen && earlier != text {
				merged = true
			}
			originals[scrubbed] = text
			return scrubbed
		})
	}
	for _, object := range []*protocol.Object{&change.Prior, &change.Planned} {
		object.Value, object.Identity, object.Private = scrub(object.Value), scrub(object.Identity), []byte(replace(string(object.Private)))
	}
	change.Config = scrub(change.Config)
	if merged {
		return protocol.Change{}, errors.New("two of its values hold credentials, and would look alike without them")
	}
	return change, nil
}

// mapStrings passes every string, map key and number of a value through change, as text.
func mapStrings(value cty.Value, change func(cty.Path, string) string) cty.Value {
	if value.IsNull() {
		return value
	}
	mapped, _ := cty.Transform(value, func(path cty.Path, v cty.Value) (cty.Value, error) {
		switch {
		case v.IsNull() || !v.IsKnown():
		case v.Type() == cty.String:
			return cty.StringVal(change(path, v.AsString())), nil
		case v.Type() == cty.Number:
			return mapNumber(v, func(text string) string { return change(path, text) }), nil
		case v.Type().IsMapType() && v.LengthInt() > 0:
			byKey := lo.MapKeys(v.AsValueMap(), func(_ cty.Value, key string) string { return change(path, key) })
			return cty.MapVal(byKey), nil
		}
		return v, nil
	})
	return mapped // The function above returns no error.
}

// mapNumber gives null for a number whose replacement is no number.
func mapNumber(number cty.Value, change func(string) string) cty.Value {
	text := number.AsBigFloat().Text('f', -1)
	changed := change(text)
	if changed == text {
		return number
	}
	if parsed, err := cty.ParseNumberVal(changed); err == nil {
		return parsed
	}
	return cty.NullVal(cty.Number)
}
