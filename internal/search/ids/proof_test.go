package ids

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func wantRow(t *testing.T, row result.Discovery, want, reason string) {
	t.Helper()
	if outcome(row) != want || !strings.Contains(row.Reason, reason) {
		t.Errorf("%s: got %q (%s), want %q (%s)", row.Address, outcome(row), row.Reason, want, reason)
	}
}

func TestWhatIdentifiesAnObjectMustAgree(t *testing.T) {
	for name, test := range map[string]struct {
		config, object values
		want, reason   string
	}{
		"a nested reference agrees":   {values{"name": "a", "links": "n1"}, values{"name": "a", "links": "n1"}, "x", ""},
		"a nested reference differs":  {values{"name": "a", "links": "n1"}, values{"name": "a", "links": "n2"}, "ambiguous x", "links"},
		"the object has no reference": {values{"name": "a", "links": "n1"}, values{"name": "a"}, "ambiguous x", "links"},
		"only the object has one":     {values{"name": "a"}, values{"name": "a", "links": "n1"}, "ambiguous x", "links"},
		"a nested one is unknown":     {values{"name": "a", "links": "?"}, values{"name": "a", "links": "n1"}, "not-searchable", "links"},
		"a parent left to a default":  {values{"name": "a"}, values{"name": "a", "home_id": "h"}, "ambiguous x", "home_id"},
		"a default tag agrees":        {values{"cidr": "1", "+Env": "prod"}, values{"cidr": "1", "#Env": "prod"}, "x", ""},
		"a default tag is missing":    {values{"cidr": "1", "+Env": "prod"}, values{"cidr": "1"}, "x", ""},
		"a default tag conflicts":     {values{"cidr": "1", "+Env": "prod"}, values{"cidr": "1", "#Env": "dev"}, "ambiguous x", "Env"},
		"a default tag identifies nothing": {
			values{"network_id": "n1", "+Env": "prod"}, values{"network_id": "n1", "#Env": "prod"}, "ambiguous x", "identifies",
		},
		"attached, but without the tags": {
			values{"peer_id": "p1", "#Name": "a", "#Env": "prod"}, values{"peer_id": "p1"}, "ambiguous x", "Name",
		},
		"a name without the prefix": {
			values{"bucket_prefix": "app", "cidr": "1"}, values{"bucket": "web1", "cidr": "1"}, "absent", "",
		},
		"one value cannot be changed": {values{"cidr": "1", "key": "a"}, values{"cidr": "1", "key": "b"}, "ambiguous x", "key"},
		"two values differ": {
			values{"cidr": "1", "key": "a", "#Name": "a"}, values{"cidr": "1", "key": "b", "#Name": "b"}, "absent", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.object["id"] = "x"
			wantRow(t, newWorld(t, listable, test.object).find(test.config)[0], test.want, test.reason)
		})
	}
}

func TestAValueThatIsTakenIsANearMiss(t *testing.T) {
	w := newWorld(t, listable, values{"id": "x", "network_id": "n1", "cidr": "10.0.0.0/23", "key": "a", "#Name": "a", "name": "taken"})
	w.row.Exclusive = []string{"cidr", "name"}
	rows := w.find(
		values{"network_id": "n1", "cidr": "10.0.1.0/24", "key": "b", "#Name": "b"},
		values{"network_id": "n1", "cidr": "10.0.2.0/24", "key": "b", "#Name": "b"},
		values{"network_id": "n2", "cidr": "10.0.0.0/23"},
		values{"network_id": "n2", "name": "taken"},
	)
	for i, want := range []string{"ambiguous x", "absent", "absent", "ambiguous x"} {
		wantRow(t, rows[i], want, "")
	}
}

func TestAListingThatSkipsAnObjectProvesNothing(t *testing.T) {
	for _, readsAlways := range []bool{false, true} {
		w := newWorld(t, listable, values{"id": "x", "name": "a"}, values{"id": "y", "name": "b"}, values{"id": "arn:c", "name": "c"})
		w.provider.denied, w.provider.readsAlways = "x", readsAlways
		rows := w.find(values{"name": "a"}, values{"name": "b"}, values{"name": "c"})
		wantRow(t, rows[0], "not-searchable", "AccessDenied")
		wantRow(t, rows[1], "ambiguous y", "another may fit too")
		wantRow(t, rows[2], "arn:c", "")
	}
}

