//go:build browser

package report

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// visitor changes the form as a person would, and puts what is left in the title.
const visitor = `<script>
const { elements } = document.forms[0];
const type = (text) => { elements.text.value = text; elements.text.dispatchEvent(new Event("input", { bubbles: true })); };
const choose = (kind) => { elements.kind.value = kind; type(""); };
%s;
const visible = (selector) => [...document.querySelectorAll(selector)].filter((e) => !e.closest("[hidden]"));
document.title = visible(".scenario > summary > b").map((e) => e.textContent).join(" ") +
  "; findings " + visible(".finding").length + "; lanes " + visible(".lane").length;
</script>`

func TestPageFilters(t *testing.T) {
	page := rendered(t, HTML, nightly(), Options{})
	for name, c := range map[string]struct{ action, want string }{
		"by status":    {`elements.status[1].click()`, "aws/iam tls/certificate random/keepers time/static; findings 2; lanes 1"},
		"by kind":      {`choose("exclusive")`, "aws/lb-listener; findings 2; lanes 1"},
		"by attribute": {`type("AVAILABILITY_zone")`, "aws/lb-listener; findings 1; lanes 1"},
		"by address":   {`type("time_static.now")`, "time/static; findings 0; lanes 0"},
		"failing only": {`elements.failing.click(); type("random/")`, "random/password random/apply-panic; findings 2; lanes 0"},
	} {
		t.Run(name, func(t *testing.T) {
			wantAll(t, visit(t, page+fmt.Sprintf(visitor, c.action)), "<title>"+c.want+"</title>")
		})
	}
}

func TestCoverageSorts(t *testing.T) {
	const sortTwice = `<script>
const order = () => [...document.querySelectorAll("#coverage td:first-child")].map((cell) => cell.textContent).join(" ");
const button = document.querySelectorAll("#coverage th button")[5];
document.title = [1, 2].map(() => (button.click(), order())).join("; ");
</script>`
	wantAll(t, visit(t, rendered(t, HTML, audited(), Options{})+sortTwice), "<title>toy_box toy_train; toy_train toy_box</title>")
}

func TestGroupsAreSearched(t *testing.T) {
	const search = `<script>
const box = document.querySelector("#group-search input");
box.value = "TOY_DOLL";
box.dispatchEvent(new Event("input", { bubbles: true }));
const visible = (selector) => [...document.querySelectorAll(selector)].filter((e) => !e.closest("[hidden]"));
document.title = visible(".groups h2, .group td:first-child").map((e) => e.textContent).join(" ");
</script>`
	wantAll(t, visit(t, rendered(t, HTML, groupedAudit(), Options{})+search), "<title>Findings toy_doll</title>")
}

// visit gives a page as it is once its scripts have run.
func visit(t *testing.T, page string) string {
	t.Helper()
	// The page's policy would stop the visitor's script, as it must any but its own.
	page = regexp.MustCompile(`<meta http-equiv="Content-Security-Policy".*`).ReplaceAllString(page, "")
	dir := t.TempDir()
	path := filepath.Join(dir, "report.html")
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.Command("chromium", append(args, "file://"+path)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(dom)
}
