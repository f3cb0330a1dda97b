package shrink

import (
	"cmp"
	"fmt"
	"go/format"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/cause"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
	"github.com/tfroundtrip/tfroundtrip/internal/search/checkout"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// TestDir holds a report's regression test. Go skips a folder with such a name, so
// reports that are written inside a checkout do not break its `go test ./...`.
const TestDir = "_test"

const testLayout = `package %s

import (
	"testing"

	%s)

%s
func %s(t *testing.T) {
	%s%s%s.TestCase{
		%sSteps: []%[7]s.TestStep{
			%[9]s},
	})
}
`

// Test says how to write an acceptance test that fails for as long as a report's fault is there.
type Test struct {
	Type string
	Case checkout.TestCase
	// Fitted is set when Case comes from the provider's own tests.
	Fitted bool
	// Others are all the findings of the configuration, which the test must not fail on.
	Others []result.Finding
	// Ignored is what the type's own tests ignore when they compare states.
	Ignored []string
	// HasID is set when the type has an id attribute.
	HasID bool
}

var (
	libraryImport = regexp.MustCompile(`"([^"]+)/helper/resource"`)
	selfAttribute = regexp.MustCompile(`\$\{self\.(\w+)\}`)
)

func (r Report) testName() string {
	return "TestAcc" + lo.PascalCase(r.Test.Type) + "_" + lo.CamelCase(string(r.Finding.Kind)) + "_" + r.Finding.Fingerprint[:8]
}

// testFile has the fingerprint last, since Go takes some last words of a name for an operating system.
func (r Report) testFile() string {
	return path.Join(TestDir, lo.SnakeCase(r.Test.Type)+"_"+r.Finding.Fingerprint[:8]+"_test.go")
}

func (r Report) testSource() ([]byte, error) {
	c, f := r.Test.Case, r.Finding
	imports, steps := c.Imports, ""
	if r.Earlier != nil {
		steps = "{\nConfig: " + goString(string(r.Earlier)) + ",\n},\n"
	}
	steps += "{\nConfig: " + goString(string(r.Fixture["main.tf"].Data)) + ",\n"
	if f.Stage != result.StageReplan && r.Test.hasPerpetualDiff() {
		steps += "// Another finding keeps the plan from being empty.\nExpectNonEmptyPlan: true,\n"
	}
	steps += "},\n"
	if f.Stage == result.StageImport {
		steps += fmt.Sprintf("{\nResourceName: %q,\nImportState: true,\n%s%s},\n", f.Resource, r.importID(), r.importCheck())
	}
	if library := libraryImport.FindStringSubmatch(imports); library != nil && strings.Contains(steps, "(s *terraform.State)") {
		imports += strconv.Quote(library[1]+"/terraform") + "\n"
	}
	comment := "// " + strings.ReplaceAll(r.testName()+" fails for as long as this happens:\n\n"+r.changes(), "\n", "\n// ")
	return format.Source(fmt.Appendf(nil, testLayout,
		c.Package, imports, strings.Map(printable, comment), r.testName(), c.Setup, c.Call, c.Library, c.Fields, steps))
}

func (t *Test) hasPerpetualDiff() bool {
	return slices.ContainsFunc(t.Others, func(f result.Finding) bool { return f.Stage == result.StageReplan })
}

// importID gives the field of an import step that makes the ID, unless that is the id attribute.
func (r Report) importID() string {
	form := r.ImportForm
	if form == "" || form == importid.OwnID || form == importid.Identity {
		return ""
	}
	var parts []string
	names := form.Attributes()
	for i, text := range selfAttribute.Split(string(form), -1) {
		if text != "" {
			parts = append(parts, strconv.Quote(text))
		}
		if i < len(names) {
			parts = append(parts, fmt.Sprintf("attributes[%q]", names[i]))
		}
	}
	if len(names) == 0 {
		return "ImportStateId: " + parts[0] + ",\n"
	}
	return fmt.Sprintf("ImportStateIdFunc: func(s *terraform.State) (string, error) {\n"+
		"attributes := s.RootModule().Resources[%q].Primary.Attributes\nreturn %s, nil\n},\n",
		r.Finding.Resource, strings.Join(parts, " + "))
}

// importCheck gives the fields of an import step that make it fail. An import block must plan no changes,
// as in the audit. Where that cannot pass, or the library is too old for it, the states are compared.
func (r Report) importCheck() string {
	t, own := r.Test, cause.FlatKeys(&r.Finding)
	others := lo.Without(lo.FlatMap(t.Others, func(f result.Finding, _ int) []string { return f.Paths }), r.Finding.Paths...)
	switch {
	case r.ImportForm == importid.Identity:
		return "ImportStateKind: " + t.Case.Library + ".ImportBlockWithResourceIdentity,\n"
	case len(r.Finding.Paths) == 0:
		return ""
	case t.Case.ImportBlocks && (len(others) == 0 && !t.hasPerpetualDiff() || len(own) == 0):
		return "ImportStateKind: " + t.Case.Library + ".ImportBlockWithID,\n"
	}
	fields := "ImportStateVerify: true,\n"
	if !t.HasID {
		fields += fmt.Sprintf("ImportStateVerifyIdentifierAttribute: %q,\n", cmp.Or(lo.FirstOrEmpty(r.ImportForm.Attributes()), "name"))
	}
	ignored := lo.FilterMap(lo.Union(others, t.Ignored), func(path string, _ int) (string, bool) {
		prefix := cause.FlatPath(path)
		return strconv.Quote(prefix), !slices.ContainsFunc(own, func(key string) bool { return strings.HasPrefix(key, prefix) })
	})
	if len(ignored) > 0 {
		fields += "// Other findings are about these, or other tests ignore them.\n"
		fields += "ImportStateVerifyIgnore: []string{" + strings.Join(ignored, ", ") + "},\n"
	}
	return fields
}

// testNotes say how to run the test.
func (r Report) testNotes() []string {
	t := r.Test
	notes := []string{
		"Copy " + span(r.testFile()) + " into " + span(t.Case.Dir) + " in the provider's source. " +
			"With the environment that its acceptance tests need, run:",
		block("sh", "TF_ACC=1 go test "+quoted("./"+t.Case.Dir)+" -run "+r.testName()),
	}
	if !t.Fitted {
		notes = append(notes, "No acceptance test of the provider was read, so the package's name and the provider factories are "+
			"those of HashiCorp's template. Change them, or name the provider's source with `--examples`.")
	}
	if !t.Case.ImportBlocks && r.Finding.Stage == result.StageImport && len(r.Finding.Paths) > 0 && len(cause.FlatKeys(&r.Finding)) == 0 {
		notes = append(notes, "This test may pass, since ImportStateVerify does not tell null from an empty collection. "+
			"An import block does, and needs terraform-plugin-testing 1.13.0 or later.")
	}
	return notes
}

// goString gives a Go literal, which keeps the lines of a text if it can.
func goString(text string) string {
	if strconv.CanBackquote(strings.ReplaceAll(text, "\n", "")) {
		return "`\n" + text + "`"
	}
	return strconv.Quote(text)
}

// printable drops what a Go comment may not hold.
func printable(r rune) rune {
	if r == '\n' || strconv.IsPrint(r) {
		return r
	}
	return -1
}
