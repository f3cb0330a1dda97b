package traffic

import (
	"bytes"
	"reflect"
	"strings"

	"github.com/fxamacker/cbor/v2"
)

// These options are constant and valid.
var (
	cborDecoder, _ = cbor.DecOptions{DefaultMapType: reflect.TypeFor[map[string]any](), MaxNestedLevels: 256}.DecMode()
	cborEncoder, _ = cbor.EncOptions{Sort: cbor.SortCanonical}.EncMode()
)

func isCBOR(header map[string]string) bool {
	return strings.Contains(header["content-type"], "cbor")
}

// The major types of CBOR that hold strings.
const (
	cborBytes = 2 + iota
	cborText
	cborArray
	cborMap
)

// editCBOR passes each string through edit, along with the name of its field,
// and keeps the lengths right. Numbers and time stamps stay byte for byte.
func editCBOR(item []byte, field string, edit func(field string, value []byte) []byte) ([]byte, error) {
	if len(item) == 0 {
		return item, nil
	}
	switch item[0] >> 5 {
	case cborBytes:
		return recode(item, func(value *[]byte) error {
			*value = edit(field, *value)
			return nil
		})
	case cborText:
		return recode(item, func(value *string) error {
			*value = string(edit(field, []byte(*value)))
			return nil
		})
	case cborArray:
		return recode(item, func(elements *[]cbor.RawMessage) (err error) {
			for i := 0; i < len(*elements) && err == nil; i++ {
				(*elements)[i], err = editCBOR((*elements)[i], field, edit)
			}
			return err
		})
	case cborMap:
		return recode(item, func(fields *map[string]cbor.RawMessage) (err error) {
			edited := map[string]cbor.RawMessage{}
			for name, member := range *fields {
				if edited[string(edit("", []byte(name)))], err = editCBOR(member, name, edit); err != nil {
					return err
				}
			}
			*fields = edited
			return nil
		})
	default:
		return bytes.Clone(item), nil
	}
}

func recode[T any](item []byte, edit func(*T) error) ([]byte, error) {
	var value T
	if err := cborDecoder.Unmarshal(item, &value); err != nil {
		return nil, err
	}
	if err := edit(&value); err != nil {
		return nil, err
	}
	return cborEncoder.Marshal(value)
}
