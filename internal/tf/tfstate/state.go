// Package tfstate edits private copies of state files (format 4) without
// looking into the objects that they hold.
package tfstate

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// State is a state file. Its methods return changed copies.
type State struct {
	Version          int             `json:"version"`
	TerraformVersion string          `json:"terraform_version,omitempty"`
	Serial           uint64          `json:"serial"`
	Lineage          string          `json:"lineage"`
	Outputs          json.RawMessage `json:"outputs,omitempty"`
	Resources        []resource      `json:"resources"`
}

type resource struct {
	Module    string   `json:"module,omitempty"`
	Mode      string   `json:"mode"`
	Type      string   `json:"type"`
	Name      string   `json:"name"`
	Provider  string   `json:"provider,omitempty"`
	Instances []fields `json:"instances"`
}

type fields map[string]json.RawMessage

// Parse reads a state. No bytes are an empty state.
func Parse(data []byte) (*State, error) {
	s := &State{}
	if len(bytes.TrimSpace(data)) == 0 {
		return &State{Version: 4}, nil
	}
	if err := json.Unmarshal(data, s); err != nil {
		return nil, fmt.Errorf("the state is not valid JSON: %w", err)
	}
	if s.Version != 4 {
		return nil, errors.New("the state is encrypted, or not in format 4")
	}
	return s, nil
}

// Read reads a state file. A missing file is an empty state.
func Read(path string) (*State, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return Parse(data)
}

// FromPlan reads the refreshed state in a saved plan. Unlike the plan's JSON
// form, it has the providers' private data.
func FromPlan(path string) (*State, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("reading the saved plan: %w", err)
	}
	defer archive.Close()
	data, err := fs.ReadFile(archive, "tfstate")
	if err != nil {
		return nil, fmt.Errorf("reading the saved plan: %w", err)
	}
	return Parse(data)
}

// Write stores the state so that only the user can read it.
func (s *State) Write(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	// Encoding one instance at a time saves several copies of a large state.
	head := *s
	head.Resources = nil
	err = writeWithList(out, head, s.Resources, func(r resource) error {
		instances := r.Instances
		r.Instances = nil
		return writeWithList(out, r, instances, func(instance fields) error { return json.NewEncoder(out).Encode(instance) })
	})
	return cmp.Or(err, out.Flush(), file.Close())
}

// writeWithList writes a struct whose last field is a nil slice, with a list in that field's place.
// out keeps the first error for its Flush.
func writeWithList[Head, Element any](out *bufio.Writer, head Head, list []Element, write func(Element) error) error {
	text, err := json.Marshal(head)
	if err != nil {
		return err
	}
	_, _ = out.Write(append(bytes.TrimSuffix(text, []byte("null}")), '['))
	for i, element := range list {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		if err := write(element); err != nil {
			return err
		}
	}
	_, _ = out.WriteString("]}")
	return nil
}

// Objects lists the managed instances, deposed ones included.
func (s *State) Objects() []Object {
	var all []Object
	for _, r := range s.Resources {
		for _, instance := range r.Instances {
			if r.Mode == "managed" {
				all = append(all, Object{r, instance})
			}
		}
	}
	return all
}

// Index maps address.Key(address) to the current object.
func (s *State) Index() map[string]Object {
	index := map[string]Object{}
	for _, o := range s.Objects() {
		if o.fields["deposed"] == nil {
			index[address.Key(o.Address())] = o
		}
	}
	return index
}

// Types lists the resource and data source types in the state.
func (s *State) Types() []string {
	return lo.Map(s.Resources, func(r resource, _ int) string { return r.Type })
}

// Without leaves out the instances with these addresses.
func (s *State) Without(addresses ...string) *State {
	gone := map[string]bool{}
	for _, addr := range addresses {
		gone[address.Key(addr)] = true
	}
	rest := *s
	rest.Resources = []resource{}
	for _, r := range s.Resources {
		r.Instances = slices.DeleteFunc(slices.Clone(r.Instances), func(f fields) bool {
			return r.Mode == "managed" && gone[address.Key(Object{r, f}.Address())]
		})
		if len(r.Instances) > 0 {
			rest.Resources = append(rest.Resources, r)
		}
	}
	return &rest
}

// With adds objects, which must not be in the state yet.
func (s *State) With(objects ...Object) *State {
	more := *s
	more.Resources = slices.Clone(s.Resources)
	position := map[[4]string]int{}
	name := func(r resource) [4]string { return [4]string{r.Module, r.Mode, r.Type, r.Name} }
	for i, r := range more.Resources {
		position[name(r)] = i
	}
	for _, o := range objects {
		i, found := position[name(o.owner)]
		if !found {
			i, o.owner.Instances = len(more.Resources), nil
			position[name(o.owner)] = i
			more.Resources = append(more.Resources, o.owner)
		}
		more.Resources[i].Instances = append(slices.Clip(more.Resources[i].Instances), o.fields)
	}
	return &more
}
