package auditcmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
)

func TestChangedSinceLeavesOutOnlyWhatIsShownNotToHaveChanged(t *testing.T) {
	resource := func(name, uses string) string {
		return "package p\nfunc " + name + "() *schema.Resource { " + uses +
			"; return &schema.Resource{Delete: nil, Schema: nil} }\n"
	}
	files := map[string]string{
		"go.mod":  "module example.com/x\n",
		"main.go": "package main\nimport \"example.com/x/p\"\nfunc main() { p.Provider() }\n",
		"p/provider.go": "package p\nfunc Provider() *schema.Provider { connect(); return &schema.Provider{ResourcesMap: " +
			"map[string]*schema.Resource{\"x_role\": role(), \"x_user\": user(), \"x_group\": group()}} }\n",
		"p/client.go":    "package p\nfunc connect() { configure() }\n",
		"p/role.go":      resource("role", "connect()") + "func flatten() {}\n",
		"p/user.go":      resource("user", "flatten(first, limits)"),
		"p/group.go":     resource("group", "use(second)"),
		"p/kinds.go":     "package p\nconst (\nfirst = iota\nsecond\n)\nvar limits map[string]int\n",
		"p/role_test.go": "package p\n",
		"t/embed.go":     "package t\n//go:embed *.md\nvar text string\n",
	}
	dir := t.TempDir()
	write := func(name, text string) {
		lo.Must0(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		lo.Must0(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c",
			"user.email=test@example.com"}, args...)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	for name, text := range files {
		write(name, text)
	}
	git("init")
	git("add", ".")
	git("commit", "--no-gpg-sign", "-m", "first")

	const all = "x_group x_role x_user"
	expect := func(name, text, want string) {
		t.Helper()
		write(name, text)
		what := Options{Examples: dir, ChangedSince: "HEAD", To: filepath.Join(dir, "build"),
			Fixtures: filepath.Join(dir, "fixtures")}
		got, err := (&auditor{Shared: &attempt.Shared{}, What: what}).changedTypes(t.Context(), strings.Fields(all))
		if err != nil || !lo.ElementsMatch(got, strings.Fields(want)) {
			t.Errorf("a change of %s keeps %v, %v; want %s, for:\n%s", name, got, err, want, text)
		}
		git("checkout", ".")
		git("clean", "-fd")
	}
	for name, want := range map[string]string{
		"p/group.go": "x_group", "p/role.go": "x_role x_user", "fixtures/x_user.hcl": "x_user",
		"p/kinds.go": "x_group x_user", "p/role_test.go": "", "README.md": "", "build": "",
		"p/client.go": all, "p/provider.go": all, "go.mod": all, "p/new.go": all, "t/policy.md": all, "Makefile": all,
	} {
		expect(name, files[name]+"\n// changed\n", want)
	}

	// The file of one type can affect others when the branch adds such code, and when it takes it out.
	plain := files["p/group.go"]
	for text, want := range map[string]string{
		plain + "func init() { os.Clearenv() }\n":     all,
		plain + "var _ = register()\n":                all,
		plain + "func configure() {}\n":               all,
		resource("group", `delete(limits, "name")`):   "x_group x_user",
		plain + "var _ fmt.Stringer = (*kind)(nil)\n": "x_group",
	} {
		expect("p/group.go", text, want)
		write("p/group.go", text)
		git("commit", "--no-gpg-sign", "-am", "second")
		expect("p/group.go", plain, want)
		git("reset", "--hard", "HEAD^")
	}
}
