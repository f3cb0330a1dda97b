//go:build slow

package traffic

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

func TestOneFolderServesSeveralReleases(t *testing.T) {
	for _, c := range []struct {
		name, fixture string
		releases      []string
		// removed are calls of the last release.
		removed []string
	}{
		{"roles, regions and checksums", "aws-wide", []string{"5.46.0", "6.46.0"},
			[]string{"ec2 DescribeVpcs", "iam GetRole", "dynamodb DescribeTable"}},
		{"virtual hosts and REST in XML", "aws-s3", []string{"5.46.0"},
			[]string{"s3 GET /bucket?policy", "route53 GET /2013-04-01/hostedzone/"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, plans := t.TempDir(), map[string]string{}
			var imports string
			var summary Summary
			if !t.Run("record", func(t *testing.T) {
				moto := testenv.Moto(t)
				imports = newProject(t, c.fixture, c.releases[0]).create(t, moto.Env)
				for _, release := range c.releases {
					plans[release], summary = newProject(t, c.fixture, release).recordPlan(t, moto.Env, imports, dir)
					expect(t, "calls dropped", len(summary.Dropped), 0)
				}
			}) {
				return
			}
			var p project
			for _, release := range c.releases {
				p = newProject(t, c.fixture, release)
				p.expectReplay(t, dir, imports, plans[release], summary.Replace)
			}
			p.expectMisses(t, dir, imports, summary.Replace, c.removed...)
		})
	}
}

// The emulator does not speak CBOR, so a mock stands in for CloudWatch.
func TestTheAWSProviderReadsScrubbedCBOR(t *testing.T) {
	cloudWatch := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/cbor")
		w.Header().Set("Smithy-Protocol", "rpc-v2-cbor")
		fields := map[string]any{}
		if strings.HasSuffix(r.URL.Path, "/DescribeAlarms") {
			fields["MetricAlarms"] = []any{map[string]any{
				"AlarmName": "alarm", "AlarmArn": "arn:aws:cloudwatch:us-east-1:123456789012:alarm:alarm", "AlarmDescription": plantedSecret,
				"Period": 60, "Threshold": 0.5, "StateUpdatedTimestamp": cbor.Tag{Number: 1, Content: 1.7e9},
			}}
		}
		_, _ = w.Write(must(cbor.Marshal(fields)))
	}))
	const imports = "import {\n to = aws_cloudwatch_metric_alarm.it\n id = \"alarm\"\n}\n"
	p, dir := newProject(t, "aws-cbor", "6.46.0"), t.TempDir()
	live, summary := p.recordPlan(t, append(testenv.Moto(t).Env, "AWS_ENDPOINT_URL_CLOUDWATCH="+cloudWatch.URL), imports, dir)
	cloudWatch.Close()
	expect(t, "binary calls", fmt.Sprint(summary.Binary), "[monitoring DescribeAlarms monitoring ListTagsForResource]")
	eachMessage(must(Load(dir)).file.Exchanges, func(_ map[string]string, data []byte) {
		expectAbsent(t, string(data), "planted", "123456789012")
	})
	p.expectReplay(t, dir, imports, live, summary.Replace)
	p.expectMisses(t, dir, imports, summary.Replace, "monitoring DescribeAlarms")
}

func TestTheAWSProviderPlansTheSameFromARecording(t *testing.T) {
	p, dir := newProject(t, "aws-basic", "5.46.0"), t.TempDir()
	var imports, live string
	var summary Summary
	// The emulator stops when this subtest ends.
	if !t.Run("record", func(t *testing.T) {
		moto := testenv.Moto(t)
		imports = p.create(t, moto.Env)
		secure := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(must(url.Parse(moto.URL))))
		defer secure.Close()
		live, summary = p.recordPlan(t, append(moto.Env, "AWS_ENDPOINT_URL_SSM="+secure.URL, "AWS_CA_BUNDLE="+certificateFile(t, secure)), imports, dir)
		expect(t, "hosts, the second over TLS", fmt.Sprint(summary.Hosts), "[endpoint.invalid endpoint2.invalid]")
		expect(t, "all are imported", strings.Contains(live, "Plan: 3 to import"), true)
	}) {
		return
	}
	t.Run("replay", func(t *testing.T) { p.expectReplay(t, dir, imports, live, summary.Replace) })
	t.Run("exchanges removed", func(t *testing.T) {
		p.expectMisses(t, dir, imports, summary.Replace, "sns GetTopicAttributes", "ssm GetParameter", "apigateway GET /restapis/")
	})
}
