package workspace

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// ReadOriginals edits the configuration, until undo is called, so that its file functions
// give what they would in the user's folder. They only read, so they can be pointed at the
// user's own files, with no copy and no link. No line moves.
func (w *Workspace) ReadOriginals(config *tfconfig.Config) (undo func() error, err error) {
	sources := map[string][]byte{}
	usesAbsolutePaths := false
	for _, module := range config.Each() {
		for _, path := range module.Files {
			if _, known := sources[path]; !known {
				sources[path], _ = os.ReadFile(path) // The engine reports a file that cannot be read.
				usesAbsolutePaths = usesAbsolutePaths || containsAny(sources[path], "abspath", "cwd")
			}
		}
	}
	r := w.newRewriter(usesAbsolutePaths)
	if usesAbsolutePaths && w.HasOwnState && (w.use.Writers || slices.ContainsFunc(lo.Keys(sources), isJSON)) {
		r.examined = w.examinedPaths(config)
	}
	overlay := plan.Overlay{Files: map[string][]byte{}}
	for path, src := range sources {
		if !isJSON(path) && (usesAbsolutePaths || w.use.ReadsFiles() && containsAny(src, "file")) {
			if text := r.rewrite(path, src); len(text) != len(src) {
				overlay.Files[path] = text
			}
		}
	}
	return w.Apply(overlay)
}

func isJSON(path string) bool { return strings.HasSuffix(path, ".json") }

// examinedPaths finds each path.cwd and abspath whose text decides a value, and which must therefore give the user's
// own path. Where it cannot, the plan is in doubt.
func (w *Workspace) examinedPaths(config *tfconfig.Config) map[hcl.Range]bool {
	examined := map[hcl.Range]bool{}
	writesFiles := func(addr string) bool {
		source, _ := config.ResourceProvider(addr, tfaddr.DefaultProviderRegistryHost.String())
		block := config.Resource(addr)
		return block == nil || providers.RunsProgram(block.Type) || providers.For(source.String()).MayWriteFiles()
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, path := range depgraph.AbsolutePaths(config) {
		problem := fmt.Sprintf("a value is computed from the text of the absolute path at %s:%d, which names the private copy",
			tfconfig.Display(w.Original(path.At.Filename)), path.At.Start.Line)
		switch writers := lo.Filter(path.Readers, func(addr string, _ int) bool { return writesFiles(addr) }); {
		case isJSON(path.At.Filename) && (path.Examined || path.Hashed):
			w.doubt(problem + " because it is in JSON syntax")
		case path.Examined && len(writers) > 0:
			w.doubt(problem + " because " + slices.Min(writers) + " may write files there")
		default:
			examined[path.At] = path.Examined
		}
	}
	return examined
}

func containsAny(src []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(src, []byte(word)) })
}

// wrapper is the text that goes before and after an expression.
type wrapper struct{ before, after string }

// rewriter holds the wrapper for each kind of expression. An empty one changes nothing.
type rewriter struct {
	// filePath goes around the path of a file function, and fileset around the arguments of that function.
	filePath, fileset wrapper
	// absolute goes around path.cwd and the argument of abspath, and hashed around that of a hash function.
	absolute, hashed wrapper
	// onlyExamined limits absolute to the expressions in examined.
	onlyExamined bool
	examined     map[hcl.Range]bool
}

