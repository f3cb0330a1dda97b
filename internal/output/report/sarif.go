package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const homePage = "https://github.com/tfroundtrip/tfroundtrip"

// In a SARIF message, braces mark placeholders and brackets can mark links.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)

var baselineStates = map[result.Change]string{result.New: "new", result.Unchanged: "unchanged"}

// maxSARIFResults is the most that GitHub accepts in one run.
const maxSARIFResults = 25000

// topicGuidance describes the rules of the results that are not findings.
var topicGuidance = map[topic]guidance{
	topicNotVerified: {
		"Something could not be verified, or was left behind.",
		"It may have findings that are not shown, and its earlier alerts may have been closed for that reason alone.",
		"Read the message, remove the cause, and run tfroundtrip again.",
	},
	topicOtherChanges: {
		"The plan has changes that no import causes.",
		"Applying the import applies them too.",
		"Read them as you would in any plan, or move them to another pull request.",
	},
}

// sarifRun adds a rule when its first result is added.
type sarifRun struct {
	*sarif.Run
	ruleIndex map[string]int
	leftOut   int
}

func (run *sarifRun) add(ruleID string, g guidance, res *sarif.Result) {
	if len(run.Results) == maxSARIFResults {
		run.leftOut++
		return
	}
	if _, ok := run.ruleIndex[ruleID]; !ok {
		run.ruleIndex[ruleID] = len(run.ruleIndex)
		run.Tool.Driver.AddRule(sarifRule(ruleID, g))
	}
	run.AddResult(res.WithRuleID(ruleID).WithRuleIndex(run.ruleIndex[ruleID]))
}

// renderSARIF writes for GitHub's code scanning, which opens an alert for every
// result: it reads neither suppressions nor a baselineState of "absent". So
// expected and fixed findings are left out.
func renderSARIF(r *result.Report, opts Options) (string, error) {
	run := &sarifRun{Run: sarif.NewRunWithInformationURI(toolName, homePage).WithColumnKind("unicodeCodePoints"), ruleIndex: map[string]int{}}
	if r.ToolVersion != "" {
		run.Tool.Driver.WithVersion(r.ToolVersion)
	}
	// GitHub rejects the whole upload of an unsuccessful execution, so one broken
	// root would hide the findings of all others. It becomes a result instead.
	invocation := sarif.NewInvocation().WithExitCode(r.ExitCode()).WithExecutionSuccessful(!r.Interrupted)
	notify := func(l level, text string) {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel(string(l)).WithMessage(sarifMessage(text)))
	}
	views := worstFirst(opts.scenarioViews(r))
	for _, n := range notices(r, views) {
		text := join(": ", n.Title, n.Text)
		notify(n.Level, text)
		if g, ok := topicGuidance[n.Topic]; ok && n.Level != levelNote {
			res := sarif.NewResult().WithLevel(string(n.Level)).WithMessage(sarifMessage(text)).AddLocation(sarifLocation(n.Scenario, result.Finding{}))
			run.add(string(n.Topic), g, withFingerprint(res, n.Title, string(n.Topic)))
		}
	}
	for _, g := range opts.groupViews(r) {
		if f := g.Finding; f.Change != result.Fixed && f.Expected == "" {
			run.add(g.Name, guidance{meaning: g.Title + ".", todo: g.Todo}, opts.sarifGroup(r, g))
		}
	}
	for _, v := range views {
		for _, f := range orderFindings(r, v.Scenario.Findings) {
			if f.Change != result.Fixed && f.Expected == "" && !isGrouped(r, &f) {
				run.add(string(f.Kind), guidanceFor(&result.Finding{Kind: f.Kind}), opts.sarifResult(r, v, f))
			}
		}
	}
	if run.leftOut > 0 {
		notify(levelWarning, "Left out to fit an upload: "+count(run.leftOut, "result")+".")
	}
	run.AddInvocation(invocation)
	log := sarif.NewReport()
	log.AddRun(run.Run)
	return encodeJSON(log)
}

func sarifMessage(text string) *sarif.Message {
	return sarif.NewMessage().WithText(sarifEscapes.Replace(text))
}

func sarifRule(id string, g guidance) *sarif.ReportingDescriptor {
	text := func(text string) *sarif.MultiformatMessageString {
		return sarif.NewMultiformatMessageString().WithText(text)
	}
	manual := "findings.md#" + url.PathEscape(id)
	if _, ok := topicGuidance[topic(id)]; ok {
		manual = "reports.md#sarif"
	} else if !slices.Contains(result.Kinds(), result.Kind(id)) && g != unknownKind {
		manual = "audit.md#groups"
	}
	return sarif.NewReportingDescriptor().WithID(id).
		WithShortDescription(text(g.meaning)).
		WithFullDescription(text(join(" ", g.meaning, g.why))).
		WithHelp(text(join(" ", g.meaning, g.todo))).
		WithHelpURI(homePage + "/blob/main/docs/" + manual)
}

func sarifLevel(r *result.Report, f *result.Finding) string {
	if f.Severity == result.Warning && !r.Fails(f) {
		return string(levelWarning)
	}
	return string(levelError)
}

