package moves

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
)

// canBeWritten derives the import ID of a pair that needs one. It bans a pair whose blocks would hold a secret.
func (s *search) canBeWritten(p pair) bool {
	roots := []*Root{p.from.root, p.to.root}
	if slices.ContainsFunc(roots, func(r *Root) bool { return r.checked.Secrets.In(p.from.Address + "\n" + p.to.Address) }) {
		s.ban([]pair{p}, "", false)
		return false
	} else if !p.isHandover() || s.importIDs[p] != "" && p.from.Type == p.to.Type {
		return true
	}
	id, reason := p.importID(), ""
	switch {
	case id == "":
		reason = "Its import ID is not known. Give it in an import block of scenario.hcl."
	case slices.ContainsFunc(roots, func(r *Root) bool { return r.checked.Secrets.Scrub(id) != id }):
		reason = "Its import ID is a secret, which is never written to a file. Import it with the engine's import command, " +
			"and drop its old address with a removed block that has destroy = false."
	default:
		s.importIDs[p] = id
		return true
	}
	s.ban([]pair{p}, lo.Ternary(p.isLikely(), reason, ""), false)
	return false
}

// importID is made by the new address's rules from the old object's values. It is empty if there is none.
func (p pair) importID() string {
	target := p.to.root
	planned, _ := p.to.Change.After.(attributes)
	stored, _ := p.from.Change.Before.(attributes)
	self := lo.Assign(planned, stored)
	if name := p.ownIDAttribute(); name != "" {
		self["id"] = stored[name]
	}
	applied, err := target.applied()
	if err != nil {
		return ""
	}
	resource := &tfjson.StateResource{
		Address: p.to.Address, Mode: p.to.Mode, Type: p.to.Type, Name: p.to.Name, ProviderName: p.to.ProviderName,
		AttributeValues: self,
	}
	id, _ := verify.ImportID(target.checked, resource, target.rules, scenario.Run{}, applied) // An error gives no value.
	return id.Value
}

// ownIDAttribute finds where an object of another type keeps the id that the new type has, as a rule
// with a made-up id keeps the cloud's in rule_id. The new type computes that attribute, and is named after it.
func (p pair) ownIDAttribute() string {
	if p.from.Type == p.to.Type {
		return ""
	}
	unknown, _ := p.to.Change.AfterUnknown.(attributes)
	typeWords := strings.Split(p.to.Type, "_")
	return lo.FindOrElse(slices.Sorted(maps.Keys(unknown)), "", func(name string) bool {
		subject, isID := strings.CutSuffix(name, "_id")
		words := strings.Split(subject, "_")
		return isID && unknown[name] == true && textOf(p.from.Change.Before, name) != "" &&
			lo.Every(typeWords, words) && lo.LastOrEmpty(words) == lo.LastOrEmpty(typeWords)
	})
}
