package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/mod/sumdb/dirhash"
)

// downloadedPackage is an unpacked provider, as the engine's installer left it.
type downloadedPackage struct {
	version string
	dir     string
	// linked is set when dir is in the user's mirror, so it must be copied, not moved.
	linked bool
}

func (p downloadedPackage) moveTo(target string) error {
	if !p.linked {
		return os.Rename(p.dir, target)
	}
	// Unlike os.CopyFS this follows links, whose targets may change or be relative.
	files, err := dirhash.DirFiles(p.dir, "")
	if err != nil {
		return err
	}
	for _, file := range files {
		to := filepath.Join(target, file)
		if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
			return err
		}
		if _, err := copyExecutable(filepath.Join(p.dir, file), to); err != nil {
			return err
		}
	}
	return nil
}

var networkFailure = regexp.MustCompile(`could not connect|dial tcp|proxyconnect|discovery document`)

// initProvider runs "init" in an empty folder, for a configuration that needs
// only this provider. With hashes, req.Constraints must be an exact version.
func initProvider(ctx context.Context, engine Engine, config cliConfig, req ProviderRequest, dir string) (downloadedPackage, error) {
	if config.err != nil {
		// The engine would only warn, and then bypass any mirror that the file configures.
		return downloadedPackage{}, config.err
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return downloadedPackage{}, err
	}
	dataDir, pluginCache := filepath.Join(dir, ".terraform"), filepath.Join(dir, "plugin-cache")
	if err := errors.Join(os.Mkdir(pluginCache, 0o755), writeRequirement(dir, req), writeLockFile(dir, req)); err != nil {
		return downloadedPackage{}, err
	}

	env := []string{
		"CHECKPOINT_DISABLE=1", "TF_DATA_DIR=" + dataDir, "TF_CLI_CONFIG_FILE=" + config.mainFile,
		"TF_CLI_ARGS=", "TF_CLI_ARGS_init=", "TF_WORKSPACE=", "TF_REATTACH_PROVIDERS=",
		"TF_PLUGIN_CACHE_DIR=" + pluginCache, // the user's own is not safe for parallel use
		"TMPDIR=" + dir,                      // so that the archive counts as progress, and is not left behind
	}
	args := []string{"init", "-backend=false", "-input=false", "-no-color"}
	for _, pluginDir := range config.pluginDirs {
		args = append(args, "-plugin-dir="+pluginDir)
	}
	out, err := command(ctx, dir, env, engine.Path, args...).CombinedOutput()
	if err != nil {
		return downloadedPackage{}, initFailure(ctx, engine, err, string(out))
	}

	versionsDir := filepath.Join(dataDir, "providers", req.Source.Hostname.ForDisplay(), req.Source.Namespace, req.Source.Type)
	versions, err := os.ReadDir(versionsDir)
	if err != nil || len(versions) != 1 {
		return downloadedPackage{}, fmt.Errorf("%s init did not install it: %s", engine, strings.Join(strings.Fields(string(out)), " "))
	}
	pkg := downloadedPackage{version: versions[0].Name()}
	pkg.dir, err = filepath.EvalSymlinks(filepath.Join(versionsDir, pkg.version, platform))
	pkg.linked = !strings.HasPrefix(pkg.dir, dir+string(filepath.Separator))
	return pkg, err
}

// initFailure puts the engine's errors on one line.
func initFailure(ctx context.Context, engine Engine, err error, output string) error {
	if _, diagnostics, found := strings.Cut(output, "Error: "); found {
		output = strings.Replace(diagnostics, "\n\n", ": ", 1)
	}
	output = strings.Join(strings.Fields(output), " ")
	if networkFailure.MatchString(output) {
		output += "; " + reachHint
	}
	return fmt.Errorf("%s init: %w", engine, commandError(ctx, err, []byte(output)))
}

func writeRequirement(dir string, req ProviderRequest) error {
	requirement := map[string]cty.Value{"source": cty.StringVal(req.Source.String())}
	if strings.TrimSpace(req.Constraints) != "" {
		requirement["version"] = cty.StringVal(req.Constraints)
	}
	file := hclwrite.NewEmptyFile()
	providers := file.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("required_providers", nil).Body()
	providers.SetAttributeValue("wanted", cty.ObjectVal(requirement))
	return os.WriteFile(filepath.Join(dir, "main.tf"), file.Bytes(), 0o644)
}

func writeLockFile(dir string, req ProviderRequest) error {
	if len(req.Hashes) == 0 {
		return nil
	}
	hashes := lo.Map(req.Hashes, func(hash string, _ int) cty.Value { return cty.StringVal(hash) })
	file := hclwrite.NewEmptyFile()
	lock := file.Body().AppendNewBlock("provider", []string{req.Source.String()}).Body()
	lock.SetAttributeValue("version", cty.StringVal(req.Constraints))
	lock.SetAttributeValue("hashes", cty.ListVal(hashes))
	return os.WriteFile(filepath.Join(dir, ".terraform.lock.hcl"), file.Bytes(), 0o644)
}
