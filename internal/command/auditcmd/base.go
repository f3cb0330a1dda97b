package auditcmd

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	tfjson "github.com/hashicorp/terraform-json"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/internal/search/shrink"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const settingsFile = "providers.tf"

// auditBase is the scenario that an audit's variants are added to. It has the provider's
// settings and no resources. Its folder, in the state folder, has the journal too.
type auditBase struct {
	base *attempt.Job
	dir  string
	lock *flock.Flock
	// finished is set when nothing is left to resume or to clean up.
	finished bool

	// origin is the user's scenario or suite, and seeds are all that use the provider.
	origin   *scenario.Scenario
	seeds    []*attempt.Job
	required tfconfig.Requirement
	settings *audit.Settings
	files    shrink.Fixture

	// The rest is learnt by starting the provider.
	started   result.Scenario
	releases  map[string]string
	build     string
	schemas   map[string]*tfjson.ProviderSchema
	secrets   *secret.Set
	throwaway bool
}

// openBase writes the base, and asks the provider for its schema. It creates nothing.
func (au *auditor) openBase(ctx context.Context) error {
	values, err := au.findOrigin()
	if err != nil {
		return err
	}
	rules, err := au.rules("", nil, func(string) bool { return true })
	if err != nil {
		return err
	}
	// As a suite, it may have import blocks for types that a run lacks.
	au.files = shrink.Fixture{"suite.hcl": {Data: rules}}
	au.files.SetValues(values)
	if lock, err := os.ReadFile(filepath.Join(au.origin.Dir, tfconfig.LockFile)); err == nil {
		au.files[tfconfig.LockFile] = shrink.File{Data: lock}
	}
	au.setSettings(au.required.Source.Type, au.required.Constraints)
	if err := au.lockBase(); err != nil {
		return err
	}
	loaded, err := scenario.Load(au.dir)
	if err != nil {
		return err
	}
	loaded.Name = au.label()
	for _, own := range au.origin.Services {
		// A service that fails is to be blamed on the user's file, and not on our copy.
		if i := slices.IndexFunc(loaded.Services, func(s service.Spec) bool { return s.Name == own.Name }); i >= 0 {
			loaded.Services[i].Location = own.Location
		}
	}
	if au.base = au.inspect(loaded); au.base.Err != nil {
		return au.base.Err
	}
	if err := au.startProvider(ctx); err != nil {
		return err
	}
	return cmp.Or(au.files.Write(au.dir), au.readSeeds(), au.readValues())
}

// findOrigin finds the scenarios, and gives the values of the variables of the provider's block.
func (au *auditor) findOrigin() (map[string]cty.Value, error) {
	name := au.What.Provider
	scenarios, suite, err := scenario.DiscoverOrSuite(au.What.Paths)
	if err != nil {
		return nil, err
	} else if au.origin = suite; suite != nil {
		if !strings.Contains(name, "/") {
			name = "hashicorp/" + name
		}
		au.required.Source, err = tfaddr.ParseProviderSource(name)
		return nil, err
	}
	matches := func(r tfconfig.Requirement) bool { return r.Matches(name) }
	for _, s := range scenarios {
		if s.Recording {
			continue
		} else if j := au.inspect(s); j.Err != nil {
			return nil, j.Err
		} else if slices.ContainsFunc(j.Requirements, matches) {
			au.seeds = append(au.seeds, j)
		}
	}
	if len(au.seeds) == 0 {
		return nil, fmt.Errorf("no scenario uses a provider called %q", name)
	}
	first := au.seeds[0]
	au.origin = first.Scenario
	au.required = first.Requirements[slices.IndexFunc(first.Requirements, matches)]
	config, err := session.Read(first.Scenario.Dir, first.Engine)
	if err == nil {
		au.settings, err = audit.ReadSettings(config, au.required)
	}
	values := first.GivenValues()
	maps.DeleteFunc(values, func(name string, _ cty.Value) bool {
		return err != nil || !slices.Contains(au.settings.Variables, name)
	})
	return values, err
}

// rules writes what the origin's files say of services, and of the import IDs of the wanted types.
func (au *auditor) rules(engine string, releases map[string]string, wanted func(typeName string) bool) ([]byte, error) {
	elsewhere := *au.origin
	elsewhere.Dir = ""
	return elsewhere.Flatten(engine, releases, func(blockType, label string, inSuite bool) bool {
		return blockType == "before_apply" && inSuite || blockType == "import" && !strings.Contains(label, ".") && wanted(label)
	})
}

func (au *auditor) setSettings(localName, versions string) {
	au.files[settingsFile] = shrink.File{Data: au.settings.Text(localName, tfconfig.Name(au.required.Source), versions)}
}

// lockBase writes the base into the folder that the same audit gets again.
func (au *auditor) lockBase() error {
	stateDir, err := ledger.Dir(au.StateDir)
	if err != nil {
		return err
	}
	key := sha256.Sum256(fmt.Append(nil, au.files.Digest(), au.What.Types, au.What.Shard))
	dir := filepath.Join(stateDir, "audits", fmt.Sprintf("%.8x", key))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if locked, err := lock.TryLock(); err != nil || !locked {
		return cmp.Or(err, errors.New("the same audit is running already"))
	}
	au.dir, au.lock = dir, lock
	// With no journal there is nothing to lose if the audit never begins.
	_, err = os.Stat(au.journalDir())
	au.finished = err != nil
	return au.files.Write(dir)
}

