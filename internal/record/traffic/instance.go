package traffic

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
)

// caller is one instance of a provider: a provider block with the values that the engine gave it. Each
// caller has listeners of its own, so the address that a call arrives at shows whose call it is.
type caller struct {
	provider string
	// number counts a provider's instances from 0, in the order in which they were configured. A process
	// may start before its block is known, and then has the environment of number 0.
	number int
}

// blockDigests lists the digests of each provider's blocks, by the number of their caller.
type blockDigests map[string][]string

// caller finds or adds the caller of a block.
func (d blockDigests) caller(provider string, block cty.Value) caller {
	digest := argumentsOf(block).digest()
	number := slices.Index(d[provider], digest)
	if number < 0 {
		number, d[provider] = len(d[provider]), append(d[provider], digest)
	}
	return caller{provider, number}
}

// argument is one value that a provider block sets.
type argument struct {
	// names are those of the nested blocks around it, and its own.
	names []string
	// place has the indexes and the keys of maps too.
	place, text string
}

// arguments leave out what is null or empty, so they are the same for each release of a provider.
type arguments []argument

func argumentsOf(block cty.Value) (all arguments) {
	for path, value := range cty.DeepValues(block) {
		a := argument{text: PrimitiveText(value)}
		if !value.IsKnown() {
			a.text = "(known after apply)"
		}
		for _, step := range path {
			switch step := step.(type) {
			case cty.GetAttrStep:
				a.names, a.place = append(a.names, step.Name), a.place+"."+step.Name
			case cty.IndexStep:
				a.place += "[" + PrimitiveText(step.Key) + "]"
			}
		}
		if a.text != "" && len(a.names) > 0 {
			all = append(all, a)
		}
	}
	return all
}

// PrimitiveText spells a string, a number or a bool. It is empty for any other value.
func PrimitiveText(value cty.Value) string {
	switch {
	case value.IsNull() || !value.IsKnown():
	case value.Type() == cty.String:
		return value.AsString()
	case value.Type() == cty.Bool:
		return fmt.Sprint(value.True())
	case value.Type() == cty.Number:
		return value.AsBigFloat().Text('f', -1)
	}
	return ""
}

func (all arguments) digest() string {
	lines := lo.Map(all, func(a argument, _ int) string { return fmt.Sprintf("%q=%q", a.place, a.text) })
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return hex.EncodeToString(sum[:])
}
