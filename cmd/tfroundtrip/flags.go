package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spf13/pflag"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// settings holds the flags that become runner.Options. A command registers only those that it uses.
type settings struct {
	options         runner.Options
	providers, vars []string
	failOn          string
	autoApprove     bool
	// creates is set for a command that creates and destroys.
	creates bool
}

// The shared flags of the commands that install programs, that also plan, and that also create.
var (
	installFlags = []string{"source", "cache-dir", "engine", "provider"}
	planFlags    = slices.Concat(installFlags, []string{"var", "var-file", "fail-on", "no-host", "timeout"})
	createFlags  = slices.Concat(planFlags, []string{"auto-approve", "destroy-timeout", "import-method"})
)

// completions are the values that a shell offers for the shared flags.
var completions = map[string][]string{
	"source": {"official", "conda-forge"}, "fail-on": {"error", "warning"}, "import-method": {"id", "command", "identity"},
}

// register gives a command a list of shared flags, and some more. noun is what the command works on.
func (s *settings) register(cmd *cobra.Command, noun string, list []string, more ...string) {
	all := s.flags(noun)
	for _, name := range slices.Concat(list, more) {
		cmd.Flags().AddFlag(all.Lookup(name))
		if values := completions[name]; values != nil {
			complete(cmd, name, values...)
		}
	}
	s.creates = slices.Contains(list, "auto-approve")
}

func (s *settings) flags(noun string) *pflag.FlagSet {
	f, o := &pflag.FlagSet{}, &s.options
	f.StringVar(&o.Source, "source", "", "download from official sites (default) or conda-forge [$TFROUNDTRIP_SOURCE]")
	f.StringVar(&o.CacheDir, "cache-dir", "", "keep engines and providers in this `folder` [$TFROUNDTRIP_CACHE_DIR]")
	f.StringArrayVar(&o.Engines, "engine", nil, "use this `engine`: terraform@1.7.5, tofu@1.11.5 or a path")
	f.StringArrayVar(&s.providers, "provider", nil, "use the provider `NAME=VERSION|PATH`, whatever the lock file says; may be repeated")
	f.StringArrayVar(&s.vars, "var", nil, "set a variable, as `NAME=VALUE`; may be repeated")
	f.StringArrayVar(&o.VarFiles, "var-file", nil, "read variables from this `file`; may be repeated")
	f.StringVar(&s.failOn, "fail-on", "error", "fail on findings of this `severity` or higher: error or warning")
	f.BoolVar(&o.NoHost, "no-host", false, "let the engine start the providers itself, which is slower")
	f.BoolVar(&o.NoProbe, "no-probe", false, "skip the search for attributes that the provider refuses together")
	f.BoolVar(&o.NoAdvice, "no-advice", false, "skip the search for an edit after which the plan shows no changes")
	f.BoolVar(&o.Keep, "keep", false, "keep the work folder, which may hold secrets")
	f.DurationVar(&o.Timeout, "timeout", 0, "the time limit for one "+noun+" (default: from scenario.hcl, or 30m)")
	f.IntVar(&o.Parallel, "parallel", 0, "work on `N` "+noun+"s at once (default: as many as cores and memory allow)")
	f.BoolVar(&s.autoApprove, "auto-approve", false, "create and destroy without asking")
	f.DurationVar(&o.DestroyTimeout, "destroy-timeout", 0, "the time limit for one destroy (default: from scenario.hcl, or 15m)")
	f.StringVar(&o.ImportMethod, "import-method", "", "import by id (an import block; default), command or identity")
	f.BoolVar(&o.Rehearse, "rehearse", false, "show which calls each update would send, without sending them")
	f.BoolVar(&o.AllowStateOnly, "allow-state-only", false, "rehearse, and only warn about an update that would change nothing but the state")
	return f
}

func (s *settings) resolve() (options runner.Options, err error) {
	options = s.options
	options.FailOn = result.Severity(s.failOn)
	if options.Providers, err = pairs("--provider takes NAME=VERSION or NAME=PATH", s.providers, false); err != nil {
		return options, err
	}
	options.Vars, err = pairs("--var takes NAME=VALUE", s.vars, true)
	return options, err
}

// pairs does not quote a bad entry, which may be a secret.
func pairs(usage string, entries []string, mayBeEmpty bool) (map[string]string, error) {
	all := map[string]string{}
	for i, entry := range entries {
		name, value, found := strings.Cut(entry, "=")
		if !found || name == "" || value == "" && !mayBeEmpty {
			return nil, fmt.Errorf("%s, and number %d is not of that form", usage, i+1)
		}
		all[name] = value
	}
	return all, nil
}

func registerRecord(cmd *cobra.Command, record *runner.Record) {
	cmd.Flags().StringVar(&record.Dir, "record", "", "save the providers' calls in this `folder`, so that run can replay them without a cloud")
	cmd.Flags().BoolVar(&record.AnonymizeAccounts, "anonymize-accounts", false, "replace AWS account numbers in the recording")
}

const baselineUsage = "fail only on findings that this earlier JSON `report` does not have"

// selector holds the flags that become a runner.Suite.
type selector struct {
	suite    runner.Suite
	baseline string
}

func (s *selector) registerFilter(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&s.suite.Tags, "tags", nil, "only scenarios with any of these tags")
	cmd.Flags().StringVar(&s.suite.Pattern, "run", "", "only scenarios whose names match this regular `expression`")
}

func (s *selector) register(cmd *cobra.Command) {
	s.registerFilter(cmd)
	flags := cmd.Flags()
	flags.StringVar(&s.suite.Shard, "shard", "", "run part `I/N` of the suite")
	flags.StringVar(&s.baseline, "baseline", "", baselineUsage)
	flags.IntVar(&s.suite.Retries, "retries", 0, "try a scenario that could not be verified up to `N` more times")
}

func (s *selector) resolve(paths []string) (suite runner.Suite, err error) {
	suite = s.suite
	suite.Paths = paths
	if s.baseline != "" {
		suite.Baseline, err = report.Read(s.baseline)
	}
	return suite, err
}
