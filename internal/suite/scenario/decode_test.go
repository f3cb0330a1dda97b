package scenario

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/result"
)

var sampleRun = Run{Suffix: "x1", Services: map[string]service.Running{"db": {Port: 5432}}}

func variablesJSON(s *Scenario) string {
	return string(must(ctyjson.SimpleJSONValue{Value: cty.ObjectVal(must(s.Variables(sampleRun)))}.MarshalJSON()))
}

func TestFormat1(t *testing.T) {
	suite, own := string(must(os.ReadFile("testdata/format1/suite.hcl"))), string(must(os.ReadFile("testdata/format1/all/scenario.hcl")))
	for name, save := range map[string]func(string) string{
		"as it is":         func(s string) string { return s },
		"byte-order mark":  func(s string) string { return "\ufeff" + s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"no final newline": strings.TrimSpace,
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, fileTexts{"é x/suite.hcl": save(suite), "é x/all/scenario.hcl": save(own), "é x/all/main.tf": ""})
			root := filepath.Join(must(currentDir()), "é x")
			s := must(Load("é x/all"))
			wantEqual(t, s, &Scenario{
				Name: "all", Dir: filepath.Join(root, "all"), Description: "Every setting", Tags: []string{"all", "sample"},
				Engine: "tofu@1.11.5", Providers: map[string]string{"aws": "5.46.0", "local": filepath.Join(root, "build/terraform-provider-local")},
				Timeout: 10 * time.Minute, DestroyTimeout: 90 * time.Second, Parallelism: 4, ImportMethod: "command",
				Services: []service.Spec{
					{Name: "db", Location: "é x/suite.hcl:11", Packages: []string{"postgresql=18"}, Unprivileged: true, StartTimeout: 30 * time.Second},
					{Name: "cloud", Location: "é x/all/scenario.hcl:19", External: true},
				},
				BeforeApply: make([]Hook, 1), AfterApply: make([]Hook, 2),
				Notices: []Notice{
					{Resource: "aws_iam_user.ci", Paths: []string{"tags"}, Location: result.Location{File: "é x/all/scenario.hcl", Line: 44}},
					{Resource: "aws_iam_group.old", Gone: true, Location: result.Location{File: "é x/all/scenario.hcl", Line: 48}},
				},
			}, cmpopts.IgnoreUnexported(Scenario{}, Hook{}, Notice{}), cmpopts.IgnoreFields(service.Spec{}, "Launch"))
			wantEqual(t, variablesJSON(s), `{"name":"front-x1","note":"Grüße\nzwei\n","port":5432,"region":"eu-west-1"}`)
			wantEqual(t, must(s.Services[0].Launch(service.Self{Port: 7, Dir: "d", Password: "p"})), service.Launch{
				Setup: [][]string{{"initdb", "d"}}, Command: []string{filepath.Join(root, "serve"), "-p", "7"},
				Env:   map[string]string{"PGPORT": "7", "PGPASSWORD": "p"},
				Ready: service.Ready{HTTPPath: "/health", Command: []string{"pg_isready"}},
			})
			wantEqual(t, s.Owned(), false)
		})
	}
}

func TestFunctionsAgreeWithTerraform(t *testing.T) {
	for source, want := range map[string]string{
		`coalesce(null, "", "a")`:          `"a"`,
		`[length("é"), length({ a = 1 })]`: `[1,1]`,
		`replace("a.b", ".", "-")`:         `"a-b"`,
		`replace("a12", "/[0-9]+/", "-")`:  `"a-"`,
		`base64encode(urlencode("a b"))`:   `"YSti"`,
		`upper(substr(run.suffix, 0, 1))`:  `"X"`,
	} {
		t.Run(source, func(t *testing.T) {
			wantEqual(t, variablesJSON(load(t, "variables = { v = "+source+" }")), `{"v":`+want+`}`)
		})
	}
}