func (w *Workspace) newRewriter(usesAbsolutePaths bool) (r rewriter) {
	tree, source := filepath.ToSlash(w.tree()), filepath.ToSlash(w.Source)
	withoutTree := wrapper{"replace(", ", " + ctyvalue.Quote(tree) + ", " + ctyvalue.Quote(filepath.VolumeName(w.Source)) + ")"}
	// original gives the user's absolute path for a path that is relative or in the tree, and mirror is its reverse.
	original := wrapper{
		"abspath(replace(" + withoutTree.before,
		withoutTree.after + ", " + ctyvalue.Quote(`/^($|[^/\\]($|[^:]))/`) + ", " + ctyvalue.Quote(inReplacement(source)+"/${1}") + "))",
	}
	mirror := "replace(r, " + ctyvalue.Quote(`/^([A-Za-z]:)?//`) + ", " + ctyvalue.Quote(inReplacement(tree)+"/") + ")"

	// The copy goes first, since a provider may have written the file, or we may have fetched its module.
	mayBeInCopy := "true"
	if w.use.Writers {
		mayBeInCopy = "abspath(p) != r" // A provider writes to the user's own absolute path itself.
	}
	r.filePath = wrapper{"[for p in [pathexpand(", ")] : [for r in [" + original.around("p") + "] : " +
		mayBeInCopy + " && try(fileexists(" + mirror + "), false) ? " + mirror + " : r][0]][0]"}

	if w.canPointFileset() {
		ours := ctyvalue.Quote(ownMark + `|(^|/)\.terraform(/|\.lock)|(^|/)terraform\.tfstate`)
		inCopy := "[for f in fileset(" + mirror + ", a[1]) : f if length(regexall(" + ours + ", f)) == 0]"
		// A search of the originals that entered the tree would find each file again, through its links.
		entersTree := `length(regexall("[*][*]", a[1])) > 0 && startswith(` + ctyvalue.Quote(tree) +
			`, regex("^[^*?[{]*", abspath("${r}/${a[1]}")))`
		inOriginals := "[for p in [a[1]] : fileset(r, p) if !(" + entersTree + ")]"
		// The empty set of strings gives the result its type.
		r.fileset = wrapper{`setunion(setsubtract([""], [""]), flatten([for a in [[`,
			"]] : [for r in [" + original.around("a[0]") + "] : [" + inOriginals + ", " + inCopy + "]]]))"}
	}

	switch {
	case !usesAbsolutePaths || !w.HasOwnState:
	case w.use.Writers:
		// With the user's path, a provider could write to the user's files.
		r.hashed, r.absolute, r.onlyExamined = withoutTree, original, true
	default:
		r.absolute = original
	}
	return r
}

// canPointFileset reports false if fileset would take a part of our absolute paths for a wildcard.
func (w *Workspace) canPointFileset() bool { return !strings.ContainsAny(w.tree()+w.Source, "*?[{") }

func (w wrapper) around(text string) string { return w.before + text + w.after }

// inReplacement escapes a text for the replacement of a regular expression.
func inReplacement(text string) string { return strings.ReplaceAll(text, "$", "$$") }

// splice puts a text in the place of the bytes from start to end.
type splice struct {
	start, end int
	text       string
	// order sorts the splices at one place, so that inner expressions are wrapped first.
	order int
}

func (r rewriter) rewrite(path string, src []byte) []byte {
	file, diags := limited.ParseConfig(src, path, hcl.InitialPos)
	body, native := file.Body.(*hclsyntax.Body)
	if diags.HasErrors() || !native {
		return src
	}
	var splices []splice
	// Outer expressions are visited first.
	add := func(w wrapper, before, after hcl.Range) {
		n := len(splices) + 1
		splices = append(splices,
			splice{before.Start.Byte, before.End.Byte, w.before, n}, splice{after.Start.Byte, after.End.Byte, w.after, -n})
	}
	wrap := func(w wrapper, expr hcl.Expression) {
		at := expr.Range()
		// Nothing may follow the end of a heredoc on its line.
		if !bytes.Contains(at.SliceBytes(src), []byte("<<")) {
			add(w, hcl.Range{Start: at.Start, End: at.Start}, hcl.Range{Start: at.End, End: at.End})
		}
	}
	for _, node := range hclread.Nodes[hclsyntax.Node](body) {
		switch e := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			if string(e.SrcRange.SliceBytes(src)) == "path.cwd" && (!r.onlyExamined || r.examined[e.Range()]) {
				wrap(r.absolute, e)
			}
		case *hclsyntax.FunctionCallExpr:
			switch name := strings.TrimPrefix(e.Name, "core::"); {
			case len(e.Args) == 0 || e.ExpandFinal:
			case name == "fileset":
				if len(e.Args) == 2 && r.fileset.before != "" {
					add(r.fileset, hcl.RangeBetween(e.NameRange, e.OpenParenRange), e.CloseParenRange)
				}
			case tfconfig.IsFileFunction(name):
				wrap(r.filePath, e.Args[0])
			case name == "abspath" && (!r.onlyExamined || r.examined[e.Range()]):
				wrap(r.absolute, e.Args[0])
			case slices.Contains(depgraph.HashFunctions, name):
				wrap(r.hashed, e.Args[len(e.Args)-1])
			}
		}
	}
	slices.SortFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.order-b.order) })
	var text []byte
	end := 0
	for _, s := range splices {
		text = append(append(text, src[end:s.start]...), s.text...)
		end = s.end
	}
	return append(text, src[end:]...)
}
