package proc

import (
	"os"
	"slices"
	"strings"
)

// workflowFiles name the files through which a step of GitHub Actions passes
// text to later steps and to the job's page.
var workflowFiles = []string{"GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_STATE", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"}

// WithoutWorkflowFiles points an environment's workflow files at the null device.
// A wrapper such as setup-terraform's copies the engine's output into them, and
// that output holds the state's secrets. The variables are not removed, because
// the wrapper would then print the same text as workflow commands.
func WithoutWorkflowFiles(env []string) []string {
	env = slices.Clone(env)
	for i, entry := range env {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(workflowFiles, name) {
			env[i] = name + "=" + os.DevNull
		}
	}
	return env
}
