//go:build bench && linux

package bench

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const trustPolicy = `{"Statement":[{"Action":"sts:AssumeRole","Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"}}],"Version":"2012-10-17"}`

// estate describes 200 objects: those that makeEstate makes for team 0.
const estate = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "` + awsVersion + `" }
  }
}
provider "aws" {
  region                  = "us-west-2"
  skip_metadata_api_check = true
}
resource "aws_vpc" "it" {
  count      = 10
  cidr_block = "10.${count.index}.0.0/16"
}
resource "aws_subnet" "it" {
  count      = 60
  vpc_id     = aws_vpc.it[count.index % 10].id
  cidr_block = "10.${count.index % 10}.${count.index}.0/24"
}
resource "aws_security_group" "it" {
  count       = 30
  vpc_id      = aws_vpc.it[count.index % 10].id
  name        = "group-${count.index}"
  description = "A group"
}
resource "aws_iam_role" "it" {
  count              = 40
  name               = "team-0-${count.index}"
  assume_role_policy = <<-JSON
    ` + trustPolicy + `
  JSON
}
resource "aws_cloudwatch_log_group" "it" {
  count = 30
  name  = "team-0-${count.index}"
}
resource "aws_sns_topic" "it" {
  count = 30
  name  = "team-0-${count.index}"
}
`

// callMoto sends a form, or JSON if there is a target. moto reads the API from the signature, which it does not check.
func callMoto(b *testing.B, moto testenv.MotoServer, service, target, body string) string {
	b.Helper()
	request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, moto.URL, strings.NewReader(body))
	must(b, err)
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20240101/us-west-2/"+service+"/aws4_request")
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if target != "" {
		request.Header.Set("Content-Type", "application/x-amz-json-1.1")
		request.Header.Set("X-Amz-Target", target)
	}
	response, err := http.DefaultClient.Do(request)
	must(b, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	must(b, err)
	if response.StatusCode != http.StatusOK {
		b.Fatalf("%s: %s", body, reply)
	}
	return string(reply)
}

func makeEstate(b *testing.B, moto testenv.MotoServer, team int) {
	b.Helper()
	ec2 := func(format string, args ...any) string {
		return callMoto(b, moto, "ec2", "", "Version=2016-11-15&"+fmt.Sprintf(format, args...))
	}
	var vpcs []string
	for i := range 10 {
		vpcs = append(vpcs, regexp.MustCompile(`vpc-[0-9a-f]{8,}`).FindString(ec2("Action=CreateVpc&CidrBlock=10.%d.0.0/16", 10*team+i)))
	}
	for i := range 60 {
		ec2("Action=CreateSubnet&VpcId=%s&CidrBlock=10.%d.%d.0/24", vpcs[i%10], 10*team+i%10, i)
	}
	for i := range 40 {
		name := fmt.Sprintf("team-%d-%d", team, i)
		callMoto(b, moto, "iam", "", "Version=2010-05-08&Action=CreateRole&RoleName="+name+"&AssumeRolePolicyDocument="+url.QueryEscape(trustPolicy))
		if i < 30 {
			ec2("Action=CreateSecurityGroup&GroupDescription=A+group&VpcId=%s&GroupName=group-%d", vpcs[i%10], i)
			callMoto(b, moto, "sns", "", "Version=2010-03-31&Action=CreateTopic&Name="+name)
			callMoto(b, moto, "logs", "Logs_20140328.CreateLogGroup", `{"logGroupName": "`+name+`"}`)
		}
	}
}

// BenchmarkDiscover finds 200 resources among the 2,000 objects of ten teams, and
// compares that with a check of the import blocks that it wrote.
func BenchmarkDiscover(b *testing.B) {
	testenv.Provider(b, testenv.Engine(b, engine), "hashicorp/aws", awsVersion)
	moto := testenv.Moto(b)
	for team := range 10 {
		makeEstate(b, moto, team)
	}
	t, dir := newTool(b, moto.Env), b.TempDir()
	must(b, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(estate), 0o644))
	seconds := func(command string, args ...string) float64 {
		m := t.measureCommand(b, command, append(args, dir)...)
		if s := m.report.Scenarios[0]; s.Status != result.Passed || len(s.Resources) != 200 {
			b.Fatalf("%s: %+v", command, s)
		}
		b.Logf("%s: %.1f s, %.1f s of its own CPU time", command, m.seconds, m.cpuSeconds)
		return m.seconds
	}
	discover, check := seconds("discover", "--out", filepath.Join(dir, "imports.tf")), seconds("check")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(discover, "discover-s")
	b.ReportMetric(check, "check-s")
	b.ReportMetric(discover/check, "ratio")
}
