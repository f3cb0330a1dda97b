package audit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

func TestKeptFixturesNeedNoSearchAndHoldNoValueOfTheMaintainer(t *testing.T) {
	store := &Store{Dir: t.TempDir(), Secrets: new(secret.Set)}
	values := Values{"toy_box.shelf": {cty.StringVal("https://user:hunter2-hunter2@shelves.example")}}
	find := func(values Values) (texts []string, runs int) {
		a := toyAudit(t, &runs)
		a.Values = values
		for _, fixtures := range lo.Must(a.Fixtures(t.Context(), store)) {
			for _, v := range fixtures.all {
				texts = append(texts, v.text())
			}
		}
		return texts, runs
	}
	first, _ := find(values)
	second, runs := find(values)
	if difference := cmp.Diff(first, second); difference != "" || runs > 0 ||
		!strings.Contains(strings.Join(second, ""), "hunter2@shelves") {
		t.Errorf("after %d runs, the kept fixtures differ or lack the value:\n%s%s", runs, difference, second)
	}
	if text := string(lo.Must(os.ReadFile(store.path("toy_box")))); strings.Contains(text, "hunter2") ||
		!strings.Contains(text, "values[0]") {
		t.Errorf("the file is:\n%s", text)
	}
	if _, runs := find(nil); runs == 0 {
		t.Error("fixtures that need a value that is gone were not searched for again")
	}
}

func TestKeptFixturesAreUntrusted(t *testing.T) {
	l := newLibrary(toySchema(), &Examples{}, nil)
	head := "format = 1\narguments = \"" + l.argumentsDigest("toy_box") + "\"\n"
	file := func(inBox, beside string) string {
		return head + "fixture {\ncreate {\nresource \"toy_box\" \"audit\" {\nname = \"a\"\n" + inBox + "\n}\n" +
			beside + "\n}\n}\n"
	}
	store := &Store{Dir: t.TempDir()}
	for text, want := range map[string]string{
		file(`provisioner "local-exec" { command = "true" }`, ""): `toy_box.hcl:7: "provisioner" is not allowed`,
		file(`label = file("notes.txt")`, ""):                     `"label" is not allowed`,
		file(`label = var.token`, ""):                             `"label" is not allowed`,
		file(`count = 1000`, ""):                                  `"count" is not allowed`,
		file("", `module "m" { source = "./m" }`):                 `"module m" is not allowed`,
		file("", `resource "other_file" "f" {}`):                  `"resource other_file f" is not allowed`,
		head + "fixture {\ncreate {\n}\n}\n":                      "has no resource toy_box.audit",
		head + "import_id = upper(1)\n":                           "import_id must be a text",
		"format = 2\nmore {}\n":                                   "has format 2",
		"":                                                        `"format" is required`,
		"<<<<<<< HEAD\n":                                          "toy_box.hcl:1",
		head + "=======\n":                                        "or delete it",
	} {
		lo.Must0(os.WriteFile(store.path("toy_box"), []byte(text), 0o600))
		if _, err := store.load(l, "toy_box"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q, for:\n%s", err, want, text)
		}
	}

	lo.Must0(os.WriteFile(store.path("toy_box"), []byte(file(`label = "https://shelves.example/a"`, "")), 0o600))
	if got := lo.Must(store.load(l, "toy_box")).all[0].text(); !strings.Contains(got, "https://"+nowhere+"/a") {
		t.Errorf("a host was kept:\n%s", got)
	}
	lo.Must0(os.Symlink(filepath.Base(store.path("toy_box")), store.path("toy_shelf")))
	if _, err := store.load(l, "toy_shelf"); err == nil || !strings.Contains(err.Error(), "ordinary file") {
		t.Errorf("a link gave %v", err)
	}
}
