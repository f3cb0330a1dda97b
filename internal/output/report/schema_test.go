package report

import (
	"encoding/json"
	"encoding/xml"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jstemmer/go-junit-report/v2/junit"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const schemaPath = "../../../schema/report-1.schema.json"

// allSamples adds to the samples the reports that are easy to get wrong.
func allSamples(t *testing.T) map[string]*result.Report {
	all := samples()
	all["empty"] = runOf()
	all["errored"] = runOf(erroredScenario("a"))
	all["frozen"] = mustRead(t, frozenPath)
	all["awkward text"] = filledWith(strings.Join(awkwardTexts, "\n"))
	return all
}

func compileSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func validateJSON(schema *jsonschema.Schema, document string) error {
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	if err != nil {
		return err
	}
	return schema.Validate(instance)
}

func TestJSONMeetsOurSchema(t *testing.T) {
	schema := compileSchema(t)
	for name, r := range allSamples(t) {
		t.Run(name, func(t *testing.T) {
			if err := validateJSON(schema, rendered(t, JSON, r, Options{})); err != nil {
				t.Error(err)
			}
		})
	}
	for name, document := range map[string]string{
		"refuses format 2":             `{"format_version": "2.0", "scenarios": []}`,
		"refuses a scenario with gaps": `{"format_version": "1.0", "scenarios": [{"name": "a"}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			if validateJSON(schema, document) == nil {
				t.Error("it was accepted")
			}
		})
	}
}

func TestSchemaDescribesEveryField(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var walk func(reflect.Type, *jsonschema.Schema)
	walk = func(typ reflect.Type, schema *jsonschema.Schema) {
		switch items, isList := typ.MethodByName("Items"); {
		case isList:
			walk(items.Type.Out(0), schema)
		case schema.Ref != nil:
			walk(typ, schema.Ref)
		case typ.Kind() == reflect.Pointer:
			walk(typ.Elem(), schema)
		case typ.Kind() == reflect.Slice && schema.Items2020 != nil:
			walk(typ.Elem(), schema.Items2020)
		case typ.Kind() == reflect.Struct && !seen[typ]:
			seen[typ] = true
			var names []string
			for field := range typ.Fields() {
				name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
				if name == "" || name == "-" {
					continue
				}
				names = append(names, name)
				if option != "" && slices.Contains(schema.Required, name) {
					t.Errorf("%s: the schema requires %s, which may be left out", typ, name)
				}
				if property := schema.Properties[name]; property != nil {
					walk(field.Type, property)
				}
			}
			if diff := cmp.Diff(slices.Sorted(slices.Values(names)), slices.Sorted(maps.Keys(schema.Properties))); diff != "" {
				t.Errorf("%s and %s differ (-type +schema):\n%s", typ, schemaPath, diff)
			}
		}
	}
	walk(reflect.TypeFor[result.Report](), compileSchema(t))
}

func TestEveryKindIsExplained(t *testing.T) {
	manual, schema := mustReadFile(t, "../../../docs/findings.md"), mustReadFile(t, schemaPath)
	for _, kind := range result.Kinds() {
		t.Run(string(kind), func(t *testing.T) {
			if g := kindGuidance[kind]; g.meaning == "" || g.why == "" || g.todo == "" {
				t.Errorf("its guidance has gaps: %+v", g)
			}
			if !strings.Contains(manual, "\n### "+string(kind)) {
				t.Error("docs/findings.md has no section for it")
			}
			wantAll(t, schema, `"`+string(kind)+`"`)
		})
	}
}

func parseSARIF(t *testing.T, r *result.Report) *sarif.Report {
	t.Helper()
	var log sarif.Report
	if err := json.Unmarshal([]byte(rendered(t, SARIF, r, Options{})), &log); err != nil {
		t.Fatal(err)
	}
	return &log
}

// Validate uses the OASIS schema for SARIF 2.1.0, which the library embeds.
func TestSARIFMeetsItsSchema(t *testing.T) {
	for name, r := range allSamples(t) {
		t.Run(name, func(t *testing.T) {
			if err := parseSARIF(t, r).Validate(); err != nil {
				t.Error(err)
			}
		})
	}
}

func parseJUnit(t *testing.T, r *result.Report) junit.Testsuites {
	t.Helper()
	var suites junit.Testsuites
	if err := xml.Unmarshal([]byte(rendered(t, JUnit, r, Options{})), &suites); err != nil {
		t.Fatal(err)
	}
	return suites
}

func TestJUnitMeetsItsSchema(t *testing.T) {
	prefix, err := testenv.Cache(t).Packages(t.Context(), []string{"libxml2"})
	if err != nil {
		t.Fatal(err)
	}
	for name, r := range allSamples(t) {
		t.Run(name, func(t *testing.T) {
			xmllint := exec.Command(filepath.Join(prefix, "bin", "xmllint"), "--noout", "--nonet", "--schema", "testdata/junit-4.xsd", "-")
			xmllint.Stdin = strings.NewReader(rendered(t, JUnit, r, Options{}))
			if output, err := xmllint.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

func mustReadFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
