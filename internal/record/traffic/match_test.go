package traffic

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func cborCall(encoded string) ask {
	return ask{url: "$ENDPOINT_URL/service/Granite/operation/DescribeAlarms", scope: "us-west-2/monitoring",
		header: map[string]string{"Content-Type": "application/cbor"}, body: encoded}
}

func TestRequestsMatchByMeaning(t *testing.T) {
	const ec2, sqs, s3, lambda = "us-west-2/ec2", "us-west-2/sqs", "us-west-2/s3", "us-west-2/lambda"
	vpcs := queryCall(ec2, "Action=DescribeVpcs&Filter.1.Name=a&Filter.1.Value.1=x&Filter.2.Name=b&Filter.2.Value.1=y")
	queue := jsonCall(sqs, "AmazonSQS.GetQueueAttributes", `{"QueueUrl":"q","Names":["a","b"]}`)
	policy := ask{url: "$ENDPOINT_URL/my.bucket?policy", scope: s3}
	for _, c := range []struct {
		name               string
		recorded, replayed ask
		// miss is empty when the two mean the same.
		miss string
	}{
		{"default host", vpcs, vpcs.at("https://ec2.us-west-2.amazonaws.com/"), ""},
		{"parameter order and numbering", vpcs,
			queryCall(ec2, "Filter.1.Name=b&Filter.1.Value.1=y&Filter.2.Name=a&Filter.2.Value.1=x&Action=DescribeVpcs"), ""},
		{"values under other filters", vpcs,
			queryCall(ec2, "Action=DescribeVpcs&Filter.1.Name=a&Filter.1.Value.1=y&Filter.2.Name=b&Filter.2.Value.1=x"), "ec2 DescribeVpcs"},
		{"idempotency token and time stamp", queryCall(ec2, "Action=A&ClientToken=1&Timestamp=1"), queryCall(ec2, "Action=A&ClientToken=2"), ""},
		{"next page", queryCall(ec2, "Action=A"), queryCall(ec2, "Action=A&NextToken=2"), "ec2 A"},
		{"other region", queryCall(ec2, "Action=A"), queryCall("eu-west-1/ec2", "Action=A"), "ec2 A"},
		{"other service", queryCall(ec2, "Action=A"), queryCall("us-west-2/rds", "Action=A"), "rds A"},
		{"global service", queryCall("us-west-2/iam", "Action=A"), queryCall("us-east-1/iam", "Action=A").at("https://iam.amazonaws.com/"), ""},
		{"JSON order", queue, jsonCall(sqs, "AmazonSQS.GetQueueAttributes", `{"Names": ["b", "a"], "QueueUrl": "\u0071", "ClientToken": "t"}`), ""},
		{"other JSON operation", queue, jsonCall(sqs, "AmazonSQS.ListQueueTags", queue.body), "sqs ListQueueTags"},
		{"big numbers", jsonCall(sqs, "A", `{"n":9007199254740992}`), jsonCall(sqs, "A", `{"n":9007199254740993}`), "sqs A"},
		{"CBOR order and lengths", cborCall("\xa2\x61a\x01\x61b\x81\x02"), cborCall("\xbf\x61b\x9f\x02\xff\x61a\x01\xff"), ""},
		{"other CBOR", cborCall("\xa1\x61a\x01"), cborCall("\xa1\x61a\x02"), "monitoring DescribeAlarms"},
		{"virtual host", policy, policy.at("https://my.bucket.s3.us-west-2.amazonaws.com/?policy=&x-id=GetBucketPolicy"), ""},
		{"path style", policy, policy.at("https://s3.us-west-2.amazonaws.com/my.bucket/?policy"), ""},
		{"other bucket", policy, policy.at("https://other.s3.us-west-2.amazonaws.com/?policy"), "s3 GET /other?policy"},
		{"a key that ends in a slash", policy.at("$ENDPOINT_URL/b/key"), policy.at("$ENDPOINT_URL/b/key/"), "s3 GET /b/key/"},
		{"escapes in a path", ask{url: "$ENDPOINT_URL/tags/arn%3Aa%2Fb", scope: lambda}, ask{url: "$ENDPOINT_URL/tags/arn:a%2fb/", scope: lambda}, ""},
		{"other method", policy, ask{method: http.MethodDelete, url: policy.url, scope: s3}, "s3 DELETE /my.bucket?policy"},
		{"signed URL", policy, ask{url: policy.url + "&X-Amz-Signature=1&X-Amz-Date=2&X-Amz-Credential=k/20260101/us-west-2/s3/aws4_request"}, ""},
		{"other API, parameter order", ask{url: "$ENDPOINT_URL/x?a=1&b=2"}, ask{url: "$ENDPOINT_URL/x?b=2&a=1"}, ""},
		{"other API, other host", ask{url: "$ENDPOINT_URL/x"}, ask{url: "https://api.example.test/x"}, "GET api.example.test/x"},
		{"other API, order of a list", ask{url: "$ENDPOINT_URL/x", body: `[1,2]`}, ask{url: "$ENDPOINT_URL/x", body: `[2,1]`}, "POST endpoint.invalid/x"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := record(t, answering("recorded"))
			c.recorded.send(t, s.env)
			dir, _ := s.saved(t, Redaction{})
			player, env := replay(t, dir)
			got := c.replayed.send(t, env)
			if c.miss == "" {
				expect(t, "answer", got.body, "recorded")
				return
			}
			expect(t, "status", got.status, http.StatusTeapot)
			if misses := player.Misses(); len(misses) != 1 || misses[0].Call != c.miss {
				t.Errorf("got misses %v, want %s", misses, c.miss)
			}
		})
	}
}

