package importid

import (
	"encoding/json"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

func TestFormOfAnID(t *testing.T) {
	r := &tfjson.StateResource{AttributeValues: map[string]any{
		"id": "f00-1", "accessor": "f00-1", "user": "ci", "arn": "arn:ci/policy", "port": json.Number("1"), "empty": "",
	}}
	for id, want := range map[string]Form{
		"f00-1":            OwnID,
		"ci/arn:ci/policy": "${self.user}/${self.arn}",
		"auth/ci,1,10,cid": "auth/${self.user},${self.port},10,cid",
		"${self.user}":     "",
	} {
		if got := FormOf(id, r); got != want {
			t.Errorf("%s has the form %s, want %s", id, got, want)
		}
	}
}
