package runner_test

import "testing"

func TestCoverageOfValuesThatFunctionsGive(t *testing.T) {
	t.Parallel()
	r := newFaultyRoot(t, `
resource "faulty_thing" "a" {
  name  = "a"
  value = upper("set by a function")
  zone  = try(null)
}
resource "faulty_evolving" "b" {
  name  = "b"
  label = strrev("a function that only the engine has")
}
`)
	r.Options.NoProbe = true
	wantCoverage(t, r.Run(t), map[string]string{
		"faulty_thing.value": "verified", "faulty_thing.zone": "untried", "faulty_evolving.label": "unjudged",
	})
}