func TestRepeatedCalls(t *testing.T) {
	script := []struct {
		status int
		body   string
	}{
		{503, "busy"}, {200, "a"}, {400, `{"__type":"com.amazon#ThrottlingException"}`}, {200, "a"},
		{429, ""}, {400, "<Error><Code>Throttling</Code></Error>"}, {404, "b"}, {404, "b"},
	}
	var next atomic.Int32
	s := record(t, func(w http.ResponseWriter, _ *http.Request) {
		step := script[next.Add(1)-1]
		w.WriteHeader(step.status)
		fmt.Fprint(w, step.body)
	})
	call := queryCall("us-west-2/ec2", "Action=A")
	for _, step := range script {
		expect(t, "live status", call.send(t, s.env).status, step.status)
	}
	dir, summary := s.saved(t, Redaction{})
	expect(t, "answers stored", strings.Count(stored(dir), `"status"`), 3)
	expect(t, "unrecorded", len(summary.Unrecorded), 0)

	player, env := replay(t, dir)
	for range 2 {
		got := ""
		for range 5 {
			got += call.send(t, env).body
		}
		expect(t, "answers", got, "aabbb")
		player.Rewind()
	}
}

func TestAMissIsReportedBeforeItIsAnswered(t *testing.T) {
	s := record(t, answering("recorded"))
	queryCall("us-west-2/ec2", "Action=A&Id=1").send(t, s.env)
	dir, _ := s.saved(t, Redaction{})

	reported := make(chan Miss, 2)
	player := must(NewPlayer(must(Load(dir)), Options{Dir: t.TempDir(), OnMiss: func(m Miss) { reported <- m }}))
	defer player.Close()
	env := player.Env("hashicorp/aws", nil)
	for range 2 {
		queryCall("us-west-2/ec2", "Action=A&Id=2").at("https://ec2.example.test/").send(t, env)
		expect(t, "reports", len(reported), 1)
	}
	miss := <-reported
	expect(t, "provider", miss.Provider, "hashicorp/aws")
	expect(t, "text", miss.String(), "the recording has no answer to ec2 A with these parameters in us-west-2")
}

func TestRolesThatAskTheSameKeepTheirOwnAnswers(t *testing.T) {
	s := record(t, func(w http.ResponseWriter, r *http.Request) {
		if role := r.FormValue("RoleArn"); role != "" {
			fmt.Fprintf(w, "<AccessKeyId>ASIAKEYOF%s</AccessKeyId><SessionToken>session-of-%[1]s</SessionToken><Expiration>2020</Expiration>", role)
		} else {
			fmt.Fprint(w, "account ", strings.Contains(r.Header.Get("Authorization"), "KEYOFone"))
		}
	})
	whoIs := func(role, session string, env []string) string {
		issued := queryCall("us-west-2/sts", "Action=AssumeRole&ExternalId=planted&RoleArn="+role+"&RoleSessionName="+session).send(t, env)
		identity := queryCall("us-west-2/sts", "Action=GetCallerIdentity")
		identity.accessKey = xmlField.FindStringSubmatch(issued.body)[2]
		return identity.send(t, env).body
	}
	whoIs("one", "1", s.env)
	whoIs("two", "2", s.env)
	dir, _ := s.saved(t, Redaction{})
	expectAbsent(t, stored(dir), "ASIAKEYOF", "session-of", "planted")

	_, env := replay(t, dir)
	expect(t, "second role", whoIs("two", "3", env), "account false")
	expect(t, "first role", whoIs("one", "4", env), "account true")
}
