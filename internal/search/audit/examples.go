package audit

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/checkout"
)

// Example is configuration that somebody else wrote. Nothing of it runs as it is.
type Example struct {
	// Texts are the files of a folder, or one block of code on a page.
	Texts []string
	// Page is the name of the file or folder that it is from, with no extension.
	Page string
	// Variables win over the defaults in the texts.
	Variables map[string]cty.Value
}

// Examples is what a provider's checkout has to say about its types.
type Examples struct {
	All []Example
	// descriptions holds what pages say of arguments, by page and by name.
	descriptions map[string]map[string]string
}

// Suffix is a value for variables that make names unique.
const Suffix = nameMark

var (
	codeBlock = regexp.MustCompile("(?ms)^[ \t]*```(?:hcl|terraform|tf)?[ \t]*\n(.*?)^[ \t]*```")
	anyFence  = regexp.MustCompile("(?ms)^[ \t]*```[^\n]*\n.*?^[ \t]*```")
	listItem  = regexp.MustCompile("(?m)^[ \t]*[*-] +\\**`([a-z0-9_]+)`")
)

// ReadExamples reads a provider's checkout. Any further readers are shown each of its folders too.
func ReadExamples(dir string, readers ...func(*checkout.Folder)) (*Examples, error) {
	found := &Examples{descriptions: map[string]map[string]string{}}
	if err := checkout.Walk(dir, append(readers, found.read)...); err != nil {
		return nil, fmt.Errorf("--examples: %w", err)
	}
	if len(found.All) == 0 {
		return nil, fmt.Errorf("--examples: %s has no HCL below docs, website or examples; name the top of a provider's checkout", dir)
	}
	return found, nil
}

func (e *Examples) read(folder *checkout.Folder) {
	if top, _, _ := strings.Cut(folder.Path, "/"); !slices.Contains([]string{"docs", "website", "examples"}, top) {
		return
	}
	module := Example{Page: path.Base(folder.Path)}
	for _, text := range folder.Texts {
		if path.Ext(text.Path) == ".tf" {
			module.Texts = append(module.Texts, text.Content)
		} else {
			page, _, _ := strings.Cut(path.Base(text.Path), ".")
			e.readPage(page, text.Content)
		}
	}
	if len(module.Texts) > 0 {
		e.All = append(e.All, module)
	}
}

func (e *Examples) readPage(page, text string) {
	for _, fenced := range anyFence.FindAllString(text, -1) {
		if code := codeBlock.FindStringSubmatch(fenced); code != nil && strings.Contains(code[1], `resource "`) {
			e.All = append(e.All, Example{Page: page, Texts: []string{code[1]}})
		}
	}
	if e.descriptions[page] == nil {
		e.descriptions[page] = map[string]string{}
	}
	items := listItem.FindAllStringSubmatchIndex(text, -1)
	for i, item := range items {
		end := len(text)
		if i+1 < len(items) {
			end = items[i+1][0]
		}
		description, _, _ := strings.Cut(text[item[1]:end], "\n#")
		e.descriptions[page][text[item[2]:item[3]]] += description
	}
}

// isAbout reports whether a page is named after a type, with or without its provider's prefix.
func isAbout(page, typ string) bool { return page == typ || page == withoutPrefix(typ) }

func withoutPrefix(typ string) string {
	_, rest, _ := strings.Cut(typ, "_")
	return rest
}

func (e *Examples) describe(typ, name string) string {
	return e.descriptions[typ][name] + e.descriptions[withoutPrefix(typ)][name]
}
