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

// Example is configuration that somebody else wrote. Only what is harmless is copied from it.
type Example struct {
	// Texts are the files of a folder, one block of code on a page, or the configuration of a test step.
	Texts []string
	// Sources says where each of the texts is from, as FILE or FILE:LINE. It may be empty.
	Sources []string
	// Page is the name of the file or folder that it is from, with no extension.
	Page string
	// Variables win over the defaults in the texts.
	Variables map[string]cty.Value
}

// Examples is what a provider's checkout has to say about its types.
type Examples struct {
	// All are those of the documentation, and Tests those of Go tests and testdata folders.
	All, Tests []Example
	// Incomplete is set when the Go tests were too large to be read to their end.
	Incomplete bool
	// descriptions holds what pages say of arguments, by page and by name.
	descriptions map[string]map[string]string
	// imports holds the Import sections and the import scripts, by page and by the types that they name.
	imports map[string]string
}

// Suffix is a value for variables that make names unique.
const Suffix = nameMark

var (
	codeBlock     = regexp.MustCompile("(?ms)^[ \t]*```(?:hcl|terraform|tf)?[ \t]*\n(.*?)^[ \t]*```")
	anyFence      = regexp.MustCompile("(?ms)^[ \t]*```[^\n]*\n.*?^[ \t]*```")
	listItem      = regexp.MustCompile("(?m)^[ \t]*[*-] +\\**`([a-z0-9_]+)`")
	importSection = regexp.MustCompile(`(?ms)^#+ *Import.*?(?:^## |\z)`)
	importedType  = regexp.MustCompile(`(?:(?:terraform|tofu) import +['"]?|\bto += *)(\w+)\.`)
)

// ReadExamples reads a provider's checkout. Any further readers are shown each of its folders too.
func ReadExamples(dir string, readers ...func(*checkout.Folder)) (*Examples, error) {
	found := &Examples{descriptions: map[string]map[string]string{}, imports: map[string]string{}}
	var configs checkout.Configs
	if err := checkout.Walk(dir, append(readers, found.read, configs.Read)...); err != nil {
		return nil, fmt.Errorf("--examples: %w", err)
	}
	for _, config := range configs.All {
		found.Tests = append(found.Tests, Example{Texts: []string{config.Text}, Sources: []string{config.Source}})
	}
	if len(found.All)+len(found.Tests) == 0 {
		return nil, fmt.Errorf("--examples: %s has no HCL below docs, website, examples or testdata, and none in Go tests; "+
			"name the top of a provider's checkout", dir)
	}
	found.Incomplete = configs.Incomplete()
	return found, nil
}

func (e *Examples) read(folder *checkout.Folder) {
	names := strings.Split(folder.Path, "/")
	ofTests := slices.Contains(names, "testdata")
	if !ofTests && !slices.Contains([]string{"docs", "website", "examples"}, names[0]) {
		return
	}
	module := Example{Page: path.Base(folder.Path)}
	for _, text := range folder.Texts {
		page, _, _ := strings.Cut(path.Base(text.Path), ".")
		extension := path.Ext(text.Path)
		if extension == ".tf" {
			module.Texts, module.Sources = append(module.Texts, text.Content), append(module.Sources, text.Path)
		}
		switch {
		case ofTests:
		case extension != ".tf" && extension != ".sh":
			e.readPage(page, text)
		case strings.HasPrefix(page, "import"):
			e.readImport(module.Page, text.Content)
		}
	}
	if len(module.Texts) > 0 && ofTests {
		e.Tests = append(e.Tests, module)
	} else if len(module.Texts) > 0 {
		e.All = append(e.All, module)
	}
}

func (e *Examples) readPage(page string, file checkout.Text) {
	text := file.Content
	line, counted := 1, 0
	for _, at := range anyFence.FindAllStringIndex(text, -1) {
		line, counted = line+strings.Count(text[counted:at[0]], "\n"), at[0]
		if code := codeBlock.FindStringSubmatch(text[at[0]:at[1]]); code != nil && strings.Contains(code[1], `resource "`) {
			source := fmt.Sprintf("%s:%d", file.Path, line+1)
			e.All = append(e.All, Example{Page: page, Texts: []string{code[1]}, Sources: []string{source}})
		}
	}
	e.readImport(page, importSection.FindString(text))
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

func (e *Examples) readImport(page, text string) {
	if named := importedType.FindStringSubmatch(text); named != nil && !isAbout(page, named[1]) {
		e.imports[named[1]] += text
	}
	e.imports[page] += text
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
