package probe

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Subject is an imported object, and what Search found out about it.
type Subject struct {
	Address string
	Object  tfstate.Object
	// Body is the whole imported state as configuration.
	Body hclgen.Body

	Refusals []Refusal
	// Accepted is set when Body without the keys in Omitted was accepted.
	Accepted bool
	Omitted  []string
	// RemainingErrors holds the errors that leaving out no one argument ends.
	RemainingErrors string

	ownValues *strings.Replacer
}

// NewSubject writes imported values as configuration. A required argument that
// the import lost is taken from planned, which may be nil.
func NewSubject(addr string, object tfstate.Object, imported, planned map[string]any, schema *tfjson.SchemaBlock) (*Subject, error) {
	if schema == nil {
		return nil, fmt.Errorf("the engine gave no schema for %s", object.Type())
	}
	body, err := hclgen.FromState(imported, schema)
	if err != nil {
		return nil, err
	}
	s := &Subject{Address: addr, Object: object, Body: body.FillRequired(planned)}
	var values, pairs []string
	for _, item := range s.Body.Items() {
		if !item.Block && item.Value.Type() == cty.String && !item.Value.IsNull() && len(item.Value.AsString()) > 3 {
			values = append(values, item.Value.AsString())
		}
	}
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	for _, value := range values {
		pairs = append(pairs, value, "VALUE")
	}
	s.ownValues = strings.NewReplacer(pairs...)
	return s, nil
}

// Done reports whether the search for the subject came to an end.
func (s *Subject) Done() bool { return s.Accepted || s.RemainingErrors != "" }

func (s *Subject) variant(without []string) lab.Variant {
	return lab.Variant{Address: s.Address, Object: s.Object, Body: s.Body.Without(without...)}
}

func (s *Subject) typeAndProvider() string {
	provider, _ := s.Object.Provider() // The lab reports the error.
	return fmt.Sprintln(s.Object.Type(), provider)
}

// Search finds what the provider refuses in each subject. Instances of a type
// that have the same arguments and errors share one search, whose outcome is
// then planned for each of them. After an error, some subjects may be Done.
func Search(ctx context.Context, l *lab.Lab, subjects []*Subject) error {
	verdicts, err := tryEach(ctx, l, subjects)
	if err != nil {
		return err
	}
	first := map[*Subject]lab.Verdict{}
	for i, s := range subjects {
		first[s], s.Accepted = verdicts[i], verdicts[i].Accepted()
	}
	for {
		searches, alike := group(subjects, first)
		if len(searches) == 0 {
			return nil
		}
		if err := narrow(ctx, l, searches); err != nil {
			return err
		}
		var others []*Subject
		for _, search := range searches {
			for _, s := range alike[search] {
				s.Omitted, s.Refusals = search.omitted, smallest(search.refusals)
				switch {
				case search.stuck:
					s.RemainingErrors = search.remainingErrors()
				case s == search.subject:
					s.Accepted = true
				default:
					others = append(others, s)
				}
			}
		}
		if verdicts, err = tryEach(ctx, l, others); err != nil {
			return err
		}
		for i, s := range others {
			s.Accepted = verdicts[i].Accepted()
		}
	}
}

// remainingErrors joins the errors that remain.
func (s *search) remainingErrors() string {
	texts := lo.MapToSlice(s.subject.signatures(s.verdict), func(_ string, c refusedArgument) string { return c.text })
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), "\n")
}

// group starts one search for each set of unfinished subjects that are alike.
func group(subjects []*Subject, first map[*Subject]lab.Verdict) ([]*search, map[*search][]*Subject) {
	var searches []*search
	byShape, alike := map[string]*search{}, map[*search][]*Subject{}
	for _, s := range subjects {
		if s.Done() {
			continue
		}
		shape := append(slices.Sorted(maps.Keys(s.signatures(first[s]))), s.typeAndProvider())
		for _, item := range s.Body.Items() {
			shape = append(shape, item.Key)
		}
		key := strings.Join(shape, "\n")
		if byShape[key] == nil {
			byShape[key] = &search{subject: s, verdict: first[s]}
			searches = append(searches, byShape[key])
		}
		alike[byShape[key]] = append(alike[byShape[key]], s)
	}
	return searches, alike
}

// tryEach plans each subject without its Omitted keys. Equal configurations are
// planned once.
func tryEach(ctx context.Context, l *lab.Lab, subjects []*Subject) ([]lab.Verdict, error) {
	var variants []lab.Variant
	byText, positions := map[string]int{}, make([]int, len(subjects))
	for i, s := range subjects {
		variant, file := s.variant(s.Omitted), hclwrite.NewEmptyFile()
		variant.Body.Write(file.Body(), hclgen.Style{})
		text := s.typeAndProvider() + string(file.Bytes())
		if _, seen := byText[text]; !seen {
			byText[text], variants = len(variants), append(variants, variant)
		}
		positions[i] = byText[text]
	}
	distinct, err := l.TryDirectly(ctx, variants)
	if err != nil {
		return nil, err
	}
	return lo.Map(positions, func(position, _ int) lab.Verdict { return distinct[position] }), nil
}
