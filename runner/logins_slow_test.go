//go:build slow

package runner_test

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

const awsRequirement = `terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}`

// motoPython has boto3 and requests.
func motoPython(t *testing.T) string {
	t.Helper()
	prefix, err := testenv.Cache(t).Packages(t.Context(), testenv.MotoPackages)
	must(t, err)
	return filepath.Join(prefix, "bin", "python")
}

// python runs a script against the emulator, and returns what it prints.
func (c motoCloud) python(t *testing.T, script string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), motoPython(t), append([]string{"-c", script}, args...)...)
	cmd.Env, cmd.Stderr = append(slices.Clip(c.Env), "AWS_DEFAULT_REGION=us-east-1"), os.Stderr
	out, err := cmd.Output()
	must(t, err)
	return out
}

func driftErrors(report *result.Report) []string {
	return slices.DeleteFunc(describe(report, result.Error), func(line string) bool { return !strings.HasPrefix(line, "drift ") })
}

// checkThreeWays checks a root alone, then with a rehearsal and a recording, and then replays that. errors are
// the drifts that are left once state-only drifts are allowed.
func checkThreeWays(t *testing.T, root string, options runner.Options, effects map[string]string, errors ...string) {
	t.Helper()
	options.NoProbe = true
	alone, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root}, options)
	must(t, err)
	if alone.ExitCode() != result.ExitFindings || len(driftErrors(alone)) != len(effects) {
		t.Fatalf("with no rehearsal:\n%s", asJSON(t, alone))
	}

	recording := t.TempDir()
	options.AllowStateOnly = true
	report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root, Record: runner.Record{Dir: recording}}, options)
	must(t, err)
	wantEffects(t, report, effects)
	if len(errors) == 0 {
		wantErrors(t, report, result.ExitClean)
	} else if got := driftErrors(report); !slices.Equal(got, errors) || report.ExitCode() != result.ExitFindings {
		t.Errorf("exit %d, and the drifts %q", report.ExitCode(), got)
	}
	wantText(t, report, sameFindings)
	for name, text := range contents(t, recording) {
		if strings.Contains(text, "LEAKED") {
			t.Errorf("%s holds a secret:\n%s", name, text)
		}
	}
}

// makeAccounts gives each account a repository and a role, both named app. Only prod's role has a policy.
const makeAccounts = `
import boto3, json, sys
policy = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}]}
keys = {}
for number, name in enumerate(sys.argv[1:]):
    role = "arn:aws:iam::1000000000%02d:role/deploy" % number
    c = boto3.client("sts", "us-east-1").assume_role(RoleArn=role, RoleSessionName="setup")["Credentials"]
    keys[name] = dict(Role=role, AccessKeyId=c["AccessKeyId"], SecretAccessKey=c["SecretAccessKey"], Token=c["SessionToken"])
    account = boto3.Session(c["AccessKeyId"], c["SecretAccessKey"], c["SessionToken"], "eu-west-1" if name == "sso" else "us-east-1")
    account.client("ecr").create_repository(repositoryName="app")
    account.client("iam").create_role(RoleName="app", AssumeRolePolicyDocument="{}")
    if name == "prod":
        account.client("iam").put_role_policy(RoleName="app", PolicyName="read-orders", PolicyDocument=json.dumps(policy))
print(json.dumps(keys))`

type awsKeys struct{ Role, AccessKeyID, SecretAccessKey, Token string }

func (k awsKeys) profile() string {
	return fmt.Sprintf("aws_access_key_id = %s\naws_secret_access_key = %s\naws_session_token = %s", k.AccessKeyID, k.SecretAccessKey, k.Token)
}

