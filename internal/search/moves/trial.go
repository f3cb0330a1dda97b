package moves

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/errtext"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// trial is a plan of one root with some blocks.
type trial struct {
	blocks []*block
	// separately is that of the root at the time.
	separately bool
	// signatures are those of the values that its creates had at the time.
	signatures map[*instance]string
	// snapshot is nil if the engine saved no plan.
	snapshot *plan.Snapshot
	problems []plan.Problem
	// failure is empty unless the plan failed. It completes a sentence.
	failure string
}

func (t trial) pairs() []pair {
	return lo.Uniq(lo.FlatMap(t.blocks, func(b *block, _ int) []pair { return b.pairs }))
}

// hasWideBlock reports whether a moved block is for a whole resource or module.
func (t trial) hasWideBlock() bool {
	return slices.ContainsFunc(t.blocks, func(b *block) bool {
		return !b.pairs[0].isHandover() && !strings.Contains(b.text, b.pairs[0].from.Address+"\n")
	})
}

// plan makes the user's own plan with some blocks, unless the latest had the same. It refreshes, since
// another provider block may serve the new address, and may not find the object.
func (r *Root) plan(ctx context.Context, blocks []*block) {
	t := trial{snapshot: r.first}
	if textOfAll(blocks) == textOfAll(r.latest.blocks) {
		t = r.latest
	} else if len(blocks) > 0 {
		err := r.Use(ctx, func(ctx context.Context, root *plan.Root) (err error) {
			t, err = r.planWith(ctx, root, plan.Request{State: r.state, AsWritten: true, AllowDestroy: true}, blocks)
			return err
		})
		if err != nil {
			t = trial{failure: "no plan could be made (" + errtext.FirstLine(err) + ")"}
		}
	}
	t.blocks, t.separately, t.signatures = blocks, r.separately, map[*instance]string{}
	for _, p := range t.pairs() {
		t.signatures[p.to] = p.to.values.signature
	}
	r.latest = t
}

// planWith plans any copy of the root with some blocks.
func (r *Root) planWith(ctx context.Context, root *plan.Root, request plan.Request, blocks []*block) (trial, error) {
	if len(blocks) > 0 {
		request.Files = map[string][]byte{filepath.Join(root.Config.Root.Dir, filepath.Base(r.File)): []byte(textOfAll(blocks))}
	}
	snapshot, run, err := root.PlanAndShow(ctx, request)
	if err != nil && !run.Failed {
		return trial{}, err
	}
	t := trial{snapshot: snapshot, problems: run.Problems}
	for i := range t.problems {
		t.problems[i].Summary = root.Secrets.Scrub(t.problems[i].Summary)
	}
	if run.Failed || snapshot == nil {
		t.failure = "the plan fails"
	}
	if len(t.problems) > 0 {
		t.failure += " (" + t.problems[0].Summary + ")"
	}
	return t, nil
}

// refusedBlocks gives the engine's words for each block at which one of its errors points.
func (r *Root) refusedBlocks() map[*block]string {
	name, refused := filepath.Base(r.File), map[*block]string{}
	mention := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `:(\d+)`)
	for _, p := range r.latest.problems {
		line := lo.Ternary(p.File == name, p.Line, 0)
		if found := mention.FindStringSubmatch(p.Detail); line == 0 && found != nil {
			line, _ = strconv.Atoi(found[1]) // It matched digits.
		}
		if b := blockAt(r.latest.blocks, line); line > 0 && b != nil {
			refused[b] = p.Summary
		}
	}
	return refused
}

// storedAddress is the address that an entry has in the state, before any move. It is equal in all
// plans of one state. A create has none, and is told apart.
func storedAddress(rc *tfjson.ResourceChange) string {
	if rc.Change.Actions.Create() {
		return "+" + rc.Address
	}
	return cmp.Or(rc.PreviousAddress, rc.Address)
}

func byStoredAddress(snapshot *plan.Snapshot) map[string]*tfjson.ResourceChange {
	return lo.KeyBy(lo.Values(snapshot.Changes), storedAddress)
}
