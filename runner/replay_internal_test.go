package runner

import (
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestAReplayIsRepeatedOnlyAfterADroppedConnection(t *testing.T) {
	const dropped = "decomposing response: read tcp 127.0.0.1:2->127.0.0.1:1: use of closed network connection"
	whole, one := result.Scenario{Reason: dropped}, result.Scenario{Resources: []result.Resource{{Reason: dropped}}}
	missed := result.Scenario{Reason: "no answer was recorded"}
	for name, results := range map[string][]result.Scenario{
		"a miss":               {missed},
		"while configuring":    {whole, {Reason: "second"}},
		"on a resource":        {one, missed},
		"at every new attempt": {one, one, whole},
	} {
		attempts := 0
		got := untilConnected(func() result.Scenario {
			attempts++
			return results[min(attempts, len(results))-1]
		})
		if attempts != len(results) || got.Reason != results[len(results)-1].Reason {
			t.Errorf("%s: %d attempts gave %+v", name, attempts, got)
		}
	}
}
