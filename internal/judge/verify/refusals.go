package verify

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// importBatch judges targets that do not depend on each other.
//
// An import error has no address, and the engine merges equal ones. So the
// failures are the targets missing from the plan, and where it is not clear
// which error is whose, those are imported again in smaller batches.
func (im *Importer) importBatch(ctx context.Context, batch []Target) error {
	trial, err := im.try(ctx, batch)
	if err != nil {
		return err
	}
	var missing []Target
	for _, t := range batch {
		if trial.seen(t) {
			im.accept(trial, t)
		} else {
			missing = append(missing, t)
		}
	}
	im.judgeOutputs(trial)
	missing = im.blameCrashes(trial, missing, len(batch) == 1)

	var unclear []Target
	for _, t := range missing {
		if problems, known := im.problemsOf(trial, t, missing); known {
			im.refuse(trial, t, problems)
		} else {
			unclear = append(unclear, t)
		}
	}
	if len(unclear) < len(batch) && len(unclear) > 0 {
		return im.importBatch(ctx, unclear)
	}
	for _, part := range im.split(unclear) {
		if err := im.importBatch(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// blameCrashes records the crashes of a trial, and returns the missing targets
// that are not their culprits.
func (im *Importer) blameCrashes(trial *trial, missing []Target, alone bool) []Target {
	for i := range trial.Crashes {
		c := &trial.Crashes[i]
		var culprits []string
		for _, t := range missing {
			called := slices.ContainsFunc(c.Calls, func(call crash.Call) bool {
				return call.Role == crash.Culprit && call.ImportID == t.ID && call.TypeName == im.typeOf(t)
			})
			if called || slices.Contains(c.Culprits, t.Address) || alone && len(c.Culprits) == 0 && c.Report.Cause != result.CauseEngine {
				culprits = append(culprits, t.Address)
			}
		}
		if len(culprits) > 0 {
			c.Culprits, c.Report.Candidates = culprits, nil
		}
		missing = slices.DeleteFunc(missing, func(t Target) bool { return slices.Contains(culprits, t.Address) })
	}
	im.Tally.AddCrashes(result.StageImport, trial.Crashes)
	if alone && len(trial.Crashes) > 0 && len(missing) > 0 {
		im.Tally.Block(missing[0].Address, "a crash kept it from being imported")
		return nil
	}
	return missing
}

func (im *Importer) typeOf(t Target) string { return im.Baseline.Resources[t.Address].Type }

// problemsOf finds the errors behind one missing target, if they can be told from the others.
func (im *Importer) problemsOf(trial *trial, t Target, missing []Target) (problems []plan.Problem, known bool) {
	var unaddressed []plan.Problem
	for _, p := range trial.Problems {
		switch {
		case p.Resource == t.Address || p.Resource == address.Config(t.Address):
			problems = append(problems, p)
		case p.Resource == "" && !slices.ContainsFunc(unaddressed, func(u plan.Problem) bool { return u.Text() == p.Text() }):
			unaddressed = append(unaddressed, p)
		}
	}
	sameType := !slices.ContainsFunc(missing, func(other Target) bool { return im.typeOf(other) != im.typeOf(t) })
	switch {
	case len(problems) > 0:
		return problems, true
	case trial.size == 1:
		return trial.Problems, true
	case trial.snapshot == nil || len(trial.Crashes) > 0:
		return nil, false
	case len(missing) == 1 && len(unaddressed) > 0, len(unaddressed) == 1 && sameType:
		return unaddressed, true
	}
	// An error that quotes one ID, and no other, is about that one.
	for _, p := range unaddressed {
		quotes := func(other Target) bool {
			return len(other.ID) > 3 && (strings.Contains(p.Text(), `"`+other.ID+`"`) || strings.Contains(p.Text(), "("+other.ID+")"))
		}
		if quotes(t) && !slices.ContainsFunc(missing, func(other Target) bool { return other.Address != t.Address && quotes(other) }) {
			problems = append(problems, p)
		}
	}
	return problems, len(problems) > 0
}

// split divides targets by type, and those of one type in halves.
func (im *Importer) split(targets []Target) [][]Target {
	var parts [][]Target
	for _, t := range targets {
		i := slices.IndexFunc(parts, func(part []Target) bool { return im.typeOf(part[0]) == im.typeOf(t) })
		if i < 0 {
			i, parts = len(parts), append(parts, nil)
		}
		parts[i] = append(parts[i], t)
	}
	if len(parts) == 1 {
		return [][]Target{targets[:len(targets)/2], targets[len(targets)/2:]}
	}
	return parts
}

// refuse records the verdict on a target that was not imported and planned.
func (im *Importer) refuse(trial *trial, t Target, problems []plan.Problem) {
	var texts []string
	var noImporter, broken, notTried bool
	for _, p := range problems {
		texts = append(texts, p.Text())
		noImporter, broken = noImporter || p.NoImporter, broken || p.BrokenProtocol
		// An error in another resource, or in our import block, is not the provider's refusal.
		notTried = notTried || p.Environment || p.Resource != "" && !address.Covers(p.Resource, t.Address) || trial.snapshot == nil && filepath.Base(p.File) == importsFile
	}
	said := strings.Join(slices.Compact(texts), "\n")
	_, inState := trial.objects[address.Key(t.Address)]
	finding := result.Finding{Severity: result.Error, Stage: result.StageImport, Resource: t.Address, Detail: said}
	status := result.Resource{Address: t.Address, Status: result.Errored, ImportMethod: t.Method}
	switch {
	case len(problems) == 0:
		status.Reason = "the plan left it out, and gave no reason"
	case noImporter:
		status = result.Resource{Address: t.Address, Status: result.Skipped, Reason: im.typeOf(t) + " has no importer"}
		im.Tally.NoImporter = append(im.Tally.NoImporter, t.Address)
	case broken:
		finding.Kind, finding.Summary = result.KindProviderError, brokenProtocol
	case !t.Known && !inState:
		im.refused = append(im.refused, &refusedGuess{Target: t, said: said})
		return
	case notTried:
		status.Reason = "the import could not be tried: " + said
	case inState:
		finding.Kind, finding.Summary = result.KindProviderError, "the provider failed on the state that it had imported"
	default:
		finding.Kind, finding.Summary = result.KindImportFailed, "the provider refused to import it"
	}
	if finding.Kind != "" {
		status.Status = result.Failed
		im.Tally.Add(finding)
		im.Tally.MarkJudged(result.StageImport, t.Address)
	}
	im.Tally.Set(status)
}
