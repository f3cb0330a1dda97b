package cliargs

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func TestParse(t *testing.T) {
	got, err := Parse("root", []string{
		`TF_CLI_ARGS=--var=a=general -no-color -destroy=false`,
		`TF_CLI_ARGS_plan=-var 'a=for plan=1' -var-file prod.tfvars -target 'x.y["k"]' -refresh=false -lock-timeout 5m -future=hunter2 -no-color`,
		`TF_CLI_ARGS_apply=-auto-approve`,
	}, []string{"-replace=x.z", "-var", "b="})
	want := Plan{
		Variables: []tfconfig.VariableArgument{{Name: "a", Value: "for plan=1"}, {File: filepath.Join("root", "prod.tfvars")}, {Name: "a", Value: "general"}, {Name: "b"}},
		Options:   []string{`-target=x.y["k"]`, "-refresh=false", "-future=hunter2", "-replace=x.z"},
		Dropped:   []string{"-lock-timeout", "-no-color"},
	}
	if difference := cmp.Diff(want, got); err != nil || difference != "" {
		t.Fatal(err, difference)
	}
	notes := strings.Join(got.Notes(), " ")
	if strings.Contains(notes, "hunter2") || strings.Contains(notes, "general") || !strings.Contains(notes, "-future") || !strings.Contains(notes, "-lock-timeout") {
		t.Errorf("the notes must name each option, and no variable's value: %s", notes)
	}
}

func TestRefusedArguments(t *testing.T) {
	for text, want := range map[string]string{
		"-destroy":           "-destroy imports nothing",
		"-refresh-only=true": "-refresh-only imports nothing",
		"-invoke=action.a.b": "-invoke imports nothing",
		"-state other":       "-state is not supported",
		"-var":               "needs a value",
		"-var hunter2":       "takes NAME=VALUE",
		"-var 'a=hunter2":    "invalid command line",
		"-no-color hunter2":  "word 2 is not an option",
	} {
		_, err := Parse("root", []string{"TF_CLI_ARGS_plan=" + text}, nil)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "TF_CLI_ARGS_plan: ") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
