// Command tfroundtrip verifies Terraform and OpenTofu imports.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/login"
	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	proc.AbortOnFatalError()
	if status, isStandIn := login.StandIn(); isStandIn {
		os.Exit(status)
	}
	os.Exit(execute())
}

func execute() (status int) {
	// Go exits 2 on a panic, which here would mean "findings".
	defer func() {
		if p := recover(); p != nil {
			fmt.Fprintf(os.Stderr, "tfroundtrip itself failed; please report this: %v\n%s", p, debug.Stack())
			status = result.ExitUnverified
		}
	}()
	var said exitStatus
	switch err := newRootCommand().Execute(); {
	case err == nil:
		return result.ExitClean
	case errors.As(err, &said):
		return int(said)
	default:
		fmt.Fprintln(os.Stderr, "Error:", strings.Join(inert.Lines(err.Error()), "\n"))
		return result.ExitUnverified
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "tfroundtrip",
		Short: "Verify that Terraform and OpenTofu imports change nothing",
		Long: `tfroundtrip imports resources with the real engine and the real provider, and then plans.
It reports any change in that plan, any attributes that the provider refuses together, and any crash.

Exit status:
  0  everything was verified, and there are no findings
  2  there are findings
  1  something could not be verified, or something that was created could not be destroyed`,
		Example: `  tfroundtrip demo                             see a real import bug, without a cloud account
  tfroundtrip check                            verify the import blocks of this root module
  tfroundtrip run ./fixtures/queue             create a fixture, import it, plan, and destroy it
  tfroundtrip check --upgrade aws=6.46.0       see what a provider upgrade would change`,
		Version:       toolVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.DisableFlagParsing { // The shell is asking for completions.
				return nil
			}
			return warnOfIgnored(cmd, os.Args[1:])
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	cobra.EnableCommandSorting = false
	addGroup(root, "Import into a root module (these only read the cloud)",
		newCheckCommand(), newAdoptCommand(), newDiscoverCommand(), newGenerateCommand())
	addGroup(root, "Test a provider with scenarios (these create and destroy objects)",
		newRunCommand(), newUpgradeCommand(), newBisectCommand(), newAuditCommand(), newShrinkCommand(), newCleanupCommand())
	addGroup(root, "Work with recordings, logs and reports (these need no cloud)",
		newDemoCommand(), newMutateCommand(), newTriageCommand(), newReportCommand(), newListCommand())
	addGroup(root, "Manage the installation", newInstallCommand(), newCacheCommand(), newVersionCommand())
	return root
}
