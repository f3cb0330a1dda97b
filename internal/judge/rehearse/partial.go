package rehearse

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// An update may need something that exists only once the apply has begun: another resource's attribute, or a
// file that another resource builds. The rest of such an update can still be rehearsed. That can show that
// it writes, and never that it does not.

var errNotKnown = errors.New("some of its arguments are not known until apply")

// withoutUnknowns gives each argument that is not known its value from the state, so that it does not change.
func withoutUnknowns(change protocol.Change) (_ protocol.Change, partial bool) {
	if change.Config.IsWhollyKnown() {
		return change, false
	}
	for name, value := range change.Config.AsValueMap() {
		if !value.IsWhollyKnown() {
			change.Config = withAttribute(change.Config, name, change.Prior.Value.GetAttr(name))
		}
	}
	return change, true
}

// rehearsePart is rehearse for a change that may lack something. partial is the result of withoutUnknowns,
// and dir is a scratch folder.
func (s *sandbox) rehearsePart(
	ctx context.Context, change protocol.Change, partial bool, ignored []string, dir string,
) (*result.Effect, error) {
	if partial {
		var err error
		if change, err = s.planAnew(ctx, change, ignored); err != nil || len(change.Changed()) == 0 {
			return nil, errNotKnown
		}
	}
	effect, doubt := s.rehearse(ctx, change, ignored)
	if withFile, replaced := withStandInFile(change, doubt, dir); replaced {
		if tried, err := s.rehearse(ctx, withFile, ignored); err == nil && tried.Verdict == result.EffectWrite {
			return tried, nil
		}
	}
	if partial && doubt == nil && effect.Verdict != result.EffectWrite {
		return nil, errNotKnown
	}
	return effect, doubt
}

// planAnew has the provider plan a change again, after its configuration was edited.
func (s *sandbox) planAnew(ctx context.Context, change protocol.Change, ignored []string) (protocol.Change, error) {
	if err := s.start(); err != nil {
		return change, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, errTimeLimit)
	defer cancel()
	defer s.stopIfDone(ctx)
	planned, err := s.client.Plan(ctx, change.Prior, change.Config)
	s.noteReads(s.log.take())
	if err != nil || len(planned.Replace) > 0 {
		return change, errors.Join(errNotKnown, err)
	}
	for _, name := range ignored {
		planned.Planned.Value = withAttribute(planned.Planned.Value, name, change.Prior.Value.GetAttr(name))
	}
	return planned, nil
}

// withStandInFile points an argument at a small file in dir, if the update failed because the file that
// the argument names is missing.
func withStandInFile(change protocol.Change, failure error, dir string) (_ protocol.Change, replaced bool) {
	refusal, isProviders := errors.AsType[*protocol.Diagnostic](failure)
	if !isProviders {
		return change, false
	}
	standIn := filepath.Join(dir, "stand-in")
	for name, value := range change.Config.AsValueMap() {
		if value.Type() != cty.String || value.IsNull() || !saysMissing(refusal.Error(), value.AsString()) {
			continue
		}
		change.Config = withAttribute(change.Config, name, cty.StringVal(standIn))
		change.Planned.Value, replaced = withAttribute(change.Planned.Value, name, cty.StringVal(standIn)), true
		// An argument that did not change must not seem to.
		if change.Prior.Value.GetAttr(name).RawEquals(value) {
			change.Prior.Value = withAttribute(change.Prior.Value, name, cty.StringVal(standIn))
		}
	}
	return change, replaced && os.WriteFile(standIn, []byte("stand-in"), 0o600) == nil
}

// saysMissing reports whether a provider's error holds the one that Go gives for a missing file at path.
func saysMissing(message, path string) bool {
	causes := []string{"no such file or directory", "The system cannot find the", fs.ErrNotExist.Error()}
	return path != "" && slices.ContainsFunc(causes, func(cause string) bool {
		return strings.Contains(message, " "+path+": "+cause) ||
			strings.Contains(message, " "+filepath.Clean(path)+": "+cause)
	})
}

func withAttribute(object cty.Value, name string, value cty.Value) cty.Value {
	values := object.AsValueMap()
	values[name] = value
	return cty.ObjectVal(values)
}
