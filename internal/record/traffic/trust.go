package traffic

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

// Providers give their TLS settings names of these forms, such as VAULT_CACERT,
// KUBE_CLIENT_KEY_DATA and CONSUL_TLS_SERVER_NAME.
var (
	authorityVariable  = regexp.MustCompile(`_CA(_?(CERT|CRT|FILE|PATH|BUNDLE|PEM|MATERIAL)\w*)?$`)
	clientVariable     = regexp.MustCompile(`_(CERT|CERTIFICATE|KEY)(_(FILE|PATH|DATA|PEM|BYTES|MATERIAL))?$`)
	insecureVariable   = regexp.MustCompile(`_(INSECURE|(INSECURE_)?SKIP_(TLS_)?VERIFY)$`)
	serverNameVariable = regexp.MustCompile(`_TLS_SERVER_NAME$`)
)

// readsCertFile reports whether Go programs on a system trust the authorities that SSL_CERT_FILE names.
// On macOS and Windows they ask the system instead.
func readsCertFile(system string) bool {
	return !slices.Contains([]string{"darwin", "windows"}, cmp.Or(system, runtime.GOOS))
}

// clientTLS returns the TLS settings that a provider with this environment would use. The settings of its
// block come before those of the environment. A setting that cannot be read is left for the provider to report.
func clientTLS(provider string, env, block variables) *tls.Config {
	config, own, ownRoots := &tls.Config{}, env.of(provider), x509.NewCertPool()
	if roots, err := x509.SystemCertPool(); err == nil {
		certificates, _ := readPEM(env["SSL_CERT_FILE"])
		roots.AppendCertsFromPEM(certificates)
		config.RootCAs = roots
	}
	var clientParts [][]byte
	settings := lo.Assign(own, block)
	for _, name := range append(own.names(), block.names()...) {
		switch value := settings[name]; {
		case value == "":
		case authorityVariable.MatchString(name):
			// A provider that is given an authority trusts no other.
			if certificates, _ := readPEM(value); ownRoots.AppendCertsFromPEM(certificates) {
				config.RootCAs = ownRoots
			}
		case clientVariable.MatchString(name):
			// The variable may as well hold an API key, which is no PEM.
			if part, err := readPEM(value); err == nil {
				clientParts = slices.Insert(clientParts, 0, part)
			}
		case insecureVariable.MatchString(name):
			config.InsecureSkipVerify, _ = strconv.ParseBool(value)
		case serverNameVariable.MatchString(name):
			config.ServerName = value
		}
	}
	for _, certificate := range clientParts {
		for _, key := range clientParts {
			if pair, err := tls.X509KeyPair(certificate, key); err == nil {
				config.Certificates = append(config.Certificates, pair)
			}
		}
	}
	return config
}

const pemStart = "-----BEGIN "

// readPEM reads a setting that holds PEM, plainly or in base64, or that names a
// file or a folder of files.
func readPEM(value string) (text []byte, err error) {
	if strings.Contains(value, pemStart) {
		return []byte(value), nil
	} else if decoded, isBase64 := base64PEM(value); isBase64 {
		return decoded, nil
	}
	entries, err := os.ReadDir(value)
	if err != nil {
		return os.ReadFile(value)
	}
	for _, entry := range entries {
		// What cannot be read, such as a subfolder, holds no certificate.
		data, _ := os.ReadFile(filepath.Join(value, entry.Name()))
		text = append(append(text, data...), '\n')
	}
	return text, nil
}

func base64PEM(value string) ([]byte, bool) {
	decoded, err := base64.StdEncoding.DecodeString(value)
	return decoded, err == nil && bytes.Contains(decoded, []byte(pemStart))
}

// systemRoots returns the authorities that a program trusts if it has no setting of its own, as far as a
// file holds them.
func systemRoots(env variables) []byte {
	for _, path := range []string{
		env["SSL_CERT_FILE"], "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
	} {
		if roots, err := os.ReadFile(path); err == nil {
			return roots
		}
	}
	return nil
}

// bundle returns a file with our authority and some others. It has a folder to itself, for the providers
// that take a folder of certificates.
func (l *listeners) bundle(others []byte) (path string) {
	sum := sha256.Sum256(others)
	path = filepath.Join(filepath.Dir(l.authorityFile), hex.EncodeToString(sum[:8]), "bundle.pem")
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, err := os.Stat(path); err != nil {
		text := slices.Concat(l.authority.PEM(), others)
		l.err = errors.Join(l.err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600))
	}
	return path
}

// authorityLike gives our authority and some others in the form that a setting has.
func (l *listeners) authorityLike(setting string, others []byte) string {
	if strings.Contains(setting, pemStart) {
		return string(l.authority.PEM()) + string(others)
	} else if _, isBase64 := base64PEM(setting); isBase64 {
		return base64.StdEncoding.EncodeToString(slices.Concat(l.authority.PEM(), others))
	} else if info, err := os.Stat(setting); err == nil && info.IsDir() {
		return filepath.Dir(l.bundle(others))
	}
	return l.bundle(others)
}

// certificatesIn returns only the certificates of a setting, since its folder may hold private keys too.
func certificatesIn(setting string) (certificates []byte) {
	rest, _ := readPEM(setting)
	for {
		var block *pem.Block
		if block, rest = pem.Decode(rest); block == nil {
			return certificates
		} else if block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
}
