package host

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

func TestCuttingDropsOnlyUnusedTypes(t *testing.T) {
	var whole, want []byte
	for number := protowire.Number(1); number <= 12; number++ {
		whole = wire.AppendBytes(wire.AppendBytes(whole, number, typeEntry("used")), number, typeEntry("unused"))
		want = wire.AppendBytes(want, number, typeEntry("used"))
		if !slices.Contains([]protowire.Number{2, 3, 8, 9, 11}, number) {
			want = wire.AppendBytes(want, number, typeEntry("unused"))
		}
	}
	identity := wire.AppendBytes(nil, 1, typeEntry("used"))
	s := &schema{types: whole, identities: wire.AppendBytes(identity, 1, typeEntry("unused"))}
	if got := s.keepOnly([]string{"used"}); !bytes.Equal(got.types, want) || !bytes.Equal(got.identities, identity) {
		t.Errorf("types %q, identities %q", got.types, got.identities)
	}
	if got := s.keepOnly(nil); !bytes.Equal(got.types, whole) {
		t.Error("nil types cut something")
	}
}

func TestAWarmCacheWaitsForNoProcess(t *testing.T) {
	f := newFake(t, "").warm()
	f.setFaults("hang-at-start")
	reply, _ := f.start().call(f.connect(), protocol.GetProviderSchema, "")
	if !bytes.Contains(reply, []byte("fake_used")) || bytes.Contains(reply, []byte("fake_unused")) {
		t.Errorf("schema = %q", reply)
	}
}

func TestTheSchemaCallReachesEachProcessThatNeedsIt(t *testing.T) {
	for faults, want := range map[string]int{"schema-required": 2, "none": 0} {
		t.Run(faults, func(t *testing.T) {
			f := newFake(t, faults).warm().start()
			for _, config := range []string{"a", "b", "a"} {
				conn := f.connect()
				f.call(conn, protocol.GetProviderSchema, "")
				f.call(conn, protocol.ConfigureProvider, config)
			}
			if got := f.served(protocol.GetProviderSchema); len(got) != want || want > 0 && !slices.Equal(got, f.served(protocol.ConfigureProvider)) {
				t.Errorf("asked %v, configured %v", got, f.served(protocol.ConfigureProvider))
			}
		})
	}
}

func TestADamagedCacheFileIsReplaced(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"empty":       func([]byte) []byte { return nil },
		"cut short":   func(data []byte) []byte { return data[:len(data)-4] },
		"one changed": func(data []byte) []byte { return bytes.Replace(data, []byte("schema of"), []byte("schema 0f"), 1) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, "").warm()
			file := string(newSchemaCache(f.config.SchemaDir, f.config.Providers[0]))
			good, err := os.ReadFile(file)
			f.must(err)
			f.must(os.WriteFile(file, damage(good), 0o600))
			f.start()
			if now, _ := os.ReadFile(file); !bytes.Equal(now, good) {
				t.Errorf("the file holds %q", now)
			}
		})
	}
}

func TestACacheThatCannotBeWrittenIsNoError(t *testing.T) {
	f := newFake(t, "")
	f.config.SchemaDir = filepath.Join(f.config.Dir, faultsFile, "below-a-file")
	if reply, _ := f.start().call(f.connect(), protocol.GetProviderSchema, ""); len(reply) == 0 {
		t.Error("no schema")
	}
}

func TestCacheKey(t *testing.T) {
	base := newSchemaCache("dir", Provider{Key: "k", Env: []string{"URL=:1", "BETA=true"}})
	for name, test := range map[string]struct {
		provider Provider
		same     bool
	}{
		"another value or order": {Provider{Key: "k", Env: []string{"BETA=true", "URL=:2", "EMPTY="}}, true},
		"another binary":         {Provider{Key: "l", Env: []string{"URL=:1", "BETA=true"}}, false},
		"another variable":       {Provider{Key: "k", Env: []string{"URL=:1", "BETA=true", "REGION=x"}}, false},
		"a switch turned off":    {Provider{Key: "k", Env: []string{"URL=:1", "BETA=true", "BETA=false"}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			if same := newSchemaCache("dir", test.provider) == base; same != test.same {
				t.Errorf("same file: %t", same)
			}
		})
	}
}

func TestPruningKeepsTheLatestSchemasAndOtherFiles(t *testing.T) {
	dir := t.TempDir()
	names := []string{"new" + cacheSuffix, "old" + cacheSuffix, "other.v2.schema"}
	for age, name := range names {
		path := filepath.Join(dir, name)
		if os.WriteFile(path, make([]byte, 10), 0o600) != nil || os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -age)) != nil {
			t.Fatal("cannot write", path)
		}
	}
	pruneSchemas(dir, 15)
	if left, _ := os.ReadDir(dir); len(left) != 2 || left[0].Name() != names[0] || left[1].Name() != names[2] {
		t.Errorf("left %v", left)
	}
}
