package listings

import (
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
  Call: {Type: "AWS::Lambda::Permission", Properties: {FunctionName: by-hand}}`
	const json = `{"Resources": {
	"Jobs": {"Type": "AWS::SQS::Queue", "Properties": {"QueueName": {"Fn::Sub": "${AWS::StackName}-${Stage}"}}},
	"Logs": {"Type": "AWS::Logs::LogGroup", "Properties": {"LogGroupName": {"Ref": "Stage"}}},
	"Files": {"Type": "AWS::S3::Bucket"}}}`
	file := For("hashicorp/aws")
	fact, _ := lo.Find(file.Facts, func(f Fact) bool { return f.Name == "stack_names" })
	for _, template := range []string{yaml, json} {
		stack := cty.ObjectVal(map[string]cty.Value{
			"name": cty.StringVal("app"), "template_body": cty.StringVal(template),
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
