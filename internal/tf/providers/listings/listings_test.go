package listings

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
)

func TestAStackOwnsWhatItsTemplateNames(t *testing.T) {
	const yaml = `
Resources:
  Jobs: {Type: "AWS::SQS::Queue", Properties: {QueueName: !Sub "${AWS::StackName}-${Stage}"}}
  Logs: {Type: "AWS::Logs::LogGroup", Properties: {LogGroupName: !Ref Stage}}
  Files: {Type: "AWS::S3::Bucket"}
  Role: {Type: "AWS::IAM::Role", Properties: {RoleName: !Sub "deploy-${AWS::Region}"}}
  User: {Type: "AWS::IAM::User", Properties: {UserName: !Join ["-", [ci, !Ref "AWS::AccountId"]]}}
  Zone: {Type: "AWS::Route53::HostedZone", Properties: {Name: example.com.}}
  Call: {Type: "AWS::Lambda::Permission", Properties: {FunctionName: by-hand}}`
	const json = `{"Resources": {
	"Jobs": {"Type": "AWS::SQS::Queue", "Properties": {"QueueName": {"Fn::Sub": "${AWS::StackName}-${Stage}"}}},
	"Logs": {"Type": "AWS::Logs::LogGroup", "Properties": {"LogGroupName": {"Ref": "Stage"}}},
	"Role": {"Type": "AWS::IAM::Role", "Properties": {"RoleName": {"Fn::Sub": "deploy-${AWS::Region}"}}},
	"User": {"Type": "AWS::IAM::User", "Properties": {"UserName": {"Fn::Join": ["-", ["ci", {"Ref": "AWS::AccountId"}]]}}},
	"Zone": {"Type": "AWS::Route53::HostedZone", "Properties": {"Name": "example.com."}},
	"Files": {"Type": "AWS::S3::Bucket"}}}`
	file := For("hashicorp/aws")
	fact, _ := lo.Find(file.Facts, func(f Fact) bool { return f.Name == "stack_names" })
	for _, template := range []string{yaml, json} {
		stack := cty.ObjectVal(map[string]cty.Value{
			"name": cty.StringVal("app"), "template_body": cty.StringVal(template),
			"id":         cty.StringVal("arn:aws:cloudformation:eu-west-1:123456789012:stack/app/1"),
			"parameters": cty.MapVal(map[string]cty.Value{"Stage": cty.StringVal("prod")}),
		})
		names, diags := fact.Value.Value(&hcl.EvalContext{Functions: file.Functions,
			Variables: map[string]cty.Value{"from": stack}})
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		for _, c := range []struct{ typeName, name, want string }{
			{"aws_sqs_queue", "app-prod", "app"},
			{"aws_cloudwatch_log_group", "prod", "app"},
			{"aws_s3_bucket", "app-files-1a2b3c4d5e6f", "app"},
			{"aws_iam_role", "deploy-eu-west-1", "app"},
			{"aws_iam_user", "ci-123456789012", "app"},
			{"aws_route53_zone", "example.com", "app"},
			{"aws_iam_role", "deploy-us-east-1", ""},
			{"aws_sns_topic", "app-prod", ""},
			{"aws_lambda_function", "by-hand", ""},
			{"aws_s3_bucket", "app-other-1a2b3c4d5e6f", ""},
		} {
			got, err := file.Functions["stack_of"].Call([]cty.Value{names, cty.StringVal(c.typeName),
				cty.StringVal(c.name)})
			if err != nil || got.AsString() != c.want {
				t.Errorf("%+v: got %#v, %v", c, got, err)
			}
		}
	}
}

func TestTagsThatAreReadInPartsCoverOnlyTheirServices(t *testing.T) {
	file := For("hashicorp/aws")
	fact, _ := lo.Find(file.Facts, func(f Fact) bool { return f.Name == "tagged" })
	scope := &hcl.EvalContext{Functions: file.Functions}
	parts, _ := fact.InParts.Expr.Value(scope)
	for _, c := range []struct {
		id string
		// lost is the number of parts that failed, from the first, which has the stacks.
		lost int
		want bool
	}{
		{"arn:aws:states:us-west-2:123456789012:stateMachine:a", 0, true},
		{"", 0, true},
		{"arn:aws:ecs:us-west-2:123456789012:cluster/a", 0, false},
		{"arn:aws:s3:::a", 1, false},
	} {
		scope.Variables = map[string]cty.Value{"id": cty.StringVal(c.id), "parts": cty.TupleVal(parts.AsValueSlice()[c.lost:])}
		if got, diags := fact.Covers.Expr.Value(scope); !got.RawEquals(cty.BoolVal(c.want)) {
			t.Errorf("%+v: got %#v, %v", c, got, diags)
		}
	}
}

