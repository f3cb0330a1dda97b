package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// findingView is what every format says about a finding, or about equal findings
// on several instances of one resource. Its own strings are escaped by package inert.
type findingView struct {
	Finding *result.Finding
	// Label is, for example, "error", "new error" or "fixed".
	Label string
	Tone  tone
	// Title is, for example, "drift in aws_vpc.main".
	Title string
	// Where gives the source line and the stage.
	Where   string
	Summary string
	Changes []row
	Detail  []row
	Facts   []fact
	// Requests are the bodies of the calls that a rehearsal stopped.
	Requests []row
	Stack    []row
	Why      string
	Todo     string
	Example  []row
	Advice   adviceView
	// Brief is what follows the title when the finding gets one line only.
	Brief string
}

// fact is a text with a label, such as "Provider: hashicorp/aws".
type fact struct {
	Label, Text string
}

func (f fact) String() string { return f.Label + ": " + f.Text }

// addFact leaves out a fact with no text.
func addFact(facts []fact, label, text string) []fact {
	if text == "" {
		return facts
	}
	return append(facts, fact{label, sentence(text)})
}

var (
	// missingFullStop matches a line with no full stop that another sentence follows.
	missingFullStop = regexp.MustCompile(`(\w)\n(\p{Lu})`)
	indentedLine    = regexp.MustCompile(`(?m)^[ \t]`)
)

// findingViews has one view for equal findings on the instances of one resource.
// When verbose, their values and messages must be equal too.
func (o Options) findingViews(findings []result.Finding) []findingView {
	var views []findingView
	for _, group := range lo.PartitionBy(findings, o.groupKey) {
		views = append(views, o.findingView(group...))
	}
	return views
}

func (o Options) groupKey(f result.Finding) string {
	key := fmt.Sprintf("%q %q %q", []string{
		address.AnyInstance(f.Resource), string(f.Kind), string(f.Severity), string(f.Stage),
		string(f.Change), f.Action, f.Expected, effectName(f), string(f.Origin),
	}, f.Paths, address.AnyInstance(strings.Join(f.Cause, " ")))
	if f.Advice != nil {
		key += fmt.Sprint(f.Advice.Found, f.Advice.Class)
	}
	if f.Crash != nil || f.Resource == "" || f.Kind == result.KindStaleRule {
		key += f.Fingerprint + fileAndLine(f.Location) + f.Summary
	}
	// The help of a duplicate can hold blocks to copy, which differ between instances.
	if f.Kind == result.KindDuplicate && indentedLine.MatchString(f.Help) {
		key += f.Help
	}
	if o.Verbose {
		key += evidence(f)
	}
	return key
}

// evidence joins the values and messages of a finding, without its address, so
// that those of two instances can be compared.
func evidence(f result.Finding) string {
	text := fmt.Sprintf("%v %q %q %v", f.Attributes, []string{f.Summary, f.Detail, f.Help}, f.Cause, f.Effect)
	if f.Advice != nil {
		text += f.Advice.Summary + f.Advice.Diff
	}
	if f.Resource == "" {
		return text
	}
	return strings.ReplaceAll(text, f.Resource, "")
}

func (o Options) findingView(group ...result.Finding) findingView {
	// Among numbered instances, the shorter address is the earlier.
	slices.SortStableFunc(group, func(a, b result.Finding) int { return cmp.Compare(len(a.Resource), len(b.Resource)) })
	f := &group[0]
	g := guidanceFor(f)
	c := findingView{
		Finding: f,
		Title:   inert.Line(string(f.Kind) + wrapIfSet(" in ", f.Resource, "")),
		Where:   inert.Line(join(", ", fileAndLine(f.Location), wrapIfSet("", string(f.Stage), " stage"), wrapIfSet("origin: ", string(f.Origin), ""))),
		Summary: o.clip(sentence(cmp.Or(f.Summary, g.meaning)), shortMessage),
		Changes: o.attributeRows(f),
		Detail:  o.message(f.Detail),
		Why:     g.why,
		Todo:    sentence(missingFullStop.ReplaceAllString(cmp.Or(f.Help, g.todo), "$1. $2")),
		Brief:   o.brief(f),
	}
	// Help with an indented line holds something to copy, whose lines must stay.
	if first, rest, _ := strings.Cut(f.Help, "\n"); indentedLine.MatchString(rest) {
		c.Todo, c.Example = sentence(first), o.message(rest)
	}
	c.Label, c.Tone = findingLabel(f)
	if len(group) > 1 {
		o.addInstances(&c, group)
	}
	// The paths of a duplicate are its other addresses, which addPlanFacts shows.
	if len(f.Attributes) == 0 && f.Kind != result.KindDuplicate {
		label := "Attributes"
		if f.Kind == result.KindExclusive {
			label = "Refused together"
		}
		c.Facts = addFact(c.Facts, label, o.list(f.Paths))
	}
	o.addPlanFacts(&c, f)
	if f.Crash != nil {
		o.addCrash(&c, f.Crash)
	}
	c.Facts = addFact(c.Facts, "Expected", f.Expected)
	if f.Advice != nil {
		c.Advice = o.adviceView(f.Advice)
	}
	if f.Help == "" && len(c.Advice.Diff) > 0 {
		c.Todo = "Review the edit that is advised below."
	}
	if f.Change == result.Fixed && f.Kind != result.KindStaleRule {
		c.Why, c.Todo, c.Example, c.Advice = "", "", nil, adviceView{}
	}
	return c
}

