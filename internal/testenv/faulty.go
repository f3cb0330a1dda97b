package testenv

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// FaultySource is the source address of the test provider, which
// testdata/provider/README.md describes.
const FaultySource = "example.com/tfroundtrip/faulty"

// FaultyBuild chooses a build of the test provider. The zero value is release 1
// on protocol 6.
type FaultyBuild struct {
	Protocol int // 5 or 6
	Release  int // 1 or 2, whose versions are 1.0.0 and 2.0.0
	// Planted, if set, adds the types that have regressions. It names those, or is "none".
	Planted string
}

// These are taken before a test can change its folder or environment.
var (
	faultyDir, _   = os.Getwd()
	faultyCache, _ = os.UserCacheDir()
	faultyEnv      = os.Environ()
)

// Faulty returns the path of the test provider's binary, which is alone in its
// folder. It is built once for each state of its source, and shared between
// test processes.
func Faulty(t testing.TB, build FaultyBuild) string {
	t.Helper()
	skipIfShort(t)
	path, err := buildFaulty(cmp.Or(build.Protocol, 6), cmp.Or(build.Release, 1), build.Planted)
	if err != nil {
		t.Fatalf("building the test provider: %v", err)
	}
	return path
}

func buildFaulty(protocol, release int, planted string) (string, error) {
	goMod, err := faultyGo(faultyDir, "env", "GOMOD")
	if err != nil {
		return "", err
	}
	source := filepath.Join(filepath.Dir(goMod), "testdata", "provider")
	digest, err := faultyDigest(os.DirFS(source))
	if err != nil {
		return "", err
	}
	root := filepath.Join(cmp.Or(faultyCache, os.TempDir()), "tfroundtrip-faulty", digest)
	dir := filepath.Join(root, fmt.Sprintf("protocol%d-release%d", protocol, release))
	if planted != "" {
		dir += fmt.Sprintf("-%.4x", sha256.Sum256([]byte(planted)))
	}
	binary := filepath.Join(dir, fmt.Sprintf("terraform-provider-faulty_v%d.0.0", release))
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}

	// One lock for all builds, so that the first fills Go's cache for the rest.
	lock := flock.New(filepath.Join(root, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	partial := filepath.Join(root, "partial")
	flags := fmt.Sprintf("-ldflags=-s -w -X main.protocol=%d -X main.release=%d -X main.planted=%s", protocol, release, planted)
	if _, err := faultyGo(source, "build", "-buildvcs=false", flags, "-o", partial, "."); err != nil {
		return "", err
	}
	return binary, os.Rename(partial, binary)
}

func faultyGo(dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, faultyEnv, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func faultyDigest(source fs.FS) (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, ".md") {
			return err
		}
		data, err := fs.ReadFile(source, name)
		fmt.Fprintf(hash, "%s %d\n%s", name, len(data), data)
		return err
	})
	return fmt.Sprintf("%.8x", hash.Sum(nil)), err
}
