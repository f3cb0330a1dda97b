package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

func toyIndex(t *testing.T) (x *Index, dir string) {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "toy.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	x, dir = NewIndex(), t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	if err := Walk(dir, x.Read); err != nil {
		t.Fatal(err)
	}
	return x, dir
}

func TestLinesOfArguments(t *testing.T) {
	x, dir := toyIndex(t)
	for argument, mark := range map[string]string{
		"toy_box.name": "name", "toy_box.size": "size", "toy_box.color": "color", "toy_box.region": "region",
		"toy_box.lid.name": "lid.name", "toy_box.handle.name": "handle.name", "toy_box.lid.made_in_a_loop": "lid", "toy_box.other": "box",
		"toy_train.speed": "speed", "toy_train.car.seats": "car.seats", "toy_kite.": "kite",
	} {
		typeName, path, _ := strings.Cut(argument, ".")
		at := x.Line(typeName, path)
		if at == nil {
			t.Errorf("%s was not found", argument)
			continue
		}
		source, err := os.ReadFile(filepath.Join(dir, at.File))
		if err != nil {
			t.Fatal(err)
		}
		if line := strings.Split(string(source), "\n")[at.Line-1]; !strings.HasSuffix(line, "// at "+mark) {
			t.Errorf("%s is at %v: %s", argument, at, line)
		}
	}
	if at := x.Line("toy_absent", "name"); at != nil {
		t.Errorf("a type that is not there is at %v", at)
	}
}

func TestFilesOfTypes(t *testing.T) {
	x, _ := toyIndex(t)
	box, bag := x.Files("toy_box"), x.Files("toy_bag")
	for file, want := range map[string][2]bool{
		"box/box.go": {true, false}, "words/words.go": {true, false}, "box/bag.go": {false, true},
		"box/config.go": {true, true}, "box/provider.go": {true, true}, "train/train.go": {false, false},
	} {
		if got := [2]bool{slices.Contains(box, file), slices.Contains(bag, file)}; got != want {
			t.Errorf("%s is in toy_box and toy_bag: %v, want %v", file, got, want)
		}
	}
}

func TestIgnoredAttributes(t *testing.T) {
	x, _ := toyIndex(t)
	got := map[string][]string{}
	for _, typeName := range []string{"toy_box", "toy_bag", "toy_train"} {
		for _, entry := range x.Ignores(typeName) {
			got[typeName] = append(got[typeName], fmt.Sprint(entry.Prefix, " ", entry.At.Line, " ", entry.Shared))
		}
	}
	want := map[string][]string{
		"toy_box": {"lid.0.name 21 false", "region 12 true", "color 31 false", "size 31 false"},
		"toy_bag": {"region 12 true", "spread 32 false"},
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}

func TestSetUpOfTests(t *testing.T) {
	x, _ := toyIndex(t)
	want := TestCase{
		Dir: "box", Package: "box", Setup: "factories, _ := helpers.Start(t)\n", Call: "resource.Test(t, ", Library: "resource",
		Imports: "helpers \"example.com/toy/v2/testutil\"\n\"github.com/hashicorp/terraform-plugin-testing/helper/resource\"\n",
		Fields:  "PreCheck: func() { helpers.PreCheck(t) },\nProviderFactories: factories,\n", ImportBlocks: true,
	}
	// The second has no tests beside it.
	for _, typeName := range []string{"toy_box", "toy_train"} {
		got, _ := x.TestCase(typeName)
		if difference := cmp.Diff(want, got); difference != "" {
			t.Errorf("%s: %s", typeName, difference)
		}
	}
}
