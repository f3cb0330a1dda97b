package importid

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

const (
	separators  = "/:@,|#;"
	placeholder = `<[\w -]+>|\$?\{\{? ?[\w.-]+ ?\}\}?|\[[\w -]+\]`
	// maxText bounds what is read of one text.
	maxText = 16 << 10
)

var (
	// part is a placeholder, a word or a separator, and shape is a run of them.
	part  = regexp.MustCompile(placeholder + `|[\w-]+|[.` + separators + `]`)
	shape = regexp.MustCompile(`(?:` + part.String() + `)+`)
	// sample finds the ID in an import command or an import block.
	sample    = regexp.MustCompile(`(?m)(?:(?:terraform|tofu) import +(?:-\S+ +)*\S+ +|^\s*id += *)["']?([^"'\n]+)`)
	constant  = regexp.MustCompile(`^[\w./-]+$`)
	codeWord  = regexp.MustCompile("`(\\w+)`")
	camelHump = regexp.MustCompile(`([a-z])([A-Z])`)
	filler    = regexp.MustCompile(`^(my|your|the|example|sample|test|var|self)_|_(example|here)$`)
)

// FromText gives the forms that a page or an error spells out, as "<kind>/<name>" or "KIND/NAME" does.
func (t Type) FromText(text string) (forms []Form) {
	for _, found := range shape.FindAllString(text[:min(len(text), maxText)], -1) {
		found = strings.Trim(found, ".,:;")
		form, literals := t.parse(found)
		if isPlaceholder(found) || literals == 0 && strings.ContainsAny(found, separators) {
			forms = append(forms, form)
		}
	}
	return lo.Uniq(lo.Compact(forms))
}

// FromDocs gives the forms in the Import section of a type's page, or in its import script.
// example maps the values that the page's example sets to their arguments.
func (t Type) FromDocs(text string, example map[string]string) []Form {
	text = text[:min(len(text), maxText)]
	named := lo.Uniq(lo.FilterMap(codeWord.FindAllStringSubmatch(text, -1), func(match []string, _ int) (string, bool) {
		return match[1], t.usable(match[1])
	}))
	forms := t.FromText(text)
	for _, match := range sample.FindAllStringSubmatch(text, -1) {
		id := strings.TrimSpace(match[1])
		// A sentence such as "using `user` and `policy`" names the parts, and the sample has the separator.
		if at := strings.IndexAny(id, separators); at >= 0 && len(named) > 1 {
			forms = append(forms, formOf(id[at:at+1], named...))
		} else if len(named) > 0 {
			forms = append(forms, formOf("", named[0]))
		}
		if !t.hasRequired() && constant.MatchString(id) {
			// A setting of a whole server may always have the same ID.
			forms = append(forms, Form(id))
		}
		for _, spelling := range []string{withPlaceholders(id, example), id} {
			form, _ := t.parse(spelling)
			forms = append(forms, form)
		}
	}
	return lo.Uniq(lo.Compact(forms))
}

// withPlaceholders puts the names of arguments where an ID has their values.
func withPlaceholders(id string, example map[string]string) string {
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, value := range slices.SortedFunc(maps.Keys(example), longestFirst) {
		before, after, found := strings.Cut(id, value)
		starts := before == "" || strings.Contains(separators, before[len(before)-1:])
		if found && starts && (after == "" || strings.Contains(separators, after[:1])) {
			id = before + "<" + example[value] + ">" + after
		}
	}
	return id
}

// parse makes a form of the parts of an ID. A word stays, and is counted, if it names no attribute or stands beside
// placeholders, as "role" does in "<mount>/role/<name>". The form is empty if a placeholder names none, or if no part does.
func (t Type) parse(id string) (form Form, literals int) {
	for _, p := range part.FindAllString(id, -1) {
		switch name := t.attributeFor(p); {
		case name != "" && isPlaceholder(p) == isPlaceholder(id):
			form += formOf("", name)
		case isPlaceholder(p):
			return "", 0
		default:
			form += Form(p)
			if strings.Trim(p, separators+".") != "" {
				literals++
			}
		}
	}
	if len(form.Attributes()) == 0 {
		return "", 0
	}
	return form, literals
}

// isPlaceholder reports whether a text is one, or has one.
func isPlaceholder(text string) bool { return strings.ContainsAny(text, "<{[") }

// attributeFor gives the attribute that a word such as "my-namespace" or "<JobID>" stands for, or "".
func (t Type) attributeFor(word string) string {
	word = strings.ToLower(camelHump.ReplaceAllString(strings.Trim(word, "$<>{}[] "), "${1}_$2"))
	word = filler.ReplaceAllString(strings.NewReplacer("-", "_", " ", "_", ".", "_").Replace(word), "")
	stem := strings.TrimSuffix(strings.TrimSuffix(word, "_name"), "_id")
	names := []string{word, word + "_name", word + "_id", stem}
	// The type's own noun is not in the names of its attributes.
	for _, own := range []string{"name", "path", "id"} {
		if strings.HasSuffix(t.Name, "_"+strings.TrimSuffix(strings.TrimSuffix(word, own), "_")) {
			names = append(names, own)
		}
	}
	for _, name := range t.attributes() {
		if strings.HasSuffix(name, "_"+word) || strings.ReplaceAll(name, "_", "") == word {
			names = append(names, name)
		}
	}
	name, _ := lo.Find(names, t.usable)
	return name
}
