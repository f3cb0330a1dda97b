package ids

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// checkKind fails for an object that an importer accepted although it is of another kind,
// such as a Vault mount of another engine. words is the "kind" of a row in the built-in table.
func checkKind(words map[string]string, object cty.Value) error {
	for _, name := range slices.Sorted(maps.Keys(words)) {
		if value := ctyvalue.Text(ctyvalue.Attribute(object, name)); value != "" && !strings.Contains(value, words[name]) {
			return fmt.Errorf("its %s, %s, shows that it is of another kind than %s", name, value, words[name])
		}
	}
	return nil
}
