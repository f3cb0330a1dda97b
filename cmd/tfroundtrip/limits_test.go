//go:build linux

package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// refuses runs the command with at most 4 GB of address space and 10 seconds of
// CPU time, and requires exit status 1 and a message that matches want.
func (s *stage) refuses(want string, args ...string) {
	s.t.Helper()
	capped := []string{"-c", `ulimit -v 4194304 && ulimit -t 10 && exec "$@"`, "sh", binary}
	cmd := exec.Command("sh", append(capped, args...)...)
	cmd.Dir, cmd.Env = s.dir, s.env
	out, err := cmd.CombinedOutput()
	said := strings.Join(strings.Fields(string(out)), " ")
	if cmd.ProcessState.ExitCode() != 1 || !regexp.MustCompile(want).MatchString(said) {
		s.t.Errorf("got %v, want exit status 1 and %q:\n%.2000s", err, want, out)
	}
}

// nestedFor has 100 to the power of 5 elements, in 1 KB.
var nestedFor = strings.Repeat("[for x in ["+strings.Repeat("0,", 100)+"] : ", 5) + "1]]]]]"

func TestCostlyExpressionsAreRefused(t *testing.T) {
	t.Parallel()
	doubled := func(first, twice string) string {
		return "[for x in [" + first + "] : " + strings.Repeat("[for x in ["+twice+"] : ", 60) + "x" + strings.Repeat("]", 61)
	}
	const megabyte = `format("%1000000s", "")`
	for name, expr := range map[string]string{
		"nested for":      nestedFor,
		"hidden by try":   "try(" + nestedFor + ", [])",
		"nested try":      strings.Repeat("try(", 60) + megabyte + strings.Repeat(")", 60),
		"template for":    `"` + strings.Repeat("%{for x in range(1000)}", 4) + "text" + strings.Repeat("%{endfor}", 4) + `"`,
		"errors in a for": "[for x in range(1000) : [for y in range(1000) : [for z in range(1000) : missing]]]",
		"doubled text":    doubled(`"a"`, `"${x}${x}"`),
		"doubled list":    doubled("1", "[x, x]"),
		"doubled type":    doubled("1", "false ? [x, x] : null"),
		"squared number":  doubled("9", "x * x"),
		"format width":    `format("%9999999999s", "")`,
		"format reuse":    `format(replace(format("%10000s", ""), " ", "%[1]s"), ` + megabyte + ")",
		"format number":   `format("%d", "1e600000000")`,
		"formatlist":      `formatlist("%s%9000000s", range(1000), "")`,
		"replace":         "replace(" + megabyte + `, " ", ` + megabyte + ")",
		"replace regexp":  "replace(" + megabyte + `, "/ /", ` + megabyte + ")",
		"join":            "join(" + megabyte + `, split("", format("%10000s", "")))`,
		"split":           `split("", format("%5000000s", ""))`,
		"jsondecode":      "jsondecode(replace(" + megabyte + `, " ", "["))`,
		"tonumber":        `tostring(tonumber("1e99999999"))`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, "-- main.tf --\n-- scenario.hcl --\n\ntags = "+expr)
			s.refuses(`scenario.hcl:2: Too much to evaluate`, "check")
		})
	}
}

func TestInputBeyondTheLimitsIsRefused(t *testing.T) {
	t.Parallel()
	var (
		deep     = strings.Repeat("[", 3_000_000)
		argument = deep[:100_000]
		hook     = "before_apply {\n  command = [format(\"%3000000s\", \"\")]\n}\n"
	)
	const tooDeep, tooMuch = ": Nested too deeply", ": Too much to evaluate"
	for _, c := range []struct{ name, file, text, args, env, want string }{
		{file: "deep.tf", text: "locals {\n  a = " + deep, want: "deep.tf:2" + tooDeep},
		{file: "chain.tf", text: "locals {\n  a = " + strings.Repeat("!", 3_000_000), want: "chain.tf:2: Too many operators"},
		{file: "deep.tf.json", text: "{\"locals\":\n" + deep, want: "deep.tf.json:2" + tooDeep},
		{file: "template.tf.json", text: `{"locals": {"a": "${` + deep + `"}}`, want: "template.tf.json:1" + tooDeep},
		{file: "terraform.tfvars", text: "v = " + deep, want: "terraform.tfvars:1" + tooDeep},
		{file: "terraform.tfvars.json", text: `{"v": ` + deep, want: "terraform.tfvars.json:1" + tooDeep},
		{file: "for.auto.tfvars", text: "v = " + nestedFor, want: "for.auto.tfvars:1" + tooMuch},
		{name: "--var", args: "check --var v=" + argument, want: `main.tf:1: .*"v".*` + tooDeep},
		{name: "TF_VAR_", env: "TF_VAR_v=" + argument, want: `main.tf:1: .*"v".*` + tooDeep},
		{file: ".terraform.lock.hcl", text: "a = " + deep, want: "lock.hcl:1" + tooDeep},
		{name: "hashes", file: ".terraform.lock.hcl", text: "provider \"a\" {\n  hashes = " + nestedFor + "\n}", want: "lock.hcl:2" + tooMuch},
		{file: "terragrunt.hcl", text: "inputs = " + deep, want: "terragrunt.hcl:1" + tooDeep},
		{file: "scenario.hcl", text: "tags = " + argument, want: "scenario.hcl:1" + tooDeep},
		{name: "many hooks", file: "scenario.hcl", text: strings.Repeat(hook, 1000), want: `scenario.hcl:\d+` + tooMuch},
		{file: "suite.hcl", text: "variables = { v = " + nestedFor + " }", args: "run", want: "suite.hcl:1" + tooMuch},
		{file: "plan.json", text: `{"format_version": "1.2", "variables": {"v": {"value": ` + deep, args: "check --plan plan.json", want: "plan.json.*depth"},
		{file: "terraform.tfstate", text: `{"version": 4, "outputs": {"a": {"value": ` + deep, want: "state.*depth"},
		{file: "report.json", text: `{"format_version": "1.0", "a": ` + deep, args: "report report.json", want: "report.json.*nested"},
	} {
		t.Run(cmp.Or(c.name, c.file), func(t *testing.T) {
			t.Parallel()
			s := newStage(t, `-- main.tf --
variable "v" {
  type    = any
  default = null
}
resource "terraform_data" "a" {}
import {
  to = terraform_data.a
  id = "a"
}
-- `+cmp.Or(c.file, "unused")+" --\n"+c.text, cmp.Or(c.env, "UNUSED="))
			// The unit is refused before Terragrunt starts, so any program can stand in for it.
			programs := t.TempDir()
			s.must(os.WriteFile(filepath.Join(programs, "terragrunt"), []byte("#!/bin/sh\nexit 3\n"), 0o755))
			s.env = append(s.env, "PATH="+programs+":"+os.Getenv("PATH"))
			args := strings.Fields(cmp.Or(c.args, "check"))
			if !strings.HasSuffix(c.args, ".json") {
				args = append(args, "--engine", testenv.Engine(t, "terraform@1.15.5").Path)
			}
			s.refuses(c.want, args...)
		})
	}
}
