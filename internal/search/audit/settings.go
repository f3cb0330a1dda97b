package audit

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Settings is a provider's block, with the variables that it uses.
type Settings struct {
	// Variables are their names.
	Variables []string
	body      string
	declared  []string
}

// ReadSettings takes the settings of a provider from a root module. It refuses what it
// cannot copy whole, since without its settings a provider may act in another account.
func ReadSettings(config *tfconfig.Config, provider tfconfig.Requirement) (*Settings, error) {
	var blocks []tfconfig.ProviderBlock
	others := 0
	for _, module := range config.Each() {
		for _, b := range module.ProviderBlocks {
			switch {
			case !slices.Contains(provider.Names, b.Name):
			case module == config.Root && b.Arguments["alias"] == nil:
				blocks = append(blocks, b)
			default:
				others++
			}
		}
	}
	s := &Settings{body: "{}"}
	refuse := func(why string) (*Settings, error) {
		return nil, fmt.Errorf("%s: audit takes the provider's settings from this scenario, and %s; name a simpler one first", tfconfig.Display(config.Root.Dir), why)
	}
	switch {
	case len(blocks)+others == 0:
		return s, nil
	case len(blocks) != 1:
		return refuse("needs exactly one provider block with no alias in its root module")
	}
	file, found, err := blockAt(blocks[0].Range)
	if err != nil {
		return refuse(err.Error())
	}
	s.body = file.Slice(hcl.RangeBetween(found.OpenBraceRange, found.CloseBraceRange))
	diags := hclsyntax.VisitAll(found, func(node hclsyntax.Node) hcl.Diagnostics {
		x, isReference := node.(*hclsyntax.ScopeTraversalExpr)
		if !isReference {
			return nil
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.ReplaceAll(file.Slice(x.Range()), "[", "."), "var."), ".")
		if x.Traversal.RootName() != "var" || config.Root.Variables[name] == nil {
			return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: file.Slice(x.Range())}}
		} else if !slices.Contains(s.Variables, name) {
			s.Variables = append(s.Variables, name)
		}
		return nil
	})
	if diags.HasErrors() {
		return refuse("its provider block refers to " + diags[0].Summary + ", which is no variable")
	}
	for _, name := range s.Variables {
		file, found, err := blockAt(config.Root.Variables[name].Range)
		if err != nil {
			return refuse(err.Error())
		}
		s.declared = append(s.declared, file.Slice(found.Range())+"\n\n")
	}
	return s, nil
}

func blockAt(at hcl.Range) (*hcledit.File, *hclsyntax.Block, error) {
	text, err := os.ReadFile(at.Filename)
	if err != nil {
		return nil, nil, err
	}
	if file, err := hcledit.Parse(at.Filename, string(text)); err == nil {
		for _, b := range file.Body.Blocks {
			if b.Range().Start.Line <= at.Start.Line && at.Start.Line <= b.Range().End.Line {
				return file, b, nil
			}
		}
	}
	return nil, nil, fmt.Errorf("cannot copy the block at %s, which is not in native syntax", tfconfig.Position(at))
}

// Text writes the settings under a local name, for a source and versions, which may be
// empty. Nil settings are those of an empty block.
func (s *Settings) Text(name, source, versions string) []byte {
	if s == nil {
		s = &Settings{body: "{}"}
	}
	requirement := "source = " + quote(source)
	if versions != "" {
		requirement += ", version = " + quote(versions)
	}
	text := fmt.Sprintf("terraform {\nrequired_providers {\n%s = { %s }\n}\n}\n\n%sprovider %s %s\n", name, requirement, strings.Join(s.declared, ""), quote(name), s.body)
	return hclwrite.Format([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
}