// Each provider block logs in to another account in another way, and all ask for objects of the same name.
func TestEachWayToLogInToAWS(t *testing.T) {
	python, options := motoPython(t), testOptions(t)
	cloud, home := useMoto(t, recentEngine, "6.46.0"), t.TempDir()
	names := []string{"dev", "prod", "role", "block_role", "web", "sso", "container", "program", "company"}
	var keys map[string]awsKeys
	must(t, json.Unmarshal(cloud.python(t, makeAccounts, names...), &keys))

	logins := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if k := keys["container"]; r.URL.Path == "/container" {
			fmt.Fprintf(w, `{"AccessKeyId": %q, "SecretAccessKey": %q, "Token": %q, "Expiration": "2100-01-01T00:00:00Z"}`,
				k.AccessKeyID, k.SecretAccessKey, k.Token)
		} else if k := keys["sso"]; r.Header.Get("X-Amz-Sso_bearer_token") == "LEAKED-sso-token" {
			fmt.Fprintf(w, `{"roleCredentials": {"accessKeyId": %q, "secretAccessKey": %q, "sessionToken": %q, "expiration": 4102444800000}}`,
				k.AccessKeyID, k.SecretAccessKey, k.Token)
		}
	}))
	defer logins.Close()
	motoURL, err := url.Parse(cloud.URL)
	must(t, err)
	toMoto := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(motoURL) }}
	companyProxy, companyRoots := mockProxy(t, toMoto, func(host string) bool { return host == "aws.company.test" })
	// For the role of a profile, the provider calls STS by its real name, whatever AWS_ENDPOINT_URL says.
	const sts = "sts.us-east-1.amazonaws.com"
	loginProxy, loginRoots := mockProxy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host == sts {
			r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20240101/us-east-1/sts/aws4_request")
			toMoto.ServeHTTP(w, r)
			return
		}
		k := keys["program"]
		fmt.Fprintf(w, `{"Version": 1, "AccessKeyId": %q, "SecretAccessKey": %q, "SessionToken": %q}`, k.AccessKeyID, k.SecretAccessKey, k.Token)
	}), func(host string) bool { return host == "login.company.test" || host == sts })

	writeFiles(t, home, fmt.Sprintf(`-- token --
LEAKED-web-identity
-- login.py --
import requests
print(requests.get("https://login.company.test/?password=LEAKED", timeout=60).text)
-- .aws/sso/cache/%x.json --
{"accessToken": "LEAKED-sso-token", "expiresAt": "2100-01-01T00:00:00Z"}
-- .aws/config --
[profile dev]
%s
[profile prod]
%s
[profile role]
source_profile = dev
role_arn = %s
[profile web]
web_identity_token_file = %[6]s/token
role_arn = %[5]s
[profile sso]
region = eu-west-1
sso_session = company
sso_account_id = 100000000005
sso_role_name = deploy
[sso-session company]
sso_region = us-east-1
sso_start_url = https://start.company.test
[profile program]
credential_process = %[7]s %[6]s/login.py
[profile company]
ca_bundle = %[8]s
%[9]s
`, sha1.Sum([]byte("company")), keys["dev"].profile(), keys["prod"].profile(), keys["role"].Role, keys["web"].Role, home, python,
		companyRoots, keys["company"].profile()))
	useEnv(t, []string{
		"HOME=" + home, "AWS_CONFIG_FILE=" + filepath.Join(home, ".aws", "config"), "AWS_ENDPOINT_URL_SSO=" + logins.URL,
		"AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=", "AWS_REGION=", "AWS_DEFAULT_REGION=",
		"AWS_CONTAINER_CREDENTIALS_FULL_URI=" + logins.URL + "/container",
		"HTTPS_PROXY=" + loginProxy, "https_proxy=" + loginProxy, "REQUESTS_CA_BUNDLE=" + loginRoots, "SSL_CERT_FILE=" + loginRoots,
	})

	arguments := map[string]string{
		"container":  ``,
		"block_role": fmt.Sprintf("profile = \"dev\"\nassume_role { role_arn = %q }", keys["block_role"].Role),
		"company": fmt.Sprintf(`profile = "company"
  https_proxy = %q
  endpoints {
    ecr = "https://aws.company.test"
  }`, companyProxy),
	}
	config, effects := awsRequirement+"\nlocals { prod = \"prod\" }", map[string]string{}
	arguments["prod"] = "profile = local.prod"
	for _, name := range names {
		own, isSet := arguments[name]
		if !isSet {
			own = fmt.Sprintf("profile = %q", name)
		}
		if name != "sso" {
			own += "\nregion = \"us-east-1\""
		}
		effects["aws_ecr_repository."+name] = "state-only"
		config += fmt.Sprintf(`
provider "aws" {
  alias = "%[1]s"
  %[2]s
}
import {
  to = aws_ecr_repository.%[1]s
  id = "app"
}
resource "aws_ecr_repository" "%[1]s" {
  provider     = aws.%[1]s
  name         = "app"
  force_delete = true
}`, name, own)
	}
	// dev is read last, so that its reply would be the one that stays.
	for name, after := range map[string]string{"prod": "", "dev": "aws_iam_role_policies_exclusive.prod"} {
		config += fmt.Sprintf(`
import {
  to = aws_iam_role_policies_exclusive.%[1]s
  id = "app"
}
resource "aws_iam_role_policies_exclusive" "%[1]s" {
  provider     = aws.%[1]s
  role_name    = "app"
  policy_names = []
  depends_on   = [%[2]s]
}`, name, after)
	}
	effects["aws_iam_role_policies_exclusive.prod"] = "write iam:DeleteRolePolicy"
	checkThreeWays(t, writeFiles(t, t.TempDir(), config), options, effects,
		"drift import aws_iam_role_policies_exclusive.prod policy_names")
}

