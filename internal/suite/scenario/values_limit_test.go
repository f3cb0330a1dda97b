package scenario

import (
	"strings"
	"testing"
)

func TestAValuesFileIsLimited(t *testing.T) {
	for want, list := range map[string]string{
		"values.hcl:1: Too much to evaluate": `[format("%999999999s", "")]`,
		"values.hcl:1: Nested too deeply":    strings.Repeat("[", 100_000),
	} {
		enter(t, fileTexts{"values.hcl": `values = { "a_b.c" = ` + list + " }"})
		_, err := ReadValues("values.hcl", func(string) bool { return true })
		wantError(t, err, want)
	}
}