func TestAbsenceIsInheritedOnlyFromAParent(t *testing.T) {
	const parent = listable + ".a"
	idOfKey, _ := hclsyntax.ParseExpression([]byte(`"${self.key}/${self.id}"`), "", hcl.InitialPos)
	existing := []values{{"id": "x", "name": "child", "network_id": "n1", "peer_id": "p1"}, {"id": "y", "name": "twin"}, {"id": "z", "name": "twin"}}
	for name, test := range map[string]struct {
		parent       string
		child        values
		listFails    bool
		want, reason string
	}{
		"a new parent":                 {"new", values{"name": "child", "network_id": "?"}, false, "absent", ""},
		"a new parent, and no listing": {"new", values{"name": "child", "network_id": "?"}, true, "absent", parent},
		"a new parent, by its name":    {"new", values{"name": "child", "network_id": "new"}, true, "absent", parent},
		"a known ID beside a new one":  {"new", values{"name": "child", "network_id": "n1"}, true, "not-searchable", "denied"},
		"a new parent with no _id":     {"new", values{"name": "child", "network_id": "n1", "key": "?"}, false, "absent", ""},
		"a new peer":                   {"new", values{"name": "child", "network_id": "n1", "peer_id": "?"}, false, "ambiguous x", "peer_id"},
		"a new peer, and no listing":   {"new", values{"name": "child", "network_id": "n1", "peer_id": "?"}, true, "not-searchable", "denied"},
		"a parent that is not settled": {"twin", values{"name": "child", "network_id": "?"}, false, "not-searchable", "waits for " + parent},
		"a new peer in a nested block": {"new", values{"name": "child", "network_id": "n1", "links": "?"}, false, "ambiguous x", "links"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, listable, existing...)
			w.find(values{"name": test.parent})
			if test.listFails {
				w.provider.listErr, w.reader = errors.New("denied"), &cloud.Reader{Provider: w.provider, Schemas: fakeSchemas}
			}
			w.argumentSources = map[string][]string{"network_id": {parent}, "peer_id": {parent}, "links": {parent}, "key": {parent}}
			w.row.ID = &hcl.Attribute{Expr: idOfKey}
			wantRow(t, w.find(nil, test.child)[1], test.want, test.reason)
		})
	}
}

func TestAnObjectInAnotherStateIsNeverMatched(t *testing.T) {
	prod, err := tfstate.Parse([]byte(`{"version": 4, "resources": [
		{"mode": "managed", "type": "fake_listable", "name": "a", "instances": [{"attributes": {"id": "x", "name": "a"}}]}
	]}`))
	if err != nil {
		t.Fatal(err)
	}
	theirs, ours := values{"id": "x", "name": "a"}, values{"id": "y", "name": "a"}
	for name, test := range map[string]struct {
		objects      []values
		readErr      error
		want, reason string
	}{
		"only theirs exists":  {[]values{theirs}, nil, "ambiguous x", "managed in the workspace prod"},
		"ours exists too":     {[]values{theirs, ours}, nil, "y", ""},
		"a state is not read": {[]values{ours}, errors.New("locked"), "ambiguous y", "the workspace prod could not be read"},
		"nothing to hold":     {nil, errors.New("locked"), "absent", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, listable, test.objects...)
			w.OtherStates = func(context.Context) ([]OtherState, error) {
				return []OtherState{{Name: "the workspace prod", State: prod, Err: test.readErr}}, nil
			}
			wantRow(t, w.find(values{"name": "a"})[0], test.want, test.reason)
		})
	}
}

func TestAManagedObjectCanBeInTheWay(t *testing.T) {
	w := newWorld(t, listable, values{"id": "x", "name": "a", "network_id": "n1", "cidr": "10.0.0.0/23"})
	w.row.Exclusive = []string{"cidr"}
	w.owners.Add(cloud.KeyOf(listable, w.provider.objects[0]), "fake.old")
	rows := w.find(values{"network_id": "n1", "cidr": "10.0.1.0/24"}, values{"network_id": "n1", "name": "a"})
	wantRow(t, rows[0], "ambiguous x", "would collide with is managed as fake.old")
	wantRow(t, rows[1], "ambiguous x", "with its name is managed as fake.old")
}
