package traffic

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Providers give their TLS settings names of these forms, such as VAULT_CACERT,
// KUBE_CLIENT_KEY_DATA and CONSUL_TLS_SERVER_NAME.
var (
	authorityVariable  = regexp.MustCompile(`_CA(_?(CERT|CRT|FILE|PATH|BUNDLE|PEM|MATERIAL)\w*)?$`)
	clientVariable     = regexp.MustCompile(`_(CERT|CERTIFICATE|KEY)(_(FILE|PATH|DATA|PEM|BYTES|MATERIAL))?$`)
	insecureVariable   = regexp.MustCompile(`_(INSECURE|(INSECURE_)?SKIP_(TLS_)?VERIFY)$`)
	serverNameVariable = regexp.MustCompile(`_TLS_SERVER_NAME$`)
)

// clientTLS returns the TLS settings that a provider with this environment would use.
// The settings of its block come before those of the environment.
func clientTLS(provider string, env, block variables) (*tls.Config, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("reading the system's trusted certificates: %w", err)
	}
	config, own := &tls.Config{RootCAs: roots}, env.of(provider)
	own["SSL_CERT_FILE"], own["AWS_CA_BUNDLE"] = env["SSL_CERT_FILE"], env["AWS_CA_BUNDLE"]
	var clientParts [][]byte
	settings := overlay(own, block)
	for _, name := range append(own.names(), block.names()...) {
		switch value := settings[name]; {
		case value == "":
		case name == "SSL_CERT_FILE" || authorityVariable.MatchString(name):
			certificates, err := readPEM(value)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if !roots.AppendCertsFromPEM(certificates) {
				return nil, fmt.Errorf("%s holds no certificate", name)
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
	return config, nil
}

const pemStart = "-----BEGIN "

// readPEM reads a setting that holds PEM, plainly or in base64, or that names a
// file or a folder of files.
func readPEM(value string) (pem []byte, err error) {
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
		pem = append(append(pem, data...), '\n')
	}
	return pem, nil
}

func base64PEM(value string) ([]byte, bool) {
	decoded, err := base64.StdEncoding.DecodeString(value)
	return decoded, err == nil && bytes.Contains(decoded, []byte(pemStart))
}

// authorityLike gives our authority in the form in which a setting gave another.
func (l *listeners) authorityLike(value string) string {
	if strings.Contains(value, pemStart) {
		return string(l.authority.PEM())
	} else if _, isBase64 := base64PEM(value); isBase64 {
		return base64.StdEncoding.EncodeToString(l.authority.PEM())
	} else if info, err := os.Stat(value); err == nil && info.IsDir() {
		return filepath.Dir(l.authorityFile)
	}
	return l.authorityFile
}
