package inventory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

func newAccount() *fakeProvider {
	f := newFake(
		"fake_store_box logs name=logs #team=web arn=arn:store:ours:box/logs copy_to=arn:states:ours:stateEngine/copy",
		"fake_store_box_alias logs name=logs arn=arn:store:ours:box/logs",
		`fake_store_box_policy logs box=logs text={"Allow":["arn:states:ours:stateEngine/allowed"]}`,
		"fake_flow_state_engine allowed name=allowed arn=arn:states:ours:stateEngine/allowed",
		"fake_store_box_backup logs box_name=logs",
		"fake_store_rule logs/expire box_name=logs name=expire",
		"fake_store_grant ann:logs box=logs user=ann",
		"fake_store_box default name=default copy_to=arn:states:theirs:stateEngine/other",
		"fake_store_rule default/mine box_name=default name=mine",
		"fake_store_box stacked name=stacked",
		"fake_store_grant bob:stacked box=stacked user=bob",
		"fake_mail_topic news name=news",
		"fake_flow_state_engine copy name=copy arn=arn:states:ours:stateEngine/copy",
		"fake_flow_state_engine tagged name=tagged arn=arn:states:ours:stateEngine/tagged",
		"fake_flow_state_engine other name=other arn=arn:states:ours:stateEngine/other",
		"fake_job j-1 name=nightly",
	)
	f.data = map[string][]string{
		"fake_mail_topics": {"news", "deleted"}, "fake_owned": {"stacked"},
		"fake_tagged": {"arn:states:ours:stateEngine/tagged", "arn:store:ours:box/logs", "arn:new:ours:thing/a"},
	}
	return f
}

