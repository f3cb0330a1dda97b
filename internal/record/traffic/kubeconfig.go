package traffic

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"
)

// kubeconfig holds what a kubeconfig file says about servers and TLS.
type kubeconfig struct {
	CurrentContext string      `yaml:"current-context"`
	Contexts       []kubeEntry `yaml:"contexts"`
	Clusters       []kubeEntry `yaml:"clusters"`
	Users          []kubeEntry `yaml:"users"`
}

// kubeEntry is a context, a cluster or a user.
type kubeEntry struct {
	Name    string
	Context struct{ Cluster, User string }
	Cluster struct {
		Server        string
		AuthorityFile string `yaml:"certificate-authority"`
		AuthorityData string `yaml:"certificate-authority-data"`
		Insecure      bool   `yaml:"insecure-skip-tls-verify"`
		ServerName    string `yaml:"tls-server-name"`
		Proxy         string `yaml:"proxy-url"`
	}
	User struct {
		CertificateFile string `yaml:"client-certificate"`
		CertificateData string `yaml:"client-certificate-data"`
		KeyFile         string `yaml:"client-key"`
		KeyData         string `yaml:"client-key-data"`
	}
	// dir is the folder of the entry's file, where its paths start.
	dir string
}

// readKubeconfigs merges files as kubectl does: the first to give a name wins. It passes
// over a file that it cannot read, which the provider reports.
func readKubeconfigs(paths []string) (all kubeconfig) {
	for _, path := range paths {
		var one kubeconfig
		if text, err := os.ReadFile(path); err != nil || yaml.Unmarshal(text, &one) != nil {
			continue
		}
		for _, entries := range [][]kubeEntry{one.Clusters, one.Users} {
			for i := range entries {
				entries[i].dir = filepath.Dir(path)
			}
		}
		all = kubeconfig{
			CurrentContext: cmp.Or(all.CurrentContext, one.CurrentContext),
			Contexts:       append(all.Contexts, one.Contexts...), Clusters: append(all.Clusters, one.Clusters...), Users: append(all.Users, one.Users...),
		}
	}
	return all
}

func findEntry(entries []kubeEntry, name string) kubeEntry {
	return lo.FindOrElse(entries, kubeEntry{}, func(e kubeEntry) bool { return e.Name == name })
}

// pem reads a setting that the entry gives as data or as a file.
func (e kubeEntry) pem(data, file string) string {
	if file != "" && !filepath.IsAbs(file) {
		file = filepath.Join(e.dir, file)
	}
	pem, _ := readPEM(cmp.Or(data, file)) // The provider reports a file that is missing.
	return string(pem)
}

// addKubeconfig copies the server and the TLS settings of a kubeconfig into the
// arguments that override it, where the block and the environment leave those unset.
func (b *blockEditor) addKubeconfig(_ cty.Path, object cty.Value) (cty.Value, error) {
	if !object.Type().IsObjectType() || !object.Type().HasAttribute("config_path") || object.IsNull() || !object.IsWhollyKnown() {
		return object, nil
	}
	arguments, env := object.AsValueMap(), b.in.env
	setting := func(argument, variable string) string {
		if value, has := arguments[argument]; has && !value.IsNull() {
			return PrimitiveText(value)
		}
		return env[variable]
	}
	config := readKubeconfigs(b.kubeconfigPaths(setting("config_path", "KUBE_CONFIG_PATH"), arguments["config_paths"]))
	context := findEntry(config.Contexts, cmp.Or(setting("config_context", "KUBE_CTX"), config.CurrentContext)).Context
	cluster := findEntry(config.Clusters, cmp.Or(setting("config_context_cluster", "KUBE_CTX_CLUSTER"), context.Cluster))
	user := findEntry(config.Users, cmp.Or(setting("config_context_auth_info", "KUBE_CTX_AUTH_INFO"), context.User))
	if cluster.Cluster.Server == "" {
		return object, nil
	}
	setDefault := func(argument, variable string, value cty.Value) {
		if object.Type().HasAttribute(argument) && arguments[argument].Type() == value.Type() && PrimitiveText(value) != "" && setting(argument, variable) == "" {
			arguments[argument] = value
		}
	}
	if setting("host", "KUBE_HOST") == "" {
		// A replay has no kubeconfig.
		b.in.foundEnv["KUBE_HOST"] = cluster.Cluster.Server
		setDefault("host", "KUBE_HOST", cty.StringVal(cluster.Cluster.Server))
		setDefault("tls_server_name", "KUBE_TLS_SERVER_NAME", cty.StringVal(cluster.Cluster.ServerName))
	}
	setDefault("proxy_url", "KUBE_PROXY_URL", cty.StringVal(cluster.Cluster.Proxy))
	if insecure, _ := strconv.ParseBool(setting("insecure", "KUBE_INSECURE")); !insecure {
		if cluster.Cluster.Insecure && setting("cluster_ca_certificate", "KUBE_CLUSTER_CA_CERT_DATA") == "" {
			setDefault("insecure", "KUBE_INSECURE", cty.True)
		}
		setDefault("cluster_ca_certificate", "KUBE_CLUSTER_CA_CERT_DATA", cty.StringVal(cluster.pem(cluster.Cluster.AuthorityData, cluster.Cluster.AuthorityFile)))
	}
	// The provider refuses a certificate that comes both as a file and as data, so only the recorder gets these.
	if setting("client_certificate", "KUBE_CLIENT_CERT_DATA") == "" {
		for name, pem := range map[string]string{
			"client_certificate": user.pem(user.User.CertificateData, user.User.CertificateFile), "client_key": user.pem(user.User.KeyData, user.User.KeyFile),
		} {
			if pem != "" {
				b.settings[asVariable(name)] = pem
			}
		}
	}
	return cty.ObjectVal(arguments), nil
}

func (b *blockEditor) kubeconfigPaths(one string, several cty.Value) (paths []string) {
	switch {
	case one != "":
		paths = []string{one}
	case !several.IsNull() && several.CanIterateElements() && several.LengthInt() > 0:
		for _, path := range several.Elements() {
			paths = append(paths, PrimitiveText(path))
		}
	default:
		paths = filepath.SplitList(b.in.env["KUBE_CONFIG_PATHS"])
	}
	for i, path := range paths {
		paths[i] = b.resolve(path)
	}
	return paths
}
