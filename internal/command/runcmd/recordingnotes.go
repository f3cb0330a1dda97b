package runcmd

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// DescribeRecording adds notes to a finished result: what was recorded, and whether a replay
// gives the same findings. It does nothing on a nil Recording.
func DescribeRecording(ctx context.Context, s *attempt.Shared, r *attempt.Recording, label string, live *result.Scenario) {
	if r == nil {
		return
	}
	if r.Saved == nil {
		live.Notes = append(live.Notes, "Nothing was recorded, since the imports were not planned to the end.")
		return
	}
	saved, dir := r.Saved, filepath.ToSlash(r.Dir)
	note := func(format string, args ...any) { live.Notes = append(live.Notes, fmt.Sprintf(format, args...)) }
	list := func(format string, items []string) {
		if len(items) > 0 {
			note(format, strings.Join(items, ", "))
		}
	}
	note("Recorded in %s; `tfroundtrip run %[1]s` replays it. Its configuration, state and answers hold real data: read the files before you share them.", dir)
	hosts := "Hosts kept: %s."
	if slices.ContainsFunc(saved.Hosts, func(host string) bool { return strings.HasSuffix(host, ".invalid") }) {
		hosts += " A name that ends in .invalid stands for a server on this machine."
	}
	list(hosts, saved.Hosts)
	list("Calls kept: %s.", saved.Calls)
	list("Files kept with the configuration: %s.", saved.Files)
	list("These calls have binary bodies, which you cannot read in the file: %s.", saved.Binary)
	list("No answer could be kept for these calls: %s.", saved.Unrecorded)
	list("The earlier answers to these calls were dropped, because their placeholders may now stand for other values, "+
		"or because it is not known which provider block asked: %s.", saved.Dropped)
	list("These providers could not be recorded, because none of their HTTP calls came through the recorder: %s. "+
		"A provider may use another protocol, ignore the proxy, or read a loopback endpoint from a file. "+
		"Give such an endpoint in its block or in the environment instead, as a URL with its scheme.",
		lo.Filter(saved.Silent, func(source string, _ int) bool { return !providers.For(source).IsOffline() }))
	list("A replay runs these providers only when --provider names them by their whole source: %s.",
		slices.DeleteFunc(slices.Sorted(maps.Keys(saved.Take.Providers)), func(source string) bool {
			return providers.For(source).IsTrusted()
		}))
	if saved.ShortSecrets > 0 {
		note("Some sensitive values (%d) are too short to replace, and are in the files as they are.", saved.ShortSecrets)
	}
	if saved.Others > 0 {
		note("It was saved as %s. The other sets of objects in the folder were not changed.", filepath.Base(saved.Take.Dir))
	}
	note("%s", tryReplay(ctx, s, r, label, s.Settle(*live)))
}

// tryReplay replays a take once, with the programs that recorded it.
func tryReplay(ctx context.Context, s *attempt.Shared, r *attempt.Recording, label string, live result.Scenario) string {
	// The variables are in the take, and the user's may be the secrets.
	own := s.With(func(o *attempt.Settings) { o.Vars, o.VarFiles, o.Providers, o.Keep = nil, nil, nil, false })
	take := *r.Saved.Take
	spec := attempt.Spec{Scenario: &scenario.Scenario{Name: live.Name, Recording: true}, Label: label, Engine: r.Engine, Providers: r.Choices}
	if take.Dir, spec.Err = filepath.Abs(take.Dir); spec.Err == nil {
		take.Dir, spec.Err = filepath.EvalSymlinks(take.Dir)
	}
	recorded := attempt.Recorded{Folder: &archive.Folder{Origin: r.Origin, Takes: []*archive.Take{&take}}}
	if spec.Err == nil {
		_, spec.Err = recorded.Inspect()
	}
	s.Progress.Log(label, "replaying the recording once")
	again := s.Settle(Replay(ctx, own, spec, recorded))
	if again.Status == result.Errored && (live.Status != result.Errored || len(again.Resources) == 0) {
		return "The recording does not replay: " + whyNoReplay(again)
	}
	replayed := func(s result.Scenario, spell func(string) string) (findings []string) {
		for _, f := range s.Findings {
			if f.Stage == result.StageImport || f.Stage == result.StageReplan && take.Baseline == f.Stage {
				findings = append(findings, spell(strings.TrimSpace(fmt.Sprintf("%s %s in %s %s", f.Kind, f.Severity, f.Resource, strings.Join(f.Paths, " ")))))
			}
		}
		return findings
	}
	was, now := replayed(live, r.Saved.Replace), replayed(again, strings.Clone)
	var differences []string
	for _, finding := range lo.Without(was, now...) {
		differences = append(differences, "only live: "+finding)
	}
	for _, finding := range lo.Without(now, was...) {
		differences = append(differences, "only replayed: "+finding)
	}
	if len(differences) > 0 {
		caveat := "A replay gave other findings, as it can when a secret has been replaced (" + strings.Join(differences, "; ") + ")."
		if err := take.SetCaveat(caveat); err != nil {
			return caveat + " That could not be noted in the recording: " + err.Error()
		}
		return caveat
	}
	return "A replay gave the same findings."
}

func whyNoReplay(again result.Scenario) string {
	i := slices.IndexFunc(again.Resources, func(r result.Resource) bool { return r.Status == result.Errored })
	if i < 0 {
		return again.Reason
	}
	return fmt.Sprintf("%s (%s). A sensitive value is replaced wherever it stands, and a provider may refuse the placeholder.", again.Reason, again.Resources[i].Reason)
}
