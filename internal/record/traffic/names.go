package traffic

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
)

// A replay must give each provider block the replies that were given to that block, so a recording names
// the instances of a provider. Most blocks differ in an argument that the recording keeps, such as the
// region, and are named by a digest of those arguments. Others differ only in how they log in, which the
// recording takes out. Those get a Mark.

// ProviderBlock is a provider block as the configuration writes it.
type ProviderBlock struct {
	Provider string
	// Address is such as "aws.prod". It is empty for the block that the engine assumes where none is written.
	Address string
	// Repeated is set if the block may configure several instances at once, as with for_each.
	Repeated bool
	// Sets names its top-level arguments and nested blocks.
	Sets []string
	// Known holds the values that are known before a plan, by paths such as "assume_role.role_arn".
	Known map[string][]string
}

// mayHaveGiven is false only if an instance with these arguments cannot come from the block.
func (b ProviderBlock) mayHaveGiven(all arguments) bool {
	given := map[string][]string{}
	for _, a := range all {
		if !slices.Contains(b.Sets, a.names[0]) {
			return false
		}
		path := strings.Join(a.names, ".")
		given[path] = append(given[path], a.text)
	}
	for path, texts := range b.Known {
		if !lo.Every(given[path], texts) {
			return false
		}
	}
	return true
}

// Mark is a value that a recording must give to an argument of a provider block, so that a Player knows the
// block. The provider is not configured with it.
type Mark struct{ Argument, Value string }

const markPrefix = "tfroundtrip-block:"

// withoutMark takes a Mark out of a block, and returns the name in it.
func withoutMark(block cty.Value) (_ cty.Value, name string) {
	if block.IsNull() || !block.IsKnown() {
		return block, ""
	}
	values := block.AsValueMap()
	for argument, value := range values {
		if before, name, found := strings.Cut(PrimitiveText(value), markPrefix); found {
			values[argument] = cty.StringVal(before)
			if before == "" {
				values[argument] = cty.NullVal(cty.String)
			}
			return cty.ObjectVal(values), name
		}
	}
	return block, ""
}

// markFor puts a name into one of a block's credentials, which are dummies in a recording anyway. It prefers
// one that the block sets, since another may conflict with it.
func markFor(block cty.Value, name string) (mark Mark, found bool) {
	if block.IsNull() || !block.IsKnown() {
		return mark, false
	}
	values := block.AsValueMap()
	for _, argument := range slices.Sorted(maps.Keys(values)) {
		switch value := values[argument]; {
		case value.Type() != cty.String || !GetsDummy(argument):
		case !value.IsNull():
			return Mark{argument, DummyCredential + markPrefix + name}, true
		case !found:
			mark, found = Mark{argument, markPrefix + name}, true
		}
	}
	return mark, found
}

// nameByArguments names an instance by the arguments that a recording keeps, as replace leaves them.
func nameByArguments(provider string, block cty.Value, replace func(string) string) string {
	const digits = 8
	var kept arguments
	for _, a := range argumentsOf(block) {
		if !slices.ContainsFunc(a.names, func(name string) bool {
			return LeadsOutside(name) || IsTLSArgument(name) || GetsDummy(name) || IsLabels(name)
		}) {
			kept = append(kept, argument{place: replace(a.place), text: replace(a.text)})
		}
	}
	return provider + " " + kept.digest()[:digits]
}

// naming is what a recording calls the instances that made calls.
type naming struct {
	// names has no entry for the only instance of a provider.
	names map[caller]string
	// mixed holds the instances that share their name with one that may have logged in as somebody else.
	mixed map[caller]bool
	// marks is keyed by ProviderBlock.Address.
	marks map[string]Mark
}

// nameExactly gives each instance a name of its own, which only its whole block leads to.
func nameExactly(instances map[caller]cty.Value) naming {
	n := naming{names: map[caller]string{}}
	for c, block := range instances {
		n.names[c] = exactName(c.provider, block)
	}
	return n
}

func exactName(provider string, block cty.Value) string {
	return provider + " " + argumentsOf(block).digest()
}

// nameForReplay gives each instance a name that a replay can find from the recorded configuration.
func nameForReplay(instances map[caller]cty.Value, written []ProviderBlock, replace func(string) string) naming {
	n := naming{names: map[caller]string{}, mixed: map[caller]bool{}, marks: map[string]Mark{}}
	alike, sources := map[string][]caller{}, map[caller][]ProviderBlock{}
	for _, provider := range lo.UniqMap(lo.Keys(instances), func(c caller, _ int) string { return c.provider }) {
		own := lo.PickBy(instances, func(c caller, _ cty.Value) bool { return c.provider == provider })
		blocks := lo.Filter(written, func(b ProviderBlock, _ int) bool { return b.Provider == provider })
		// One block gives a new instance in each plan if it has a fresh token each time.
		if len(own) == 1 || len(blocks) == 1 && !blocks[0].Repeated {
			continue
		}
		maps.Copy(sources, findSources(own, blocks))
		for c, block := range own {
			n.names[c] = nameByArguments(provider, block, replace)
			alike[n.names[c]] = append(alike[n.names[c]], c)
		}
	}
	for _, callers := range alike {
		if len(callers) > 1 {
			n.tellApart(callers, instances, sources, replace)
		}
	}
	return n
}