func TestBadFiles(t *testing.T) {
	const hook = "after_apply { command = [\"x\"] }\n"
	for name, c := range map[string]struct{ source, want string }{
		"syntax":              {"\ntags = [", "scenario.hcl:2: "},
		"misspelt argument":   {`timeuot = "1m"`, `Did you mean "timeout"?`},
		"misspelt block":      {"after_aply {}", `Did you mean "after_apply"?`},
		"misspelt kind":       {`expect "drfit" { reason = "r" }`, `Did you mean "drift"?`},
		"misspelt engine":     {`engine = "terrafrom@1.7.5"`, `Did you mean "terraform"?`},
		"misspelt function":   {`variables = { a = uper("x") }`, `Did you mean "upper"?`},
		"newer format":        {"format = 2\nnovelty {}", "scenario.hcl:1: Newer format: This file has format 2, and this release reads format 1"},
		"format 0":            {"format = 0", "The only format is 1"},
		"no unit":             {"timeout = 10", `"10" is not a positive length of time`},
		"null":                {"tags = [null]", "found a null"},
		"fraction":            {"parallelism = 1.5", "whole number"},
		"constraint":          {`providers = { aws = "~> 5.0" }`, "not one exact version"},
		"variables as a list": {"variables = [1]", "as an object"},
		"unknown service":     {"variables = { p = service.db.port }", `"db"`},
		"no reason":           {`expect "crash" {}`, `"reason" is required`},
		"blank reason":        {`expect "crash" { reason = " " }`, "Empty reason"},
		"expected staleness":  {`expect "stale-rule" { reason = "r" }`, "Unknown kind"},
		"bad versions":        {"expect \"crash\" {\nreason = \"r\"\nprovider_versions = \"old\"\n}", "scenario.hcl:3: Invalid version constraint"},
		"ignore of nothing":   {"ignore {\nresource = \"a_b.c\"\npaths = []\nreason = \"r\"\n}", "at least one path"},
		"attribute address":   {`import "a_b.c.id" { id = "x" }`, "Invalid address"},
		"module address":      {`import "module.m" { id = "x" }`, "Invalid address"},
		"skip":                {`import "a_b.c" { skip = "x" }`, "Unsupported argument"},
		"import twice":        {"import \"a_b\" { id = 1 }\nimport \"a_b\" { id = 2 }", "scenario.hcl:2: Duplicate import block"},
		"input variable":      {`import "a_b.c" { id = var.name }`, `no variable named "var"`},
		"shell command":       {`after_apply { command = "ls -l" }`, "Expected list of string"},
		"empty command":       {`after_apply { command = [] }`, "Empty command"},
		"empty hook":          {`after_apply {}`, "Give either a command"},
		"no scheme":           {"after_apply {\nhttp { url = \"localhost:80\" }\n}", "Invalid URL"},
		"state before apply":  {`before_apply { command = [a_b.c.id] }`, `no variable named "a_b"`},
		"notice of nothing":   {hook + `notice "a_b.c" {}`, "Give either the paths"},
		"notice with no hook": {`notice "a_b.c" { gone = true }`, "needs an after_apply"},
		"nothing to start":    {`service "x" { packages = ["x"] }`, "Missing command"},
		"external port":       {`service "x" { env = { P = self.port } }`, `no variable named "self"`},
		"lifted fence":        {`service "x" { env = { no_proxy = "*" } }`, "cannot set no_proxy"},
		"UTF-16":              {"\xff\xfet\x00", "save it as UTF-8"},
		"too large":           {strings.Repeat("#", maxFileBytes+1), "limit of 1 MiB"},
		"too deep":            {"tags = " + strings.Repeat("[", 1001), "The limit is 1000 levels"},
		"operator chain":      {"tags = " + strings.Repeat("!", 60_000) + "true", "Too many operators"},
		"index chain":         {"tags = f()" + strings.Repeat("[x]", 60_000), "Too many operators"},
		"huge number":         {"description = 1e99999999", "Number out of range"},
		"CR line ends":        {"# comment\rtags = []\r", "scenario.hcl:1: a line ends in a bare carriage return"},
		"error flood":         {strings.Repeat("x {}\n", 100), "and 70 more"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, fileTexts{"main.tf": "", scenarioFile: c.source})
			_, err := Load(".")
			wantError(t, err, c.want)
		})
	}
}

func TestAllErrorsAtOnce(t *testing.T) {
	enter(t, fileTexts{
		"suite.hcl":      `expect "crash" { reason = "r" }`,
		"a/scenario.hcl": "timeout = \"soon\"\nparallelism = 0", "a/main.tf": "",
		"b/scenario.hcl": "tag = []", "b/main.tf": "",
	})
	_, err := Discover([]string{".", "gone"})
	var places []string
	for line := range strings.Lines(err.Error()) {
		place, _, _ := strings.Cut(strings.TrimSpace(line), ": ")
		places = append(places, place)
	}
	wantEqual(t, places, []string{"gone does not exist", "a/scenario.hcl:1", "a/scenario.hcl:2", "b/scenario.hcl:1", "suite.hcl:1"})
}

func FuzzDecode(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/format1/suite.hcl")))
	f.Add(must(os.ReadFile("testdata/format1/all/scenario.hcl")))
	file := filepath.Join(f.TempDir(), scenarioFile)
	f.Fuzz(func(t *testing.T, source []byte) {
		if err := os.WriteFile(file, source, 0o600); err != nil {
			t.Fatal(err)
		}
		s, diags := decodeFile(file)
		if s == nil && len(diags) == 0 {
			t.Error("refused without a reason")
		} else if s != nil {
			_ = s.checkExpressions() // It must not panic.
		}
	})
}
