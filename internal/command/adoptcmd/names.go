package adoptcmd

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// maxNameLength bounds each part of a name: the object's own, and those of its parents.
const maxNameLength = 48

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// giveAddresses names the objects. An address that the root module uses already is not given.
func giveAddresses(a *attempt.Attempt, objects []*object) {
	config, used := a.Session.Config, map[string]bool{}
	for _, stored := range a.State.Objects() {
		used[address.Config(stored.Address())] = true
	}
	for _, block := range config.Root.Imports {
		used[block.To] = true
	}
	for _, addr := range config.Root.Removed {
		used[addr] = true
	}
	giveNames(objects, func(addr string) bool {
		return used[addr] || config.Resource(addr) != nil || config.MoveFrom(addr) != nil
	})
}

// giveNames names parents before their children. Objects that would share an address all get a suffix
// that is made from their import IDs, so that no name depends on the order of a listing.
func giveNames(objects []*object, isUsed func(addr string) bool) {
	var levels [][]*object
	for _, o := range lo.Uniq(lo.FlatMap(objects, func(o *object, _ int) []*object { return o.ancestry() })) {
		depth := len(o.ancestry()) - 1
		if depth == len(levels) {
			levels = append(levels, nil)
		}
		levels[depth] = append(levels[depth], o)
	}
	uses := map[string]int{}
	for _, level := range levels {
		for _, o := range level {
			o.name = o.plainName()
			if o.setAside == "" {
				uses[o.address()]++
			}
		}
		for _, o := range level {
			if !o.isUnmanaged() || uses[o.address()] == 1 && !isUsed(o.address()) {
				continue
			}
			for again := true; again; again = uses[o.address()] > 0 || isUsed(o.address()) {
				sum := sha256.Sum256([]byte(o.Block + " " + o.Target.String()))
				o.name += fmt.Sprintf("_%x", sum[:3])
			}
			uses[o.address()]++
		}
	}
}

// ancestry lists the object's parents from the outermost, and then the object.
func (o *object) ancestry() []*object {
	if o == nil {
		return nil
	}
	return append(o.parent.ancestry(), o)
}

func (o *object) plainName() string {
	own := o.slug(o.Name)
	if o.parent != nil {
		if own == "" || own == o.parent.name || strings.HasPrefix(own, o.parent.name+"_") {
			return cmp.Or(own, o.parent.name)
		}
		return o.parent.name + "_" + own
	}
	kind := o.TypeName[strings.LastIndex(o.TypeName, "_")+1:]
	name := cmp.Or(own, o.slug(o.Target.ID), kind)
	if name[0] <= '9' {
		name = kind + "_" + name
	}
	return strings.TrimSuffix(name+"_"+o.block.Alias, "_")
}

// slug keeps a text's lower-case letters and digits. It is empty for a secret, since reports show addresses as they are.
func (o *object) slug(text string) string {
	if o.isSecret(text) || new(secret.Set).In(text) {
		return ""
	}
	text = strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "_"), "_")
	return strings.TrimRight(text[:min(len(text), maxNameLength)], "_")
}
