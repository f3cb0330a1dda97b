//go:build slow

package providers_test

import (
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

func TestAWSRows(t *testing.T) {
	testRows(t, "testdata/aws", map[string]string{"aws": "6.46.0"}, testenv.Moto(t).Env)
}
