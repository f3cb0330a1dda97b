package checkout_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/search/checkout"
)

// configsOf reads a test file, in which ' stands for a backquote.
func configsOf(t *testing.T, code string) (all []string) {
	t.Helper()
	dir := t.TempDir()
	text := "package p\n" + strings.ReplaceAll(code, "'", "`")
	if err := os.WriteFile(filepath.Join(dir, "a_test.go"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var configs checkout.Configs
	if err := checkout.Walk(dir, configs.Read); err != nil {
		t.Fatal(err)
	}
	for _, config := range configs.All {
		all = append(all, config.Source+" "+strings.Join(strings.Fields(config.Text), " "))
	}
	return all
}

func TestConfigurationsOfTests(t *testing.T) {
	got := configsOf(t, `const head = 'resource "x" "a" {'
func TestBasic(t *testing.T) {
	name, other := acctest.RandomWithPrefix("box"), acctest.RandomWithPrefix("box")
	resource.Test(t, resource.TestCase{Steps: []resource.TestStep{
		{Config: config(name, 60, false)},
		{Config: config(name, 60, false)},
		{Config: config(other, 2*60, true, "a", "b")},
		{Config: refused, ExpectError: regexp.MustCompile("no")},
		{Config: acctest.ConfigCompose(acctest.Base(), head+fmt.Sprintf('key = "%s" }', os.Getenv("KEY")))},
	}})
	for _, c := range []struct{ size int }{{size: 1}, {size: 2}} {
		t.Run("", func(t *testing.T) {
			var b strings.Builder
			b.WriteString(head)
			fmt.Fprintf(&b, "size = %03d }", c.size)
			run(t, resource.TestStep{Config: b.String()})
		})
	}
}
func config(name string, ttl int, lid bool, tags ...string) string {
	text := fmt.Sprintf('%s name = %[2]q ttl = %d again = "%[2]s" share = "5%%"', head, name, ttl)
	if lid {
		text += ' tags = ["' + strings.Join(tags, '", "') + '"]'
	}
	return text + " }"
}
const refused = head + "bad = 1 }"
func unused(extra string) string { return acctest.Nprintf(head+"\n%{extra}\nn = %{n} }", map[string]any{"n": 3, "extra": extra}) }
`)
	want := []string{
		`a_test.go:6 resource "x" "a" { name = "box1__NAME__" ttl = 60 again = "box1__NAME__" share = "5%" }`,
		`a_test.go:8 resource "x" "a" { name = "box2__NAME__" ttl = 120 again = "box2__NAME__" share = "5%" tags = ["a", "b"] }`,
		`a_test.go:10 resource "x" "a" {key = "__UNKNOWN__" }`,
		`a_test.go:17 resource "x" "a" {size = 1 }`,
		`a_test.go:17 resource "x" "a" {size = 2 }`,
		`a_test.go:29 resource "x" "a" { n = 3 }`,
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
}

func TestCodeThatNeverEndsIsGivenUp(t *testing.T) {
	got := configsOf(t, `const a, b = b + b, a + 'resource "'
func twice(s string) string { return twice(s+s) + twice(s+s) }
func TestCalls(t *testing.T) { _ = Step{Config: twice('resource "')} }
func TestLoops(t *testing.T) {
	s, list := 'resource "', []string{"x"}
	for true { for true { for true { s += s; list = append(list, list...); s = strings.ReplaceAll(s, "r", s) } } }
	_ = Step{Config: s}
}
func TestWide(t *testing.T) { _ = Step{Config: fmt.Sprintf('resource "%999999999d%[0]s%[99999999999999999999]s', 1)} }
`)
	if len(got) != 1 || !strings.HasPrefix(got[0], `a_test.go:10 resource "1`) {
		t.Errorf("got %.200q", got)
	}
}
