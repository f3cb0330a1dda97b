package main

import (
	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// rootFlags holds the flags that become a runner.Roots.
type rootFlags struct {
	roots    runner.Roots
	baseline string
}

// register must follow the flag --plan, which judges files and so takes none of these but --allow-empty.
func (r *rootFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&r.roots.Recursive, "recursive", false, "check every root module and Terragrunt unit below each DIR")
	flags.StringVar(&r.roots.ChangedSince, "changed-since", "", "skip the roots that this branch has not changed since the git `REF`")
	flags.StringVar(&r.roots.Shard, "shard", "", "check part `I/N` of the roots")
	flags.StringVar(&r.baseline, "baseline", "", baselineUsage)
	flags.BoolVar(&r.roots.AllowEmpty, "allow-empty", false, "exit 0 when there is nothing to import")
	for _, name := range []string{"recursive", "changed-since", "shard", "baseline"} {
		cmd.MarkFlagsMutuallyExclusive("plan", name)
	}
}

func (r *rootFlags) resolve(dirs []string) (roots runner.Roots, err error) {
	roots = r.roots
	roots.Dirs = dirs
	if r.baseline != "" {
		roots.Baseline, err = report.Read(r.baseline)
	}
	return roots, err
}
