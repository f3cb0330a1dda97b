// Package plantest answers plans from a file that a real engine's answers were stored in,
// so that the judging and the searches can be tested in `make test-quick`.
//
// With TFROUNDTRIP_UPDATE_PLANS=1, tests ask a real engine and write their files again.
package plantest

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// stored is the file of one test.
type stored struct {
	// Answers are by the digest of their request.
	Answers map[string]*answer
	Schemas map[string]*tfjson.SchemaBlock
}

type answer struct {
	Run   plan.Run
	Plan  json.RawMessage `json:",omitempty"`
	State *tfstate.State  `json:",omitempty"`
}

type planner struct {
	stored
	config *tfconfig.Config
	// engine is nil unless the file is being written.
	engine *session.Session
	latest plan.Run
}

// Open gives the root module in dir and its state. Its plans are in testdata/plans,
// under the test's name.
func Open(t *testing.T, dir string) (*plan.Root, *tfstate.State) {
	t.Helper()
	return OpenAs(t, dir, t.Name())
}

// OpenAs is Open with another name for the plans. Stored plans tell states apart only by
// their addresses, so each workspace of a test needs a name of its own.
func OpenAs(t *testing.T, dir, name string) (*plan.Root, *tfstate.State) {
	t.Helper()
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	state, err := tfstate.Read(filepath.Join(dir, "terraform.tfstate"))
	check(err)
	path := filepath.Join("testdata", "plans", strings.ReplaceAll(name, "/", "-")+".json")
	p := &planner{stored: stored{Answers: map[string]*answer{}, Schemas: map[string]*tfjson.SchemaBlock{}}}
	if os.Getenv("TFROUNDTRIP_UPDATE_PLANS") == "" {
		data, err := os.ReadFile(path)
		check(err)
		check(json.Unmarshal(data, &p.stored))
		p.config, err = tfconfig.Load(dir, false)
		check(err)
	} else {
		check(p.startEngine(t, dir))
		t.Cleanup(func() {
			data, err := json.Marshal(p.stored)
			check(err)
			check(os.MkdirAll(filepath.Dir(path), 0o755))
			check(os.WriteFile(path, append(data, '\n'), 0o644))
		})
	}
	return &plan.Root{
		Planner: p, Config: p.config, Secrets: &secret.Set{}, Original: func(path string) string { return path }, RegistryHost: tfaddr.DefaultProviderRegistryHost.String(),
		Release: func(string) string { return "" },
	}, state
}

func (p *planner) startEngine(t *testing.T, dir string) (err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	p.engine, err = session.Prepare(t.Context(), session.Options{
		Cache: testenv.Cache(t), Dir: dir, Work: t.TempDir(), Engine: "terraform@1.15.5",
		Providers: map[string]string{"faulty": testenv.Faulty(t, testenv.FaultyBuild{})},
	})
	if err != nil {
		return err
	}
	t.Cleanup(p.engine.Stop)
	p.config = p.engine.Config
	return p.engine.Start(t.Context(), session.StartOptions{Env: os.Environ()})
}

// digest is the same for equal requests, wherever the root module is.
func digest(r plan.Request) string {
	parts := append(slices.Clone(r.Targets), fmt.Sprint(r.NoRefresh, r.AsWritten, r.AllowDestroy, r.GenerateConfig))
	for path, text := range r.Files {
		parts = append(parts, filepath.Base(path)+string(text))
	}
	for _, edit := range r.Edits {
		parts = append(parts, fmt.Sprint(filepath.Base(edit.Range.Filename), edit.Range.Start.Line, edit.Text))
	}
	if r.State != nil {
		for addr := range maps.Keys(r.State.Index()) {
			parts = append(parts, "state "+addr)
		}
	}
	slices.Sort(parts)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

func (p *planner) Plan(ctx context.Context, request plan.Request) (_ plan.Run, err error) {
	key := digest(request)
	if p.engine != nil {
		if p.latest, err = p.engine.Plan(ctx, request); err != nil {
			return plan.Run{}, err
		}
		run := p.latest
		if run.File != "" {
			run.File = key
		}
		for i := range run.Problems {
			run.Problems[i].Location = nil // It names the work folder.
		}
		p.Answers[key] = &answer{Run: run}
	}
	if p.Answers[key] == nil {
		return plan.Run{}, fmt.Errorf("no plan is stored for a request with the targets %q; run the test with TFROUNDTRIP_UPDATE_PLANS=1", request.Targets)
	}
	run := p.Answers[key].Run
	run.Problems = slices.Clone(run.Problems)
	return run, nil
}

func (p *planner) Show(ctx context.Context, run plan.Run) (*plan.Snapshot, error) {
	a := p.Answers[run.File]
	if p.engine != nil {
		shown, err := p.engine.Show(ctx, p.latest)
		if err != nil {
			return nil, err
		}
		shown.Plan.PlannedValues = nil // Nothing reads them.
		if a.Plan, err = json.Marshal(shown.Plan); err != nil {
			return nil, err
		}
		a.State = shown.State
	}
	var shown tfjson.Plan
	shown.UseJSONNumber(true)
	if err := json.Unmarshal(a.Plan, &shown); err != nil {
		return nil, fmt.Errorf("the stored plan: %w", err)
	}
	snapshot := plan.NewSnapshot(&shown, p.Schema)
	snapshot.State, snapshot.Partial = a.State, run.Failed
	return snapshot, nil
}

func (p *planner) Schema(provider string, mode tfjson.ResourceMode, typeName string) *tfjson.SchemaBlock {
	key := string(mode) + "." + typeName
	if p.engine != nil {
		p.Schemas[key] = p.engine.Schema(provider, mode, typeName)
	}
	return p.Schemas[key]
}

func (*planner) LocalName(_ context.Context, _ *tfconfig.Module, provider tfaddr.Provider) (string, error) {
	return provider.Type, nil
}

func (*planner) Unchanged(context.Context, tfstate.Object, cty.Value) (bool, *result.Crash) {
	return false, nil
}

func (*planner) LearnSecrets(context.Context) {}
