package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
	hcl2 "github.com/hashicorp/hcl/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"
	"github.com/mattn/go-shellwords"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// cliConfig is the part of an engine's CLI configuration that says where providers
// come from. We parse it ourselves because no engine command lists releases, and
// none reports dev_overrides reliably.
type cliConfig struct {
	defaultHost string
	mainFile    string // as named by the environment, made absolute
	methods     []installMethod
	pluginDirs  []string // from -plugin-dir in TF_CLI_ARGS_init
	overrides   []devOverride
	tokens      map[string]string            // by host
	services    map[string]map[string]string // by host: URLs that replace service discovery
	helpers     map[string][]string          // the arguments of a credentials helper, by its name
	err         error                        // set when a file could not be read
}

// installMethod is a block of provider_installation.
type installMethod struct {
	Type    string
	Path    string   `hcl:"path"`
	URL     string   `hcl:"url"`
	Include []string `hcl:"include"`
	Exclude []string `hcl:"exclude"`
}

const (
	directMethod     = "direct"
	filesystemMirror = "filesystem_mirror"
	networkMirror    = "network_mirror"
)

type devOverride struct{ source, dir, file string }

func loadCLIConfig(kind EngineKind) cliConfig {
	config := cliConfig{
		defaultHost: Engine{Kind: kind}.RegistryHost(), tokens: map[string]string{},
		services: map[string]map[string]string{}, helpers: map[string][]string{},
	}
	var files []string
	if named := cmp.Or(os.Getenv("TF_CLI_CONFIG_FILE"), os.Getenv("TERRAFORM_CONFIG")); named != "" {
		config.mainFile, config.err = filepath.Abs(named)
		files = []string{config.mainFile}
	} else {
		files = defaultConfigFiles(kind)
	}
	for _, file := range files {
		if err := config.read(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			config.err = fmt.Errorf("the CLI configuration %s: %w", file, err)
		}
	}
	config.pluginDirs = pluginDirs(os.Getenv("TF_CLI_ARGS") + " " + os.Getenv("TF_CLI_ARGS_init"))
	return config
}

// userConfigDir is ~/.terraform.d, or its equivalent on Windows.
func userConfigDir() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("APPDATA"), "terraform.d")
	}
	return filepath.Join(os.Getenv("HOME"), ".terraform.d")
}

func defaultConfigFiles(kind EngineKind) []string {
	dirs := []string{userConfigDir()}
	mainFile := func(engine EngineKind) string {
		if runtime.GOOS == "windows" {
			return filepath.Join(filepath.Dir(dirs[0]), string(engine)+".rc")
		}
		return filepath.Join(filepath.Dir(dirs[0]), "."+string(engine)+"rc")
	}
	mains := []string{mainFile(Terraform)}
	if kind == Tofu {
		mains = []string{mainFile(Tofu), mainFile(Terraform)}
		if xdg := os.Getenv("XDG_CONFIG_HOME"); xdg != "" {
			dirs = append(dirs, filepath.Join(xdg, "opentofu"))
			mains = append(mains, filepath.Join(xdg, "opentofu", "tofurc"))
		}
	}

	files, dir := []string{firstPresent(mains)}, firstPresent(dirs)
	others, _ := os.ReadDir(dir) // usually absent
	for _, file := range others {
		if strings.HasSuffix(file.Name(), ".tfrc") || strings.HasSuffix(file.Name(), ".tfrc.json") {
			files = append(files, filepath.Join(dir, file.Name()))
		}
	}
	return files
}

// firstPresent is the first of paths that exists, or else the first.
func firstPresent(paths []string) string {
	return paths[max(0, slices.IndexFunc(paths, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}))]
}

// read parses a file as the engines do, with the first version of HCL.
func (c *cliConfig) read(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	// The two versions of HCL have the same brackets.
	if diags := limited.Check(text, file, hcl2.InitialPos); diags != nil {
		return diags
	}
	parsed, err := hcl.ParseBytes(text)
	if err != nil {
		return err
	}
	var hosts struct {
		Credentials map[string]struct {
			Token string `hcl:"token"`
		} `hcl:"credentials"`
		Hosts map[string]struct {
			Services map[string]any `hcl:"services"`
		} `hcl:"host"`
		Helpers map[string]struct {
			Args []string `hcl:"args"`
		} `hcl:"credentials_helper"`
	}
	errs := []error{hcl.DecodeObject(&hosts, parsed)}
	for host, block := range hosts.Credentials {
		c.tokens[strings.ToLower(host)] = block.Token
	}
	for host, block := range hosts.Hosts {
		urls := map[string]string{}
		for service, value := range block.Services {
			if url, ok := value.(string); ok {
				urls[service] = url
			}
		}
		c.services[strings.ToLower(host)] = urls
	}
	for name, block := range hosts.Helpers {
		c.helpers[name] = block.Args
	}
	if top, ok := parsed.Node.(*ast.ObjectList); ok {
		for _, block := range top.Filter("provider_installation").Items {
			errs = append(errs, c.readInstallation(file, block))
		}
	}
	return errors.Join(errs...)
}

