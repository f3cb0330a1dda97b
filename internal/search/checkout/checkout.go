// Package checkout reads the source tree of a provider: its documentation, its examples and
// its Go code. The tree is somebody else's, so nothing in it is run and no link is followed.
package checkout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

const (
	// maxFileBytes skips files that no person wrote.
	maxFileBytes = 2 << 20
	// maxFolderBytes bounds what is held in memory at once. The AWS provider's largest package has a fifth of it.
	maxFolderBytes = 48 << 20
)

// Folder is one folder of a checkout, without the folders below it.
type Folder struct {
	// Path is relative to the checkout and has slashes, as have the names of the files.
	Path string
	// Texts are its pages, Terraform files, scripts and go.mod, in the order of their names.
	Texts []Text
	// Go has the Go files that parse, tests included, without comments.
	Go   []*ast.File
	Fset *token.FileSet
}

// Text is a file, with Unix line ends.
type Text struct {
	Path, Content string
}

// Position gives the file and line of a node of the folder's Go code.
func (f *Folder) Position(node ast.Node) (file string, line int) {
	at := f.Fset.PositionFor(node.Pos(), false)
	return at.Filename, at.Line
}

// IsTest reports whether a node is in a _test.go file.
func (f *Folder) IsTest(node ast.Node) bool {
	file, _ := f.Position(node)
	return strings.HasSuffix(file, "_test.go")
}

// With gives the folder as it would be if some of its Go files, named by their paths, had other texts.
func (f *Folder) With(texts map[string]string) *Folder {
	other := *f
	other.Go = slices.Clone(f.Go)
	for i, file := range f.Go {
		name, _ := f.Position(file)
		if text, found := texts[name]; found {
			if parsed, err := parser.ParseFile(f.Fset, name, text, parser.SkipObjectResolution); err == nil {
				other.Go[i] = parsed
			}
		}
	}
	return &other
}

var (
	skippedFolders = []string{"vendor", "node_modules", "cdktf"}
	extensions     = []string{".go", ".mod", ".tf", ".md", ".markdown", ".mdx", ".sh"}
)

// Walk reads each folder of a checkout once, and hands it to each of the readers. They should
// keep no syntax tree, so that only one package is in memory at a time.
func Walk(dir string, readers ...func(*Folder)) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case name != "." && strings.HasPrefix(entry.Name(), "."), slices.Contains(skippedFolders, entry.Name()):
			return fs.SkipDir
		}
		folder, err := readFolder(root, name)
		if err != nil {
			return err
		}
		for _, read := range readers {
			read(folder)
		}
		return nil
	})
}

func readFolder(root *os.Root, dir string) (*Folder, error) {
	entries, err := fs.ReadDir(root.FS(), dir)
	if err != nil {
		return nil, err
	}
	folder, room := &Folder{Path: dir, Fset: token.NewFileSet()}, int64(maxFolderBytes)
	for _, entry := range entries {
		name, extension := path.Join(dir, entry.Name()), path.Ext(entry.Name())
		if !entry.Type().IsRegular() || !slices.Contains(extensions, extension) {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return nil, err
		} else if info.Size() > min(maxFileBytes, room) {
			continue
		}
		data, err := root.ReadFile(name)
		if err != nil {
			return nil, err
		}
		room -= int64(len(data))
		if extension != ".go" {
			content := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
			folder.Texts = append(folder.Texts, Text{Path: name, Content: content})
		} else if file, err := parser.ParseFile(folder.Fset, name, data, parser.SkipObjectResolution); err == nil {
			folder.Go = append(folder.Go, file)
		}
	}
	return folder, nil
}