// journalDir is hidden, so that no run copies it.
func (au *auditor) journalDir() string { return filepath.Join(au.dir, ".journal") }

func (au *auditor) openJournal() (err error) {
	if au.What.Restart {
		err = os.RemoveAll(au.journalDir())
	}
	if err := cmp.Or(err, os.MkdirAll(au.journalDir(), 0o700)); err != nil {
		return err
	}
	au.search.Journal, err = audit.OpenJournal(au.journalDir(), fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, au.build, au.started.Engine, au.ImportMethod))))
	return err
}

// close removes the audit's folder, unless there is something to resume.
func (au *auditor) close() {
	var errs []error
	if au.search.Journal != nil {
		errs = append(errs, au.search.Journal.Close())
	}
	if au.lock != nil {
		errs = append(errs, au.lock.Close())
	}
	if au.lock != nil && au.finished {
		errs = append(errs, os.RemoveAll(au.dir))
	}
	if err := errors.Join(errs...); err != nil {
		au.Progress.Log("", err.Error())
	}
}

func (au *auditor) startProvider(ctx context.Context) error {
	shared, live := au.With(func(s *attempt.Settings) { s.Progress = attempt.Silent{} }), au.base.Disposable()
	au.started = shared.Run(ctx, au.base.Spec, live, func(ctx context.Context, a *attempt.Attempt) (err error) {
		au.releases, au.secrets, au.throwaway = a.Releases(), a.Session.Secrets, live.Throwaway
		for _, p := range a.Session.Providers {
			au.build += p.Key
		}
		au.schemas, err = a.AllSchemas(ctx)
		return err
	})
	for source, schema := range au.schemas {
		if source != "terraform.io/builtin/terraform" {
			au.search.Schema = schema
		}
	}
	switch {
	case au.search.Schema == nil:
		return errors.New(cmp.Or(au.started.Reason, "the provider crashed as it started"))
	case len(au.search.Schema.ResourceSchemas) == 0:
		return fmt.Errorf("%s has no resource types", au.What.Provider)
	}
	// A resource finds its provider by the first word of its type.
	prefix, _, _ := strings.Cut(slices.Min(slices.Collect(maps.Keys(au.search.Schema.ResourceSchemas))), "_")
	au.setSettings(prefix, cmp.Or(au.releases[tfconfig.Name(au.required.Source)], au.required.Constraints))
	return nil
}

// readSeeds puts the user's scenarios before the examples, without their secrets.
func (au *auditor) readSeeds() error {
	var own []audit.Example
	for _, j := range au.seeds {
		config, err := session.Read(j.Scenario.Dir, j.Engine)
		if err != nil {
			return err
		}
		run := j.Scenario.TrialRun()
		run.Suffix = audit.Suffix
		variables, _ := j.Scenario.Variables(run) // What needs a variable that fails is left out.
		expressions := sensitive.Find(config, au.schemas)
		expressions.AddTo(au.secrets, j.Values)
		maps.DeleteFunc(variables, func(name string, value cty.Value) bool {
			return config.Root.Variables[name] == nil || config.Root.Variables[name].Sensitive || au.secrets.In(value.GoString())
		})
		files := shrink.Fixture{}
		for _, name := range config.Root.Files {
			data, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			files[filepath.Base(name)] = shrink.File{Data: data}
		}
		example, files := audit.Example{Variables: variables}, files.Redact(config.Root.Dir, au.secrets, expressions)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			example.Texts = append(example.Texts, string(files[name].Data))
			example.Sources = append(example.Sources, tfconfig.Display(filepath.Join(j.Scenario.Dir, name)))
		}
		own = append(own, example)
	}
	au.search.Examples = cmp.Or(au.search.Examples, &audit.Examples{})
	if au.search.Examples.Incomplete {
		au.started.Notes = append(au.started.Notes, "The Go tests of the checkout are too large, so only a part of them was read.")
	}
	au.search.Examples.All = append(own, au.search.Examples.All...)
	return nil
}

// readValues reads the maintainer's values, and learns which are secrets.
func (au *auditor) readValues() (err error) {
	if au.What.Values == "" {
		return nil
	}
	isSecret := map[string]bool{}
	au.search.Values, err = scenario.ReadValues(au.What.Values, func(pattern string) (matches bool) {
		for name, schema := range au.search.Schema.ResourceSchemas {
			for _, a := range coverage.Arguments(schema.Block) {
				if matched, _ := path.Match(pattern, name+"."+a.Path); matched && a.Attribute != nil {
					matches, isSecret[pattern] = true, isSecret[pattern] || a.Attribute.Sensitive || a.Attribute.WriteOnly || secret.IsSecretField(a.Name())
				} else if matched {
					matches = true
				}
			}
		}
		return matches
	})
	for pattern, values := range au.search.Values {
		if isSecret[pattern] {
			au.secrets.AddValue(cty.TupleVal(values))
		}
	}
	return err
}