// The proxy refuses the provider's look-up of the user, which it can do without.
func TestGooglesDefaultCredentialsBehindAProxyThatRefusesAHost(t *testing.T) {
	const topic = "pubsub.googleapis.com/v1/projects/shop-1/topics/orders"
	testenv.Provider(t, testenv.Engine(t, recentEngine), "hashicorp/google", "7.33.0")
	options := testOptions(t)
	useMockCloud(t, map[string]string{
		"oauth2.googleapis.com/token": `{"access_token": "LEAKED-access-token", "token_type": "Bearer", "expires_in": 3600}`,
		topic:                         `{"name": "projects/shop-1/topics/orders"}`,
	})
	t.Setenv("GOOGLE_PROJECT", "shop-1")
	writeFiles(t, os.Getenv("HOME"), `-- .config/gcloud/application_default_credentials.json --
{"type": "authorized_user", "client_id": "app", "client_secret": "LEAKED-secret", "refresh_token": "LEAKED-refresh-token"}`)
	checkThreeWays(t, writeFiles(t, t.TempDir(), `terraform {
  required_providers {
    google = { version = "7.33.0" }
  }
}
import {
  to = google_pubsub_topic.orders
  id = "orders"
}
resource "google_pubsub_topic" "orders" {
  name            = "orders"
  deletion_policy = "ABANDON"
}`), options, map[string]string{"google_pubsub_topic.orders": "state-only"})
}

// standInForAz gets its token with Python's requests, as the Azure CLI does.
const standInForAz = `#!%s
import json, sys
account = {"id": "%s", "tenantId": "%s", "name": "shop", "isDefault": True, "environmentName": "AzureCloud", "user": {"type": "user"}}
if "get-access-token" in sys.argv:
    import requests
    print(requests.post("https://login.microsoftonline.com/az", timeout=60).text)
elif "version" in sys.argv:
    print('{"azure-cli": "2.70.0"}')
else:
    print(json.dumps([account] if "list" in sys.argv else account))
`

