package ids

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

func TestAMountOfAnotherEngineIsAnotherKind(t *testing.T) {
	words := providers.LookupFor("vault_aws_secret_backend").Kind
	for accessor, fits := range map[string]bool{"aws_1a2b3c4d": true, "ssh_1a2b3c4d": false, "": true} {
		object := cty.ObjectVal(map[string]cty.Value{"accessor": cty.StringVal(accessor)})
		if err := checkKind(words, object); (err == nil) != fits {
			t.Errorf("the accessor %q gives %v", accessor, err)
		}
	}
}

func TestAMissedGuessSaysWhatHappened(t *testing.T) {
	for want, object := range map[string]values{
		"nothing was found with its name": {"id": "x", "name": "a"},
		"its name imports an object":      {"id": "a", "name": "b"},
	} {
		if row := newWorld(t, plain, object).find(values{"name": "a"})[0]; !strings.Contains(row.Reason, want) {
			t.Errorf("want %q in %q", want, row.Reason)
		}
	}
}
