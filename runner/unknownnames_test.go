package runner_test

import (
	"fmt"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

// Each new resource is named after the import whose name it may get.
func TestANewNameMustBeShownToDiffer(t *testing.T) {
	t.Parallel()
	create := func(label, name string) string {
		return fmt.Sprintf("resource \"faulty_thing\" %q { name = %s }\n", label, name)
	}
	made := thing("passed", "") + thing("prefixed", "") + thing("safe", "")
	root := existing(t, recentEngine, made)
	root.Write(t, made+importOf("passed", "prefixed", "safe")+dataBlock("random", "")+
		dataBlock("passed", `input = "passed"`)+dataBlock("other", `input = "other"`)+dataBlock("end", `input = "FIXED"`)+
		"locals { name = \"pre${lower(terraform_data.end.output)}\" }\n"+
		create("as_passed", "terraform_data.passed.output")+create("as_prefixed", "local.name")+
		create("other", "terraform_data.other.output")+create("random", `"sa${terraform_data.random.id}"`))
	wantErrors(t, root.Check(t, runner.CheckOptions{}), 2,
		"duplicate import faulty_thing.passed faulty_thing.as_passed", "duplicate import faulty_thing.prefixed faulty_thing.as_prefixed")
	root.PlainFails(t, "apply", "-auto-approve")
}
