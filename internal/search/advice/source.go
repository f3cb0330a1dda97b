package advice

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// source is a resource block in the user's file. The private copy of the file
// has been edited, so its offsets are others.
type source struct {
	*hcledit.File
	block *hclsyntax.Block
}

// sourceFiles holds the files that have been parsed, by path.
type sourceFiles map[string]*hcledit.File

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
	for _, block := range files[path].Body.Blocks {
		if block.Type == "resource" && strings.Join(block.Labels, ".") == local {
			return &source{files[path], block}, nil
		}
	}
	return nil, errors.New("the block has gone from its file since the run began")
}

func readSource(path string) (*hcledit.File, error) {
	// Neither patch nor git apply follows a link.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return hcledit.Parse(path, string(text))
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

// edited gives the text of the block after some edits.
func (s *source) edited(edits []hcledit.Edit) (string, error) {
	text, err := s.Apply(edits)
	if err != nil {
		return "", err
	}
	whole := s.block.Range()
	_, err = hcledit.Parse(s.Path, text)
	return text[whole.Start.Byte : len(text)-(len(s.Text)-whole.End.Byte)], err
}

var assignedText = regexp.MustCompile(`([\w-]+)"?\s*[=:]\s*"[^"$]`)

// secretLines tells the lines that hold a known secret, or text under a credential's name.
func secretLines(secrets *secret.Set) hcledit.Hidden {
	return func(_ int, line string) bool {
		return secrets.In(line) || slices.ContainsFunc(assignedText.FindAllStringSubmatch(line, -1), func(m []string) bool { return secret.IsCredential(m[1]) })
	}
}

// patch gives the unified diff of some edits of the block, and what must be known
// to apply it. The diff is empty if it would show a secret.
func (s *source) patch(edits []hcledit.Edit, secrets *secret.Set) (diff, remark string) {
	// Other advice may change the inside of another block, so that is no context either.
	hunks, hasContext, err := s.Hunks(edits, func(n int, line string) bool { return secretLines(secrets)(n, line) || s.insideOther(n) })
	header, _ := hcledit.Header(s.Path)
	switch {
	case err != nil:
		return "", "no diff could be made: " + err.Error()
	case secrets.In(header + hunks):
		return "", "no diff is shown, as it would hold a secret"
	case !hasContext:
		remark = "the next line may hold a secret, so the diff has no context, and git apply needs --unidiff-zero"
	}
	return header + hunks, remark
}

func (s *source) insideOther(line int) bool {
	return slices.ContainsFunc(s.Body.Blocks, func(other *hclsyntax.Block) bool {
		start, end := other.Range().Start.Line, other.Range().End.Line
		return other != s.block && (start < line && line < end || start == line && line == end)
	})
}
