package hcledit_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
)

func TestWriteAll(t *testing.T) {
	started, earlier := time.Now().Add(-time.Minute), time.Now().Add(-time.Hour)
	for name, c := range map[string]struct {
		text     string
		mode     os.FileMode
		modified time.Time
		refusal  string
	}{
		"untouched":         {"old", 0o640, earlier, ""},
		"another text":      {"other", 0o640, earlier, "b.tf changed while"},
		"saved since":       {"old", 0o640, started.Add(time.Second), "b.tf changed while"},
		"dated next week":   {"old", 0o640, started.AddDate(0, 0, 7), ""},
		"read-only for all": {"old", 0o444, earlier, "b.tf is read-only"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			a, b := filepath.Join(dir, "a.tf"), filepath.Join(dir, "b.tf")
			for _, err := range []error{
				os.WriteFile(a, []byte("old"), 0o600), os.Chtimes(a, earlier, earlier),
				os.WriteFile(b, []byte(c.text), c.mode), os.Chtimes(b, c.modified, c.modified),
			} {
				if err != nil {
					t.Fatal(err)
				}
			}
			before, _ := os.Stat(b)
			err := hcledit.WriteAll([]hcledit.Rewrite{{Path: a, Before: "old", After: "new"}, {Path: b, Before: "old", After: "new"}}, started)
			want := "new"
			if c.refusal != "" {
				want = "old"
			}
			got, _ := os.ReadFile(a)
			after, _ := os.Stat(b)
			if string(got) != want || after.Mode() != before.Mode() || (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("a.tf has %q, b.tf the mode %v, and the error is %v", got, after.Mode(), err)
			}
		})
	}
}
