package cause

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// shape says how the value in the state differs from the planned one.
type shape string

const (
	// The state has no value, or zero, and the plan has one.
	shapeMissing shape = "missing"
	// The state has null, and the plan has false or 0, which is nearly always the schema's default.
	shapeDefault shape = "default"
	// The state has a value, and the plan has none.
	shapeExtra shape = "extra"
	// The state has a value, and the plan has "", [] or {}.
	shapeNotEmptied shape = "not-emptied"
	shapeEmpty      shape = "empty"
	shapeDuration   shape = "duration"
	shapeTime       shape = "time"
	shapeJSON       shape = "json"
	// Two texts differ in case, spaces or slashes at their ends.
	shapeSpelling shape = "spelling"
	shapeOrder    shape = "order"
	// The state has all the planned elements, and more.
	shapeAdded   shape = "added"
	shapeOther   shape = "other"
	shapeUnknown shape = "unknown"
	shapeSecret  shape = "secret"
	// A sensitive value with no secret's name may be one that the API returns, or a whole block with a secret in it.
	shapeSensitive shape = "sensitive"
	// The number that tells a provider to send a write-only argument again.
	shapeWriteOnlyVersion shape = "write-only-version"
)

// byPrecedence decides which attribute names the cause of a finding that has several. What can be mended comes
// before a secret. A default or an empty value comes after, since SDKv2 plans those only along with another change.
var byPrecedence = []shape{
	shapeMissing, shapeOther, shapeDuration, shapeTime, shapeJSON, shapeSpelling, shapeOrder, shapeAdded, shapeNotEmptied,
	shapeExtra, shapeSensitive, shapeSecret, shapeWriteOnlyVersion, shapeDefault, shapeEmpty, shapeUnknown,
}

// secretName matches more names of secrets than package secret does, since the value is known to be sensitive.
var secretName = regexp.MustCompile(`(^|_)(key|pin|jwt)$|pass$`)

func shapeOf(a result.Attribute) shape {
	before, after, name := decode(a.Before), decode(a.After), nameOf(a.Path)
	_, isText := after.(string)
	switch {
	case a.Unknown:
		return shapeUnknown
	case a.Sensitive && !secret.IsCredential(name) && !secretName.MatchString(name):
		return shapeSensitive
	case a.Sensitive || isText && jsonvalue.IsEmpty(before) && !jsonvalue.IsEmpty(after) && secret.IsSecretField(name):
		return shapeSecret
	case strings.HasSuffix(name, "_wo_version") && isZero(before):
		return shapeWriteOnlyVersion
	}
	return compare(before, after)
}

// compare takes decoded JSON values.
func compare(before, after any) shape {
	switch {
	case jsonvalue.IsEmpty(before) && jsonvalue.IsEmpty(after):
		return shapeEmpty
	case after == nil:
		return shapeExtra
	case jsonvalue.IsEmpty(after):
		return shapeNotEmptied
	case before == nil && isZero(after):
		return shapeDefault
	case isZero(before):
		return shapeMissing
	}
	switch before := before.(type) {
	case string:
		if after, ok := after.(string); ok {
			return compareTexts(before, after)
		}
	case []any:
		if after, ok := after.([]any); ok {
			return compareLists(before, after)
		}
	case map[string]any:
		if after, ok := after.(map[string]any); ok {
			return compareObjects(before, after)
		}
	}
	return shapeOther
}

func compareTexts(before, after string) shape {
	trim := func(text string) string { return strings.Trim(strings.Join(strings.Fields(text), ""), "/.") }
	switch {
	case same(before, after, parseDuration):
		return shapeDuration
	case same(before, after, parseTime):
		return shapeTime
	case json.Valid([]byte(before)) && json.Valid([]byte(after)) && reflect.DeepEqual(decode([]byte(before)), decode([]byte(after))):
		return shapeJSON
	case strings.EqualFold(trim(before), trim(after)):
		return shapeSpelling
	}
	return shapeOther
}

func compareLists(before, after []any) shape {
	texts := func(list []any) []string {
		return lo.Map(list, func(element any, _ int) string { return string(lo.Must(json.Marshal(element))) })
	}
	added, lost := lo.Difference(texts(before), texts(after))
	switch {
	case len(added)+len(lost) == 0:
		return shapeOrder
	case len(lost) == 0:
		return shapeAdded
	case len(added) == 0:
		return shapeMissing
	case len(added) == 1 && len(lost) == 1:
		// A set's element changes as a whole, though only one thing in it differs.
		return compare(decode([]byte(added[0])), decode([]byte(lost[0])))
	}
	return shapeOther
}

func compareObjects(before, after map[string]any) shape {
	var shapes []shape
	for _, name := range lo.UniqKeys(before, after) {
		if !reflect.DeepEqual(before[name], after[name]) {
			shapes = append(shapes, compare(before[name], after[name]))
		}
	}
	return foremost(shapes)
}

func foremost(shapes []shape) shape {
	return lo.FindOrElse(byPrecedence, shapeOther, func(s shape) bool { return slices.Contains(shapes, s) })
}

func same(a, b string, parse func(string) (int64, bool)) bool {
	x, okX := parse(a)
	y, okY := parse(b)
	return okX && okY && x == y
}

var days = regexp.MustCompile(`^(\d+)d$`)

// parseDuration takes a bare number for seconds, as APIs do.
func parseDuration(text string) (int64, bool) {
	if seconds, err := strconv.ParseInt(text, 10, 32); err == nil {
		return seconds * int64(time.Second), true
	}
	if match := days.FindStringSubmatch(text); match != nil {
		hours, ok := parseDuration(match[1] + "h")
		return 24 * hours, ok
	}
	d, err := time.ParseDuration(text)
	return int64(d), err == nil
}

func parseTime(text string) (int64, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05 -0700 MST", time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.Unix(), true
		}
	}
	return 0, false
}

// decode gives nil for a value that is left out.
func decode(raw []byte) (value any) {
	_ = json.Unmarshal(raw, &value)
	return value
}

// isZero includes what SDKv2 stores for an attribute that was never set.
func isZero(value any) bool { return jsonvalue.IsEmpty(value) || value == false || value == 0.0 }

// nameOf gives the last name in a path, without indexes or keys.
func nameOf(path string) string {
	argument := coverage.WithoutIndexes(path)
	return argument[strings.LastIndex(argument, ".")+1:]
}
