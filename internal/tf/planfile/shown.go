package planfile

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Decode reads the output of show -json, with exact numbers and without planned_values.
//
// That output has each object of the state four times. Decode reads one resource at a time,
// and equal values share their memory, so callers must not change the values.
func Decode(shown io.Reader) (*tfjson.Plan, error) {
	plan, _, err := decodeShown(shown)
	if err != nil {
		return nil, err
	}
	return plan, plan.Validate()
}

// shownDecoder walks the parts of a plan that can be large.
type shownDecoder struct {
	*json.Decoder
	// values holds the decoded values by the digest of their text.
	values map[[sha256.Size]byte]any
}

// shownHead is what tfjson.Plan does not say of a plan.
type shownHead struct {
	errored          *bool
	hasPlannedValues bool
}

func decodeShown(shown io.Reader) (_ *tfjson.Plan, head shownHead, err error) {
	d := shownDecoder{json.NewDecoder(shown), map[[sha256.Size]byte]any{}}
	d.UseNumber()
	// Without its UnmarshalJSON method, a plan can be filled in a member at a time.
	type plainPlan tfjson.Plan
	var plan plainPlan
	err = d.object(func(name string) error {
		switch name {
		case "errored":
			return d.Decode(&head.errored)
		case "resource_changes":
			return d.changes(&plan.ResourceChanges)
		case "resource_drift":
			return d.changes(&plan.ResourceDrift)
		case "planned_values":
			head.hasPlannedValues = true
			return d.stateValues(&tfjson.StateValues{}, false)
		case "prior_state":
			plan.PriorState = &tfjson.State{}
			return d.state(plan.PriorState)
		}
		return d.member(name, &plan)
	})
	if _, end := d.Token(); err == nil && !errors.Is(end, io.EOF) {
		err = errors.New("more text follows the plan")
	}
	return (*tfjson.Plan)(&plan), head, err
}

// shownChange is a tfjson.Change whose large parts are still JSON.
type shownChange struct {
	tfjson.Change
	Before          json.RawMessage `json:"before"`
	After           json.RawMessage `json:"after"`
	BeforeSensitive json.RawMessage `json:"before_sensitive"`
	AfterSensitive  json.RawMessage `json:"after_sensitive"`
}

func (d shownDecoder) changes(into *[]*tfjson.ResourceChange) error {
	return d.array(func() error {
		var entry struct {
			tfjson.ResourceChange
			Change *shownChange `json:"change"`
		}
		if err := d.Decode(&entry); err != nil {
			return err
		}
		// Copies let go of the JSON.
		rc := entry.ResourceChange
		if c := entry.Change; c != nil {
			rc.Change = new(c.Change)
			rc.Change.Before, rc.Change.After = d.value(c.Before), d.value(c.After)
			rc.Change.BeforeSensitive, rc.Change.AfterSensitive = d.value(c.BeforeSensitive), d.value(c.AfterSensitive)
		}
		*into = append(*into, &rc)
		return nil
	})
}

func (d shownDecoder) state(state *tfjson.State) error {
	type plainState tfjson.State
	return d.object(func(name string) error {
		if name != "values" {
			return d.member(name, (*plainState)(state))
		}
		state.Values = &tfjson.StateValues{}
		return d.stateValues(state.Values, true)
	})
}

func (d shownDecoder) stateValues(values *tfjson.StateValues, keep bool) error {
	return d.object(func(name string) error {
		if name != "root_module" {
			return d.member(name, values)
		}
		values.RootModule = &tfjson.StateModule{}
		return d.module(values.RootModule, keep, 0)
	})
}

// maxModuleDepth is far above what people write, and keeps a damaged plan from filling the stack.
const maxModuleDepth = 1000

// module skips the resources unless keep is set.
func (d shownDecoder) module(module *tfjson.StateModule, keep bool, depth int) error {
	if depth > maxModuleDepth {
		return errors.New("its modules are nested too deeply")
	}
	return d.object(func(name string) error {
		switch name {
		case "child_modules":
			return d.array(func() error {
				child := &tfjson.StateModule{}
				module.ChildModules = append(module.ChildModules, child)
				return d.module(child, keep, depth+1)
			})
		case "resources":
			return d.array(func() error {
				if !keep {
					return d.Decode(&struct{}{})
				}
				var entry shownResource
				err := d.Decode(&entry)
				r := entry.StateResource
				r.AttributeValues, _ = d.value(entry.Values).(map[string]any)
				r.IdentityValues, _ = d.value(entry.Identity).(map[string]any)
				module.Resources = append(module.Resources, &r)
				return err
			})
		}
		return d.member(name, module)
	})
}

// value decodes JSON that is valid or missing.
func (d shownDecoder) value(text json.RawMessage) any {
	digest := sha256.Sum256(text)
	value, seen := d.values[digest]
	if !seen {
		_ = unmarshalExactly(text, &value)
		d.values[digest] = value
	}
	return value
}

// member decodes the next value into the field of a struct that has this name in JSON.
func (d shownDecoder) member(name string, into any) error {
	var value json.RawMessage
	if err := d.Decode(&value); err != nil {
		return err
	}
	key, _ := json.Marshal(name) // A string always marshals.
	return unmarshalExactly(slices.Concat([]byte("{"), key, []byte(":"), value, []byte("}")), into)
}

func unmarshalExactly(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func (d shownDecoder) object(member func(name string) error) error {
	return d.each('{', func() error {
		key, err := d.Token()
		if name, isName := key.(string); isName {
			return member(name)
		}
		return cmp.Or(err, errors.New("an object's member has no name"))
	})
}

func (d shownDecoder) array(element func() error) error { return d.each('[', element) }

// each calls next for each part of an object or an array. null has none.
func (d shownDecoder) each(opening json.Delim, next func() error) error {
	if token, err := d.Token(); err != nil || token == nil {
		return err
	} else if token != opening {
		return fmt.Errorf("%q was expected at byte %d", opening, d.InputOffset())
	}
	for d.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err := d.Token()
	return err
}
