package advice

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// sourceFile is one of the user's own files, which is only read.
type sourceFile struct {
	path, text string
	body       *hclsyntax.Body
}

// source is a resource block in the user's file. The private copy of the file
// has been edited, so its offsets are others.
type source struct {
	*sourceFile
	block *hclsyntax.Block
}

// sourceFiles holds the files that have been parsed, by path.
type sourceFiles map[string]*sourceFile

// find gives the block of an instance, or the reason why it cannot be edited.
func (files sourceFiles) find(root *plan.Root, addr string) (*source, error) {
	module, local := address.Split(addr)
	if call := remoteCall(root.Config, module); call != "" {
		return nil, fmt.Errorf("the block is in %s, a module that is fetched and not yours to edit", call)
	}
	path := root.Original(root.Config.Resource(addr).Range.Filename)
	if strings.HasSuffix(path, ".json") {
		return nil, errors.New("the block is in JSON syntax, and only native syntax is edited")
	}
	if files[path] == nil {
		file, err := readSource(path)
		if err != nil {
			return nil, fmt.Errorf("its file cannot be read again: %w", err)
		}
		files[path] = file
	}
	if block := files[path].resource(strings.Split(local, ".")); block != nil {
		return &source{files[path], block}, nil
	}
	return nil, errors.New("the block has gone from its file since the run began")
}

func readSource(path string) (*sourceFile, error) {
	// Neither patch nor git apply follows a link.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseSource(path, string(text))
}

func parseSource(path, text string) (*sourceFile, error) {
	file, diags := hclsyntax.ParseConfig([]byte(text), path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, tfconfig.Error(diags)
	}
	body, _ := file.Body.(*hclsyntax.Body)
	return &sourceFile{path: path, text: text, body: body}, nil
}

// remoteCall gives the first call on the way to a module whose source is no local path.
func remoteCall(config *tfconfig.Config, module string) string {
	names := slices.DeleteFunc(strings.Split(module, "."), func(name string) bool { return name == "" })
	for i, name := range names {
		parent := strings.Join(names[:i], ".")
		if from := config.Modules[parent].Calls[name].Source; !strings.HasPrefix(from, "./") && !strings.HasPrefix(from, "../") {
			return address.Join(parent, "module."+name)
		}
	}
	return ""
}

// resource finds a resource block by its type and name, or returns nil.
func (f *sourceFile) resource(labels []string) *hclsyntax.Block {
	for _, block := range f.body.Blocks {
		if block.Type == "resource" && slices.Equal(block.Labels, labels) {
			return block
		}
	}
	return nil
}

func (f *sourceFile) slice(r hcl.Range) string { return f.text[r.Start.Byte:r.End.Byte] }

// lineStart and lineEnd give the bounds of the line at an offset, with its newline.
func (f *sourceFile) lineStart(offset int) int {
	return strings.LastIndexByte(f.text[:offset], '\n') + 1
}

func (f *sourceFile) lineEnd(offset int) int {
	if i := strings.IndexByte(f.text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(f.text)
}

// indent is the white space that starts the line at an offset.
func (f *sourceFile) indent(offset int) string {
	line := f.text[f.lineStart(offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// newline is the line ending of the line that opens the block, or of the one before.
func (s *source) newline() string {
	before := s.text[:s.lineEnd(s.block.OpenBraceRange.End.Byte)]
	if i := strings.LastIndexByte(before, '\n'); i > 0 && before[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
