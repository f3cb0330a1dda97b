package main

import (
	"runtime/debug"
	"testing"
)

func TestVersionGivesTheCommit(t *testing.T) {
	checkout := []debug.BuildSetting{{Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}}
	for _, c := range []struct {
		release, module string
		settings        []debug.BuildSetting
		want            string
	}{
		{"1.2.3", "v1.2.3", checkout, "1.2.3 (commit 0123456789ab)"},
		{"", "v1.2.3", checkout, "v1.2.3 (commit 0123456789ab)"},
		{"", "v0.0.0-20260101000000-0123456789ab+dirty", checkout, "v0.0.0-20260101000000-0123456789ab+dirty"},
		{"", "v0.0.0-20260101000000-0123456789ab", nil, "v0.0.0-20260101000000-0123456789ab"},
	} {
		if got := describeBuild(c.release, &debug.BuildInfo{Main: debug.Module{Version: c.module}, Settings: c.settings}); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
