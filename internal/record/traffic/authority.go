package traffic

import (
	"crypto/tls"
	"errors"
	"os"
	"path/filepath"

	"github.com/tfroundtrip/tfroundtrip/internal/base/authority"
)

// newAuthority makes the run's certificate authority, and writes its certificate
// to a new file in dir.
func newAuthority(dir string) (signer *tls.Certificate, path string, err error) {
	made, err := authority.New()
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
	_, err = out.Write(made.PEM())
	return made.Signer(), out.Name(), errors.Join(err, out.Close())
}
