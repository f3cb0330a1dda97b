// Package rehearse finds out what applying a planned update would send. It has the
// real provider perform the update in a sandbox: with no real credential, and against
// the replies that the plan got. docs/safety.md describes the guards.
package rehearse

import (
	"context"
	"errors"
	"fmt"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Providers are those that made the plans. They must have kept their calls of
// PlanResourceChange.
type Providers interface {
	protocol.Providers
	// Sandbox starts another process of a provider, which may be asked to update. Its
	// environment holds no credential. route says where its calls go, and the ports
	// on loopback to which it may connect.
	Sandbox(instance protocol.Instance, route func(env []string) (routed []string, ports []uint16)) (*protocol.Client, error)
}

// Rehearsal rehearses the updates of one configuration.
type Rehearsal struct {
	Config    *tfconfig.Config
	Providers Providers
	// Replies returns the HTTP calls of the plans with all credentials and these
	// secrets replaced, and a function that makes the same replacements in any text.
	Replies func(secrets []string) (*traffic.Recording, func(string) string, error)
	// Unrecorded may be nil. It says why calls of a provider block were not recorded, if any were not.
	Unrecorded func(provider string, block cty.Value) []string
	// Named reports whether the user has named a provider, and so vouches for it.
	Named func(provider string) bool
	// Recorded says that the providers of the plans reach only a recording, and so
	// cannot be asked for more.
	Recorded bool
	Secrets  *secret.Set
	// Dir is a private scratch folder.
	Dir string
}

// Needs reports whether a finding is a drift of a resource, and has no Effect yet.
func Needs(f result.Finding) bool {
	return f.Kind == result.KindDrift && f.Action != "output" && f.Effect == nil &&
		(f.Stage != result.StagePlan || f.Action == "update")
}

// Run gives an Effect to each finding that Needs one. entries are the planned changes
// behind them, by address. Run fails only when ctx ends: any other trouble is an unknown effect.
func (r *Rehearsal) Run(ctx context.Context, findings []result.Finding, entries map[string]*tfjson.ResourceChange) error {
	var drifts []*drift
	for i, f := range findings {
		if Needs(f) {
			drifts = append(drifts, &drift{finding: &findings[i], entry: entries[f.Resource], block: r.Config.Resource(f.Resource)})
		}
	}
	instances := r.findUpdates(drifts)
	r.rehearse(ctx, instances)
	if !r.Recorded {
		r.rehearse(ctx, r.refreshUnrecorded(ctx, instances))
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for _, d := range drifts {
		d.finding.Effect = r.redact(d.effect())
	}
	return nil
}

func (r *Rehearsal) rehearse(ctx context.Context, instances []*instance) {
	if len(instances) == 0 {
		return
	}
	for _, in := range instances {
		in.learnSecrets(r.Secrets)
	}
	replies, replace, repliesErr := r.Replies(r.Secrets.Values())
	for _, in := range instances {
		if repliesErr != nil {
			in.giveUp(fmt.Errorf("the plan's calls could not be recorded: %w", repliesErr))
		} else if err := r.rehearseInstance(ctx, in, replies, replace); err != nil {
			in.giveUp(err)
		}
	}
}

func (r *Rehearsal) rehearseInstance(
	ctx context.Context, in *instance, replies *traffic.Recording, replace func(string) string,
) error {
	isNamed := r.Named(in.Provider)
	if err := refusal(in.Provider, isNamed); err != nil {
		return err
	}
	block, err := in.schemas.ProviderConfig(in.Configure)
	if err != nil {
		return err
	}
	own, unmarked := replies.Of(in.Provider, block)
	configure, err := in.withoutCredentials(unmarked, replace)
	if err != nil {
		return err
	}
	if NeedsRecording(in.Provider, isNamed) {
		if err := r.checkReplies(own, in.Provider, block); err != nil {
			return err
		}
	}
	player, err := traffic.NewPlayer(own, traffic.Options{Dir: r.Dir})
	if err != nil {
		return err
	}
	s := newSandbox(r.Providers, protocol.Instance{Provider: in.Provider, Configure: configure}, player)
	defer s.close()
	for _, u := range in.updates {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		change, partial := withoutUnknowns(u.change)
		if change, u.doubt = scrubChange(change, replace); u.doubt == nil {
			u.effect, u.doubt = s.rehearsePart(ctx, change, partial, u.ignored, r.Dir)
		}
	}
	return nil
}

// checkReplies says why some replies are not known to be those of one provider instance, or not all of them.
func (r *Rehearsal) checkReplies(own *traffic.Recording, provider string, block cty.Value) error {
	if r.Unrecorded != nil {
		if problems := r.Unrecorded(provider, block); len(problems) > 0 {
			return errors.New(problems[0])
		}
	}
	if !own.HasCalls(provider) {
		return fmt.Errorf("%s made no HTTP call that could be recorded", provider)
	}
	if !own.TellsInstancesApart() && archive.HasSeveralInstances(r.Config, provider) {
		return errors.New("this recording does not say which provider block each reply was given to; record it again")
	}
	return nil
}

// refreshUnrecorded has the plan's own provider refresh each object whose rehearsal
// lacked a reply, and returns those updates for a second try. An import reads an
// object from its ID alone, and with a whole state a provider may read it differently.
func (r *Rehearsal) refreshUnrecorded(ctx context.Context, instances []*instance) (again []*instance) {
	for _, in := range instances {
		updates := lo.Filter(in.updates, func(u *update, _ int) bool { return errors.Is(u.doubt, errUnrecorded) })
		if len(updates) == 0 {
			continue
		}
		live, err := r.Providers.Client(in.Instance)
		if err != nil {
			continue
		}
		for _, u := range updates {
			_, _ = live.Read(ctx, u.change.Prior) // Only its HTTP calls are wanted.
		}
		live.Close()
		again = append(again, &instance{Instance: in.Instance, schemas: in.schemas, updates: updates})
	}
	return again
}

func unknown(reason error) *result.Effect {
	return &result.Effect{Verdict: result.EffectUnknown, Reason: strings.Join(strings.Fields(reason.Error()), " ")}
}

// maxBody bounds a request body in a report, in characters.
const maxBody = 2000

// redact masks the secrets that were too short to be given a placeholder.
func (r *Rehearsal) redact(e *result.Effect) *result.Effect {
	e.Reason = r.Secrets.Scrub(e.Reason)
	for i := range e.Calls {
		e.Calls[i], e.Bodies[i] = r.Secrets.Scrub(e.Calls[i]), r.Secrets.Scrub(e.Bodies[i])
		if body := []rune(e.Bodies[i]); len(body) > maxBody {
			e.Bodies[i] = string(body[:maxBody]) + "…"
		}
	}
	return e
}

// AllowStateOnly makes each drift whose update changes only the state a warning.
func AllowStateOnly(findings []result.Finding) {
	for i, f := range findings {
		if f.Effect != nil && f.Effect.Verdict == result.EffectStateOnly {
			findings[i].Severity = result.Warning
		}
	}
}
