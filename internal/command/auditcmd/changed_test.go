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
		"p/client.go":    "package p\nfunc connect() {}\n",
		"p/role.go":      resource("role", "connect()") + "func flatten() {}\n",
		"p/user.go":      resource("user", "flatten()"),
		"p/group.go":     resource("group", ""),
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
	for name, want := range map[string]string{
		"p/group.go": "x_group", "p/role.go": "x_role x_user", "fixtures/x_user.hcl": "x_user",
		"p/role_test.go": "", "README.md": "", "build": "",
		"p/client.go": all, "p/provider.go": all, "go.mod": all, "p/new.go": all, "t/policy.md": all, "Makefile": all,
	} {
		write(name, files[name]+"\n// changed\n")
		what := Options{Examples: dir, ChangedSince: "HEAD", To: filepath.Join(dir, "build"),
			Fixtures: filepath.Join(dir, "fixtures")}
		got, err := (&auditor{Shared: &attempt.Shared{}, What: what}).changedTypes(t.Context(), strings.Fields(all))
		if err != nil || !lo.ElementsMatch(got, strings.Fields(want)) {
			t.Errorf("a change of %s keeps %v, %v; want %s", name, got, err, want)
		}
		git("checkout", ".")
		git("clean", "-fd")
	}
}
