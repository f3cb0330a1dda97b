//go:build linux

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

const cloudState = `{"version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "x",
  "outputs": {"id": {"value": "good-1", "type": "string"}},
  "resources": [{"mode": "managed", "type": "terraform_data", "name": "kept", "provider": "provider[\"terraform.io/builtin/terraform\"]",
    "instances": [{"schema_version": 0, "attributes": {"id": "kept", "input": null, "output": null, "triggers_replace": null}}]}]}`

// cloudStage serves the part of the HCP Terraform API that reads the state of the
// workspace "prod", and logs in to it as terraform login does. A write fails the test.
func cloudStage(t *testing.T, main string) *stage {
	t.Helper()
	var server *httptest.Server
	const workspace = `{"id": "ws-1", "type": "workspaces", "attributes": {"name": "prod", "terraform-version": "latest", "tag-names": ["app"]}}`
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, found := map[string]string{
			"ping":                               "",
			"organizations/acme/entitlement-set": `{"data": {"id": "org-1", "type": "entitlement-sets", "attributes": {"operations": false}}}`,
			"organizations/acme/workspaces":      `{"data": [` + workspace + `], "meta": {"pagination": {"current-page": 1, "total-pages": 1}}}`,
			"organizations/acme/workspaces/prod": `{"data": ` + workspace + `}`,
			"workspaces/ws-1/current-state-version": `{"data": {"id": "sv-1", "type": "state-versions", "attributes": {"hosted-state-download-url": "` +
				server.URL + `/api/v2/state"}}}`,
			"state": cloudState,
			"workspaces/ws-1/all-vars": `{"data": [{"attributes": {"key": "kept", "value": "1", "category": "terraform"}},
				{"attributes": {"key": "password", "value": null, "category": "terraform", "sensitive": true}}]}`,
		}[strings.TrimPrefix(r.URL.Path, "/api/v2/")]
		w.Header().Set("TFP-API-Version", "2.6")
		switch {
		case r.Method != http.MethodGet:
			t.Errorf("a write reached the backend: %s %s", r.Method, r.URL)
			w.WriteHeader(http.StatusForbidden)
		case r.Header.Get("Authorization") != "Bearer not-a-real-token":
			w.WriteHeader(http.StatusUnauthorized)
		case !found:
			w.WriteHeader(http.StatusNotFound)
		default:
			fmt.Fprint(w, reply)
		}
	}))
	t.Cleanup(server.Close)
	return newStage(t, fmt.Sprintf(`-- home/.terraformrc --
host "cloud.example.test" {
  services = {
    "tfe.v2"   = "%s/api/v2/"
    "tfe.v2.1" = "%[1]s/api/v2/"
  }
}
-- home/.terraform.d/credentials.tfrc.json --
{"credentials": {"cloud.example.test": {"token": "not-a-real-token"}}}
-- fixture/main.tf --
%s`, server.URL, main))
}

func TestCloudBlock(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ workspaces, selected string }{
		"named by TF_WORKSPACE": {"", "prod"},
		"named in the block":    {`workspaces { name = "prod" }`, ""},
		"chosen by tags":        {`workspaces { tags = ["app"] }`, "prod"},
	} {
		t.Run(name, func(t *testing.T) {
			onSampleOf(t, testenv.Engines, func(t *testing.T, engine string) {
				s := cloudStage(t, fmt.Sprintf(`terraform {
  cloud {
    hostname     = "cloud.example.test"
    organization = "acme"
    %s
  }
}
variable "kept" { default = 0 }
resource "terraform_data" "kept" { count = terraform.workspace == "prod" ? var.kept : 0 }
`, c.workspaces)+goodImport)
				if c.selected != "" {
					s.env = append(s.env, "TF_WORKSPACE="+c.selected)
				}
				s.plain(engine, "init", "-input=false")
				report := s.opens("--engine", engine)
				if other := report.Scenarios[0].UnrelatedChanges; len(other) > 0 {
					t.Errorf("the state or the workspace is wrong, as these would change: %v", other)
				}

				s.write("-- fixture/password.tf --\nvariable \"password\" { default = \"\" }")
				s.says(s.start("check", "fixture", "--engine", engine).ends(1), "the remote workspace sets password")

				// Reading the state of a workspace that does not exist would create it.
				s.env = append(s.env, "TF_WORKSPACE=typo")
				s.start("check", "fixture", "--engine", engine).ends(1)
			})
		})
	}
}

func TestPlainEngineKeepsLoginTokens(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		s := cloudStage(t, `data "terraform_remote_state" "other" {
  backend = "remote"
  config  = { hostname = "cloud.example.test", organization = "acme", workspaces = { name = "prod" } }
}
import {
  to = terraform_data.good
  id = data.terraform_remote_state.other.outputs.id
}
resource "terraform_data" "good" {}`)
		s.start("check", "fixture", "--engine", engine, "--no-host").ends(0)
	})
}
