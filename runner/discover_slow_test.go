//go:build slow

package runner_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// callEC2 makes one call in us-west-2, which moto reads from the signature and does not check.
func callEC2(t *testing.T, moto testenv.MotoServer, form string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, moto.URL, strings.NewReader("Version=2016-11-15&"+form))
	must(t, err)
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20240101/us-west-2/ec2/aws4_request")
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	must(t, response.Body.Close())
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", form, response.Status)
	}
}

func importIDOf(t *testing.T, r *tfjson.StateResource) string {
	t.Helper()
	id, err := new(scenario.Scenario).ImportID(r, scenario.Run{}, nil)
	must(t, err)
	return id.Value
}

func TestDiscoverALostState(t *testing.T) {
	const folder, tofu = "../testdata/discover/lost-state", "tofu@1.11.5"
	testenv.Provider(t, testenv.Engine(t, tofu), "hashicorp/aws", "6.46.0")
	moto := testenv.Moto(t)
	root := newOwnedRoot(t, folder, recentEngine, "aws", "6.46.0", moto.Env)
	root.Options.NoAdvice, root.Options.NoProbe = true, true
	root.Plain(t, "apply", "-auto-approve", "-var", "team=green", "-var", "octet=2", "-state", filepath.Join(t.TempDir(), "decoy"))
	lost := map[string]string{}
	for addr, r := range root.Create(t) {
		lost[addr] = importIDOf(t, r)
	}
	// with gives the lost IDs with some outcomes in their place.
	with := func(outcome result.DiscoveryOutcome, want map[string]string, addresses ...string) map[string]string {
		want = maps.Clone(want)
		for _, addr := range addresses {
			want[addr] = string(outcome)
		}
		return want
	}
	routing := []string{"aws_route.out", `aws_route_table_association.zone["a"]`, `aws_route_table_association.zone["b"]`}

	for _, engine := range []string{tofu, recentEngine} {
		t.Run(engine, func(t *testing.T) {
			root.Options.Engines = []string{engine}
			report, _ := discover(t, root.Dir, root.Options)
			wantOutcomes(t, report, lost)
			wantErrors(t, report, 0)
			wantCleanImports(t, root.Plain, slices.Collect(maps.Keys(lost))...)
		})
	}

	t.Run("nothing exists", func(t *testing.T) {
		options := root.Options
		options.Vars = map[string]string{"team": "red", "octet": "3"}
		report, _ := discover(t, root.Dir, options)
		wantOutcomes(t, report, with(result.Absent, lost, slices.Collect(maps.Keys(lost))...))
		wantErrors(t, report, 0)
	})

	t.Run("a drift", func(t *testing.T) {
		subnet := `aws_subnet.zone["a"]`
		callEC2(t, moto, "Action=ModifySubnetAttribute&MapPublicIpOnLaunch.Value=true&SubnetId="+lost[subnet])
		report, _ := discover(t, root.Dir, root.Options)
		wantOutcomes(t, report, lost)
		wantErrors(t, report, 2, "drift import "+subnet+" map_public_ip_on_launch")
	})

	t.Run("two fit equally", func(t *testing.T) {
		tag := "&TagSpecification.1.ResourceType=route-table&TagSpecification.1.Tag.1.Key=Name&TagSpecification.1.Tag.1.Value=public"
		callEC2(t, moto, "Action=CreateRouteTable&VpcId="+url.QueryEscape(lost["aws_vpc.main"])+tag)
		report, text := discover(t, root.Dir, root.Options)
		wantOutcomes(t, report, with(result.Ambiguous, with(result.NotSearchable, lost, routing...), "aws_route_table.public"))
		if report.ExitCode() != 1 || strings.Contains(text, "rtb-") {
			t.Errorf("exit %d, and the file holds:\n%s", report.ExitCode(), text)
		}
	})
}

// libraryAsModules copies the AWS scenarios into dir, and gives the module calls. A
// decoy has other names and other address ranges, as a second environment would.
func libraryAsModules(t *testing.T, dir string, decoy bool) (calls string) {
	t.Helper()
	folders, err := filepath.Glob("../scenarios/aws/*/scenario.hcl")
	must(t, err)
	for _, file := range folders {
		from := filepath.Dir(file)
		name := filepath.Base(from)
		if decoy {
			name += "-decoy"
		}
		to := filepath.Join(dir, name)
		must(t, os.CopyFS(to, os.DirFS(from)))
		// A provider block costs the plain engine a process, so only those that say more stay.
		providers, err := os.ReadFile(filepath.Join(to, "providers.tf"))
		must(t, err)
		if !regexp.MustCompile(`alias|default_tags|skip_requesting_account_id`).Match(providers) {
			must(t, os.Remove(filepath.Join(to, "providers.tf")))
		}
		if text, err := os.ReadFile(filepath.Join(to, "main.tf")); err == nil && decoy {
			other := strings.NewReplacer(`default = "example"`, `default = "decoy"`, `cidr_block = "10.`, `cidr_block = "11.`).Replace(string(text))
			must(t, os.WriteFile(filepath.Join(to, "main.tf"), []byte(other), 0o644))
		}
		calls += fmt.Sprintf("module %q {\n  source = \"./%[1]s\"\n}\n", name)
	}
	return calls
}

func TestDiscoverTheLibrary(t *testing.T) {
	const provider = "provider \"aws\" {\n  region = \"us-west-2\"\n  skip_metadata_api_check = true\n  max_retries = 1\n}\n"
	env := testenv.Moto(t).Env
	maker := newOwnedRoot(t, t.TempDir(), recentEngine, "aws", "6.46.0", env)
	writeFiles(t, maker.Dir, provider+libraryAsModules(t, maker.Dir, false)+libraryAsModules(t, maker.Dir, true))
	maker.Plain(t, "get")
	maker.Plain(t, "apply", "-auto-approve", "-parallelism=60")
	var state tfjson.State
	state.UseJSONNumber(true)
	must(t, json.Unmarshal([]byte(maker.Plain(t, "show", "-json")), &state))
	lost := map[string]*tfjson.StateResource{}
	for modules := state.Values.RootModule.ChildModules; len(modules) > 0; modules = append(modules[1:], modules[0].ChildModules...) {
		for _, r := range modules[0].Resources {
			if r.Mode == tfjson.ManagedResourceMode && !strings.Contains(r.Address, "-decoy.") {
				lost[r.Address] = r
			}
		}
	}

	root := newOwnedRoot(t, t.TempDir(), recentEngine, "aws", "6.46.0", env)
	root.Options.NoAdvice, root.Options.NoProbe = true, true
	writeFiles(t, root.Dir, provider+libraryAsModules(t, root.Dir, false))
	report, _ := discover(t, root.Dir, root.Options)
	found := 0
	for _, row := range report.Scenarios[0].Discovered {
		switch want := importIDOf(t, lost[row.Address]); {
		case row.Outcome == result.Found && row.ID == want:
			found++
		case row.Outcome == result.Found || row.Outcome == result.Absent:
			t.Errorf("%s is %s, but got %+v", row.Address, want, row)
		default:
			t.Logf("missed: %+v", row)
		}
	}
	t.Logf("found %d of %d instances in %d ms", found, len(lost), report.DurationMS)
	if found*10 < len(lost)*9 {
		t.Errorf("fewer than 90%% were found:\n%s", asJSON(t, report))
	}
}
