package session

import (
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// explainMarkedIdentity places the error of an engine that met a sensitive value in
// an import's identity. The engine names neither a file nor a resource for it.
func (s *Session) explainMarkedIdentity(p plan.Problem) []plan.Problem {
	if p.File != "" || p.Resource != "" || !strings.Contains(p.Text(), "value has marks, so it cannot be serialized") {
		return []plan.Problem{p}
	}
	suspects := s.Config.ComputedIdentities()
	isIndirect := func(identity tfconfig.Identity) bool { return len(identity.Sensitive) == 0 }
	if direct := slices.DeleteFunc(slices.Clone(suspects), isIndirect); len(direct) > 0 {
		suspects = direct
	}
	if len(suspects) == 0 {
		return []plan.Problem{p}
	}
	var placed []plan.Problem
	for _, identity := range suspects {
		help := "may hold a sensitive value, which the engine cannot use there. If it does, wrap that value in nonsensitive()."
		if !isIndirect(identity) {
			help = "holds a sensitive value, which the engine cannot use there. Write nonsensitive(" +
				strings.Join(identity.Sensitive, ") and nonsensitive(") + ")."
		}
		at := p
		at.Location = s.Location(identity.Range)
		at.Detail = strings.TrimSpace(p.Detail + "\nThe identity in the import block for " + identity.To + " " + help + " Plans will then show the value.")
		placed = append(placed, at)
	}
	return placed
}
