package roots

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

const estate = `-- envs/prod/app/main.tf --
module "queue" { source = "../../../modules/queue" }
import {
  to = module.queue.terraform_data.q
  id = "q"
}
-- envs/staging/app/main.tf --
terraform {
  backend "local" {}
}
locals { policy = file("${path.module}/../../../policies/a.json") }
module "network" { source = "../network" }
-- envs/staging/app/nested/main.tofu --
terraform {
  backend "local" {}
}
-- envs/staging/network/main.tf --
terraform {
  backend "local" {}
}
-- envs/prod/app/.terraform/modules/x/main.tf --
-- modules/queue/main.tf --
module "inner" { source = "../inner" }
-- modules/inner/main.tf --
-- modules/bucket/main.tf --
terraform {
  backend "s3" {}
}
-- live/terragrunt.hcl --
remote_state {}
-- live/bucket/terragrunt.hcl --
include { path = find_in_parent_folders() }
terraform { source = "${get_repo_root()}/modules//bucket" }
-- live/bucket/.terragrunt-cache/a/b/main.tf --
-- live/.terragrunt-stack/dns/terragrunt.hcl --
terraform { source = "git::https://example.test/dns.git" }
-- policies/a.json --
-- policies/b.json --
-- README.md --
`

func write(t *testing.T, archive string) {
	t.Helper()
	parsed := txtar.Parse([]byte(archive))
	for _, file := range parsed.Files {
		_ = os.Remove(file.Name) // txtar does not overwrite
	}
	if err := txtar.Write(parsed, "."); err != nil {
		t.Fatal(err)
	}
}

func runGit(t *testing.T, args string) {
	t.Helper()
	cmd := exec.Command("git", strings.Fields("-c user.name=test -c user.email=test@example.test "+args)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
}

// enterEstate makes a repository whose branch main holds the estate.
func enterEstate(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, estate)
	for _, args := range []string{"init -q -b main", "add envs/prod/app/main.tf envs/staging modules live policies README.md", "commit -qm estate"} {
		runGit(t, args)
	}
}

func find(t *testing.T, dirs string, recursive bool) []Root {
	t.Helper()
	found, err := Find(strings.Fields(dirs), recursive)
	if err != nil {
		t.Fatal(err)
	}
	return found.Roots
}

func list(all []Root, describe func(Root) string) string {
	var words []string
	for _, root := range all {
		words = append(words, describe(root))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func name(r Root) string { return r.Name }

func TestFind(t *testing.T) {
	enterEstate(t)
	for _, c := range []struct {
		dirs      string
		recursive bool
		want      string
	}{
		{"", true, "envs/prod/app envs/staging/app envs/staging/app/nested envs/staging/network live/.terragrunt-stack/dns live/bucket"},
		{"envs", true, "prod/app staging/app staging/app/nested staging/network"},
		{"envs/staging/app", true, "app nested"},
		{"envs/prod envs/staging", true, "app/nested envs/prod/app envs/staging/app network"},
		{"envs/prod/app envs/staging/app envs/staging/network ./envs/prod/app/", false, "envs/prod/app envs/staging/app network"},
		{"modules/inner", false, "inner"},
	} {
		if got := list(find(t, c.dirs, c.recursive), name); got != c.want {
			t.Errorf("%q: got %s, want %s", c.dirs, got, c.want)
		}
	}
	t.Chdir("envs/prod/app")
	if got := find(t, "", false)[0]; got.Name != "app" || got.Path != "envs/prod/app" {
		t.Errorf("got the name %q and the path %q", got.Name, got.Path)
	}
}

func TestARootWithABackendIsNotTakenForASource(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, `-- live/vpc/terragrunt.hcl --
terraform { source = "${local.remote}//vpc" }
-- envs/vpc/main.tf --
terraform {
  backend "s3" { key = "vpc" }
}`)
	if got := list(find(t, "", true), name); got != "envs/vpc live/vpc" {
		t.Errorf("got %s", got)
	}
}

func TestFindRefusesBadFolders(t *testing.T) {
	enterEstate(t)
	for dir, want := range map[string]string{"policies": "no root module was found", "README.md": "is not a folder", "typo": "no such file"} {
		if _, err := Find([]string{"envs", dir}, true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", dir, err, want)
		}
	}
}

func TestRootsThatMayImport(t *testing.T) {
	enterEstate(t)
	write(t, `-- broken/main.tf --
resource {
-- child/main.tf --
module "m" { source = "./m" }
-- child/m/main.tf --
import {
  to = terraform_data.a
  id = "a"
}
-- tofu/main.tf --
-- tofu/imports.tofu --
import {
  to = terraform_data.a
  id = "a"
}`)
	got := list(find(t, "broken child tofu envs/staging/app live/bucket", false), func(r Root) string {
		if r.MayImport() {
			return r.Name
		}
		return ""
	})
	if want := "broken bucket child tofu"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestChangedSince(t *testing.T) {
	const all = "envs/prod/app envs/staging/app envs/staging/app/nested envs/staging/network " +
		"live/.terragrunt-stack/dns live/bucket"
	enterEstate(t)
	runGit(t, "checkout -qb work")
	// What main has gained since is no change of this branch.
	runGit(t, "checkout -q main")
	write(t, "-- envs/staging/network/later.tf --")
	for _, args := range []string{"add envs/staging", "commit -qm later", "checkout -q work"} {
		runGit(t, args)
	}
	for file, want := range map[string]string{
		"envs/prod/app/.terraform/x":        "",
		"envs/staging/app/new file.tfvars":  "envs/staging/app envs/staging/app/nested",
		"envs/staging/app/nested/main.tofu": "envs/staging/app/nested",
		"envs/staging/network/main.tf":      "envs/staging/app envs/staging/network",
		"live/bucket/inputs.yaml":           "live/bucket",
		"modules/inner/main.tf":             all,
		"policies/a.json":                   all,
		"policies/b.json":                   all,
	} {
		old, _ := os.ReadFile(file) // The file may be new.
		write(t, "-- "+file+" --\n"+string(old)+"# changed")
		kept, err := ChangedSince(t.Context(), find(t, "", true), "main", nil)
		if got := list(kept, name); err != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", file, got, err, want)
		}
		runGit(t, "checkout -q .")
		runGit(t, "clean -qfd")
	}

	runGit(t, "rm -q policies/a.json")
	runGit(t, "commit -qm delete")
	if kept, err := ChangedSince(t.Context(), find(t, "envs", true), "main", nil); err != nil || len(kept) != 4 {
		t.Errorf("after a committed deletion: got %q and %v", list(kept, name), err)
	}
	for _, ref := range []string{"nowhere", "--all"} {
		if _, err := ChangedSince(t.Context(), find(t, "envs", true), ref, nil); err == nil || !strings.Contains(err.Error(), "cannot find where this branch left") {
			t.Errorf("%s: got %v", ref, err)
		}
	}
	if err := os.RemoveAll(".git"); err != nil {
		t.Fatal(err)
	}
	if _, err := ChangedSince(t.Context(), find(t, "envs", true), "main", nil); err == nil || !strings.Contains(err.Error(), "needs a git repository") {
		t.Errorf("outside a repository: got %v", err)
	}
}