func (f *fakeProvider) list(t *testing.T, options Options) *Inventory {
	t.Helper()
	found, err := List(t.Context(), []Block{f.block(t)}, options)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func describe(o *Object, _ int) string {
	text := fmt.Sprintf("%s %s %q", strings.TrimPrefix(o.TypeName, "fake_"), o.Target, o.Name)
	if o.Parent != nil {
		text += " in " + o.Parent.Name
	}
	if o.SetAside != nil {
		text += ": " + o.SetAside.Reason
	}
	return text
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

func failedTypes(found *Inventory) []string {
	return lo.Map(found.Failures, func(f Failure, _ int) string { return f.Type })
}

func TestListFindsObjectsAndChildren(t *testing.T) {
	var last Progress
	found := newAccount().list(t, Options{Progress: func(p Progress) { last = p }})
	wantEqual(t, lo.Map(found.Objects, describe), []string{
		`flow_state_engine allowed "allowed"`,
		`flow_state_engine copy "copy"`,
		`flow_state_engine tagged "tagged"`,
		`job {"name":"nightly"} "nightly"`,
		`mail_topic news "news"`,
		`store_box default "default": the cloud made it`,
		`store_box logs "logs"`,
		`store_box stacked "stacked": a stack owns stacked`,
		`store_box_backup logs "" in logs: the setting is empty`,
		`store_box_policy logs "" in logs`,
		`store_grant ann:logs "ann" in logs`,
		`store_grant bob:stacked "bob" in stacked: a stack owns stacked`,
		`store_rule default/mine "mine" in default`,
		`store_rule logs/expire "expire" in logs`,
	})
	wantEqual(t, found.Coverage, []Coverage{{
		Block: "fake", Types: len(fakeTypes), Unrecognized: []string{"arn:new:ours:thing/a"},
		Listed: []string{
			"fake_job", "fake_mail_topic", "fake_store_box", "fake_store_box_policy", "fake_store_grant",
			"fake_store_rule",
		},
		Partly: []string{"fake_flow_state_engine", "fake_store_box_backup"},
		Gaps: []Gap{
			{Type: "fake_flow_state_engine", Partly: true},
			{Type: "fake_store_box_backup", Parent: "fake_store_box", Partly: true},
		},
	}})
	if len(found.Failures) > 0 || last.Done != last.Total || last.Objects != len(found.Objects) {
		t.Errorf("failures %v, last progress %+v", found.Failures, last)
	}
}

func TestOptionsNarrowTheListing(t *testing.T) {
	for name, c := range map[string]struct {
		options Options
		// want has the types of the objects, and spared a call that must not be made.
		want, spared string
	}{
		"children come with their parent": {
			Options{Types: []string{"fake_store_box"}},
			"store_box store_box_backup store_box_policy store_grant store_rule", "list fake_job",
		},
		"a child alone": {Options{Types: []string{"*_rule"}}, "store_rule", "data fake_tagged"},
		"children go with their parent": {
			Options{ExcludeTypes: []string{"fake_store_box", "fake_flow_*"}}, "job mail_topic", "list fake_store",
		},
		"a child that is named stays": {
			Options{Types: []string{"fake_store_rule"},
				ExcludeTypes: []string{"fake_store_box"}}, "store_rule", "list fake_job",
		},
		"a tag": {
			Options{Tags: map[string]string{"team": "web"}, ExcludeTypes: []string{"*_backup"}},
			"store_box store_box_policy store_grant store_rule", "import fake_store_box_backup",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newAccount()
			types := lo.Map(f.list(t, c.options).Objects, func(o *Object, _ int) string {
				return o.TypeName[len("fake_"):]
			})
			wantEqual(t, strings.Join(slices.Compact(types), " "), c.want)
			wantEqual(t, f.count(c.spared), 0)
		})
	}
	for glob, want := range map[string]string{"fake_[": "is not a pattern", "fake_bx": "no resource type",
		"*_alias": "is never listed"} {
		_, err := List(t.Context(), []Block{newAccount().block(t)}, Options{Types: []string{glob}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v", glob, err)
		}
	}
}

func TestChildrenOfGivenObjects(t *testing.T) {
	f := newAccount()
	parents := []protocol.Object{f.byID["fake_job j-1"], f.byID["fake_store_box logs"]}
	found, err := Children(t.Context(), f.block(t), parents, Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, lo.Map(found.Objects, func(o *Object, _ int) string {
		return fmt.Sprint(o.Root().Given, " ", o.Target)
	}),
		[]string{"1 logs", "1 logs", "1 ann:logs", "1 logs/expire"})
	wantEqual(t, f.count(`import fake_store_grant {"box":"stacked"`), 0)
}

func TestAFailureIsNamedAndLosesNothingElse(t *testing.T) {
	refusal := &protocol.Diagnostic{Summary: "AccessDenied"}
	for name, c := range map[string]struct {
		call string
		err  error
		// lost is the number of objects that can no longer be adopted.
		failed string
		lost   int
	}{
		"a listing that ends early": {"list fake_store_rule", refusal, "fake_store_rule", 0},
		"a listing that skips": {"list fake_job", &protocol.SkippedError{Logged: "AccessDenied"},
			"fake_job", 0},
		"one object":                    {"import fake_mail_topic news", refusal, "fake_mail_topic", 1},
		"a setting that is only tried":  {"import fake_store_box_backup", refusal, "fake_store_box_backup", 0},
		"a crash":                       {"data fake_mail_topics", &protocol.CrashError{}, "fake_mail_topic", 1},
		"what tells who owns an object": {"data fake_owned", refusal, "fake_owned", 4},
	} {
		t.Run(name, func(t *testing.T) {
			adoptable := func(found *Inventory) int {
				return lo.CountBy(found.Objects, func(o *Object) bool { return o.SetAside == nil })
			}
			f := newAccount()
			f.before = func(_ context.Context, call string) error {
				return lo.Ternary(strings.HasPrefix(call, c.call), c.err, nil)
			}
			found := f.list(t, Options{})
			wantEqual(t, failedTypes(found), []string{c.failed})
			wantEqual(t, found.Failures[0].Denied, !cloud.IsCrash(c.err))
			wantEqual(t, adoptable(newAccount().list(t, Options{}))-adoptable(found), c.lost)
			wantEqual(t, slices.Contains(found.Coverage[0].Listed, c.failed), false)
		})
	}
}

func TestACallThatAnotherCrashedIsRepeated(t *testing.T) {
	f := newAccount()
	var crashed atomic.Bool
	f.before = func(_ context.Context, call string) error {
		return lo.Ternary[error](call == "list fake_store_box" && !crashed.Swap(true), &protocol.CrashError{}, nil)
	}
	wantEqual(t, failedTypes(f.list(t, Options{})), []string{})
}

func manyBoxes(count int) *fakeProvider {
	return newFake(lo.Times(count, func(i int) string { return fmt.Sprintf("fake_store_box b%d name=b%[1]d", i) })...)
}

func TestCallsThatHangCostOneTimeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := manyBoxes(100)
		f.before = func(ctx context.Context, call string) error {
			if strings.HasPrefix(call, "import fake_store_box_") || call == "list fake_job" {
				<-ctx.Done()
			}
			return ctx.Err()
		}
		start := time.Now()
		found := f.list(t, Options{})
		wantEqual(t, time.Since(start), DefaultTimeLimit)
		wantEqual(t, failedTypes(found), []string{"fake_job", "fake_store_box_backup", "fake_store_box_policy"})
		if last := lo.LastOrEmpty(found.Failures); len(found.Objects) != 100 || last.Count != 100 ||
			!errors.Is(last.Err, cloud.ErrNoAnswer) {
			t.Errorf("%d objects, and the failure %+v", len(found.Objects), last)
		}
	})
}

func TestThrottledCallsWaitAndAreRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, start := newAccount(), time.Now()
		f.before = func(_ context.Context, call string) error {
			isThrottled := call == "list fake_job" || strings.Contains(call, "fake_store") &&
				time.Since(start) < 5*time.Second
			return lo.Ternary[error](isThrottled, &protocol.Diagnostic{Summary: "ThrottlingException"}, nil)
		}
		wantEqual(t, failedTypes(f.list(t, Options{})), []string{"fake_job"})
		wantEqual(t, f.count("list fake_job"), 5)
	})
}

func TestCallsRunSideBySideAndReadEachObjectOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const boxes = 2000
		f, start := manyBoxes(boxes), time.Now()
		f.before = func(_ context.Context, call string) error {
			if !strings.HasPrefix(call, "data") {
				time.Sleep(time.Second)
			}
			return nil
		}
		wantEqual(t, len(f.list(t, Options{}).Objects), boxes)
		atOnce := float64(f.count("")) / time.Since(start).Seconds()
		if reads := f.count("import fake_store_box "); reads > boxes+maxPerType || atOnce < maxPerService-1 ||
			atOnce > maxPerService+1 {
			t.Errorf("%d reads, and %.1f calls at once", reads, atOnce)
		}
	})
}
