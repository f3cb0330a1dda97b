package traffic

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

func isProtobuf(header map[string]string) bool {
	return strings.Contains(header["content-type"], "protobuf")
}

// kubernetesPrefix comes before the message in the bodies of the Kubernetes API.
const kubernetesPrefix = "k8s\x00"

// editProtobuf passes each string of a message through edit, and keeps the lengths right.
func editProtobuf(data []byte, edit func([]byte) []byte) ([]byte, error) {
	message := bytes.TrimPrefix(data, []byte(kubernetesPrefix))
	edited, ok := editMessage(message, edit, maxMessageDepth)
	if !ok {
		return nil, errors.New("it is not the protobuf that its type says")
	}
	return slices.Concat(data[:len(data)-len(message)], edited), nil
}

const maxMessageDepth = 100

func editMessage(message []byte, edit func([]byte) []byte, depth int) (edited []byte, ok bool) {
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 || depth == 0 || kind == protowire.StartGroupType {
			return nil, false
		}
		field := message[:length]
		if kind == protowire.BytesType {
			_, _, tagLength := protowire.ConsumeTag(message)
			value, _ := protowire.ConsumeBytes(message[tagLength:])
			if changed := editField(value, edit, depth); !bytes.Equal(changed, value) {
				field = protowire.AppendBytes(protowire.AppendTag(nil, number, kind), changed)
			}
		}
		edited, message = append(edited, field...), message[length:]
	}
	return edited, true
}

// editField has no schema to tell a nested message from a string. It takes the value
// for a message if it reads as one, and if editing that leaves nothing more to edit.
func editField(value []byte, edit func([]byte) []byte, depth int) []byte {
	if edited, ok := editMessage(value, edit, depth-1); ok && bytes.Equal(edit(edited), edited) {
		return edited
	}
	return edit(value)
}
