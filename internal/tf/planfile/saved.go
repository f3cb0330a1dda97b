package planfile

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// The fields of the engines' planfile.proto that are read. Its format version
// has been 3 since Terraform 0.12; any other is refused.
const (
	formatVersion = 3

	planVersion, planChanges, planOutputs, planEngine, planErrored = 1, 3, 4, 14, 20

	planDrift, outputChange = 18, 2

	entryDeposed, entryProvider, entryChange, entryReplace = 7, 8, 9, 11
	entryReason, entryAddress, entryPreviousAddress        = 12, 13, 14

	changeAction, changeValues, changeBeforeMarks, changeAfterMarks, changeImporting = 1, 2, 3, 4, 5

	// The engines number the identity differently. Terraform's field 2 is a flag.
	importID, importTofuIdentity, importTerraformIdentity = 1, 2, 3

	dynamicMsgpack, pathSteps, stepAttribute, stepKey = 1, 1, 1, 2
)

// actions are those of both engines. OpenTofu 1.11 used 9 for opening an ephemeral
// resource, and such entries are dropped.
var actions = map[uint64]tfjson.Actions{
	0:  {tfjson.ActionNoop},
	1:  {tfjson.ActionCreate},
	2:  {tfjson.ActionRead},
	3:  {tfjson.ActionUpdate},
	5:  {tfjson.ActionDelete},
	6:  {tfjson.ActionDelete, tfjson.ActionCreate},
	7:  {tfjson.ActionCreate, tfjson.ActionDelete},
	8:  {tfjson.ActionForget},
	9:  {tfjson.ActionCreate, tfjson.ActionForget},
	10: {tfjson.ActionForget, tfjson.ActionCreate},
}

var actionReasons = map[uint64]tfjson.ActionReason{
	1:  tfjson.ActionReasonReplaceBecauseTainted,
	2:  tfjson.ActionReasonReplaceByRequest,
	3:  tfjson.ActionReasonReplaceBecauseCannotUpdate,
	4:  tfjson.ActionReasonDeleteBecauseNoResourceConfig,
	5:  tfjson.ActionReasonDeleteBecauseWrongRepetition,
	6:  tfjson.ActionReasonDeleteBecauseCountIndex,
	7:  tfjson.ActionReasonDeleteBecauseEachKey,
	8:  tfjson.ActionReasonDeleteBecauseNoModule,
	9:  tfjson.ActionReasonReplaceByTriggers,
	10: tfjson.ActionReasonReadBecauseConfigUnknown,
	11: tfjson.ActionReasonReadBecauseDependencyPending,
	12: tfjson.ActionReasonDeleteBecauseNoMoveTarget,
	13: tfjson.ActionReasonReadBecauseCheckNested,
}

// message is a decoded protobuf message, by field number.
type message struct {
	numbers map[protowire.Number]uint64
	parts   map[protowire.Number][][]byte
}

func (m message) first(field protowire.Number) []byte {
	return lo.FirstOrEmpty(m.parts[field])
}

// decoder keeps the first error, so that its callers need to check only once.
type decoder struct{ err error }

func (d *decoder) fail(err error) { d.err = cmp.Or(d.err, err) }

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
	if top.numbers[planVersion] != formatVersion {
		d.fail(fmt.Errorf("it has format %d", top.numbers[planVersion]))
	}
	for _, part := range top.parts[planChanges] {
		plan.ResourceChanges = append(plan.ResourceChanges, d.resourceChange(d.message(part)))
	}
	for _, part := range top.parts[planDrift] {
		plan.ResourceDrift = append(plan.ResourceDrift, d.resourceChange(d.message(part)))
	}
	for _, part := range top.parts[planOutputs] {
		change := d.message(d.message(part).first(outputChange))
		plan.changesOutputs = plan.changesOutputs || !actions[change.numbers[changeAction]].NoOp()
	}
	plan.state, err = readState(archive)
	if d.fail(err); d.err != nil {
		return nil, fmt.Errorf("this saved plan cannot be read (%w); pass the output of `show -json PLAN` instead", d.err)
	}
	plan.PriorState = priorState(plan.state)
	return plan, nil
}

// providerSource finds the source in a provider's address, such as module.m.provider["SOURCE"].alias.
var providerSource = regexp.MustCompile(`provider\["([^"]+)"\]`)

func (d *decoder) resourceChange(entry message) *tfjson.ResourceChange {
	rc := &tfjson.ResourceChange{
		Address: string(entry.first(entryAddress)), DeposedKey: string(entry.first(entryDeposed)),
		ActionReason: actionReasons[entry.numbers[entryReason]], Change: d.change(d.message(entry.first(entryChange))),
	}
	if previous := string(entry.first(entryPreviousAddress)); previous != rc.Address {
		rc.PreviousAddress = previous
	}
	if match := providerSource.FindSubmatch(entry.first(entryProvider)); match != nil {
		rc.ProviderName = string(match[1])
	}
	for _, path := range entry.parts[entryReplace] {
		rc.Change.ReplacePaths = append(rc.Change.ReplacePaths, d.path(path))
	}

	_, local := address.Split(rc.Address)
	names := strings.Split(local, ".")
	switch len(names) {
	case 2:
		rc.Mode, rc.Type, rc.Name = tfjson.ManagedResourceMode, names[0], names[1]
	case 3:
		rc.Mode, rc.Type, rc.Name = tfjson.ResourceMode(names[0]), names[1], names[2]
	default:
		d.fail(fmt.Errorf("%q is not the address of a resource", rc.Address))
	}
	rc.ModuleAddress = strings.TrimSuffix(strings.TrimSuffix(address.Resource(rc.Address), local), ".")
	return rc
}

func (d *decoder) change(m message) *tfjson.Change {
	number := m.numbers[changeAction]
	change := &tfjson.Change{Actions: actions[number]}
	if change.Actions == nil {
		change.Actions = tfjson.Actions{tfjson.Action(fmt.Sprintf("action-%d", number))}
	}
	switch values := m.parts[changeValues]; {
	case len(values) == 0:
	case len(values) > 1:
		change.Before, _ = d.value(values[0])
		change.After, change.AfterUnknown = d.value(values[1])
	case change.Actions.Create():
		change.After, change.AfterUnknown = d.value(values[0])
	case change.Actions.NoOp():
		change.Before, _ = d.value(values[0])
		change.After = change.Before
	default:
		change.Before, _ = d.value(values[0])
	}
	if m.parts[changeImporting] != nil {
		change.Importing = d.importing(d.message(m.first(changeImporting)))
	}
	// Marking the whole attribute keeps the keys of a sensitive map out of paths.
	marks := map[string]any{}
	for _, path := range slices.Concat(m.parts[changeBeforeMarks], m.parts[changeAfterMarks]) {
		if steps := d.path(path); len(steps) > 0 {
			marks[fmt.Sprint(steps[0])] = true
		}
	}
	change.BeforeSensitive, change.AfterSensitive = marks, marks
	return change
}

func (d *decoder) importing(m message) *tfjson.Importing {
	importing := &tfjson.Importing{ID: string(m.first(importID))}
	for _, identity := range slices.Concat(m.parts[importTerraformIdentity], m.parts[importTofuIdentity]) {
		importing.Identity, _ = d.value(identity)
	}
	return importing
}

func (d *decoder) path(data []byte) []any {
	var steps []any
	for _, part := range d.message(data).parts[pathSteps] {
		step := d.message(part)
		if name := step.first(stepAttribute); name != nil {
			steps = append(steps, string(name))
			continue
		}
		key, _ := d.value(step.first(stepKey))
		steps = append(steps, key)
	}
	return steps
}
