package mutate

import (
	"bytes"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
)

func TestDeepRepliesAreNotFollowed(t *testing.T) {
	for name, reply := range map[string]traffic.Reply{
		"JSON": {Body: bytes.Repeat([]byte("["), 1_000_000)},
		"XML":  {Body: bytes.Repeat([]byte("<a>"), 1_000_000)},
		"CBOR": {Body: bytes.Repeat([]byte{0x81}, 1_000_000), CBOR: true},
	} {
		if parse(reply) != nil {
			t.Errorf("%s was parsed", name)
		}
	}

	body := append(bytes.Repeat([]byte("["), 9000), bytes.Repeat([]byte("]"), 9000)...)
	root, depth := parse(traffic.Reply{Body: body}).root, 0
	for n := root; len(n.children) > 0; n = n.children[0] {
		depth++
	}
	if depth != maxDepth || !bytes.Equal(jsonFormat.write(root), body) {
		t.Errorf("it was followed for %d levels, or is not written back as it was", depth)
	}
}
