package tfconfig

import (
	"os"
	"path/filepath"
	"testing"
)

func TestActionsThatAnUpdateTriggers(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.tf": `
resource "a" "created" {
  lifecycle {
    action_trigger { events = [after_create] }
  }
}
resource "a" "updated" {
  lifecycle {
    action_trigger { events = [before_create] }
    action_trigger { events = [after_create, before_update] }
  }
}`,
		"more.tf.json": `{"resource": {"a": {"json": {"lifecycle": {"action_trigger": {"events": ["after_update"]}}}}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config, err := Load(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	for addr, want := range map[string]bool{"a.created": false, "a.updated[0]": true, "a.json": true} {
		if got := config.Resource(addr).ActsOnUpdate; got != want {
			t.Errorf("%s: ActsOnUpdate = %t", addr, got)
		}
	}
}
