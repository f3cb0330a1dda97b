package scenario

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

// withScenarios adds a scenario in each of the folders.
func withScenarios(tree fileTexts, dirs ...string) fileTexts {
	for _, dir := range dirs {
		tree[dir+"/main.tf"], tree[dir+"/"+scenarioFile] = "", ""
	}
	return tree
}

// listing gives each name with its tags, which show the suites that applied.
func listing(scenarios []*Scenario) string {
	var names []string
	for _, s := range scenarios {
		names = append(names, strings.Join(append([]string{s.Name}, s.Tags...), "+"))
	}
	return strings.Join(names, " ")
}

func TestDiscover(t *testing.T) {
	suite := func(more fileTexts) fileTexts {
		more["s/suite.hcl"], more["s/aws/suite.hcl"] = "", `tags = ["moto"]`
		return withScenarios(more, "s/aws/lb", "s/tls")
	}
	for name, c := range map[string]struct {
		tree                   fileTexts
		from, paths            string
		want, note, wantsError string
	}{
		"a suite":                  {tree: suite(fileTexts{}), paths: "s", want: "aws/lb+moto tls"},
		"part of a suite":          {tree: suite(fileTexts{}), paths: "s/aws", want: "aws/lb+moto"},
		"from inside":              {tree: suite(fileTexts{}), from: "s/aws/lb", want: "aws/lb+moto"},
		"named twice":              {tree: suite(fileTexts{"l": "-> s/aws/lb"}), paths: "s/aws/lb/ ./s/aws l", want: "aws/lb+moto"},
		"link into a suite":        {tree: suite(fileTexts{"l": "-> s/aws/lb"}), paths: "l", want: "aws/lb+moto"},
		"link out of a suite":      {tree: withScenarios(suite(fileTexts{"s/aws/l": "-> ../../far"}), "far"), paths: "s/aws", want: "aws/l+moto aws/lb+moto"},
		"dots after a link":        {tree: suite(fileTexts{"l": "-> s/aws/lb"}), from: "l", paths: "../../tls", want: "tls"},
		"link loops":               {tree: suite(fileTexts{"s/aws/up": "-> ..", "s/aws/me": "-> me"}), paths: "s/aws", want: "aws/lb+moto", note: "s/aws/me is a link that leads nowhere"},
		"own name before a link's": {tree: withScenarios(fileTexts{"a": "-> z"}, "z"), want: "z"},
		"scenario.HCL below":       {tree: fileTexts{"p/main.tf": "", "p/scenario.HCL": ""}, wantsError: "p/scenario.HCL is not read under that name; rename it to scenario.hcl"},
		"Suite.HCL above":          {tree: withScenarios(fileTexts{"s/Suite.HCL": ""}, "s/a"), paths: "s/a", wantsError: "s/Suite.HCL is not read under that name"},
		"plain folder":             {tree: fileTexts{"p/main.tf.json": "{}"}, paths: "p", want: "p"},
		"OpenTofu folder":          {tree: fileTexts{"p/main.tofu": ""}, paths: "p", want: "p"},
		"no suite":                 {tree: withScenarios(fileTexts{}, "d/x/a", "d/.hidden"), paths: "d", want: "x/a"},
		"others are mentioned":     {tree: withScenarios(fileTexts{"prod/main.tf": "", "a/mod/main.tf": ""}, "a"), want: "a", note: "Terraform folders with no scenario.hcl run only when named: prod"},
		"unless named too":         {tree: withScenarios(fileTexts{"b/main.tf": ""}, "a"), paths: ". b", want: "a b"},
		"equal names":              {tree: withScenarios(fileTexts{}, "a/k/x", "b/k/x", "c/x"), paths: "a/k/x b/k/x c/x", want: "a/k/x b/k/x c/x"},
		"above the repository":     {tree: withScenarios(fileTexts{"suite.hcl": `tags = ["bad"]`, "r/.git": ""}, "r/a"), paths: "r/a", want: "a"},
		"at the repository's root": {tree: withScenarios(fileTexts{"r/suite.hcl": `tags = ["ok"]`, "r/.git/HEAD": ""}, "r/x/a"), paths: "r/x/a", want: "x/a+ok"},
		"missing":                  {paths: "nope", wantsError: "nope does not exist"},
		"a file":                   {tree: suite(fileTexts{}), paths: "s/tls/main.tf", wantsError: "name s/tls"},
		"nothing":                  {tree: fileTexts{"d/prod/main.tf": "", "d/.#main.tf": ""}, paths: "d", wantsError: "run only when named: d/prod"},
		"no Terraform":             {tree: fileTexts{"a/scenario.hcl": ""}, wantsError: "a has a scenario.hcl but no Terraform files"},
		"broken suite link":        {tree: withScenarios(fileTexts{"suite.hcl": "-> gone"}, "a"), paths: "a", wantsError: "suite.hcl"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, c.tree)
			if c.from != "" {
				t.Chdir(c.from)
			}
			found, err := Discover(strings.Fields(c.paths))
			if c.wantsError != "" {
				wantError(t, err, c.wantsError)
				return
			}
			wantError(t, err)
			wantEqual(t, listing(found.Scenarios), c.want)
			wantEqual(t, strings.Join(found.Notes, "\n"), c.note)
		})
	}
}

