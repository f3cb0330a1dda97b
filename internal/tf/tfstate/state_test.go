package tfstate

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAStateIsReadAsItWasWritten(t *testing.T) {
	state, err := Parse([]byte(`{"version": 4, "serial": 2, "lineage": "l", "outputs": {"o":{"value":null}}, "resources": [
		{"mode": "managed", "type": "a", "name": "b", "instances": [{"index_key": 0, "attributes": {"id":"x"}}, {"index_key": 1}]},
		{"module": "module.m", "mode": "data", "type": "a", "name": "c", "instances": []}]}`))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "state")
	if err := state.Write(path); err != nil {
		t.Fatal(err)
	}
	read, err := Read(path)
	if difference := cmp.Diff(state, read); err != nil || difference != "" {
		t.Errorf("%v\n%s", err, difference)
	}
}
