//go:build slow

package runner_test

import (
	"encoding/base64"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestFixLeavesUserDataThatHoldsASecret(t *testing.T) {
	moto := testenv.Moto(t)
	userData := base64.StdEncoding.EncodeToString([]byte("#!/bin/sh\nexport PW=made-up-db-password\n"))
	maker := newOwnedRoot(t, t.TempDir(), recentEngine, "aws", "6.46.0", moto.Env)
	writeFiles(t, maker.Dir, `resource "aws_launch_template" "web" {
  name      = "web"
  user_data = "`+userData+`"
}`)
	id := importIDOf(t, maker.Create(t)["aws_launch_template.web"])

	root := newOwnedRoot(t, editsCase("fix-writes-secret"), recentEngine, "aws", "6.46.0",
		append(moto.Env, "TF_VAR_template="+id, "TF_VAR_db_password=made-up-db-password"))
	fixed := root.Fix(t, runner.FixOptions{})
	wantNoneOf(t, fixed, root.Dir, userData, "made-up-db-password")
	wantErrors(t, fixed.Report, 2, "drift import aws_launch_template.web user_data")
}