func TestTheAzureCLIAsALogin(t *testing.T) {
	const tenant, subscription = "11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222"
	const group = "/subscriptions/" + subscription + "/resourceGroups/shop"
	testenv.Provider(t, testenv.Engine(t, recentEngine), "hashicorp/azurerm", "4.74.0")
	options, programs := testOptions(t), t.TempDir()
	must(t, os.WriteFile(filepath.Join(programs, "az"), fmt.Appendf(nil, standInForAz, motoPython(t), subscription, tenant), 0o700))
	claims := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"oid": %[1]q, "tid": %[1]q, "appid": %[1]q}`, tenant))
	useMockCloud(t, map[string]string{
		"login.microsoftonline.com/az": `{"accessToken": "eyJhbGciOi.` + claims + `.LEAKED", "tokenType": "Bearer", "expiresOn": "2100-01-01 00:00:00.000000"}`,
		"management.azure.com" + group: `{"id": "` + group + `", "name": "shop", "location": "westeurope"}`,
	})
	useEnv(t, []string{
		"PATH=" + programs + string(os.PathListSeparator) + os.Getenv("PATH"), "REQUESTS_CA_BUNDLE=" + os.Getenv("SSL_CERT_FILE"),
		"ARM_USE_CLI=true", "ARM_RESOURCE_PROVIDER_REGISTRATIONS=none", "ARM_PROVIDER_ENHANCED_VALIDATION=false",
	})
	checkThreeWays(t, writeFiles(t, t.TempDir(), `terraform {
  required_providers {
    azurerm = { version = "4.74.0" }
  }
}
provider "azurerm" {
  features {}
}
import {
  to = azurerm_resource_group.shop
  id = "`+group+`"
}
resource "azurerm_resource_group" "shop" {
  name     = "shop"
  location = "westeurope"
  tags     = { team = "web" }
}`), options, map[string]string{"azurerm_resource_group.shop": "write PATCH management.azure.com" + group},
		`drift import azurerm_resource_group.shop tags["team"]`)
}

// Each token has a cubbyhole of its own, at one path.
func TestTwoVaultTokensOnOneAddress(t *testing.T) {
	options := useVault(t, recentEngine, testenv.Vault)
	options.Providers = map[string]string{"hashicorp/vault": testenv.VaultProviderVersion}
	address, root := os.Getenv("VAULT_ADDR"), os.Getenv("VAULT_TOKEN")
	post := func(token, path, body string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address+"/v1/"+path, strings.NewReader(body))
		must(t, err)
		request.Header.Set("X-Vault-Token", token)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode >= http.StatusBadRequest {
			t.Fatalf("%s: %s", path, response.Status)
		}
	}
	config, effects := `terraform {
  required_providers {
    vault = { source = "hashicorp/vault" }
  }
}`, map[string]string{}
	stored := map[string]string{"one": "first-value", "two": "second-value"}
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		post(root, "auth/token/create", `{"id": "LEAKED-`+name+`"}`)
		post("LEAKED-"+name, "cubbyhole/app", `{"key": "`+stored[name]+`"}`)
		token := fmt.Sprintf("%q", "LEAKED-"+name)
		if name == "two" {
			// This is where `vault login` leaves its token.
			t.Setenv("HOME", writeFiles(t, t.TempDir(), "-- .vault-token --\nLEAKED-two"))
			token = "null"
		}
		effects["vault_generic_secret."+name] = "write PUT /v1/cubbyhole/app"
		config += fmt.Sprintf(`
provider "vault" {
  alias            = "%[1]s"
  address          = %[2]q
  token            = %[3]s
  skip_child_token = true
}
import {
  to = vault_generic_secret.%[1]s
  id = "cubbyhole/app"
}
resource "vault_generic_secret" "%[1]s" {
  provider            = vault.%[1]s
  path                = "cubbyhole/app"
  data_json           = jsonencode({ key = "first-value" })
  delete_all_versions = true
}`, name, address, token)
	}
	useEnv(t, []string{"VAULT_ADDR=", "VAULT_TOKEN="})
	checkThreeWays(t, writeFiles(t, t.TempDir(), config), options, effects,
		"drift import vault_generic_secret.one delete_all_versions", "drift import vault_generic_secret.two data_json delete_all_versions")
}