func (c *cliConfig) readInstallation(file string, block *ast.ObjectItem) error {
	body, ok := block.Val.(*ast.ObjectType)
	if !ok {
		return errors.New("provider_installation must be a block")
	}
	items := body.List.Items
	if len(block.Keys) > 0 { // the JSON parser joins the keys of nested objects
		items = []*ast.ObjectItem{block}
	}
	for _, item := range items {
		method := installMethod{Type: fmt.Sprint(item.Keys[0].Token.Value())}
		if method.Type != "dev_overrides" {
			if err := hcl.DecodeObject(&method, item.Val); err != nil {
				return err
			}
			c.methods = append(c.methods, method)
			continue
		}
		var dirs map[string]string
		if err := hcl.DecodeObject(&dirs, item.Val); err != nil {
			return err
		}
		for source, dir := range dirs {
			c.overrides = append(c.overrides, devOverride{source, dir, file})
		}
	}
	return nil
}

// pluginDirs returns the values of the -plugin-dir flags, which replace all other
// installation methods.
func pluginDirs(args string) []string {
	words, _ := shellwords.Parse(args) // the engine refuses what does not parse
	var dirs []string
	for i, word := range words {
		flag, dir, joined := strings.Cut(word, "=")
		if flag != "-plugin-dir" && flag != "--plugin-dir" {
			continue
		}
		if !joined && i+1 < len(words) {
			dir = words[i+1]
		}
		if dir, err := filepath.Abs(dir); err == nil {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// devOverride returns the folder that replaces a provider, if any, and the file that says so.
func (c cliConfig) devOverride(source tfaddr.Provider) (dir, file string) {
	found, _ := lo.Find(c.overrides, func(o devOverride) bool { return c.matches([]string{o.source}, source) })
	return found.dir, found.file
}

// matches reports whether a provider fits one of the patterns, such as "hashicorp/*" and "example.com/*/*".
func (c cliConfig) matches(patterns []string, source tfaddr.Provider) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if !strings.Contains(pattern, "/") {
			pattern = "hashicorp/" + pattern
		}
		if strings.Count(pattern, "/") == 1 {
			pattern = c.defaultHost + "/" + pattern
		}
		matched, _ := path.Match(strings.ToLower(pattern), source.String())
		return matched
	})
}

// methodsFor returns the places that the engine may take a provider from.
func (c cliConfig) methodsFor(source tfaddr.Provider) []installMethod {
	var methods []installMethod
	for _, dir := range c.pluginDirs {
		methods = append(methods, installMethod{Type: filesystemMirror, Path: dir})
	}
	if len(methods) > 0 {
		return methods
	}
	if len(c.methods) == 0 {
		return impliedMethods(source)
	}
	return slices.DeleteFunc(slices.Clone(c.methods), func(method installMethod) bool {
		return c.matches(method.Exclude, source) || len(method.Include) > 0 && !c.matches(method.Include, source)
	})
}

// impliedMethods are the engines' default: the registry, unless the provider is
// in one of the user's plugin folders.
func impliedMethods(source tfaddr.Provider) []installMethod {
	dirs := []string{filepath.Join(userConfigDir(), "plugins")}
	switch home := os.Getenv("HOME"); runtime.GOOS {
	case "darwin":
		dirs = append(dirs, filepath.Join(home, "Library/Application Support/io.terraform/plugins"), "/Library/Application Support/io.terraform/plugins")
	case "windows":
		dirs = append(dirs, filepath.Join(os.Getenv("APPDATA"), "HashiCorp", "Terraform", "plugins"))
	default:
		data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share"))
		dirs = append(dirs, filepath.Join(data, "terraform/plugins"), "/usr/local/share/terraform/plugins", "/usr/share/terraform/plugins")
	}
	var methods []installMethod
	for _, dir := range dirs {
		if names, err := listFilesystemMirror(dir, source); err == nil && len(names) > 0 {
			methods = append(methods, installMethod{Type: filesystemMirror, Path: dir})
		}
	}
	if len(methods) == 0 {
		return []installMethod{{Type: directMethod}}
	}
	return methods
}

// token is the credential for a host: from TF_TOKEN_*, else from a credentials block.
func (c cliConfig) token(host svchost.Hostname) string {
	unescape := strings.NewReplacer("__", "-", "_", ".")
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if escaped, ok := strings.CutPrefix(name, "TF_TOKEN_"); ok && strings.EqualFold(unescape.Replace(escaped), host.String()) {
			return value
		}
	}
	return c.tokens[host.String()]
}

// LoginConfig returns a CLI configuration that has the user's credentials, credentials
// helper and host blocks, and nothing that affects how providers are installed.
// It also returns the tokens in it.
func (c *Cache) LoginConfig(kind EngineKind) (text string, tokens []string) {
	config := c.cliConfigs[kind]
	var out strings.Builder
	for host, token := range config.tokens {
		fmt.Fprintf(&out, "credentials %q {\n  token = %q\n}\n", host, token)
		tokens = append(tokens, token)
	}
	for name, args := range config.helpers {
		fmt.Fprintf(&out, "credentials_helper %q {\n  args = [\n", name)
		for _, arg := range args {
			fmt.Fprintf(&out, "    %q,\n", arg)
		}
		out.WriteString("  ]\n}\n")
	}
	for host, urls := range config.services {
		fmt.Fprintf(&out, "host %q {\n  services = {\n", host)
		for service, url := range urls {
			fmt.Fprintf(&out, "    %q = %q\n", service, url)
		}
		out.WriteString("  }\n}\n")
	}
	return out.String(), tokens
}
