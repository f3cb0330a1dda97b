package install

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
)

// sourceClient lists and downloads programs from one Source.
type sourceClient interface {
	listEngine(ctx context.Context, kind EngineKind) ([]*version.Version, error)
	// fetchEngine leaves the engine's executable in dir, under its usual name.
	fetchEngine(ctx context.Context, kind EngineKind, v *version.Version, dir string) error
	providerCatalog(engine Engine, source tfaddr.Provider) catalog
	// chooseProvider picks the newest release that meets a constraint.
	chooseProvider(ctx context.Context, engine Engine, source tfaddr.Provider, want constraint) (*version.Version, error)
	// provider installs a release, holds its entry, and returns notes for the report.
	provider(ctx context.Context, engine Engine, req ProviderRequest, v *version.Version) (entry, []string, error)
}

// command prepares a program to run in dir, with the user's environment and then env.
func command(ctx context.Context, dir string, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(proc.WithoutWorkflowFiles(cmd.Environ()), env...)
	cmd.WaitDelay = time.Second
	return cmd
}

func executableName(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

func isExecutable(info os.FileInfo) bool {
	return info.Mode().IsRegular() && (runtime.GOOS == "windows" || info.Mode()&0o111 != 0)
}
