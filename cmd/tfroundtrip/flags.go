package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// settings holds the flags that become runner.Options. A command registers the
// groups that it takes.
type settings struct {
	options         runner.Options
	providers, vars []string
	failOn          string
	autoApprove     bool
	// creates is set for a command that creates and destroys.
	creates bool
}

func (s *settings) registerCache(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.options.Source, "source", "", "where programs come from: official (default) or conda-forge [$TFROUNDTRIP_SOURCE]")
	flags.StringVar(&s.options.CacheDir, "cache-dir", "", "the `folder` for engines and providers [$TFROUNDTRIP_CACHE_DIR]")
	complete(cmd, "source", "official", "conda-forge")
}

func (s *settings) registerInstall(cmd *cobra.Command) {
	s.registerCache(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&s.options.Engines, "engine", nil, "the `engine`: terraform@1.7.5, tofu@1.11.5 or a path; run takes several")
	flags.StringArrayVar(&s.providers, "provider", nil, "use this provider whatever the pins say, as `NAME=VERSION|PATH`; may be repeated")
}

func (s *settings) registerVerify(cmd *cobra.Command) {
	s.registerInstall(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&s.vars, "var", nil, "set a variable, as `NAME=VALUE`; may be repeated")
	flags.StringArrayVar(&s.options.VarFiles, "var-file", nil, "read variables from a `file`; may be repeated")
	flags.StringVar(&s.failOn, "fail-on", "error", "the lowest `severity` that fails: error or warning")
	flags.BoolVar(&s.options.NoHost, "no-host", false, "use the plain engine, without the provider host")
	flags.BoolVar(&s.options.NoProbe, "no-probe", false, "do not look for exclusive attributes")
	flags.BoolVar(&s.options.NoAdvice, "no-advice", false, "do not look for a configuration that plans empty")
	flags.BoolVar(&s.options.Keep, "keep", false, "keep the work folder, which may hold secrets")
	flags.DurationVar(&s.options.Timeout, "timeout", 0, "the time limit of one scenario (default: its own, or 30m)")
	flags.IntVar(&s.options.Parallel, "parallel", 0, "run `N` scenarios at once (default: by cores and memory)")
	complete(cmd, "fail-on", "error", "warning")
}

func (s *settings) registerCreate(cmd *cobra.Command) {
	s.creates = true
	s.registerVerify(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&s.autoApprove, "auto-approve", false, "create and destroy without asking")
	flags.DurationVar(&s.options.DestroyTimeout, "destroy-timeout", 0, "the time limit of one destroy (default: the scenario's, or 15m)")
	flags.StringVar(&s.options.ImportMethod, "import-method", "", "import by id (an import block; default), command or identity")
	complete(cmd, "import-method", "id", "command", "identity")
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
	cmd.Flags().StringVar(&record.Dir, "record", "", "keep the providers' calls in a `folder`, which run can replay with no cloud")
	cmd.Flags().BoolVar(&record.AnonymizeAccounts, "anonymize-accounts", false, "replace AWS account numbers in the recording")
}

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
	flags.StringVar(&s.baseline, "baseline", "", "an earlier JSON `report`; only what is new against it fails")
	flags.IntVar(&s.suite.Retries, "retries", 0, "try `N` more times what could not be verified")
}

func (s *selector) resolve(paths []string) (suite runner.Suite, err error) {
	suite = s.suite
	if suite.Paths = paths; s.baseline != "" {
		suite.Baseline, err = report.Read(s.baseline)
	}
	return suite, err
}
