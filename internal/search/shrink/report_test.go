package shrink

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/search/checkout"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func lostSize() Report {
	f := result.Finding{
		Kind: result.KindDrift, Stage: result.StageImport, Resource: "toy_box.audit", Paths: []string{"size"}, Fingerprint: "0123456789abcdef",
		Attributes: []result.Attribute{{Path: "size", After: json.RawMessage("5")}},
	}
	return Report{
		Finding: f, Engine: "terraform@1.15.5", Providers: map[string]string{"acme/toy": "1.0.0"}, ImportID: "room/box", ImportForm: "${self.room}/${self.name}",
		Fixture: Fixture{"main.tf": {Data: []byte("resource \"toy_box\" \"audit\" {\n  name = \"`\"\n}\n")}},
		Test:    &Test{Type: "toy_box", Case: checkout.DefaultTestCase, Others: []result.Finding{f}, HasID: true},
	}
}

func TestRegressionTests(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Report)
		want   []string
	}{
		"an import block": {func(*Report) {}, []string{
			"func TestAccToyBox_drift_01234567(", "resource.ImportBlockWithID", `return attributes["room"] + "/" + attributes["name"], nil`,
			`"github.com/hashicorp/terraform-plugin-testing/terraform"`, "name = \\\"`\\\"",
		}},
		"an older library": {func(r *Report) { r.Test.Case.ImportBlocks = false }, []string{"ImportStateVerify: true"}},
		"other findings": {func(r *Report) {
			r.Test.Others = append(r.Test.Others, result.Finding{Stage: result.StageReplan, Paths: []string{"lid[0].key", "si"}})
			r.Test.Ignored = []string{"hash", ""}
		}, []string{"ExpectNonEmptyPlan: true", `ImportStateVerifyIgnore: []string{"lid.0.key", "hash"}`}},
		"an update": {func(r *Report) { r.Earlier, r.Finding.Stage = []byte("earlier\n"), result.StageReplan }, []string{"Config: ` earlier `, }, { Config: \"resource"}},
	} {
		r := lostSize()
		c.change(&r)
		source, err := r.testSource()
		for _, want := range c.want {
			if !strings.Contains(strings.Join(strings.Fields(string(source)), " "), want) {
				t.Errorf("%s: the test lacks %s: %v\n%s", name, want, err, source)
			}
		}
	}
}

func TestAReportSaysThatItNeedsALocalBuild(t *testing.T) {
	r := lostSize()
	if text := r.markdown(); !strings.Contains(text, "`tfroundtrip run fixture --provider acme/toy=BUILD`") {
		t.Error(text)
	}
	r.Releases = r.Providers
	if text := r.markdown(); !strings.Contains(text, "`tfroundtrip run fixture`") || strings.Contains(text, "BUILD") {
		t.Error(text)
	}
}

func TestASecretKeepsItsForm(t *testing.T) {
	const token, other, longer = "11111111-2222-3333-4444-555555555555", "abcdefabcdefabcdef", "user abcdefabcdefabcdef LEAKED"
	secrets := &secret.Set{}
	secrets.Add(token, other, longer)
	for text, want := range map[string]string{
		token:                            "00000000-0000-4000-8000-999999990001",
		"echo " + token + " " + token:    "echo 00000000-0000-4000-8000-999999990001 00000000-0000-4000-8000-999999990001",
		`master_token = "` + token + `"`: `master_token = "00000000-0000-4000-8000-999999990001"`,
		other:                            "aaaaaa999999990002",
		longer:                           Placeholder,
	} {
		if got := string(Scrub([]byte(text), secrets)); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
