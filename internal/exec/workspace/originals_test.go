package workspace

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

const readers = `-- repo/envs/root/main.tf --
module "m" {
  source = "../../modules/m"
  from   = "${path.cwd}/x"
}
locals {
  repo = "${path.module}/../.."
  up   = "../../../../../../../../../../../../../../../../../../../../../../../../../.."
  top  = trimspace(file("../../dir.txt"))
  dir  = "${local.top}/repo/envs/root"
  cwd  = path.cwd
  here = abspath(path.module)
  read = {
    pattern  = fileset(path.module, "../../shared/*/*.txt")
    parent   = fileset("${path.module}/../..", "shared/readers/*.txt")
    local    = fileset(
      local.repo, # a comment
      "shared/**",
    )
    dirname  = fileset(dirname(dirname(abspath(path.root))), "shared/*/*.txt")
    own      = fileset(path.module, "*")
    none     = fileset("", "missing/*")
    top      = try(jsondecode(file("${local.repo}/top.json")), [])
    format   = try(file(format("%s/../../shared/l.json", path.module)), "")
    computed = try(file("${path.module}/../../${lower("SHARED")}/l.json"), "")
    named    = try(file(trimspace(file("path.txt"))), "")
    link     = try(filemd5("chain"), "")
    exists   = [fileexists("../../top.json"), fileexists("../../missing"), fileexists("sub/dangling")]
    beyond   = try(file("${local.up}${trimspace(file("../../dir.txt"))}/repo/top.json"), "")
    lock     = try(file(".terraform.lock.hcl"), "")
    template = templatefile("../../shared/t.tpl", { a = file("../../top.json") })
    module   = module.m.read
    hash     = [md5(path.cwd), sha1("${abspath("..")}/x"), md5(abspath(path.module))]
    text     = [split("/", path.cwd), length(abspath("..")), startswith(local.here, local.top), local.cwd == local.dir]
    passed   = [module.m.depth, [for p in [abspath(".")] : substr(p, 0, 30)], length(module.m.dir)]
    heredoc  = md5(<<-EOT
      ${file("../../top.json")}
    EOT
    )
  }
}
output "read" { value = local.read }
-- repo/envs/root/.terraform.lock.hcl --
# locked
-- repo/envs/root/path.txt --
../../shared/l.json
-- repo/envs/root/chain --
-> ../../shared/current
-- repo/envs/root/sub/dangling --
-> ../gone
-- repo/shared/current --
-> l.json
-- repo/shared/l.json --
[1]
-- repo/shared/t.tpl --
a is ${a}
-- repo/shared/readers/a.txt --
-- repo/top.json --
[2]
-- repo/modules/m/main.tf --
variable "from" {}
output "depth" { value = length(split("/", var.from)) }
output "dir" { value = abspath(path.module) }
output "read" { value = [file("${path.root}/../../top.json"), fileset(path.module, "../../shared/*")] }
`

// planned gives the outputs of a plain plan in a folder, as JSON.
func planned(t *testing.T, engine, dir string) string {
	t.Helper()
	data, out := t.TempDir(), []byte{}
	for _, args := range []string{"get", "plan -lock=false -out=" + data + "/plan", "show -json " + data + "/plan"} {
		cmd := exec.Command(engine, strings.Fields(args)...)
		var stderr strings.Builder
		cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, []string{"TF_DATA_DIR=" + data, "CHECKPOINT_DISABLE=1", "HOME=" + data}
		var err error
		if out, err = cmd.Output(); err != nil {
			t.Fatalf("%s: %v\n%s", args, err, &stderr)
		}
	}
	var shown struct {
		Values struct{ Outputs json.RawMessage } `json:"planned_values"`
	}
	must(t, json.Unmarshal(out, &shown))
	text, err := json.MarshalIndent(shown.Values.Outputs, "", " ")
	must(t, err)
	return string(text)
}

