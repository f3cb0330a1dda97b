package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// conclude writes a targetBlock's advice into its findings.
func (a *Adviser) conclude(t *verify.Tally, p *targetBlock) {
	advice := result.Advice{Found: p.fix != nil, Tried: p.tried(), Incomplete: p.stopped != nil}
	if advice.Incomplete {
		advice.StopReason = p.stopped.Error()
	}
	if p.fix != nil {
		_, advice.DiffRoot = hcledit.Header(p.source.Path)
		var remark string
		advice.Diff, remark = p.source.patch(p.fix.edits, a.Root.Secrets)
		advice.Summary = clauses(p.describeFix(), remark)
		p.downgradeConflicts(t)
	}
	for _, f := range p.findings {
		own := advice
		// With both a drift and a conflict, only the drift gets the full advice.
		told := f.Kind == result.KindExclusive && slices.ContainsFunc(p.findings, func(other *result.Finding) bool {
			return other.Resource == f.Resource && other.Kind != result.KindExclusive
		})
		switch {
		case p.fix != nil && told && f.Severity == result.Warning:
			continue
		case p.fix == nil && told:
			own.Summary = p.describeFailure()
		case p.fix == nil:
			own.Summary = sentences(p.describeFailure(), p.describeApply(f.Resource), p.describeIgnoreChanges())
			if p.skipReason == "" && p.stopped == nil && len(p.search.hits()) == 0 && f.Kind != result.KindExclusive && f.Help == "" {
				f.Help = "Decide whether this change may be applied; if not, see the advice. Try a newer provider release, " +
					"and report it to the provider's maintainers if it is still there."
			}
		}
		f.Advice = &own
	}
}

// downgradeConflicts makes warnings of the block's conflicts, now that a
// configuration is known that plans empty. One with ignore_changes never counts.
func (p *targetBlock) downgradeConflicts(t *verify.Tally) {
	for i := range t.Findings {
		f := &t.Findings[i]
		if Needs(*f) && f.Kind == result.KindExclusive && !p.block.IgnoresChanges && slices.Contains(p.instances, f.Resource) {
			f.Severity = result.Warning
			f.Summary = "the imported state holds attributes that the provider refuses together; the advised edit plans empty all the same"
		}
	}
}

func (p *targetBlock) tried() int {
	switch {
	case p.search == nil:
		return 0
	case p.search.cannotScreen():
		return len(p.search.candidates())
	}
	return max(len(p.search.answers)-1, 0)
}

func (p *targetBlock) describeFix() string {
	var steps []string
	for _, m := range p.fix.edit {
		steps = append(steps, fmt.Sprintf(map[verb]string{
			setArgument: "set %s to the imported value", removeArgument: "remove %s", addBlock: "add the block %s", removeBlock: "remove the block %s",
		}[m.verb], m.path))
	}
	text := list(steps)
	if len(p.instances) > 1 {
		text = clauses(text, fmt.Sprintf("all %d instances of the block then plan empty", len(p.instances)))
	}
	if len(p.fix.frozen) > 0 {
		text = clauses(text, "it was planned with the changes of "+list(p.fix.frozen)+" held back")
	}
	return text
}

func (p *targetBlock) describeFailure() string {
	if p.skipReason != "" {
		return p.skipReason
	}
	var text string
	switch tried := p.tried(); {
	case tried == 0 && p.stopped == nil:
		text = "no edit was tried, as none could bring the block closer to what was imported"
	case tried == 0:
		text = "no edit was tried"
	case tried == 1:
		text = "the one edit tried does not plan empty"
	default:
		text = fmt.Sprintf("none of the %d edits tried plans empty", tried)
	}
	hits := p.search.hits()
	switch {
	case p.stopped != nil && len(hits) > 0:
		text = fmt.Sprintf("none of the %d edits tried was confirmed", p.tried())
	case len(hits) > 0 && hits[0].secret():
		secrets := slices.DeleteFunc(slices.Clone(hits[0]), func(m *move) bool { return !m.secret })
		text = fmt.Sprintf("of the %d edits tried, those that would do need the imported value of %s, which is sensitive and so is not written here",
			p.tried(), secrets[0].path)
	case len(p.instances) > 1:
		text += fmt.Sprintf(" for all %d instances of the block", len(p.instances))
	}
	return text
}

func (p *targetBlock) describeApply(addr string) string {
	i := slices.IndexFunc(p.imports, func(im verify.Imported) bool { return im.Target.Address == addr })
	if i < 0 || p.imports[i].Delta.Action == plan.NoChange {
		return ""
	}
	f := verify.ChangeFinding(p.imports[i].Delta, result.StageImport, addr)
	switch {
	case f.Kind == result.KindReplace && len(f.Paths) == 0:
		return "An apply would destroy and recreate it"
	case f.Kind == result.KindReplace:
		return "An apply would destroy and recreate it, because of " + list(f.Paths)
	}
	return "An apply would change " + list(f.Paths) + " in place"
}

func (p *targetBlock) describeIgnoreChanges() string {
	const hides = "any later change there, in the configuration or behind Terraform's back"
	paths, _ := p.changedPaths()
	switch {
	case p.ignoreEdit != nil:
		return fmt.Sprintf("Adding ignore_changes = [%s] would silence it, and would also hide %s", strings.Join(p.ignoreEdit.ignored, ", "), hides)
	case len(paths) == 0:
		return ""
	case p.ignoreFailed:
		return fmt.Sprintf("Adding ignore_changes = [%s] does not give an empty plan either", strings.Join(paths, ", "))
	}
	return fmt.Sprintf("Adding ignore_changes = [%s] may silence it, which was not planned, and would hide %s", strings.Join(paths, ", "), hides)
}

// changedPaths lists what the imports' plans change of their own accord, exactly
// and as the arguments of the resource that hold it.
func (p *targetBlock) changedPaths() (exact, whole []string) {
	for _, im := range p.imports {
		for _, c := range im.Delta.Changes {
			incidental := c.Unknown || c.OnlyEmptiness && im.Delta.Action == plan.Replace
			if len(c.Path) > 0 && (c.ForcesReplacement || !incidental) {
				exact, whole = append(exact, c.Path.String()), append(whole, diff.Path{c.Path[0]}.String())
			}
		}
	}
	slices.Sort(exact)
	slices.Sort(whole)
	return slices.Compact(exact), slices.Compact(whole)
}

func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func clauses(parts ...string) string   { return joinPresent(parts, "; ") }
func sentences(parts ...string) string { return joinPresent(parts, ". ") }

func joinPresent(parts []string, separator string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
