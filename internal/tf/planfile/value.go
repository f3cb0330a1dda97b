package planfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// value decodes a DynamicValue message into the form of a JSON plan: the value,
// and the same shape with true wherever it is unknown. cty's own decoder would
// need the provider's schema.
func (d *decoder) value(message []byte) (value, unknown any) {
	packed := d.message(message).first(dynamicMsgpack)
	if len(packed) == 0 || d.err != nil {
		return nil, false
	}
	return d.unpack(msgpack.NewDecoder(bytes.NewReader(packed)), 0)
}

// maxDepth keeps a damaged file from exhausting the stack.
const maxDepth = 1000

func (d *decoder) unpack(in *msgpack.Decoder, depth int) (value, unknown any) {
	code, err := in.PeekCode()
	switch {
	case err != nil:
		d.fail(err)
		return nil, false
	case depth > maxDepth:
		d.fail(fmt.Errorf("a value is nested more than %d deep", maxDepth))
		return nil, false
	case msgpcode.IsExt(code):
		d.fail(in.Skip())
		return nil, true
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		return d.unpackObject(in, depth+1)
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		return d.unpackList(in, depth+1)
	}
	value, err = in.DecodeInterfaceLoose()
	d.fail(err)
	switch number := value.(type) {
	case int64, uint64:
		value = json.Number(fmt.Sprint(number))
	case float64:
		value = json.Number(strconv.FormatFloat(max(-math.MaxFloat64, min(number, math.MaxFloat64)), 'f', -1, 64))
	}
	return value, false
}

func (d *decoder) unpackObject(in *msgpack.Decoder, depth int) (value, unknown any) {
	length, err := in.DecodeMapLen()
	d.fail(err)
	object, unknowns := map[string]any{}, map[string]any{}
	for i := 0; i < length && d.err == nil; i++ {
		name, err := in.DecodeString()
		d.fail(err)
		object[name], unknowns[name] = d.unpack(in, depth)
	}
	return object, unknowns
}

func (d *decoder) unpackList(in *msgpack.Decoder, depth int) (value, unknown any) {
	length, err := in.DecodeArrayLen()
	d.fail(err)
	// A value whose schema allows any type is a pair: its type, as bytes, and itself.
	if code, _ := in.PeekCode(); length == 2 && msgpcode.IsBin(code) {
		d.fail(in.Skip())
		return d.unpack(in, depth)
	}
	list, unknowns := []any{}, []any{}
	for i := 0; i < length && d.err == nil; i++ {
		element, unknown := d.unpack(in, depth)
		list, unknowns = append(list, element), append(unknowns, unknown)
	}
	return list, unknowns
}