// tellApart marks the blocks of instances that a replay would otherwise take for one.
func (n naming) tellApart(
	callers []caller, instances map[caller]cty.Value, sources map[caller][]ProviderBlock, replace func(string) string,
) {
	var unmarked []caller
	for _, c := range callers {
		var name string
		if len(sources[c]) > 0 {
			name = replace(sources[c][0].Address)
		}
		mark, found := markFor(instances[c], name)
		if !found || name == "" {
			unmarked = append(unmarked, c)
			continue
		}
		n.names[c] = name
		for _, b := range sources[c] {
			n.marks[b.Address] = mark
		}
	}
	for _, c := range unmarked {
		n.mixed[c] = len(unmarked) > 1
	}
}

// apply names the instance of each exchange, given who made each. Where instances that share a name got
// different answers to one request, it leaves that request out, since a replay must not guess.
func (n naming) apply(exchanges []exchange, callers []caller) (named []exchange, leftOut []string) {
	first, disputed := map[string]int{}, map[string]bool{}
	for i, c := range callers {
		e := &exchanges[i]
		e.Instance = n.names[c]
		if !n.mixed[c] || e.Request.tokenExchange() {
			continue
		}
		if earlier, seen := first[e.identity()]; !seen {
			first[e.identity()] = i
		} else if callers[earlier] != c && !exchanges[earlier].Answers[0].equal(e.Answers[0]) {
			disputed[e.identity()] = true
			leftOut = append(leftOut, e.Call+": two provider blocks got different answers, "+
				"and a replay could not tell the blocks apart")
		}
	}
	isDisputed := func(e exchange) bool { return len(disputed) > 0 && disputed[e.identity()] }
	return slices.DeleteFunc(exchanges, isDisputed), leftOut
}

// findSources returns, for each instance of one provider, the blocks that surely gave it and gave no
// instance of another block. The protocol does not say which block an instance is from.
func findSources(instances map[caller]cty.Value, blocks []ProviderBlock) map[caller][]ProviderBlock {
	open, sources := map[caller][]ProviderBlock{}, map[caller][]ProviderBlock{}
	for c, block := range instances {
		given := argumentsOf(block)
		open[c] = lo.Filter(blocks, func(b ProviderBlock, _ int) bool { return b.mayHaveGiven(given) })
	}
	// An instance that only one block can have given is that block's, which is then taken for the others.
	for progress := true; progress; {
		taken := map[string]bool{}
		for c, possible := range open {
			if len(possible) == 1 && !possible[0].Repeated {
				sources[c], taken[possible[0].Address] = possible, true
				delete(open, c)
			}
		}
		for c := range open {
			open[c] = slices.DeleteFunc(open[c], func(b ProviderBlock) bool { return taken[b.Address] })
		}
		progress = len(taken) > 0
	}
	// Several blocks may give one instance, as when they are written alike.
	uses := lo.CountValuesBy(lo.Flatten(lo.Values(open)), func(b ProviderBlock) string { return b.Address })
	for c, possible := range open {
		if !slices.ContainsFunc(possible, func(b ProviderBlock) bool { return uses[b.Address] > 1 || b.Address == "" }) {
			sources[c] = possible
		}
	}
	return sources
}

// nameOf finds the name that the recording has for a provider block, and returns the block without its Mark.
func (r *Recording) nameOf(provider string, block cty.Value) (name string, _ cty.Value) {
	if r.file.exact {
		return exactName(provider, block), block
	}
	block, marked := withoutMark(block)
	name = cmp.Or(marked, nameByArguments(provider, block, strings.Clone))
	if _, named := r.file.Instances[name]; !named {
		return "", block
	}
	return name, block
}

// Of returns the replies that were given to one provider instance, and its block without a Mark. A
// recording of format 1 does not say which instance asked, so there it returns all the replies.
func (r *Recording) Of(provider string, block cty.Value) (*Recording, cty.Value) {
	name, block := r.nameOf(provider, block)
	own := file{Format: r.file.Format, Environment: r.file.environmentOf(name)}
	for _, e := range r.file.Exchanges {
		if !r.TellsInstancesApart() || e.Provider == provider && e.Instance == name {
			e.Instance = ""
			own.Exchanges = append(own.Exchanges, e)
		}
	}
	return &Recording{file: own}, block
}

// TellsInstancesApart is false for a recording of format 1.
func (r *Recording) TellsInstancesApart() bool { return r.file.Format > 1 }