func TestSuiteThatAnybodyCouldHaveWritten(t *testing.T) {
	for name, c := range map[string]struct {
		mode       fs.FileMode
		repository bool
		path, want string
	}{
		"shared folder":             {0o777 | fs.ModeSticky, false, "open/a", "a: open/suite.hcl was not read"},
		"shared, with a false .git": {0o777 | fs.ModeSticky, true, "open/a", "a: open/suite.hcl was not read"},
		"writable folder":           {0o777, false, "open/a", "open/suite.hcl is not trusted"},
		"writable, but named":       {0o777, false, "open", "a+read: "},
		"writable checkout":         {0o777, true, "open/a", "a+read: "},
	} {
		t.Run(name, func(t *testing.T) {
			tree := withScenarios(fileTexts{"open/suite.hcl": `tags = ["read"]`}, "open/a")
			if c.repository {
				tree["open/.git"] = ""
			}
			enter(t, tree)
			wantError(t, os.Chmod("open", c.mode))
			found, err := Discover([]string{c.path})
			got := listing(found.Scenarios) + ": " + strings.Join(found.Notes, "")
			if err != nil {
				got = err.Error()
			}
			if got = strings.ReplaceAll(got, must(currentDir())+"/", ""); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestFilter(t *testing.T) {
	all := []*Scenario{{Name: "aws/lb", Tags: []string{"aws"}}, {Name: "aws/vpc", Tags: []string{"aws"}}, {Name: "tls", Tags: []string{"quick"}}}
	for name, c := range map[string]struct{ tags, pattern, want string }{
		"everything":   {"", "", "aws/lb+aws aws/vpc+aws tls+quick"},
		"any tag":      {"aws quick", "l", "aws/lb+aws tls+quick"},
		"both":         {"aws", "^aws/v", "aws/vpc+aws"},
		"misspelt tag": {"aws quik", "", `no scenario has the tag "quik". Did you mean "quick"?`},
		"none":         {"quick", "aws", `--run "aws" selects none`},
		"a glob":       {"", "*lb", "--run takes a regular expression"},
	} {
		t.Run(name, func(t *testing.T) {
			if kept, err := Filter(all, strings.Fields(c.tags), c.pattern); err != nil && strings.HasPrefix(err.Error(), c.want) {
				wantEqual(t, len(kept), 0)
			} else {
				wantEqual(t, listing(kept), c.want)
			}
		})
	}
}

func TestBundledScenariosLoad(t *testing.T) {
	for _, root := range []string{"../../../scenarios", "../../../testdata/cases"} {
		for _, s := range must(Discover([]string{root})).Scenarios {
			if family, _, _ := strings.Cut(s.Name, "/"); (family == "aws" || family == "postgresql") && !s.Owned() {
				t.Errorf("%s is not fenced to a service", s.Name)
			}
		}
	}
}
