//go:build slow

package main

import (
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// The test starts moto itself, in the place of the page's sh block.
func TestTutorialRecoversALostState(t *testing.T) {
	t.Parallel()
	runTutorial(t, "Part 2", "hashicorp/aws", "6.46.0", testenv.Moto(t).Env...)
}

func TestTutorialAdoptsAnAccount(t *testing.T) {
	t.Parallel()
	runTutorial(t, "Part 3", "hashicorp/aws", "6.46.0", testenv.Moto(t).Env...)
}
