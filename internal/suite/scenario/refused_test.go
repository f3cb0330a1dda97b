package scenario

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRefusedExistingImports(t *testing.T) {
	for want, text := range map[string]string{
		"give an id":           `import "a_b.c" { existing = true }`,
		"with no instance key": "import \"a_b.c[0]\" {\nexisting = true\nid = \"x\"\n}",
	} {
		dir := t.TempDir()
		for name, data := range map[string]string{"main.tf": "", scenarioFile: text} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(data), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