// sarifGroup is one result at the line of a group's example. The lines of all its findings are related locations.
func (o Options) sarifGroup(r *result.Report, g groupView) *sarif.Result {
	res := sarif.NewResult().WithLevel(sarifLevel(r, g.Finding)).WithMessage(sarifMessage(g.Title + ".\n" + o.groupText(g)))
	for i, m := range g.members {
		res.AddRelatedLocation(sarifLocation(m.scenario, m.Finding).WithID(i + 1))
		if len(res.Locations) == 0 && m.Fingerprint == g.Finding.Fingerprint {
			res.AddLocation(sarifLocation(m.scenario, m.Finding))
		}
	}
	res.Properties = sarif.NewPropertyBag().Add("group", g.Name).Add("types", typesOf(g.members))
	if state, ok := baselineStates[g.Finding.Change]; ok {
		res.WithBaselineState(state)
	}
	return withFingerprint(res, g.Label, g.Name)
}

func (o Options) sarifResult(r *result.Report, v scenarioView, f result.Finding) *sarif.Result {
	c := o.findingView(f)
	// GitHub takes the first sentence for the alert's title.
	title := c.Title + wrapIfSet(" of ", v.RunName, "") + "."
	res := sarif.NewResult().WithLevel(sarifLevel(r, &f)).WithMessage(sarifMessage(title + "\n" + o.bodyText(c))).AddLocation(sarifLocation(v.Scenario, f))
	res.Properties = sarif.NewPropertyBag().Add("scenario", v.Scenario.Name).Add("engine", v.Scenario.Engine).Add("fingerprint", f.Fingerprint)
	if f.Effect != nil {
		res.Properties.Add("effect", effectName(f))
	}
	if state, ok := baselineStates[f.Change]; ok {
		res.WithBaselineState(state)
	}
	if hasEdit(f.Advice) && len(f.Advice.Edits) > 0 {
		res.Fixes = []*sarif.Fix{sarifFix(c.Advice, f.Advice.Edits)}
	}
	return withFingerprint(res, v.RunName, f.Fingerprint)
}

// withFingerprint includes the scenario, because two may hold the same address.
// GitHub reads only primaryLocationLineHash. If it were left to hash the line, the
// findings of a block's instances would be one alert.
func withFingerprint(res *sarif.Result, scenario, fingerprint string) *sarif.Result {
	sum := sha256.Sum256([]byte(scenario + "\x00" + fingerprint))
	hash := hex.EncodeToString(sum[:16])
	res.PartialFingerprints = map[string]string{"tfroundtrip/v1": hash, "primaryLocationLineHash": hash[:16] + ":1"}
	return res
}

// sarifFix describes the edits with their class and cautions, for whoever is about to accept them.
func sarifFix(advice adviceView, edits []result.Edit) *sarif.Fix {
	var description []string
	for _, f := range advice.Facts {
		description = append(description, f.String())
	}
	fix := sarif.NewFix().WithDescription(sarifMessage(strings.Join(description, "\n")))
	for _, inFile := range lo.PartitionBy(edits, func(e result.Edit) string { return e.File }) {
		change := sarif.NewArtifactChange().WithArtifactLocation(sarifFile(inFile[0].File))
		for _, e := range inFile {
			start, end := e.Range.Start, e.Range.End
			region := sarif.NewRegion().WithStartLine(start.Line).WithStartColumn(start.Column).WithEndLine(end.Line).WithEndColumn(end.Column)
			change.AddReplacement(sarif.NewReplacement().WithDeletedRegion(region).WithInsertedContent(sarif.NewArtifactContent().WithText(e.NewText)))
		}
		fix.AddArtifactChange(change)
	}
	return fix
}

func sarifFile(file string) *sarif.ArtifactLocation {
	uri := url.URL{Path: path.Clean(file)}
	if path.IsAbs(uri.Path) {
		uri.Scheme = "file"
	}
	return sarif.NewArtifactLocation().WithURI(uri.String())
}

// sarifLocation falls back on the scenario's folder and on line 1, because GitHub
// requires a file and a line. The scenario may be nil.
func sarifLocation(s *result.Scenario, f result.Finding) *sarif.Location {
	var at result.Location
	switch {
	case sourceOf(&f) != nil && sourceOf(&f).File != "":
		at = *sourceOf(&f)
	case f.Crash != nil && len(f.Crash.Seen) > 0:
		at = f.Crash.Seen[0]
	case s != nil:
		at.File = cmp.Or(s.Path, s.Name)
	}
	line := max(at.Line, 1)
	region := sarif.NewRegion().WithStartLine(line).WithStartColumn(1).WithEndLine(line)
	location := sarif.NewLocation().WithPhysicalLocation(sarif.NewPhysicalLocation().WithArtifactLocation(sarifFile(at.File)).WithRegion(region))
	if f.Resource != "" {
		location.AddLogicalLocation(sarif.NewLogicalLocation().WithKind("resource").WithFullyQualifiedName(inert.Line(f.Resource)))
	}
	return location
}
