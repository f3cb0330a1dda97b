//go:build slow

package estatetest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/estate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

var (
	seedsFlag   = flag.String("seeds", allSeeds, "the estates to run, such as 17 or 1-40,52")
	keepFlag    = flag.String("keep", "", "a new folder in which to keep each estate, with the program's output")
	programFlag = flag.String("program", "", "the tfroundtrip program to test, in place of a fresh build")
)

const allSeeds = "1-200"

// batchSize is a compromise: Terraform's commands cost less for each estate in a large batch,
// and discover's listings cost more.
const batchSize = 34

func TestEstates(t *testing.T) {
	testenv.CacheDir(t)
	dir := *keepFlag
	if dir == "" {
		dir = t.TempDir()
	}
	program := buildProgram(t)

	var trials []*trial
	alike := map[string][]*trial{}
	for _, seed := range parseSeeds(t, *seedsFlag) {
		tr := &trial{
			Estate: estate.Generate(seed), dir: filepath.Join(dir, strconv.Itoa(seed)),
			states: map[estate.Env]state{}, unedited: map[estate.Env]changes{}, planned: map[estate.Env]changes{},
		}
		if _, err := os.Stat(tr.dir); err == nil {
			t.Fatalf("%s exists", tr.dir)
		}
		key := tr.Workspaces[estate.Dev] + tr.Provider
		trials, alike[key] = append(trials, tr), append(alike[key], tr)
	}

	var sum tally
	t.Run("batch", func(t *testing.T) {
		for _, key := range slices.Sorted(maps.Keys(alike)) {
			for batch := range slices.Chunk(alike[key], batchSize) {
				t.Run(fmt.Sprint("from seed ", batch[0].Seed), func(t *testing.T) {
					t.Parallel()
					runBatch(t, program, batch)
					for _, tr := range batch {
						sum.judge(t, tr)
					}
				})
			}
		}
	})

	types := map[string]bool{}
	var cpu time.Duration
	for _, tr := range trials {
		cpu += tr.cpu
		for _, name := range tr.Types() {
			types[name] = true
		}
	}
	t.Logf("%d estates of %d AWS types; the program took %s of CPU time\n%s",
		len(trials), len(types), cpu.Round(time.Second), &sum)
	if sum.count[harmlessFailed]*20 > sum.count[harmless] {
		t.Errorf("%d of %d harmless estates failed, which is more than one in twenty",
			sum.count[harmlessFailed], sum.count[harmless])
	}

	// A program that refuses everything, or estates in which nothing happens, must not pass.
	least := map[outcome]int{}
	if *seedsFlag == allSeeds {
		least = map[outcome]int{
			harmful: 50, harmless: 50, edited: 10, readDenied: 10,
			outcome(result.Found): 30, outcome(result.Absent): 10,
		}
		if len(types) < 25 {
			t.Errorf("the estates have only %d types", len(types))
		}
	}
	for what, want := range least {
		if sum.count[what] < want {
			t.Errorf("%s: %d, want at least %d", what, sum.count[what], want)
		}
	}
}

func buildProgram(t *testing.T) string {
	if *programFlag != "" {
		return *programFlag
	}
	program := filepath.Join(t.TempDir(), "tfroundtrip")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, "../../cmd/tfroundtrip")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return program
}

func parseSeeds(t *testing.T, list string) []int {
	var seeds []int
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(to)
		if errFirst != nil || errLast != nil || last < first {
			t.Fatalf("-seeds: %q is neither a number nor a range such as 1-40", item)
		}
		for seed := first; seed <= last; seed++ {
			seeds = append(seeds, seed)
		}
	}
	slices.Sort(seeds)
	return slices.Compact(seeds)
}
