package tfconfig_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func TestMoveFrom(t *testing.T) {
	dir := t.TempDir()
	moved := func(from, to string) string { return "moved {\nfrom = " + from + "\nto = " + to + "\n}\n" }
	for name, text := range map[string]string{
		"main.tf": `module "m" { source = "./m" }` + "\n" + moved("a_b.old", "a_b.new") + moved("a_b.one", "a_b.one[0]") +
			moved("a_b.keyed[1]", `a_b.keyed["x"]`) + moved("module.old", "module.new") + moved("module.m", `module.m["k"]`),
		"m/main.tf.json": `{"moved": [{"from": "a_b.inner", "to": "a_b.renamed"}]}`,
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	for addr, want := range map[string]bool{
		"a_b.old": true, `a_b.old["x"]`: true, "a_b.new": false, "a_b.older": false,
		"a_b.one": true, "a_b.one[0]": false,
		"a_b.keyed[1]": true, "a_b.keyed[0]": false, `a_b.keyed["1"]`: false,
		"module.old[2].module.x.a_b.c": true, "module.new.a_b.old": false,
		"module.m.a_b.c": true, `module.m["k"].a_b.c`: false,
		`module.m["k"].a_b.inner[0]`: true, "a_b.inner": false,
	} {
		if got := config.MoveFrom(addr) != nil; got != want {
			t.Errorf("%s is moved: %v, want %v", addr, got, want)
		}
	}
}
