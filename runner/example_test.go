package runner_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

// In a test, pass t.Context() and fail on an exit code other than 0.
func ExampleRun() {
	report, err := runner.Run(context.Background(),
		runner.Suite{Paths: []string{"../testdata/cases/random/keepers"}},
		runner.Options{Engines: []string{"terraform@1.15.5"}, Source: "conda-forge"})
	if err != nil {
		log.Fatal(err)
	}
	for _, scenario := range report.Scenarios {
		for _, finding := range scenario.Findings {
			fmt.Println(finding.Kind, finding.Resource, finding.Paths)
		}
	}
	fmt.Println("exit", report.ExitCode())
	// Output:
	// drift random_uuid.tenant [keepers]
	// exit 2
}