func (o Options) brief(f *result.Finding) string {
	what := o.list(f.Paths)
	// The paths of these kinds do not tell what happened.
	if what == "" || slices.Contains([]result.Kind{result.KindSchemaChange, result.KindStaleRule, result.KindKnockOn}, f.Kind) {
		what = o.clip(sentence(cmp.Or(f.Summary, what, guidanceFor(f).meaning)), shortLine)
	}
	return sentence(what + inParentheses(effectName(*f)) + inParentheses(f.Expected))
}

func findingLabel(f *result.Finding) (string, tone) {
	severity := inert.Line(string(f.Severity))
	switch {
	case f.Change == result.Fixed:
		return "fixed", good
	case f.Expected != "":
		return "expected", quiet
	case f.Change == result.Unchanged:
		return "unchanged " + severity, quiet
	case f.Change == result.New:
		severity = "new " + severity
	}
	if f.Severity == result.Warning {
		return severity, caution
	}
	return severity, bad
}

func (o Options) addInstances(c *findingView, group []result.Finding) {
	first := group[0]
	shown, differ := evidence(first), false
	var addresses []string
	for _, f := range group {
		addresses = append(addresses, f.Resource)
		differ = differ || evidence(f) != shown
	}
	c.Title += " and " + count(len(group)-1, "more instance")
	c.Facts = addFact(c.Facts, "Instances", o.list(addresses))
	if differ {
		c.Facts = addFact(c.Facts, "Shown", "the values of "+first.Resource+"; --verbose shows those of the others")
	}
}

func (o Options) addCrash(c *findingView, crash *result.Crash) {
	frame := fileAndLine(&result.Location{File: crash.File, Line: crash.Line})
	var seen []string
	for _, l := range crash.Seen {
		seen = append(seen, fileAndLine(&l))
	}
	if crash.Cause == result.CausePanic && crash.Provider != "" && crash.Function != "" && c.Finding.Mutation == nil {
		// The stored summary only repeats the fields that are listed below.
		c.Summary = "The provider panicked."
	}
	process := "Provider"
	if crash.Cause == result.CauseEngine {
		process = "Engine"
	}
	c.Facts = addFact(c.Facts, process, join(" ", crash.Provider, crash.Version))
	c.Facts = addFact(c.Facts, "Message", o.clip(sentence(crash.Message), shortMessage))
	c.Facts = addFact(c.Facts, "Function", crash.Function)
	c.Facts = addFact(c.Facts, "Source", frame)
	c.Facts = addFact(c.Facts, "Call", crash.Call)
	c.Facts = addFact(c.Facts, "Candidates", wrapIfSet("", o.list(crash.Candidates), " (in progress; which of them caused it is not known)"))
	c.Facts = addFact(c.Facts, "Bystanders", wrapIfSet("", o.list(crash.Bystanders), " (failed only because the process died)"))
	c.Facts = addFact(c.Facts, "Seen in", o.list(seen))
	c.Stack = plainRows(crash.Stack)
}

// addPlanFacts says what the plan would do, what brings that about, and what a rehearsal of it saw.
func (o Options) addPlanFacts(c *findingView, f *result.Finding) {
	// The summary of a duplicate or a knock-on names the action, and one other address.
	summarized := f.Summary != ""
	switch f.Kind {
	case result.KindDuplicate:
		if !summarized || len(f.Cause) > 1 {
			c.Facts = addFact(c.Facts, "Also at", o.list(f.Cause))
		}
		if !summarized && f.Action != "no-op" {
			c.Facts = addFact(c.Facts, "Planned action there", actionName(f.Action))
		}
	case result.KindKnockOn:
		if !summarized {
			c.Facts = addFact(c.Facts, "Planned action", actionName(f.Action))
		}
		c.Facts = addFact(c.Facts, "Caused by", o.list(f.Cause))
	default:
		if f.Action != "output" && f.Action != "update" {
			c.Facts = addFact(c.Facts, "Planned action", actionName(f.Action))
		}
		c.Facts = addFact(c.Facts, "Caused by", o.list(f.Cause))
	}
	if f.Effect != nil {
		c.Facts = addFact(c.Facts, "Effect", o.effectText(f.Effect))
		if o.requestBodies {
			c.Requests = requestRows(f.Effect)
		}
	}
}
