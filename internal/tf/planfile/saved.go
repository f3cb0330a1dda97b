package planfile

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// The fields of the engines' planfile.proto that are read. Its format version
// has been 3 since Terraform 0.12; any other is refused.
const (
	formatVersion = 3

	planVersion, planChanges, planEngine, planErrored                    = 1, 3, 14, 20
	entryDeposed, entryProvider, entryChange, entryReplace, entryAddress = 7, 8, 9, 11, 13
	changeAction, changeValues, changeBeforeMarks, changeAfterMarks      = 1, 2, 3, 4
	changeImporting                                                      = 5
)

var actions = map[uint64]tfjson.Actions{
	0: {tfjson.ActionNoop}, 1: {tfjson.ActionCreate}, 2: {tfjson.ActionRead}, 3: {tfjson.ActionUpdate}, 5: {tfjson.ActionDelete},
	6: {tfjson.ActionDelete, tfjson.ActionCreate}, 7: {tfjson.ActionCreate, tfjson.ActionDelete}, 8: {tfjson.ActionForget},
}

// message is a decoded protobuf message, by field number.
type message struct {
	numbers map[protowire.Number]uint64
	parts   map[protowire.Number][][]byte
}

func (m message) first(field protowire.Number) []byte {
	if len(m.parts[field]) == 0 {
		return nil
	}
	return m.parts[field][0]
}

// decoder keeps the first error, so that its callers need to check only once.
type decoder struct{ err error }

func (d *decoder) message(data []byte) message {
	m := message{map[protowire.Number]uint64{}, map[protowire.Number][][]byte{}}
	for len(data) > 0 && d.err == nil {
		field, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			d.err = protowire.ParseError(size)
			break
		}
		_, _, tag := protowire.ConsumeTag(data)
		switch kind {
		case protowire.VarintType:
			m.numbers[field], _ = protowire.ConsumeVarint(data[tag:])
		case protowire.BytesType:
			part, _ := protowire.ConsumeBytes(data[tag:])
			m.parts[field] = append(m.parts[field], part)
		}
		data = data[size:]
	}
	return m
}

func readSaved(data []byte) (*Plan, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("the saved plan is damaged: %w", err)
	}
	entry, err := archive.Open("tfplan")
	if err != nil {
		return nil, errors.New("this archive is not a saved plan")
	}
	if data, err = io.ReadAll(io.LimitReader(entry, maxBytes)); err != nil {
		return nil, fmt.Errorf("the saved plan is damaged: %w", err)
	}
	var d decoder
	top := d.message(data)
	plan := &Plan{Plan: &tfjson.Plan{TerraformVersion: string(top.first(planEngine))}, Errored: top.numbers[planErrored] != 0, Saved: true}
	if d.err == nil && top.numbers[planVersion] != formatVersion {
		d.err = fmt.Errorf("it has format %d", top.numbers[planVersion])
	}
	for _, part := range top.parts[planChanges] {
		plan.ResourceChanges = append(plan.ResourceChanges, d.resourceChange(d.message(part)))
	}
	if d.err != nil {
		return nil, fmt.Errorf("this saved plan cannot be read (%w); pass the output of `show -json PLAN` instead", d.err)
	}
	return plan, nil
}

func (d *decoder) resourceChange(entry message) *tfjson.ResourceChange {
	change := d.message(entry.first(entryChange))
	rc := &tfjson.ResourceChange{
		Address: string(entry.first(entryAddress)), DeposedKey: string(entry.first(entryDeposed)), Mode: tfjson.ManagedResourceMode,
		Change: &tfjson.Change{Actions: actions[change.numbers[changeAction]]},
	}
	if _, local := address.Split(rc.Address); strings.HasPrefix(local, "data.") {
		rc.Mode = tfjson.DataResourceMode
	}
	if rc.Change.Actions == nil && d.err == nil {
		d.err = fmt.Errorf("%s has an unknown action", rc.Address)
	}
	if importing := change.parts[changeImporting]; importing != nil {
		rc.Change.Importing = &tfjson.Importing{ID: string(d.message(importing[0]).first(1))}
	}
	if values := change.parts[changeValues]; len(values) == 2 {
		rc.Change.Before, _ = jsonValue(d.value(values[0]))
		rc.Change.After, rc.Change.AfterUnknown = jsonValue(d.value(values[1]))
	}
	for _, path := range entry.parts[entryReplace] {
		rc.Change.ReplacePaths = append(rc.Change.ReplacePaths, d.path(path))
	}
	// Marking the whole attribute keeps the keys of a sensitive map out of paths.
	marks := map[string]any{}
	for _, path := range append(change.parts[changeBeforeMarks], change.parts[changeAfterMarks]...) {
		if steps := d.path(path); len(steps) > 0 {
			marks[fmt.Sprint(steps[0])] = true
		}
	}
	rc.Change.BeforeSensitive, rc.Change.AfterSensitive = marks, marks
	return rc
}

func (d *decoder) value(dynamic []byte) cty.Value {
	packed := d.message(dynamic).first(1)
	typ, err := msgpack.ImpliedType(packed)
	if err == nil {
		var value cty.Value
		if value, err = msgpack.Unmarshal(packed, typ); err == nil {
			return value
		}
	}
	d.err = errors.Join(d.err, errors.New("a value cannot be decoded without its schema"))
	return cty.NullVal(cty.DynamicPseudoType)
}

func (d *decoder) path(data []byte) []any {
	var steps []any
	for _, part := range d.message(data).parts[1] {
		step := d.message(part)
		if name := step.first(1); name != nil {
			steps = append(steps, string(name))
			continue
		}
		// A key carries its type: it is the second of a pair.
		key, _ := jsonValue(d.value(step.first(2)))
		if pair, ok := key.([]any); ok && len(pair) == 2 {
			key = pair[1]
		}
		steps = append(steps, key)
	}
	return steps
}

// jsonValue gives a value and its unknown parts in the form of a JSON plan.
func jsonValue(value cty.Value) (decoded, unknown any) {
	switch typ := value.Type(); {
	case !value.IsKnown():
		return nil, true
	case value.IsNull():
		return nil, false
	case typ == cty.String:
		return value.AsString(), false
	case typ == cty.Number:
		return json.Number(value.AsBigFloat().Text('f', -1)), false
	case typ == cty.Bool:
		return value.True(), false
	case typ.IsObjectType():
		object, unknowns := map[string]any{}, map[string]any{}
		for name, element := range value.AsValueMap() {
			object[name], unknowns[name] = jsonValue(element)
		}
		return object, unknowns
	}
	list, unknowns := make([]any, value.LengthInt()), make([]any, value.LengthInt())
	for i, element := range value.AsValueSlice() {
		list[i], unknowns[i] = jsonValue(element)
	}
	return list, unknowns
}
