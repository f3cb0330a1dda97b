package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

// storeModule is a local module that has no resource yet.
const storeModule = `
-- modules/store/main.tf --
terraform {
  required_providers {
    faulty = { source = "example.com/tfroundtrip/faulty" }
  }
}
`

func importInto(module, name string) string {
	return "import {\n  to = " + module + ".faulty_thing." + name + "\n  id = \"thing-" + name + "\"\n}\n"
}

func TestGenerateWritesIntoALocalModule(t *testing.T) {
	t.Parallel()
	const call = `
provider "faulty" {
  alias  = "north"
  store  = "$STORE"
  region = "north"
}
module "store" {
  source    = "./modules/store"
  count     = 1
  providers = { faulty = faulty.north }
  # secret
}
`
	config := call + importInto("module.store[0]", "a") + importInto("module.store[0]", "b") + importOf("top")
	root := newFaultyRoot(t, config+storeModule)
	root.Stock(t, map[string]string{
		"a": `"region": "north", "secret": "hunter2-a"`, "b": `"region": "north", "value": "thing-a"`, "top": `"value": "thing-a"`,
	})
	report, err := runner.Generate(t.Context(), runner.GenerateOptions{Dir: root.Dir, Out: filepath.Join(root.Dir, "out.tf")}, root.Options)
	must(t, err)
	wantErrors(t, report, 0)
	wantText(t, report, "Pass them in its module block before you plan: faulty_thing_a_secret.")
	text, err := os.ReadFile(filepath.Join(root.Dir, "modules", "store", "out.tf"))
	must(t, err)
	if !strings.Contains(string(text), "value = faulty_thing.a.id") || strings.Contains(string(text), "hunter2") {
		t.Errorf("the module's file:\n%s", text)
	}

	main, err := os.ReadFile(filepath.Join(root.Dir, "main.tf"))
	must(t, err)
	passed := strings.Replace(string(main), "# secret", `faulty_thing_a_secret = "hunter2-a"`, 1)
	must(t, os.WriteFile(filepath.Join(root.Dir, "main.tf"), []byte(passed), 0o600))
	root.Plain(t, "get")
	wantCleanImports(t, root.Plain, "module.store[0].faulty_thing.b", "faulty_thing.top")
}

func TestGenerateLeavesSharedModulesAlone(t *testing.T) {
	t.Parallel()
	call := func(name, more string) string {
		return "module \"" + name + "\" {\n  source = \"./modules/store\"\n" + more + "}\n"
	}
	for _, c := range []struct{ name, config, says string }{
		{"another root calls it", call("store", "") + importInto("module.store", "a") +
			"-- staging/main.tf --\nmodule \"store\" {\n  source = \"../modules/store\"\n}\n", "is also called from"},
		{"this root calls it twice", call("store", "") + call("spare", "") + importInto("module.store", "a"), "module.spare calls too"},
		{"it has another instance", call("store", "  count = 2\n") + importInto("module.store[0]", "a"), "would create module.store[1].faulty_thing.a"},
		{"its file exists", call("store", "") + importInto("module.store", "a") + "-- modules/store/out.tf --\n", "replaces no file of a child module"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root := newFaultyRoot(t, c.config+storeModule)
			root.Stock(t, map[string]string{"a": ""})
			report, text := root.Generate(t, true)
			if wantText(t, report, c.says); text != "" || report.ExitCode() != 1 {
				t.Errorf("exit %d, and the file holds %q", report.ExitCode(), text)
			}
		})
	}
}
