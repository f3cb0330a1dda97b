package advice

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// valueSource says where the imported value of an argument comes from.
type valueSource int

const (
	fromCloud valueSource = iota
	// stateOnly is a setting such as skip_destroy. The cloud has no value for it, so the
	// import gives it a fixed one, which says nothing about the object.
	stateOnly
	// maybeStateOnly is a value that looks like such a setting, when the provider could not be asked.
	maybeStateOnly
)

// classOf says what a trial's edit costs. Only a value from the cloud is filled in.
func classOf(tr *trial) result.AdviceClass {
	switch option := origin.Option(tr.changes()); {
	case len(option) == 0:
		return ""
	case option.Overrides() || slices.ContainsFunc(tr.steps(), func(s step) bool { return s.source != fromCloud }):
		return result.Overrides
	}
	return result.Fills
}

// findSources sets the source of each step of the confirmed trials.
func (r *round) findSources(ctx context.Context) {
	if r.occasion != pendingImports {
		return
	}
	for _, tr := range r.confirmed {
		for i, s := range tr.steps() {
			// The class of an overriding step is settled, and only --allow-state-only needs to know more.
			if s.move != nil && s.direct && (r.AllowStateOnly || !s.options[0].Overrides()) {
				tr.steps()[i].source = r.sourceOf(ctx, tr.target, s.move)
			}
		}
	}
}

// sourceOf asks the provider about a move that takes the place of a default, once for each
// type and argument. A text or a number that differs from the provider's own default is taken
// to be from the cloud, which saves the call.
func (r *round) sourceOf(ctx context.Context, t *target, m *move) valueSource {
	planned, imported := fromJSON(m.in.planned[m.name]), m.in.imported[m.name]
	_, isFlag := imported.(bool)
	topLevel := len(m.in.path) == 0
	looksFixed := blank(imported) || isFlag && topLevel
	hasDefault := planned.Type().IsPrimitiveType() && !planned.RawEquals(cty.StringVal(""))
	if !hasDefault || !looksFixed && !m.in.isWritten(m.name) {
		return fromCloud
	}
	key := t.change.ProviderName + " " + t.change.Type + " " + m.name
	if source, asked := r.sourcesAsked[key]; asked && topLevel {
		return source
	}
	if topLevel && r.IsStateOnly != nil {
		if only, known := r.IsStateOnly(ctx, t.object, m.name, planned); known {
			r.sourcesAsked[key] = fromCloud
			if only {
				r.sourcesAsked[key] = stateOnly
			}
			return r.sourcesAsked[key]
		}
	}
	if looksFixed {
		return maybeStateOnly
	}
	return fromCloud
}
