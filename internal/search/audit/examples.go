package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// maxExampleBytes skips files that no person wrote.
const maxExampleBytes = 1 << 20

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

// ReadExamples reads the folders examples, docs and website of a provider's checkout.
// It follows no link.
func ReadExamples(dir string) (*Examples, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("--examples: %w", err)
	}
	defer root.Close()
	found := &Examples{descriptions: map[string]map[string]string{}}
	folders := map[string]int{}
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		extension := path.Ext(name)
		if entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "cdktf") {
			return fs.SkipDir
		} else if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > maxExampleBytes ||
			!slices.Contains([]string{".tf", ".md", ".markdown", ".mdx"}, extension) {
			return err
		}
		data, err := root.ReadFile(name)
		text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
		folder := path.Dir(name)
		if extension != ".tf" {
			page, _, _ := strings.Cut(entry.Name(), ".")
			found.readPage(page, text)
		} else if i, seen := folders[folder]; seen {
			found.All[i].Texts = append(found.All[i].Texts, text)
		} else {
			folders[folder], found.All = len(found.All), append(found.All, Example{Page: path.Base(folder), Texts: []string{text}})
		}
		return err
	}
	for _, top := range []string{"docs", "website", "examples"} {
		if info, err := root.Lstat(top); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
			continue
		}
		if err := fs.WalkDir(root.FS(), top, visit); err != nil {
			return nil, fmt.Errorf("--examples: %w", err)
		}
	}
	if len(found.All) == 0 {
		return nil, fmt.Errorf("--examples: %s has no HCL below docs, website or examples; name the top of a provider's checkout", dir)
	}
	return found, nil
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
