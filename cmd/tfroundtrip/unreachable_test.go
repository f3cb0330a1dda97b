//go:build linux

package main

import (
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// The proxy of commandEnv is a closed port, so the official sites cannot be reached.
func TestOfficialSourceCannotBeReached(t *testing.T) {
	t.Parallel()
	engine := testenv.Engine(t, recentTerraform).Path
	for name, args := range map[string][]string{
		"the demo's engine": {"demo"},
		"a Terraform":       {"run", "fixture", "--engine", "terraform@1.7.5"},
		"an OpenTofu":       {"run", "fixture", "--engine", recentTofu},
		"a provider":        {"run", "fixture", "--engine", engine},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, "-- fixture/main.tf --\nresource \"random_uuid\" \"a\" {}", "TFROUNDTRIP_SOURCE=", "TFROUNDTRIP_CACHE_DIR=", "PATH=")
			report := s.start(args...).ends(1)
			if scenario := report.Scenarios[0]; !strings.Contains(scenario.Reason, "--source conda-forge") || len(report.Notes)+len(scenario.Notes) > 0 {
				t.Errorf("want the flag that helps, and no notes: %+v", report)
			}
		})
	}
}
