package host_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// An edited block leads to the recorder, and so to the real API.
func TestASandboxGetsNoEditedBlock(t *testing.T) {
	t.Parallel()
	var refuse atomic.Bool
	config := faultyConfig(t, 5)
	config.Providers[0].EditBlock = func(block cty.Value) (cty.Value, error) {
		if refuse.Load() {
			return block, errors.New("the block was edited")
		}
		return block, nil
	}
	r, _, _ := plannedImport(t, terraform, config)
	r.KeepCalls(protocol.ImportResourceState)
	r.plan()
	instance := r.TakeCalls()[0]
	refuse.Store(true)
	r.Restart()

	live, err := r.Client(instance)
	r.must(err)
	defer live.Close()
	if _, err := live.Call(t.Context(), instance.Calls[0].Request); err == nil || !strings.Contains(err.Error(), "the block was edited") {
		t.Errorf("outside a sandbox: %v", err)
	}
	sandbox, err := r.Sandbox(instance, nil, nil)
	r.must(err)
	defer sandbox.Close()
	// The provider itself may fail there, since it cannot write its log.
	if _, err := sandbox.Call(t.Context(), instance.Calls[0].Request); err != nil && strings.Contains(err.Error(), "the block was edited") {
		t.Errorf("in a sandbox: %v", err)
	}
}
