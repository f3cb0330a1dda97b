package overlap_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/planfile"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func judge(entries ...*tfjson.ResourceChange) []result.Finding {
	saved := &planfile.Plan{Plan: &tfjson.Plan{ResourceChanges: entries}}
	return verify.Scope{}.JudgeSavedPlan(saved, &scenario.Scenario{}).Findings
}

// duplicateOf gives "error", "doubt" or nothing for an import.
func duplicateOf(findings []result.Finding, addr string) (verdict string) {
	for _, f := range findings {
		if f.Kind != result.KindDuplicate || f.Resource != addr || f.Severity != result.Error {
			continue
		} else if len(f.Paths) == 0 {
			return "error"
		}
		verdict = "doubt"
	}
	return verdict
}

// The plans are explained in testdata/overlap/README.md.
func TestStoredPlansHarmOnlyWhatTheirApplyHarms(t *testing.T) {
	for _, provider := range []string{"aws", "vault"} {
		saved, err := planfile.Read(filepath.Join("..", "..", "..", "testdata", "overlap", provider, "plan.json"))
		must(t, err)
		judged := verify.Scope{}.JudgeSavedPlan(saved, &scenario.Scenario{})
		if len(judged.Resources) < 5 {
			t.Errorf("%s: only %d imports were judged", provider, len(judged.Resources))
		}
		for _, r := range judged.Resources {
			if got := duplicateOf(judged.Findings, r.Address); (got != "") != strings.Contains(r.Address, ".harmed_") {
				t.Errorf("%s: got %q", r.Address, got)
			}
		}
	}
}

// change makes an entry from "ACTIONS TYPE.NAME BEFORE", with " -> AFTER" for an update. The provider is
// the type's first word, and the string "?" is a value that is not known.
func change(t *testing.T, text string) *tfjson.ResourceChange {
	t.Helper()
	fields := strings.SplitN(text, " ", 3)
	typeName, name, _ := strings.Cut(fields[1], ".")
	rc := &tfjson.ResourceChange{
		Address: fields[1], Mode: tfjson.ManagedResourceMode, Type: typeName, Name: name, Change: &tfjson.Change{},
		ProviderName: "registry.terraform.io/hashicorp/" + strings.Split(typeName, "_")[0],
	}
	for action := range strings.SplitSeq(fields[0], ",") {
		if action != "import" {
			rc.Change.Actions = append(rc.Change.Actions, tfjson.Action(action))
		}
	}
	var before, after map[string]any
	was, becomes, _ := strings.Cut(fields[2], " -> ")
	must(t, json.Unmarshal([]byte(was), &before))
	must(t, json.Unmarshal([]byte(was), &after))
	if becomes != "" {
		must(t, json.Unmarshal([]byte(becomes), &after))
	}
	unknown := map[string]any{}
	for name, value := range after {
		if value == "?" {
			unknown[name] = true
			delete(after, name)
		}
	}
	if strings.HasPrefix(text, "import") {
		rc.Change.Importing = &tfjson.Importing{ID: fmt.Sprint(before["id"])}
	}
	if !rc.Change.Actions.Create() {
		rc.Change.Before = before
	}
	if !rc.Change.Actions.Delete() {
		rc.Change.After, rc.Change.AfterUnknown = after, unknown
	}
	return rc
}

