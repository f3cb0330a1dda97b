package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

// openFindings is how many findings of a scenario start unfolded.
const openFindings = 10

// page is what page.html shows.
type page struct {
	Title string
	// Provider and Sections are set for an audit.
	Provider  string
	Sections  []groupSection
	Version   string
	Summary   summary
	Statuses  []statusCount
	Kinds     []string
	Leftovers table
	Cleanup   string
	Destroys  table
	// Noun is "Root" or "Scenario".
	Noun string
	// ByScenario has a row for each of Scenarios, or none when there is only one.
	ByScenario table
	ByType     table
	Coverage   []coverageRow
	Columns    []string
	Tables     []table
	Notes      []string
	Scenarios  []pageScenario
	Stages     []string
	Total      string
	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

type statusCount struct {
	Status result.Status
	Tone   tone
	Count  int
}

type pageScenario struct {
	scenarioView
	Open        bool
	Description string
	Tags        []string
	Counts      string
	Findings    []pageFinding
	Resources   table
	Timings     []table
	Bars        []bar
}

type pageFinding struct {
	findingView
	Kind  string
	Fails bool
	Open  bool
}

// bar is a stage on the timeline, in percent of the whole run.
type bar struct {
	Stage, Time string
	Left, Width string
}

// renderHTML is always verbose, because a page can fold its details away.
func renderHTML(r *result.Report, opts Options) (string, error) {
	tmpl, err := template.New("page").Funcs(template.FuncMap{"phrases": phrases, "expectHint": func() string { return expectHint }}).Parse(pageTemplate)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	if err := tmpl.Execute(&b, newPage(r, opts)); err != nil {
		return "", fmt.Errorf("writing the page: %w", err)
	}
	return b.String(), nil
}

func newPage(r *result.Report, opts Options) page {
	// The policy names the script by its hash, which a browser takes after turning CRLF into LF.
	script := strings.ReplaceAll(pageScript, "\r\n", "\n")
	hash := sha256.Sum256([]byte(script))
	span, verbose := runSpan(r), Options{Verbose: true, requestBodies: opts.requestBodies}
	views := worstFirst(verbose.scenarioViews(r))
	p := page{
		Title:      inert.Line(join(" ", toolName, r.Command, wrapIfSet("of ", auditedProvider(r), ""))),
		Provider:   auditedProvider(r),
		Sections:   verbose.groupSections(r),
		Version:    inert.Line(r.ToolVersion),
		Summary:    summarize(r),
		Leftovers:  verbose.leftoverTable(r),
		Cleanup:    cleanupHint,
		Destroys:   destroyTable(r, views),
		Noun:       capitalized(scenarioNoun(r)),
		ByType:     typeTable(r),
		Coverage:   coverageMap(r),
		Columns:    coverageHeader,
		Tables:     append([]table{verbose.bisectTable(r)}, engineTables(r)...),
		Notes:      inertAll(r.Notes),
		Total:      duration(span),
		Style:      template.CSS(pageStyle),
		Script:     template.JS(script),
		ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	if styleOf(r).byType {
		// Its scenarios are types, so the map of coverage is its overview.
		p.ByType = table{}
		views = Options{}.withoutQuietTypes(r, views)
	} else if len(views) > 1 {
		p.ByScenario = scenarioTable(r, views)
	}
	counts := totalsOf(r.Scenarios...).scenarios
	for _, status := range []result.Status{result.Errored, result.Failed, result.Skipped, result.Passed} {
		if counts[status] > 0 {
			p.Statuses = append(p.Statuses, statusCount{status, statusTone(status), counts[status]})
		}
	}
	kinds, stages := map[string]bool{}, map[string]bool{}
	for _, v := range views {
		s := newPageScenario(r, v, span)
		for _, c := range s.Findings {
			kinds[c.Kind] = true
		}
		for _, b := range s.Bars {
			stages[b.Stage] = true
		}
		p.Scenarios = append(p.Scenarios, s)
	}
	p.Kinds, p.Stages = slices.Sorted(maps.Keys(kinds)), slices.Sorted(maps.Keys(stages))
	order := func(stage string) int { return slices.Index(result.Stages(), result.Stage(stage)) }
	slices.SortStableFunc(p.Stages, func(a, b string) int { return order(a) - order(b) })
	return p
}

func newPageScenario(r *result.Report, v scenarioView, span int64) pageScenario {
	s, v := v.Scenario, v.withoutUnmanaged()
	p := pageScenario{
		scenarioView: v,
		Open:         v.Tone == bad || v.harm <= harmUnknown,
		Description:  sentence(s.Description),
		Tags:         inertAll(s.Tags),
		Counts:       totalsOf(*s).findings(),
		Resources:    resourceTable(s),
		Timings:      scenarioTimings(s),
	}
	for i, c := range v.Full {
		p.Findings = append(p.Findings, pageFinding{
			findingView: c, Kind: inert.Line(string(c.Finding.Kind)),
			Fails: r.Fails(c.Finding), Open: shownInFull(r, c.Finding) && i < openFindings,
		})
	}
	if s.Timings == nil {
		return p
	}
	percent := func(ms int64) string { return fmt.Sprintf("%.3f", 100*float64(max(ms, 0))/float64(span)) }
	for _, stage := range s.Timings.Stages {
		p.Bars = append(p.Bars, bar{
			Stage: inert.Line(stage.Name), Time: duration(stage.DurationMS),
			Left: percent(s.StartMS + stage.StartMS), Width: percent(stage.DurationMS),
		})
	}
	return p
}

// phrase is a stretch of a sentence, either words or a command in backticks.
type phrase struct {
	Text string
	Code bool
}

func phrases(text string) []phrase {
	parts := strings.Split(text, "`")
	if len(parts)%2 == 0 || strings.Contains(text, "``") {
		return []phrase{{Text: text}}
	}
	return lo.Map(parts, func(part string, i int) phrase { return phrase{part, i%2 == 1} })
}

// runSpan is the length of the timeline in milliseconds, at least one.
func runSpan(r *result.Report) int64 {
	span := max(r.DurationMS, 1)
	for _, s := range r.Scenarios {
		if s.Timings != nil {
			for _, stage := range s.Timings.Stages {
				span = max(span, s.StartMS+stage.StartMS+stage.DurationMS)
			}
		}
	}
	return span
}
