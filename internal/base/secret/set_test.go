package secret

import (
	"encoding/json"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestScrub(t *testing.T) {
	for name, c := range map[string]struct{ secret, text, want string }{
		"inside a word":                {"hunter2!", "xhunter2!x", "x#x"},
		"quoted by Go":                 {"a\"b\\c-long", `got "a\"b\\c-long"`, `got "#"`},
		"in JSON":                      {"a<b>&long", `"a\u003cb\u003e\u0026long"`, `"#"`},
		"in a URL":                     {"p@ss word", "?p=p%40ss+word", "?p=#"},
		"in HCL":                       {"a${b}-long", `"a$${b}-long"`, `"#"`},
		"in base64":                    {"hunter2", "aHVudGVyMg==", "#"},
		"one line of a key":            {"-----BEGIN-----\nAAAABBBBCCCCDDDDEEEE\n-----END-----", "bad line AAAABBBBCCCCDDDDEEEE", "bad line #"},
		"a short one only as a word":   {"pw", "pw is in pwd and 'pw'", "# is in pwd and '#'"},
		"one that is part of the mask": {"value", "a value", "a #"},
	} {
		t.Run(name, func(t *testing.T) {
			var s Set
			s.Add(c.secret)
			if got := strings.ReplaceAll(s.Scrub(c.text), Mask, "#"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestPlanMarksOfEitherSideCount(t *testing.T) {
	var plan tfjson.Plan
	if err := json.Unmarshal([]byte(`{"format_version": "1.2", "resource_changes": [{"change": {"actions": ["update"],
		"before": {"a": "imported-twin", "rule": [{"key": "declared-one"}], "b": "public"}, "after": {"a": "configured", "rule": [{"key": "declared-two"}]},
		"before_sensitive": {}, "after_sensitive": {"a": true}}}]}`), &plan); err != nil {
		t.Fatal(err)
	}
	var s Set
	s.AddEnv([]string{"AWS_SECRET_ACCESS_KEY=from-the-environment", "AWS_ACCESS_KEY_ID=test", "AWS_REGION=eu-central-1"})
	s.AddPlan(&plan, func(string, tfjson.ResourceMode, string) *tfjson.SchemaBlock {
		rule := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"key": {Sensitive: true}}}
		return &tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{"rule": {NestingMode: tfjson.SchemaNestingModeList, Block: rule}}}
	})
	if got, want := strings.Join(s.Values(), " "), "configured declared-one declared-two from-the-environment imported-twin"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestValuesThatHoldASecretAreWithheld(t *testing.T) {
	var s Set
	s.Add("hunter2-hunter2")
	scenario := result.Scenario{Findings: []result.Finding{{Attributes: []result.Attribute{
		{Path: "url", Before: json.RawMessage(`null`), After: json.RawMessage(`["db://u:hunter2-hunter2@host"]`)},
		{Path: "name", Before: json.RawMessage(`null`), After: json.RawMessage(`"public"`)},
	}}}}
	s.ScrubScenario(&scenario)
	if got := scenario.Findings[0].Attributes; !got[0].Sensitive || got[0].After != nil || got[1].Sensitive {
		t.Errorf("got %+v", got)
	}
}

func TestADocumentIsMaskedByItsLeaves(t *testing.T) {
	var s Set
	s.Add(`{"a":{"b":["deep-leaf"]},"inner":"{\"c\":\"inner-leaf\"}","region":"eu-west-1","password":"also-shown","on":"true","pin":123456}`)
	s.AddParts("a-part", "public-part")
	s.AddPublic("eu-west-1", "also-shown", "public-part")
	got := strings.ReplaceAll(s.Scrub("deep-leaf inner-leaf eu-west-1 also-shown true 123456 a-part public-part"), Mask, "#")
	if want := "# # eu-west-1 # true # # public-part"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
