package archive

import (
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/setting"
)

// unknownPart stands in a path for a part that is not known before planning.
const unknownPart = "\x00"

// fileNeeds gathers the files that a configuration may read while it is planned.
type fileNeeds struct {
	// patterns match absolute paths with forward slashes.
	patterns []*regexp.Regexp
	// open are the folders from which a file of unknown name is read. A file there
	// is copied only if a string in mentioned names it.
	open      []string
	mentioned []string
}

func (n *fileNeeds) mention(value cty.Value) {
	for _, text := range ctyvalue.Strings(value) {
		n.mentioned = append(n.mentioned, text)
	}
}

// scan looks at the arguments of file functions, and at strings that begin with a module's path.
func (n *fileNeeds) scan(s setting.Setting, moduleDir, rootDir string) {
	if s.Expr == nil {
		return
	}
	at := locator{filepath.ToSlash(moduleDir), filepath.ToSlash(rootDir)}
	if slices.Contains(s.Path, "archive_file") && strings.HasPrefix(s.Name(), "source_") && !strings.HasPrefix(s.Name(), "source_content") {
		n.add(at, at.pathPattern(s.Expr))
	} else if s.Name() == "output_path" {
		return
	}
	searched := map[hclsyntax.Node]bool{}
	for _, node := range hclread.Nodes[hclsyntax.Node](s.Expr) {
		switch e := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			n.mention(e.Val)
		case *hclsyntax.FunctionCallExpr:
			if e.Name == "fileset" && len(e.Args) == 2 {
				searched[e.Args[0]] = true
				n.addGlob(at.absolute(at.pathPattern(e.Args[0])), at.pathPattern(e.Args[1]))
			} else if (strings.HasPrefix(e.Name, "file") || e.Name == "templatefile") && len(e.Args) > 0 {
				n.add(at, at.pathPattern(e.Args[0]))
			}
		case *hclsyntax.TemplateExpr:
			if pattern := at.pathPattern(e); !searched[e] && (strings.HasPrefix(pattern, at.module) || strings.HasPrefix(pattern, at.root)) {
				n.add(at, pattern)
			}
		}
	}
}

// locator resolves paths as one module of a root module would.
type locator struct{ module, root string }

// pathPattern returns the path that an expression gives, with unknownPart for what is not constant.
func (at locator) pathPattern(expr hclsyntax.Expression) string {
	switch e := expr.(type) {
	case *hclsyntax.TemplateWrapExpr:
		return at.pathPattern(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range e.Parts {
			text.WriteString(at.pathPattern(part))
		}
		return text.String()
	}
	scope := &hcl.EvalContext{Variables: map[string]cty.Value{"path": cty.ObjectVal(map[string]cty.Value{
		"module": cty.StringVal(at.module), "root": cty.StringVal(at.root), "cwd": cty.StringVal(at.root),
	})}}
	if text, ok := (setting.Setting{Expr: expr}).Text(scope); ok {
		return text
	}
	return unknownPart
}

func (at locator) absolute(pattern string) string {
	if filepath.IsAbs(pattern) {
		return path.Clean(pattern)
	}
	return path.Join(at.root, pattern)
}

func (n *fileNeeds) add(at locator, pattern string) {
	pattern = at.absolute(pattern)
	dir, rest, unknown := strings.Cut(pattern, unknownPart)
	holdsModule := subpath.Within(dir, at.module) || subpath.Within(dir, at.root)
	switch {
	case holdsModule && strings.Trim(rest, "/"+unknownPart) == "":
		n.open = append(n.open, dir, at.module)
	case unknown:
		n.match(regexp.QuoteMeta(pattern))
	default:
		// A folder is needed with all that it holds.
		n.match(regexp.QuoteMeta(pattern) + "(/.*)?")
	}
}

var (
	globMarks        = strings.NewReplacer(`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`)
	globAlternatives = regexp.MustCompile(`\\\{(.*?)\\\}`)
	globClass        = regexp.MustCompile(`\\\[.*?\\\]`)
)

func (n *fileNeeds) addGlob(dir, glob string) {
	pattern := globClass.ReplaceAllString(regexp.QuoteMeta(path.Join(dir, glob)), "[^/]")
	n.match(globAlternatives.ReplaceAllStringFunc(globMarks.Replace(pattern), func(group string) string {
		return "(" + strings.ReplaceAll(group[2:len(group)-2], ",", "|") + ")"
	}))
}

func (n *fileNeeds) match(pattern string) {
	// A glob that does not compile is one that the engine refuses.
	if compiled, err := regexp.Compile("^" + strings.ReplaceAll(pattern, unknownPart, ".*") + "$"); err == nil {
		n.patterns = append(n.patterns, compiled)
	}
}

// private matches the files that are never copied: values of variables, state, and scenario files.
var private = regexp.MustCompile(`\.tfvars(\.json)?$|\.tfstate(\.|$)|\.tfbackend$|^\.terraform|^(scenario|suite)\.hcl$`)

// find lists the needed files below top, other than configuration.
func (n *fileNeeds) find(top, rootDir string) (found []string, err error) {
	named := map[string]bool{}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(n.open))) {
		for _, text := range n.mentioned {
			named[path.Join(dir, text)] = true
		}
	}
	fetched := filepath.Join(rootDir, ".terraform", "modules")
	err = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		slashed := filepath.ToSlash(name)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || IsRecording(name)):
			return fs.SkipDir
		case !entry.Type().IsRegular() || setting.IsConfigFile(name) || private.MatchString(entry.Name()):
		case filepath.Dir(name) == fetched || filepath.Dir(name) == filepath.Dir(fetched):
		case named[slashed] || slices.ContainsFunc(n.patterns, func(p *regexp.Regexp) bool { return p.MatchString(slashed) }):
			found = append(found, name)
		}
		return nil
	})
	return found, err
}
