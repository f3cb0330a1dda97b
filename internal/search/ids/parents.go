package ids

import (
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// inheritAbsence concludes that an object is absent if one that it must point at is.
// A subnet of a new network, for example, cannot be looked for, and need not be.
func (s *Search) inheritAbsence() {
	for changed := true; changed; {
		changed = false
		outcomes := map[string][]result.DiscoveryOutcome{}
		for addr, e := range s.entries {
			outcomes[address.Config(addr)] = append(outcomes[address.Config(addr)], e.row.Outcome)
		}
		for _, e := range s.open() {
			if reason := s.absentParent(e, outcomes); reason != "" {
				e.conclude(result.Absent, reason)
				changed = true
			}
		}
	}
}

// absentParent gives the reason why an instance is absent, or "". outcomes has those of each block's instances.
func (s *Search) absentParent(e *entry, outcomes map[string][]result.DiscoveryOutcome) string {
	r := e.resource
	if r == nil || e.row.Outcome != result.NotSearchable || e.row.Candidates != nil || e.findings.exist() {
		return ""
	}
	arguments := r.parentArguments()
	if e.listed && e.findings != nil {
		// No listed object can hold the ID of one that does not exist.
		unknown := slices.DeleteFunc(r.unknownArguments(), func(name string) bool { return !isReference(name, attribute(r.config, name)) })
		arguments = append(arguments, unknown...)
	}
	for _, name := range arguments {
		blocks := s.sources.FromArgument(r.address, name)
		var upstream []result.DiscoveryOutcome
		for _, block := range blocks {
			upstream = append(upstream, outcomes[block]...)
			if _, local := address.Split(block); strings.HasPrefix(local, "data.") || strings.HasPrefix(local, "ephemeral.") {
				// A data source may be unknown only because its read is put off.
				upstream = append(upstream, result.NotSearchable)
			}
		}
		// An unknown value cannot come from an instance that was found, but a known one can.
		if !attribute(r.config, name).IsKnown() {
			upstream = slices.DeleteFunc(upstream, func(o result.DiscoveryOutcome) bool { return o == result.Found })
		}
		if len(upstream) > 0 && !slices.ContainsFunc(upstream, func(o result.DiscoveryOutcome) bool { return o != result.Absent }) {
			return "its " + name + " comes from " + strings.Join(blocks, " or ") + ", which is absent"
		}
	}
	return ""
}

// exist reports whether an object was seen that is the resource's, whatever its parents are.
func (f *findings) exist() bool {
	return f != nil && slices.ContainsFunc(f.candidates, func(c *candidate) bool { return c.unique || c.fit >= drifted })
}
