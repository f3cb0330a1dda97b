package traffic

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

const (
	// minInsideWord is the length from which a secret is looked for inside words.
	minInsideWord = secret.MinCredential
	// maxFieldName is the length up to which a secret, such as "password", may by
	// chance be the name of a field.
	maxFieldName = 12
	// maxSpelling is more bytes than one character takes, however it is escaped or indented.
	maxSpelling = 128
)

// rule replaces one text, however it is escaped.
type rule struct {
	text, with string
	pattern    *regexp.Regexp
	// reach is the most bytes that a spelling of text can take.
	reach int
}

// ruleSet applies many rules in time that does not grow with their number. No escape changes
// a run of letters and digits, so a rule is tried only near one such run of its text, its anchor.
type ruleSet struct {
	rules []rule
	// byAnchor holds indexes into rules. A text with no letter or digit has the anchor "".
	byAnchor map[string][]int
	anchors  *secret.Index
}

var plainRun = regexp.MustCompile(`[A-Za-z0-9]+`)

func newRule(text, with string) (r rule, err error) {
	var pattern strings.Builder
	for _, c := range text {
		pattern.WriteString(spellings(c))
	}
	r = rule{text: text, with: with, reach: len(text) + maxSpelling*len(plainRun.ReplaceAllString(text, ""))}
	if r.pattern, err = regexp.Compile(pattern.String()); err != nil {
		// The error would quote the secret.
		return r, errors.New("a sensitive value is too long to search for")
	}
	return r, nil
}

func newRuleSet(replacements map[string]string) (*ruleSet, error) {
	set := &ruleSet{}
	for text, with := range replacements {
		r, err := newRule(text, with)
		if err != nil {
			return nil, err
		}
		set.rules = append(set.rules, r)
	}
	slices.SortFunc(set.rules, func(a, b rule) int { return cmp.Or(len(b.text)-len(a.text), strings.Compare(a.text, b.text)) })
	set.index()
	return set, nil
}

// index gives each rule the run that the fewest others share, and of those the longest.
func (set *ruleSet) index() {
	runs, shared := make([][]string, len(set.rules)), map[string]int{}
	for i, r := range set.rules {
		runs[i] = plainRun.FindAllString(r.text, -1)
		for _, run := range runs[i] {
			shared[run]++
		}
	}
	set.byAnchor = map[string][]int{}
	for i := range set.rules {
		var anchor string
		if len(runs[i]) > 0 {
			anchor = slices.MinFunc(runs[i], func(a, b string) int { return cmp.Or(shared[a]-shared[b], len(b)-len(a)) })
		}
		set.byAnchor[anchor] = append(set.byAnchor[anchor], i)
	}
	set.anchors = secret.NewIndex(slices.Collect(maps.Keys(set.byAnchor)))
}

// find visits the edits of all the rules, those of longer texts first.
func (set *ruleSet) find(data []byte, visit func(edit)) {
	windows := map[int][][2]int{}
	for _, i := range set.byAnchor[""] {
		windows[i] = [][2]int{{0, len(data)}}
	}
	for at, anchor := range set.anchors.Find(string(data)) {
		for _, i := range set.byAnchor[anchor] {
			start, end := max(0, at-set.rules[i].reach), min(len(data), at+set.rules[i].reach)
			if last := len(windows[i]) - 1; last >= 0 && start <= windows[i][last][1] {
				windows[i][last][1] = end
			} else {
				windows[i] = append(windows[i], [2]int{start, end})
			}
		}
	}
	for _, i := range slices.Sorted(maps.Keys(windows)) {
		for _, window := range windows[i] {
			set.rules[i].find(data, window, visit)
		}
	}
}

// find visits the rule's edits between two offsets.
func (r rule) find(data []byte, window [2]int, visit func(edit)) {
	for _, place := range r.pattern.FindAllIndex(data[window[0]:window[1]], -1) {
		if start, end := window[0]+place[0], window[0]+place[1]; r.appliesAt(data, start, end) {
			visit(edit{start, end, r.with})
		}
	}
}

var (
	letters = regexp.MustCompile(`^[A-Za-z_]+$`)
	// escapeBefore matches an escape, whose last letter is not part of a word.
	escapeBefore = regexp.MustCompile(`(%[0-9A-Fa-f]{2}|\\[nrt]|\\u[0-9A-Fa-f]{4})$`)
	nameAfter    = regexp.MustCompile(`^(\\*":|=| += )`)
)

// appliesAt reports whether a match counts. A short text counts only as a whole
// word, and a plain word not where it names a field, or bodies would break.
func (r rule) appliesAt(data []byte, start, end int) bool {
	before, after := data[max(0, start-6):start], data[end:min(len(data), end+40)]
	inWord := len(before) > 0 && isWordByte(before[len(before)-1]) && !escapeBefore.Match(before) || len(after) > 0 && isWordByte(after[0])
	tag := (bytes.HasSuffix(before, []byte("<")) || bytes.HasSuffix(before, []byte("</"))) && bytes.IndexAny(after, "> /") == 0
	namesField := len(r.text) <= maxFieldName && letters.MatchString(r.text) && (tag || nameAfter.Match(after))
	return !namesField && (len(r.text) >= minInsideWord || !inWord)
}
