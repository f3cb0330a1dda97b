package recording

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// newAuthority makes a certificate authority whose key never leaves memory, and
// writes its certificate to a new file in dir.
func newAuthority(dir string) (authority *tls.Certificate, path string, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, "", err
	}
	now := time.Now()
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "tfroundtrip, for one run"}, NotBefore: now.Add(-time.Hour), NotAfter: now.AddDate(0, 0, 7),
		KeyUsage: x509.KeyUsageCertSign, IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, "", err
	}
	// Providers run in other folders.
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, "", err
	}
	out, err := os.CreateTemp(dir, "authority-*.pem")
	if err != nil {
		return nil, "", err
	}
	err = errors.Join(pem.Encode(out, &pem.Block{Type: "CERTIFICATE", Bytes: der}), out.Close())
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, out.Name(), err
}