// The engine's own plan in the user's folder says what each expression must give in the copy.
func TestThePlanSeesTheUsersFiles(t *testing.T) {
	for _, release := range testenv.Sample(t, testenv.Engines) {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			engine := testenv.Engine(t, release).Path
			dir := project(t, readers)
			must(t, os.WriteFile(filepath.Join(dir, "repo", "dir.txt"), []byte(dir), 0o600))
			root := filepath.Join(dir, "repo", "envs", "root")
			want := planned(t, engine, root)
			for system, symlink := range systems {
				w := copyOf(t, root, symlink)
				// One system stands for a root whose providers may write, which gets other edits.
				w.HasOwnState, w.use.Writers = true, system == "no links"
				must(t, w.WriteLast(".auto.tfvars.json", []byte("{}")))
				config, err := tfconfig.Load(w.Dir, false)
				must(t, err)
				undo, err := w.ReadOriginals(config)
				must(t, err)
				if diff := cmp.Diff(want, planned(t, engine, w.Dir)); diff != "" {
					t.Errorf("%s (-user's +copy's):\n%s", system, diff)
				}
				lines := func(dir string) string { return fmt.Sprint(strings.Count(read(t, dir+"/main.tf"), "\n")) }
				if lines(w.Dir) != lines(root) {
					t.Errorf("%s: lines have moved", system)
				}
				must(t, undo())
				if read(t, inCopy(w, "main.tf")) != read(t, root+"/main.tf") || w.Doubt() != nil {
					t.Errorf("%s: the edits were not undone, or there is a doubt: %v", system, w.Doubt())
				}
			}
		})
	}
}

func TestAPathThatMayBeWrittenToStaysInTheCopy(t *testing.T) {
	const archive = `data "archive_file" "a" { output_path = local.out }` + "\n"
	for name, c := range map[string]struct{ text, doubt string }{
		"as it is":             {archive + `locals { out = "${abspath("..")}/${basename(path.cwd)}-${md5(path.cwd)}.zip" }`, ""},
		"with forward slashes": {archive + `locals { out = replace(path.cwd, "\\", "/") }`, ""},
		"compared with null":   {archive + "locals {\ncwd = path.cwd\nout = local.cwd == null ? 1 : local.cwd\n}", ""},
		"taken apart and joined": {
			archive + `locals { out = join("/", slice(split("/", path.cwd), 0, 3)) }`, "data.archive_file.a may write",
		},
		"by a provider that we do not know": {`data "zip_file" "a" { to = lower(path.cwd) }`, "data.zip_file.a may write"},
		"measured elsewhere":                {archive + "locals {\nout = path.cwd\nn = length(local.out)\n}", "main.tf:3"},
		"through a resource": {
			archive + `locals { out = terraform_data.a.output }` + "\n" +
				`resource "terraform_data" "a" { input = lower(path.cwd) }`,
			"data.archive_file.a may write",
		},
		"in JSON":           {"-- root/a.tf.json --\n" + `{"locals": {"n": "${length(path.cwd)}"}}`, "JSON syntax"},
		"in JSON, as it is": {"-- root/a.tf.json --\n" + `{"locals": {"n": "${path.cwd}/a"}}`, ""},
	} {
		root := filepath.Join(project(t, "-- root/main.tf --\n"+c.text), "root")
		w := copyOf(t, root, os.Symlink)
		w.HasOwnState = true
		config, err := tfconfig.Load(w.Dir, false)
		must(t, err)
		_, err = w.ReadOriginals(config)
		must(t, err)
		if doubt := w.Doubt(); (doubt == nil) != (c.doubt == "") || !strings.Contains(fmt.Sprint(doubt), c.doubt) {
			t.Errorf("%s: the doubt is %v, want %q", name, doubt, c.doubt)
		}
		// Only the wrapper that gives the user's path begins so.
		if text := read(t, w.Dir+"/main.tf"); strings.Contains(text, "abspath(replace(") {
			t.Errorf("%s: the provider may get the user's path:\n%s", name, text)
		}
	}
}
