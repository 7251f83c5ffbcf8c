package downloader_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
)

// TestModel plays random nights against one folder. HARVEST_MODEL_SEEDS plays more.
func TestModel(t *testing.T) {
	forEachSeed(t, func(t *testing.T, seed uint64) {
		m := newModel(t, seed)
		for range 25 {
			for range m.IntN(4) {
				m.changeSomething()
			}
			m.night()
		}
		m.requireEqualToAFreshHarvest()
	})
}

func forEachSeed(t *testing.T, play func(*testing.T, uint64)) {
	seeds := 12
	if n, err := strconv.Atoi(os.Getenv("HARVEST_MODEL_SEEDS")); err == nil {
		seeds = n
	}
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			play(t, seed)
		})
	}
}

type model struct {
	*site
	*rand.Rand
	theirs file
	// settled is set once every file has been made by the present chain.
	settled bool
}

func newModel(t *testing.T, seed uint64) *model {
	m := &model{site: newSite(t), Rand: rand.New(rand.NewPCG(seed, 0))}
	m.d.Namer = namers.Basename
	for range 12 {
		m.addDataset()
	}
	m.write("Best.xml", sample.Entry{UUID: "theirs"}.Record(0))
	m.theirs = m.snap()["Best.xml"]
	return m
}

func pick[T any](m *model, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m *model) addDataset() {
	dataset := scanned(pick(m, "a/", "b/", "b/deep/", "c/") + pick(m, "Best", "one", "ONE", "two", "three", "four", "five"))[0]
	if _, exists := m.Dataset(dataset.Path); !exists {
		dataset.Revision, dataset.Size = m.IntN(1000), 1000+m.Int64N(8000)
		m.Put(dataset)
	}
}

func (m *model) changeSomething() {
	datasets := m.Datasets()
	some := pick(m, datasets...).Path
	switch m.IntN(10) {
	case 0, 1:
		m.addDataset()
	case 2:
		if len(datasets) > 3 {
			m.Delete(some)
		}
	case 3, 4:
		m.edit(some, true)
	case 5:
		for _, dataset := range datasets {
			if path.Dir(dataset.Path) == path.Dir(some) {
				m.edit(dataset.Path, false)
			}
		}
	case 6, 7:
		m.source = pick(m, collectors.Thredds{}, collectors.Thredds{Selects: []string{"[ab]/"}},
			collectors.Thredds{Skips: []string{"b", "two"}}, collectors.Thredds{Depth: new(1)})
		m.source.URL = m.url + "/thredds/catalog.xml"
	case 8:
		m.d.Namer = pick(m, nil, namers.Basename, must(namers.Template("{{.Segment -2}}/{{.Name}}", nil)))
		m.d.Modifiers = pick(m, nil, []downloader.Modifier{modifiers.ToISO19139}, []downloader.Modifier{modifiers.Unique})
		m.settled = false
	case 9:
		if name := pick(m, m.snap().names()...); name != "Best.xml" {
			m.remove(name)
		}
	}
}

// night runs one harvest, perhaps through faults or into an interruption, and
// checks the invariants.
func (m *model) night() {
	ctx, cancel := context.WithCancel(m.Context())
	defer cancel()
	faults := []sample.Fault{sample.ConnectionReset, sample.CutBody, sample.TooManyRequests, sample.ServerError, sample.LoginPage}
	flaky := sample.NewFlaky(sample.FlakyOptions{Seed: m.Uint64(), Rate: pick(m, 0, 0, 0.2, 1), Faults: faults}, m.Thredds)
	var untilInterrupted atomic.Int64
	untilInterrupted.Store(pick(m, -1, -1, 1+m.Int64N(12)))
	m.setIntercept(func(w http.ResponseWriter, r *http.Request) bool {
		if untilInterrupted.Add(-1) == 0 {
			cancel()
		}
		flaky.ServeHTTP(w, r)
		return true
	})
	defer m.setIntercept(nil)
	m.d.Prune, m.d.PruneExcluded = m.IntN(2) == 0, m.IntN(8) == 0

	before := m.snap()
	report, _ := m.d.Run(ctx, m.source)
	m.checkInvariants(before, m.snap(), report)
	m.settled = m.settled || report.Err == nil && report.Excluded == 0
}

func (m *model) checkInvariants(before, after snapshot, report *downloader.Report) {
	if after["Best.xml"] != m.theirs {
		m.Fatal("a file that harvest did not write has changed")
	}
	nameOf, folded := map[string]string{}, map[string]bool{}
	for name, file := range after {
		if nameOf[file.Identifier] != "" || folded[strings.ToLower(name)] {
			m.Fatalf("%s has a twin, or shares its name: %v", name, after.names())
		}
		nameOf[file.Identifier], folded[strings.ToLower(name)] = name, true
	}
	for name, old := range before {
		_, atSource := m.Dataset(old.Identifier)
		mayGo := report.ListingComplete && (m.d.PruneExcluded || m.d.Prune && !atSource)
		switch now := nameOf[old.Identifier]; {
		case now == "" && !mayGo:
			m.Fatalf("%s was lost; report %+v", name, report)
		case now == "":
		case now != name && m.settled:
			m.Fatalf("%s became %s", name, now)
		case after[now].Content == old.Content && after[now] != old:
			m.Fatalf("%s was rewritten without a change", now)
		}
	}
	if leftovers, _ := os.ReadDir(m.path(".harvest/tmp")); len(leftovers) > 0 {
		m.Fatalf("leftovers: %v", leftovers)
	}
}

func (m *model) requireEqualToAFreshHarvest() {
	contents := func() (sums []string) {
		if report, _ := m.d.Run(m.Context(), m.source); !report.ListingComplete || report.Failed > 0 {
			m.Fatalf("report %+v", report)
		}
		for _, file := range m.snap() {
			if file != m.theirs {
				sums = append(sums, file.Identifier+" "+file.Content.String())
			}
		}
		slices.Sort(sums)
		return sums
	}
	m.d.PruneExcluded, m.d.ForcePrune = true, true
	mirrored := contents()
	m.d.Dir = m.TempDir()
	if fresh := contents(); !slices.Equal(mirrored, fresh) {
		m.Fatalf("the folder has\n%v\nand a fresh harvest\n%v", mirrored, fresh)
	}
}