func TestTheRolesOfControlTowerAndStackSetsAreSetAside(t *testing.T) {
	const controlTower = "Control Tower manages it"
	file := For("hashicorp/aws")
	for name, want := range map[string]string{
		"aws-controltower-AdministratorExecutionRole":         controlTower,
		"aws-controltower-ConfigRecorderRole":                 controlTower,
		"AWSControlTowerExecution":                            controlTower,
		"AWSControlTowerAdmin":                                controlTower,
		"AWSControlTowerCloudTrailRole":                       controlTower,
		"AWSControlTowerStackSetRole":                         controlTower,
		"AWSControlTowerConfigAggregatorRoleForOrganizations": controlTower,
		"stacksets-exec-0123456789abcdef0123456789abcdef":     "CloudFormation StackSets manages it",
		// A person makes these.
		"AWSControlTowerBlueprintAccess": "",
		"AWSControlTowerAdminCopy":       "",
		"our-aws-controltower-audit":     "",
		"stacksets-exec-by-hand":         "",
	} {
		role := cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal(name), "path": cty.StringVal("/")})
		scope := &hcl.EvalContext{Functions: file.Functions, Variables: map[string]cty.Value{"self": role}}
		got := ""
		for _, rule := range file.Rules {
			if slices.Contains(rule.Types, "aws_iam_role") && valueIn(t, scope, rule.When.Expr).True() && rule.Kind == "service" {
				got = valueIn(t, scope, rule.Reason).AsString()
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func valueIn(t *testing.T, scope *hcl.EvalContext, expr hcl.Expression) cty.Value {
	t.Helper()
	value, diags := expr.Value(scope)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return value
}

func TestWhichObjectsOfAWSAreGlobal(t *testing.T) {
	file := For("hashicorp/aws")
	for _, c := range []struct {
		typeName, id string
		want         bool
	}{
		{"aws_iam_role", "arn:aws:iam::123456789012:role/a", true},
		{"aws_s3_bucket", "arn:aws:s3:::a", true},
		{"aws_route53_zone", "arn:aws:route53:::hostedzone/Z1", true},
		{"aws_cloudfront_origin_access_control", "", true},
		{"aws_sqs_queue", "arn:aws:sqs:us-west-2:123456789012:a", false},
		{"aws_ami", "arn:aws:ec2:us-west-2::image/ami-1", false},
		{"aws_route53_resolver_rule_association", "", false},
		{"aws_nat_gateway", "", false},
	} {
		variables := map[string]cty.Value{"type": cty.StringVal(c.typeName), "id": cty.StringVal(c.id)}
		if valueIn(t, &hcl.EvalContext{Functions: file.Functions, Variables: variables}, file.Regions.Global).True() != c.want {
			t.Errorf("%+v: got the opposite", c)
		}
	}
}

func TestEveryEnabledRegionOfAWSIsAsked(t *testing.T) {
	file := For("hashicorp/aws")
	texts := func(words string) cty.Value {
		return cty.TupleVal(lo.Map(strings.Fields(words), func(s string, _ int) cty.Value { return cty.StringVal(s) }))
	}
	for given, want := range map[string]string{
		"ap-east-1 us-east-1":       "ap-east-1 us-east-1",
		"cn-north-1 cn-northwest-1": "cn-north-1 cn-northwest-1",
		// Only an emulator names two partitions.
		"ap-east-1 cn-north-1 eu-west-3 us-east-1": "eu-west-3 us-east-1",
	} {
		variables := map[string]cty.Value{"data": cty.ObjectVal(map[string]cty.Value{"names": texts(given)})}
		got := valueIn(t, &hcl.EvalContext{Functions: file.Functions, Variables: variables}, file.Regions.IDs.Expr)
		if !got.RawEquals(texts(want)) {
			t.Errorf("%s: got %#v", given, got)
		}
	}
}
