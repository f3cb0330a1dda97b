package runner_test

import (
	"flag"
	"log"
	"testing"
)

// TestMain skips the examples under -short, because they run real engines and
// an example cannot skip itself.
func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() && flag.Lookup("test.skip").Value.String() == "" {
		if err := flag.Set("test.skip", "^Example"); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
