package shrink

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Search reduces one fixture.
type Search struct {
	// Config is the configuration that Fixture was read from.
	Config  *tfconfig.Config
	Fixture Fixture
	// Schemas, by provider, spare the runs that would leave out a required argument.
	Schemas map[string]*tfjson.ProviderSchema
	// Resource is the instance that the finding is about, if any.
	Resource string
	// Keeps runs a fixture, and reports whether it has the finding. An error ends the search.
	Keeps func(Fixture) (bool, error)

	splitter
	removed  map[*part]bool
	verdicts map[string]bool
}

// Run gives a fixture from which no one block, argument or file can be removed without
// losing the finding. With an error, it gives the smallest one so far.
func (s *Search) Run() (Fixture, error) {
	s.splitter = splitter{config: s.Config, schemas: s.Schemas, files: map[string]*hcledit.File{}}
	if err := s.split(s.Fixture); err != nil {
		return s.Fixture, err
	}
	s.pin(s.Resource)
	s.removed, s.verdicts = map[*part]bool{}, map[string]bool{}
	err := s.passes()
	smallest, renderErr := s.render(s.removed)
	if renderErr != nil {
		return s.Fixture, renderErr
	}
	return smallest, err
}

// passes continues until a whole pass removes nothing, since one removal can allow another.
func (s *Search) passes() error {
	outer := slices.DeleteFunc(slices.Clone(s.parts), func(p *part) bool { return p.inner })
	inner := slices.DeleteFunc(slices.Clone(s.parts), func(p *part) bool { return !p.inner })
	for before, size := -1, len(inner); before != len(s.removed); size = 1 {
		before = len(s.removed)
		if err := s.reduce(outer); err != nil {
			return err
		}
		// After the first pass most arguments are needed, and halving would double the runs.
		for parts := range slices.Chunk(inner, max(size, 1)) {
			if err := s.reduce(parts); err != nil {
				return err
			}
		}
	}
	return nil
}

// reduce removes the parts together, or else each half of them in turn.
func (s *Search) reduce(parts []*part) error {
	parts = slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return p.fixed || gone(p, s.removed) })
	without := s.without(parts)
	if len(without) == len(s.removed) {
		return nil
	}
	fixture, err := s.render(without)
	if err != nil {
		return err
	}
	keeps, tried := s.verdicts[fixture.Digest()]
	if !tried {
		if keeps, err = s.Keeps(fixture); err != nil {
			return err
		}
		s.verdicts[fixture.Digest()] = keeps
	}
	if keeps {
		s.removed = without
	}
	if keeps || len(parts) == 1 {
		return nil
	}
	if err := s.reduce(parts[:len(parts)/2]); err != nil {
		return err
	}
	return s.reduce(parts[len(parts)/2:])
}

// without adds to what is removed those of the parts that nothing else refers to.
func (s *Search) without(parts []*part) map[*part]bool {
	removed := maps.Clone(s.removed)
	for _, p := range parts {
		removed[p] = true
	}
	for before := -1; before != len(removed); {
		before = len(removed)
		used := map[string]bool{}
		for _, p := range s.parts {
			for _, name := range p.uses {
				used[name] = used[name] || !gone(p, removed)
			}
		}
		for _, p := range s.parts {
			needed := used[p.defines] || used[anyProvider] && strings.HasPrefix(p.defines, "provider ")
			for ; needed && p != nil; p = p.parent {
				if !s.removed[p] {
					delete(removed, p)
				}
			}
		}
	}
	return removed
}

func gone(p *part, removed map[*part]bool) bool {
	return p != nil && (removed[p] || gone(p.parent, removed))
}

func (s *Search) render(removed map[*part]bool) (Fixture, error) {
	fixture, cuts := maps.Clone(s.Fixture), map[string][]hcl.Range{}
	for _, p := range s.parts {
		switch {
		case !gone(p, removed):
		case p.at.Empty():
			delete(fixture, p.file)
		default:
			cuts[p.file] = append(cuts[p.file], p.at)
		}
	}
	for name, file := range s.files {
		if _, kept := fixture[name]; !kept {
			continue
		}
		slices.SortFunc(cuts[name], func(a, b hcl.Range) int { return a.Start.Byte - b.Start.Byte })
		editor, end := hcledit.NewEditor(file, func(*hcledit.File, int) bool { return false }), 0
		for _, at := range cuts[name] {
			if at.Start.Byte >= end {
				editor.Remove(at)
				end = at.End.Byte
			}
		}
		text, err := file.Apply(editor.Edits())
		if err != nil {
			return nil, err
		}
		if fixture[name] = (File{Data: tidy([]byte(text))}); len(fixture[name].Data) == 0 && name != scenario.File {
			delete(fixture, name)
		}
	}
	return fixture, nil
}