func TestAChangeMustBeShownToConcernAnotherObject(t *testing.T) {
	const (
		rule = `aws_vpc_security_group_ingress_rule.i {"id":"sgr-11111111","security_group_id":"sg-11111111",` +
			`"ip_protocol":"-1","referenced_security_group_id":"sg-11111111"}`
		oldRule    = `aws_security_group_rule.o {"id":"sgrule-1","security_group_id":"sg-11111111","protocol":"all","from_port":0,"to_port":0,`
		attachment = `aws_iam_role_policy_attachment.i {"id":"app/p","role":"app","policy_arn":"arn:aws:iam::aws:policy/P"}`
		role       = `aws_iam_role.o {"id":"app","name":"app","arn":"arn:aws:iam::111111111111:role/app"`
		versioning = `aws_s3_bucket_versioning.i {"id":"b","bucket":"b","region":"us-east-1"}`
		bucket     = `aws_s3_bucket.o {"id":"b","bucket":"b","arn":"arn:aws:s3:::b","versioning":[{"enabled":true}],"tags":{}}`
		member     = `hub_team_membership.i {"id":"7:ann","team_id":"7","username":"ann","role":"member"}`
		parameter  = `aws_ssm_parameter.i {"id":"/a","name":"/a","value":"1","arn":"arn:aws:ssm:us-east-1:111111111111:parameter/a"}`
		balancer   = `{"id":"arn:aws:elb:r:111111111111:lb/a","arn":"arn:aws:elb:r:111111111111:lb/a","name":"a"}`
		object     = `aws_s3_object.i {"id":"b/d/k","bucket":"b","key":"d/k"}`
		policy     = `vault_policy.i {"id":"app","name":"app"}`
		userpass   = `vault_auth_backend.i {"id":"team/up","path":"team/up","type":"userpass","accessor":"auth_1"}`
		endpoint   = `vault_generic_endpoint.o {"id":"?","path":`
		prefix     = `consul_key_prefix.i {"id":"app/c","path_prefix":"app/c","datacenter":"dc1","subkeys":{"a":"1"}}`
		keys       = `consul_keys.o {"id":"consul","datacenter":"dc1","key":[{"value":"2",`
		named      = `"metadata":[{"name":"a","namespace":"default"}]`
		configMap  = `kubernetes_config_map_v1.i {"id":"default/a","data":{"k":"1"},"metadata":[{"name":"a","namespace":"default","uid":"1"}]}`
		widget     = `kubernetes_manifest.i {"object":{"apiVersion":"shop.test/v1","kind":"Service","metadata":{"name":"a","namespace":"default"}}}`
	)
	for name, c := range map[string]struct{ imported, other, want string }{
		"the old type of a rule":       {rule, "delete " + oldRule + `"type":"ingress","self":true}`, "error"},
		"the rule's other direction":   {rule, "delete " + oldRule + `"type":"egress","self":true}`, ""},
		"the old type, forgotten":      {rule, "forget " + oldRule + `"type":"ingress","self":true}`, ""},
		"a type that nobody described": {rule, `delete aws_vpc_newer_rule.o {"id":"r-1","group_id":"sg-11111111"}`, "doubt"},
		"a default group is adopted":   {rule, `create aws_default_security_group.o {"id":"?","vpc_id":"vpc-11111111"}`, "doubt"},
		"a new VPC's default group":    {rule, `create aws_default_security_group.o {"id":"?","vpc_id":"?"}`, ""},
		"a default group is let go":    {rule, `delete aws_default_security_group.o {"id":"sg-11111111"}`, ""},
		"a database leaves the group": {
			rule, `update aws_db_instance.o {"id":"db","arn":"arn:aws:rds:r:111111111111:db:db","vpc_security_group_ids":["sg-11111111"]} -> ` +
				`{"vpc_security_group_ids":[]}`, "",
		},
		"the role is destroyed":     {attachment, "delete " + role + "}", "error"},
		"a user of the role's name": {attachment, `delete aws_iam_user.o {"id":"app","name":"app"}`, ""},
		"the role's list drops it": {
			attachment, "update " + role + `,"managed_policy_arns":["arn:aws:iam::aws:policy/P"]} -> {"managed_policy_arns":[]}`, "error",
		},
		"the role's list drops another": {
			attachment, "update " + role + `,"managed_policy_arns":["arn:aws:iam::aws:policy/P","q"]} -> ` +
				`{"managed_policy_arns":["arn:aws:iam::aws:policy/P"]}`, "",
		},
		"an exclusive list is let go": {
			attachment, `delete aws_iam_role_policy_attachments_exclusive.o {"role_name":"app","policy_arns":["arn:aws:iam::aws:policy/P"]}`, "",
		},
		"the bucket's own setting": {versioning, "update " + bucket + ` -> {"versioning":[{"enabled":false}]}`, "error"},
		"the bucket's tags":        {versioning, "update " + bucket + ` -> {"tags":{"a":"b"}}`, ""},
		"a new bucket's setting":   {versioning, `create aws_s3_bucket_versioning.o {"id":"?","bucket":"?"}`, ""},
		"a type's older name":      {"aws_lb.i " + balancer, "delete aws_alb.o " + balancer, "error"},
		"an overwriting create":    {parameter, `create aws_ssm_parameter.o {"id":"?","arn":"?","name":"/a","value":"2"}`, "doubt"},
		"a sibling's create":       {parameter, `create aws_ssm_parameter.o {"id":"?","arn":"?","name":"/b","value":"1"}`, ""},
		"a name in another account": {
			strings.Replace(role, ".o", ".i", 1) + "}", "delete " + strings.Replace(role, "1111:", "2222:", 1) + "}", "",
		},
		"a volume goes with its instance": {
			`aws_ebs_volume.i {"id":"vol-11111111"}`,
			`delete aws_instance.o {"id":"i-11111111","root_block_device":[{"volume_id":"vol-11111111","delete_on_termination":true}]}`, "error",
		},
		"a key in another spelling": {object, `create aws_s3_object.o {"id":"?","bucket":"b","key":"/d//k"}`, "error"},
		"a copy onto the key":       {object, `create aws_s3_object_copy.o {"id":"?","arn":"?","bucket":"b","key":"d/k"}`, "error"},
		"a stack is destroyed":      {parameter, `delete aws_cloudformation_stack.o {"id":"s","name":"s"}`, "doubt"},
		"a stack's template":        {parameter, `update aws_cloudformation_stack.o {"id":"s","template_url":"a"} -> {"template_url":"b"}`, "doubt"},
		"a stack's tags":            {parameter, `update aws_cloudformation_stack.o {"id":"s","tags":{}} -> {"tags":{"a":"b"}}`, ""},
		"a new stack":               {parameter, `create aws_cloudformation_stack.o {"id":"?","name":"s"}`, ""},
		"a stack in another region": {parameter, `delete aws_cloudformation_stack.o {"id":"s","region":"eu-west-1"}`, ""},

		"a policy in capitals":        {policy, `create vault_policy.o {"id":"?","name":"App"}`, "error"},
		"a raw write of the policy":   {policy, "create " + endpoint + `"sys/policies/acl/app"}`, "doubt"},
		"a raw delete of the policy":  {policy, `delete vault_generic_secret.o {"id":"sys/policy/app","path":"sys/policy/app"}`, "doubt"},
		"a user of the policy's name": {policy, "create " + endpoint + `"auth/userpass/users/app"}`, ""},
		"a secret below that name":    {policy, `create vault_generic_secret.o {"id":"?","path":"app/config"}`, ""},
		"an auth method is tuned":     {userpass, "create " + endpoint + `"sys/auth/team/up/tune"}`, "doubt"},
		"an auth method gets a user":  {userpass, "create " + endpoint + `"auth/team/up/users/ann"}`, ""},
		"an auth method's own type":   {userpass, `delete vault_jwt_auth_backend.o {"id":"team/up","path":"team/up","accessor":"auth_1"}`, "error"},
		"a name that differs in form": {
			`vault_x_role.i {"id":"pki/roles/web","backend":"pki","name":"web"}`, `create vault_x_role.o {"id":"?","backend":"pki/","name":"Web"}`, "doubt",
		},

		"a patch of the data":           {configMap, `create kubernetes_config_map_v1_data.o {"id":"?",` + named + `}`, "doubt"},
		"a patch of a secret's data":    {configMap, `create kubernetes_secret_v1_data.o {"id":"?",` + named + `}`, ""},
		"labels, with no namespace":     {configMap, `create kubernetes_labels.o {"api_version":"v1","kind":"ConfigMap","metadata":[{"name":"a"}]}`, "doubt"},
		"another kind of that name":     {configMap, `delete kubernetes_secret_v1.o {"id":"default/a",` + named + `}`, ""},
		"the type with no version":      {configMap, `delete kubernetes_config_map.o {"id":"default/a",` + named + `}`, "error"},
		"that name in another cluster":  {configMap, "delete " + strings.NewReplacer(".i", ".o", `"uid":"1"`, `"uid":"2"`).Replace(configMap), ""},
		"the namespace is destroyed":    {configMap, `delete kubernetes_namespace_v1.o {"id":"default","metadata":[{"name":"default"}]}`, "error"},
		"a new object of no known name": {configMap, `create kubernetes_config_map_v1.o {"id":"?","metadata":"?"}`, ""},
		"the object as a manifest": {
			configMap, `delete kubernetes_manifest.o {"manifest":{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a","namespace":"default"}}}`, "error",
		},
		"a kind of another group": {widget, `delete kubernetes_service_v1.o {"id":"default/a",` + named + `}`, ""},
		"the kind's definition": {
			widget, `delete kubernetes_manifest.o {"object":{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition",` +
				`"metadata":{"name":"services.shop.test"},"spec":{"group":"shop.test","names":{"kind":"Service"}}}}`, "error",
		},

		"an unknown provider's list":    {member, `delete hub_team_members.o {"id":"7","team_id":"7","members":[{"username":"ann"}]}`, "doubt"},
		"a new list of that provider":   {member, `create hub_team_members.o {"id":"?","team_id":"7","members":[{"username":"bob"}]}`, "doubt"},
		"another team's list":           {member, `delete hub_team_members.o {"id":"8","team_id":"8","members":[{"username":"bob"}]}`, ""},
		"an unknown provider's parent":  {member, `delete,create hub_team.o {"id":"7","name":"ops"}`, "doubt"},
		"an unknown provider's sibling": {member, `delete hub_team_membership.o {"id":"7:bob","team_id":"7","username":"bob","role":"member"}`, ""},
		"an id that was made up":        {member, `delete hub_team_membership.o {"id":"x1","team_id":"7","username":"ann","role":"member"}`, "doubt"},
		"a key below the prefix":        {prefix, "create " + keys + `"path":"app/ca"}]}`, "doubt"},
		"a key beside the prefix":       {prefix, "create " + keys + `"path":"app/d"}]}`, ""},
		"a key above the prefix":        {prefix, "create " + keys + `"path":"app/"}]}`, ""},
		"a key is rewritten":            {prefix, "update " + keys + `"path":"app/ca"}]} -> {"key":[{"path":"app/ca","value":"3"}]}`, "doubt"},
		"a key is deleted":              {prefix, "delete " + keys + `"path":"app/ca","delete":true}]}`, "doubt"},
		"a key is left in place":        {prefix, "delete " + keys + `"path":"app/ca","delete":false}]}`, ""},
		"another datacenter's key":      {prefix, `create consul_keys.o {"datacenter":"dc2","key":[{"path":"app/ca","value":"2"}]}`, ""},
		"a shorter prefix is deleted":   {prefix, `delete consul_key_prefix.o {"id":"ap","path_prefix":"ap","datacenter":"dc1"}`, "error"},
		"the parent's description":      {member, `update hub_team.o {"id":"7","name":"ops","description":"a"} -> {"description":"b"}`, ""},
	} {
		imported := change(t, "import,no-op "+c.imported)
		for _, deposed := range []string{"", "00000001"} {
			other := change(t, c.other)
			other.DeposedKey = deposed
			if deposed != "" && !other.Change.Actions.Delete() {
				continue
			}
			findings := judge(imported, other)
			if got := duplicateOf(findings, imported.Address); got != c.want {
				t.Errorf("%s (deposed %q): got %q, want %q: %+v", name, deposed, got, c.want, findings)
			}
		}
	}
}

// Comparing all pairs of these would run out of comparisons, and report doubts.
func TestManySiblingsAreNotComparedInPairs(t *testing.T) {
	var entries []*tfjson.ResourceChange
	for i := range 1600 {
		action := []string{"import,no-op", "delete"}[i%2]
		entries = append(entries,
			change(t, fmt.Sprintf(`%s aws_route.r%d {"id":"r-%[2]d","route_table_id":"rtb-11111111","destination_cidr_block":"%[2]d"}`, action, i)),
			change(t, fmt.Sprintf(`%s dns_check.r%d {"id":"%[2]d","kind":"http","url":"host-%[2]d"}`, action, i)),
			change(t, fmt.Sprintf(`%s dns_record.r%d {"id":"z_n%[2]d_A","zone_id":"z","name":"n%[2]d","type":"A"}`, action, i)))
	}
	if findings := judge(entries...); slices.ContainsFunc(findings, func(f result.Finding) bool { return f.Fails(result.Error) }) {
		t.Errorf("%d findings, such as %+v", len(findings), findings[0])
	}
}
