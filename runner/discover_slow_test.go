//go:build slow

package runner_test

import (
	"encoding/json"
	"fmt"
	"maps"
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
		})
	}
	wantCleanImports(t, root.Plain, slices.Collect(maps.Keys(lost))...)

	t.Run("nothing exists", func(t *testing.T) {
		options := root.Options
		options.Vars = map[string]string{"team": "red", "octet": "3"}
		report, _ := discover(t, root.Dir, options)
		wantOutcomes(t, report, with(result.Absent, lost, slices.Collect(maps.Keys(lost))...))
		wantErrors(t, report, 0)
	})

	t.Run("a drift", func(t *testing.T) {
		subnet := `aws_subnet.zone["a"]`
		callMoto(t, moto, "ec2", map[string]string{
			"Version": "2016-11-15", "Action": "ModifySubnetAttribute", "MapPublicIpOnLaunch.Value": "true", "SubnetId": lost[subnet],
		})
		report, _ := discover(t, root.Dir, root.Options)
		wantOutcomes(t, report, lost)
		wantErrors(t, report, 2, "drift import "+subnet+" map_public_ip_on_launch")
	})

	t.Run("two fit equally", func(t *testing.T) {
		callMoto(t, moto, "ec2", map[string]string{
			"Version": "2016-11-15", "Action": "CreateRouteTable", "VpcId": lost["aws_vpc.main"], "TagSpecification.1.ResourceType": "route-table",
			"TagSpecification.1.Tag.1.Key": "Name", "TagSpecification.1.Tag.1.Value": "public",
		})
		report, text := discover(t, root.Dir, root.Options)
		wantOutcomes(t, report, with(result.Ambiguous, with(result.NotSearchable, lost, routing...), "aws_route_table.public"))
		if report.ExitCode() != 1 || strings.Contains(text, "rtb-") {
			t.Errorf("exit %d, and the file holds:\n%s", report.ExitCode(), text)
		}
	})
}

// libraryAsModules copies AWS scenarios into dir, and gives the module calls. Each
// team has its own names and address ranges.
func libraryAsModules(t *testing.T, dir string, folders []string, team int) (calls string) {
	t.Helper()
	for _, from := range folders {
		name := fmt.Sprintf("team%d-%s", team, filepath.Base(from))
		to := filepath.Join(dir, name)
		must(t, os.CopyFS(to, os.DirFS(from)))
		// A provider block costs the plain engine a process, so only those that say more stay.
		providers, err := os.ReadFile(filepath.Join(to, "providers.tf"))
		must(t, err)
		if !regexp.MustCompile(`alias|default_tags|skip_requesting_account_id`).Match(providers) {
			must(t, os.Remove(filepath.Join(to, "providers.tf")))
		}
		if text, err := os.ReadFile(filepath.Join(to, "main.tf")); err == nil {
			other := strings.NewReplacer(
				`default = "example"`, fmt.Sprintf(`default = "team%d"`, team),
				`cidr_block = "10.`, fmt.Sprintf(`cidr_block = "1%d.`, team),
			).Replace(string(text))
			must(t, os.WriteFile(filepath.Join(to, "main.tf"), []byte(other), 0o644))
		}
		calls += fmt.Sprintf("module %q {\n  source = \"./%[1]s\"\n}\n", name)
	}
	return calls
}

func TestDiscoverTheLibrary(t *testing.T) {
	files, err := filepath.Glob("../scenarios/aws/*/providers.tf")
	must(t, err)
	byRelease := map[string][]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		release := string(regexp.MustCompile(`version = "(.+)"`).FindSubmatch(text)[1])
		byRelease[release] = append(byRelease[release], filepath.Dir(file))
		// The fence that each root sets up keeps a later one from installing.
		testenv.Provider(t, testenv.Engine(t, recentEngine), "hashicorp/aws", release)
	}
	env := testenv.Moto(t).Env
	var found, all int
	for release, folders := range byRelease {
		some, of := discoverBesideDecoys(t, env, release, folders)
		found, all = found+some, all+of
	}
	if t.Logf("found %d of %d instances in %d scenarios", found, all, len(files)); found*10 < all*9 {
		t.Error("that is fewer than 90%")
	}
}

