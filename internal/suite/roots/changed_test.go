package roots

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each root reads the file x.txt in its own way. $X is the folder of that file, as seen from a root.
const readers = `-- envs/tfvars-path/main.tf --
variable "f" {}
locals { x = file(var.f) }
-- envs/tfvars-path/terraform.tfvars --
f = "$X/x.txt"
-- envs/provider-path/main.tf --
variable "f" {}
-- envs/provider-path/terraform.tfvars --
f = "$X/x.txt"
-- envs/sub-link/main.tf --
-- envs/sub-link/files/.keep --
-- envs/link-chain/main.tf --
-- envs/path-root/main.tf --
module "m" { source = "../../modules/m" }
-- modules/m/main.tf --
locals { x = file("${path.root}/$X/x.txt") }
-- envs/pattern/main.tf --
locals { x = fileset(path.module, "$X/*.txt") }
-- envs/format/main.tf --
locals { x = format("%s/$X/x.txt", path.module) }
-- envs/template/main.tf --
locals { x = templatefile("t.tpl", {}) }
-- envs/template/t.tpl --
${file("$X/x.txt")}
-- envs/program/main.tf --
data "external" "x" { program = ["./run.sh"] }
-- envs/module/main.tf --
module "m" { source = "$X" }
-- envs/unit/terragrunt.hcl --
inputs = { x = file("$X/x.txt") }
-- envs/apart/main.tf --
locals { x = [file("${path.module}/own.txt"), file("../../modules/m/main.tf"), join("/", ["a..b"])] }
-- envs/apart/own.txt --
-- envs/apart-unit/terragrunt.hcl --
dependency "owner" { config_path = "$X" }
-- envs/owner/main.tf --
terraform {
  backend "local" { path = "owner.tfstate" }
}
-- envs/owner/x.txt --
-- envs/owner/c.tfvars --
-- envs/suite.hcl --
-- shared/x.txt --
`

func TestARootIsLeftOutOnlyIfEachChangeBelongsToAnother(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, strings.ReplaceAll(readers, "$X", "../owner"))
	link := func(target, name string) error {
		_ = os.Remove(name) // It may be new.
		return os.Symlink(target, filepath.FromSlash(name))
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(link("../../owner/x.txt", "envs/sub-link/files/x.txt"))
	must(link("x.txt", "envs/owner/current"))
	must(link("../owner/current", "envs/link-chain/x.txt"))
	for _, args := range []string{"init -q -b main", "add .", "commit -qm first"} {
		runGit(t, args)
	}
	edit := func(file string) func() error {
		return func() error { return os.WriteFile(file, []byte("# changed"), 0o644) }
	}
	remove := func(file string) func() error { return func() error { return os.Remove(file) } }
	for _, c := range []struct {
		name     string
		change   func() error
		args     string
		wantLeft string
	}{
		{name: "a shared file", change: edit("shared/x.txt")},
		{name: "a deleted shared file", change: remove("shared/x.txt")},
		{name: "a deleted suite", change: remove("envs/suite.hcl")},
		{name: "a middle link", change: func() error { return link("c.tfvars", "envs/owner/current") }},
		{name: "another root's file", change: edit("envs/owner/x.txt"), wantLeft: "apart apart-unit"},
		{name: "another root's deleted file", change: remove("envs/owner/x.txt"), wantLeft: "apart apart-unit"},
		{name: "a var-file", change: edit("envs/owner/c.tfvars"), args: "-var-file=../owner/c.tfvars"},
		{
			name: "a file that no path names", change: edit("envs/owner/c.tfvars"),
			wantLeft: "apart apart-unit link-chain path-root sub-link",
		},
	} {
		t.Setenv("TF_CLI_ARGS_plan", c.args)
		must(c.change())
		all := find(t, "envs", true)
		kept, err := ChangedSince(t.Context(), all, "main", nil)
		must(err)
		left := slices.DeleteFunc(all, func(r Root) bool {
			return slices.ContainsFunc(kept, func(k Root) bool { return k.Dir == r.Dir })
		})
		if got := list(left, name); got != c.wantLeft {
			t.Errorf("%s: left out %q, want %q", c.name, got, c.wantLeft)
		}
		runGit(t, "checkout -q .")
	}

	// The owner of a file need not be among the roots that are checked.
	must(edit("envs/owner/x.txt")())
	kept, err := ChangedSince(t.Context(), find(t, "envs/apart envs/pattern", false), "main", nil)
	if got := list(kept, name); err != nil || got != "pattern" {
		t.Errorf("got %q and %v", got, err)
	}
}
