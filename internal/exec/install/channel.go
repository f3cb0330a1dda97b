package install

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"
)

// channel is what differs between the sources.
type channel interface {
	listEngine(ctx context.Context, kind EngineKind) ([]*version.Version, error)
	// fetchEngine leaves the engine's executable in dir, under its usual name.
	fetchEngine(ctx context.Context, kind EngineKind, v *version.Version, dir string) error
	providerCatalog(engine Engine, source tfaddr.Provider) catalog
	// chooseProvider picks the newest release that meets a wish.
	chooseProvider(ctx context.Context, engine Engine, source tfaddr.Provider, want wish) (*version.Version, error)
	// provider returns a held entry for a release, and what the report should say of it.
	provider(ctx context.Context, engine Engine, req ProviderRequest, v *version.Version) (entry, []string, error)
}

func newChannel(c *Cache) channel {
	if c.source == CondaForge {
		return condaForge{c}
	}
	return newOfficial(c)
}

// command runs a program in dir, with the user's environment and then env.
func command(ctx context.Context, dir string, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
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