// discoverBesideDecoys applies scenarios of one provider release twice, and counts what is found of the first.
func discoverBesideDecoys(t *testing.T, env []string, release string, folders []string) (found, all int) {
	t.Helper()
	const provider = "provider \"aws\" {\n  region = \"us-west-2\"\n  skip_metadata_api_check = true\n  max_retries = 1\n}\n"
	maker := newOwnedRoot(t, t.TempDir(), recentEngine, "aws", release, env)
	writeFiles(t, maker.Dir, provider+libraryAsModules(t, maker.Dir, folders, 0)+libraryAsModules(t, maker.Dir, folders, 1))
	maker.Plain(t, "get")
	maker.Plain(t, "apply", "-auto-approve", "-parallelism=60")
	var state tfjson.State
	state.UseJSONNumber(true)
	must(t, json.Unmarshal([]byte(maker.Plain(t, "show", "-json")), &state))
	lost := map[string]*tfjson.StateResource{}
	for modules := state.Values.RootModule.ChildModules; len(modules) > 0; modules = append(modules[1:], modules[0].ChildModules...) {
		for _, r := range modules[0].Resources {
			if r.Mode == tfjson.ManagedResourceMode && strings.HasPrefix(r.Address, "module.team0-") {
				lost[r.Address] = r
			}
		}
	}

	root := newOwnedRoot(t, t.TempDir(), recentEngine, "aws", release, env)
	root.Options.NoAdvice, root.Options.NoProbe = true, true
	writeFiles(t, root.Dir, provider+libraryAsModules(t, root.Dir, folders, 0))
	report, _ := discover(t, root.Dir, root.Options)
	for _, row := range report.Scenarios[0].Discovered {
		// The ID of a resource that sets its own region ends in that region.
		id := strings.TrimSuffix(row.ID, fmt.Sprint("@", lost[row.Address].AttributeValues["region"]))
		switch want := importIDOf(t, lost[row.Address]); {
		case row.Outcome == result.Found && id == want:
			found++
		case row.Outcome == result.Found || row.Outcome == result.Absent:
			t.Errorf("%s is %s, but got %+v", row.Address, want, row)
		default:
			t.Logf("missed: %+v", row)
		}
	}
	if len(report.Scenarios[0].Discovered) != len(lost) {
		t.Errorf("not all of the %d instances were looked for:\n%s", len(lost), asJSON(t, report))
	}

	// A team that has made nothing yet must get none of the others' objects.
	newcomer := t.TempDir()
	writeFiles(t, newcomer, provider+libraryAsModules(t, newcomer, folders, 2))
	report, text := discover(t, newcomer, root.Options)
	if text != "" || len(report.Scenarios[0].Discovered) != len(lost) {
		t.Errorf("got:\n%s\n%s", text, asJSON(t, report))
	}
	for _, row := range report.Scenarios[0].Discovered {
		if row.Outcome != result.Absent {
			t.Logf("not shown to be absent: %s, %s", row.Address, row.Reason)
		}
	}
	return found, len(lost)
}

func TestDiscoverLeavesTheNeighboursObjects(t *testing.T) {
	env := testenv.Moto(t).Env
	exist := newOwnedRoot(t, "../testdata/discover/neighbours", recentEngine, "aws", "6.46.0", env).Create(t)
	root := newOwnedRoot(t, "../testdata/discover/newcomer", recentEngine, "aws", "6.46.0", env)
	root.Options.NoAdvice, root.Options.NoProbe = true, true
	report, _ := discover(t, root.Dir, root.Options)
	want := map[string]string{
		"aws_route_table.beside_theirs": "ambiguous", "aws_route_table.beside_the_main_one": "ambiguous",
		"aws_security_group.unnamed": "ambiguous", "aws_iam_role.unnamed": "ambiguous", "aws_sns_topic.at_home": "absent",
	}
	for _, addr := range []string{
		"aws_vpc.shared", "aws_vpc.empty", "aws_iam_role.prefixed", "aws_subnet.moved", "aws_sns_topic.abroad",
		"aws_key_pair.deploy", "aws_cloudwatch_log_group.of_the_key",
	} {
		want[addr] = importIDOf(t, exist[addr])
	}
	want["aws_sns_topic.abroad"] += "@eu-west-1"
	wantOutcomes(t, report, want)
	wantErrors(t, report, 1, "replace import aws_cloudwatch_log_group.of_the_key name", "replace import aws_key_pair.deploy public_key")
}
