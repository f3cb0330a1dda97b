package report

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const homePage = "https://github.com/tfroundtrip/tfroundtrip"

// In a SARIF message, braces mark placeholders and brackets can mark links.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)

var baselineStates = map[result.Change]string{result.New: "new", result.Unchanged: "unchanged"}

// renderSARIF leaves fixed findings out: a code scanning service closes an alert
// when its result is missing, and may not read a baselineState of "absent".
func renderSARIF(r *result.Report, opts Options) (string, error) {
	run := sarif.NewRunWithInformationURI(toolName, homePage)
	if r.ToolVersion != "" {
		run.Tool.Driver.WithVersion(r.ToolVersion)
	}
	ruleIndex := map[result.Kind]int{}
	for i := range r.Scenarios {
		s := &r.Scenarios[i]
		name := runName(r, s)
		for _, f := range s.Findings {
			if f.Change == result.Fixed {
				continue
			}
			if _, ok := ruleIndex[f.Kind]; !ok {
				ruleIndex[f.Kind] = len(ruleIndex)
				run.Tool.Driver.AddRule(sarifRule(f.Kind))
			}
			run.Results = append(run.Results, opts.sarifResult(name, s, f).WithRuleIndex(ruleIndex[f.Kind]))
		}
	}
	invocation := sarif.NewInvocation().WithExitCode(r.ExitCode()).WithExecutionSuccessful(r.ExitCode() != result.ExitUnverified)
	for _, p := range opts.notices(r) {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel(p.Level).WithMessage(sarifMessage(join(": ", p.Title, p.Text))))
	}
	run.AddInvocation(invocation)
	log := sarif.NewReport()
	log.AddRun(run)
	return encodeJSON(log)
}

func sarifMessage(text string) *sarif.Message {
	return sarif.NewMessage().WithText(sarifEscapes.Replace(text))
}

func sarifRule(kind result.Kind) *sarif.ReportingDescriptor {
	g := guidanceFor(&result.Finding{Kind: kind})
	text := func(text string) *sarif.MultiformatMessageString {
		return sarif.NewMultiformatMessageString().WithText(text)
	}
	return sarif.NewReportingDescriptor().WithID(string(kind)).
		WithShortDescription(text(g.meaning)).
		WithFullDescription(text(join(" ", g.meaning, g.why))).
		WithHelp(text(join(" ", g.meaning, g.todo))).
		WithHelpURI(homePage + "/blob/main/docs/findings.md#" + url.PathEscape(string(kind)))
}

func (o Options) sarifResult(name string, s *result.Scenario, f result.Finding) *sarif.Result {
	level := sarif.LevelError
	if f.Severity == result.Warning {
		level = sarif.LevelWarning
	}
	c := o.findingView(f)
	res := sarif.NewResult().WithRuleID(string(f.Kind)).WithLevel(level).
		WithMessage(sarifMessage(join("\n", c.Title+around(" of ", name, ""), o.bodyText(c)))).
		AddLocation(sarifLocation(s, f))
	// Two scenarios may hold the same address, and so the same fingerprint.
	identity := sha256.Sum256([]byte(name + "\x00" + f.Fingerprint))
	res.PartialFingerprints = map[string]string{"tfroundtrip/v1": hex.EncodeToString(identity[:16])}
	res.Properties = sarif.NewPropertyBag().Add("scenario", s.Name).Add("engine", s.Engine).Add("fingerprint", f.Fingerprint)
	if state, ok := baselineStates[f.Change]; ok {
		res.WithBaselineState(state)
	}
	if f.Expected != "" {
		res.AddSuppression(sarif.NewSuppression().WithKind("external").WithStatus("accepted").WithJustification(sentence(f.Expected)))
	}
	return res
}

// sarifLocation falls back on the scenario's name, as code scanning refuses a
// result with no file.
func sarifLocation(s *result.Scenario, f result.Finding) *sarif.Location {
	at := result.Location{File: s.Name}
	if f.Location != nil && f.Location.File != "" {
		at = *f.Location
	} else if f.Crash != nil && len(f.Crash.Seen) > 0 {
		at = f.Crash.Seen[0]
	}
	uri := url.URL{Path: path.Clean(at.File)}
	if path.IsAbs(uri.Path) {
		uri.Scheme = "file"
	}
	physical := sarif.NewPhysicalLocation().WithArtifactLocation(sarif.NewArtifactLocation().WithURI(uri.String()))
	if at.Line > 0 {
		physical.WithRegion(sarif.NewRegion().WithStartLine(at.Line))
	}
	location := sarif.NewLocation().WithPhysicalLocation(physical)
	if f.Resource != "" {
		location.AddLogicalLocation(sarif.NewLogicalLocation().WithKind("resource").WithFullyQualifiedName(inert.Line(f.Resource)))
	}
	return location
}
