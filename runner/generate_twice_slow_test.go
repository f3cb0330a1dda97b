//go:build slow

package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestGenerateNeverWritesOneThingTwice(t *testing.T) {
	moto := testenv.Moto(t)
	root := newOwnedRoot(t, "../testdata/discover/generate-twice", recentEngine, "aws", "6.46.0", moto.Env)
	// The provider would wait a minute for a queue that it made itself.
	const policy = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"sns.amazonaws.com"},"Action":"sqs:SendMessage","Resource":"*"}]}`
	callMoto(t, moto, "sqs", map[string]string{"Action": "CreateQueue", "QueueName": "inbox", "Attribute.1.Name": "Policy", "Attribute.1.Value": policy})
	const block, queue = "import {\n  to = %s\n  id = %q\n}\n", "https://sqs.us-west-2.amazonaws.com/123456789012/inbox"
	imports := fmt.Sprintf(block+block, "aws_sqs_queue.inbox", queue, "aws_sqs_queue_policy.inbox", queue)
	for addr, r := range root.Create(t) {
		imports += fmt.Sprintf(block, addr, importIDOf(t, r))
	}
	writeFiles(t, root.Dir, imports)

	out := filepath.Join(root.Dir, "out.tf")
	report, err := runner.Generate(t.Context(), runner.GenerateOptions{Dir: root.Dir, Out: out}, root.Options)
	must(t, err)
	wantErrors(t, report, 0)
	text, err := os.ReadFile(out)
	must(t, err)
	t.Logf("wrote:\n%s", text)
	for _, comment := range []string{"ingress is left to aws_vpc_security_group_ingress_rule.ssh", "route is left to aws_route.internet", "policy is left to aws_sqs_queue_policy.inbox"} {
		if !strings.Contains(string(text), comment) {
			t.Errorf("the file does not say that %s", comment)
		}
	}

	// A port that the user closes stays closed.
	open := regexp.MustCompile(`cidr_ipv4 += "0.0.0.0/0"`)
	must(t, os.WriteFile(out, open.ReplaceAll(text, []byte(`cidr_ipv4 = "10.0.0.0/8"`)), 0o644))
	if applied := root.Plain(t, "apply", "-auto-approve", "-no-color"); !strings.Contains(applied, "8 imported, 0 added, 1 changed, 0 destroyed") {
		t.Errorf("the apply:\n%s", applied)
	}
	root.Plain(t, "plan", "-detailed-exitcode")
}
