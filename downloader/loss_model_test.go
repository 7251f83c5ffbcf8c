package downloader_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
)

// TestModelOfLosses plays nights on which catalogs come back empty, records and
// the server move, and the journal is damaged, and publishes after each.
func TestModelOfLosses(t *testing.T) {
	forEachSeed(t, func(t *testing.T, seed uint64) {
		m := &lossModel{
			model:   &model{site: newSite(t), Rand: rand.New(rand.NewPCG(seed, 1))},
			catalog: sample.NewPycsw(sample.PycswOptions{Transactions: true}), missingFor: map[string]int{}, held: map[string]bool{},
		}
		m.hosts = []string{m.url, serve(t, m.meter)}
		m.target = publish.Target{Kind: publish.CSW, URL: serve(t, m.catalog), Dir: m.d.Dir, Prune: true}
		m.d.Name, m.d.Prune, m.d.Modifiers = "ocean", true, pick(m.model, nil, []downloader.Modifier{modifiers.Unique})
		for dir := range 4 {
			m.Put(sample.Scan(fmt.Sprint("dir", dir), 6)...)
		}
		for m.nights = range 14 {
			m.night()
			for range m.IntN(3) {
				m.changeSomething()
			}
			m.elapse(day)
		}
	})
}

type lossModel struct {
	*model
	catalog   *sample.Pycsw
	target    publish.Target
	hosts     []string
	nights    int
	unmounted string
	damaged   bool // a lost line may have left a file that is nobody's

	// These go by identifier.
	missingFor map[string]int // nights; zero for one that is served
	held       map[string]bool
}

func (m *lossModel) changeSomething() {
	some := pick(m.model, m.Datasets()...)
	switch log := m.path(".harvest/records.log"); m.IntN(9) {
	case 0:
		m.Delete(some.Path)
	case 1:
		m.edit(some.Path, true)
	case 2:
		some.ID = fmt.Sprint(some.ID, "+")
		m.Put(some)
	case 3:
		m.Delete(some.Path)
		some.Path = fmt.Sprintf("dir%d/moved-%d", m.IntN(4), m.Uint32())
		m.Put(some)
	case 4:
		m.source.URL = pick(m.model, m.hosts...) + "/thredds/catalog.xml"
	case 5, 6, 7:
		m.unmounted = pick(m.model, "", path.Dir(some.Path))
	case 8:
		state := must(os.ReadFile(log))
		if at := m.IntN(len(state)); m.IntN(2) == 0 {
			state[at] ^= 1
		} else {
			state = state[:max(at, len(state)-900)]
		}
		m.write(".harvest/records.log", state)
		m.damaged = true
		clear(m.held) // the lost line may be the one that said so
	}
}

func (m *lossModel) night() {
	m.setIntercept(func(w http.ResponseWriter, r *http.Request) bool {
		empty := strings.HasSuffix(r.URL.Path, "/catalog/"+m.unmounted+"/catalog.xml")
		if empty {
			w.Write([]byte(emptyCatalog))
		}
		return empty
	})
	had := slices.Collect(maps.Values(m.identifiers()))
	report, _ := m.d.Run(m.Context(), m.source)
	if !report.ListingComplete || report.Failed > 0 {
		m.Fatalf("night %d: report %+v", m.nights, report)
	}
	publish.Run(m.Context(), m.target)

	for _, identifier := range had {
		m.missingFor[identifier]++
	}
	served := map[string]bool{}
	for _, dataset := range m.Datasets() {
		if path.Dir(dataset.Path) != m.unmounted {
			served[dataset.Identifier], m.missingFor[dataset.Identifier], m.held[dataset.Identifier] = true, 0, false
		}
	}
	if missing := slices.DeleteFunc(had, func(id string) bool { return served[id] }); len(missing) > 5 && !m.damaged {
		for _, identifier := range missing {
			m.held[identifier] = true
		}
	}

	files := map[string]int{}
	for _, identifier := range m.identifiers() {
		files[identifier]++
	}
	for identifier, nights := range m.missingFor {
		_, published := m.catalog.Entry(identifier)
		switch needed := served[identifier] || m.held[identifier] && nights <= 3; {
		case !needed && files[identifier] == 0:
			delete(m.missingFor, identifier)
			delete(m.held, identifier)
		case needed && (files[identifier] == 0 || !published && !m.damaged):
			m.Fatalf("night %d: %s has %d files, and in the catalog: %t; report %+v", m.nights, identifier, files[identifier], published, report)
		case m.damaged:
		case files[identifier] > 1:
			m.Fatalf("night %d: %s is doubled: %v", m.nights, identifier, m.identifiers())
		case !needed && len(report.Problems) == 0:
			m.Fatalf("night %d: %s stays after %d nights; report %+v", m.nights, identifier, nights, report)
		}
	}
}

// TestModelOfDifferingListings lets two lists say different things of the same
// URLs, which the namer and a modifier use.
func TestModelOfDifferingListings(t *testing.T) {
	forEachSeed(t, func(t *testing.T, seed uint64) {
		m, files := &model{site: newSite(t), Rand: rand.New(rand.NewPCG(seed, 2))}, sample.Files("", 3)
		server, url := webFolder(t, files...)
		m.d.Namer = must(namers.Template("{{.Columns.name}}", nil))
		m.d.Modifiers = []downloader.Modifier{must(modifiers.Identifier("{{.Columns.id}}", nil))}
		var rows [2][3]struct{ name, id int }
		for range 15 {
			row := &rows[m.IntN(2)][m.IntN(3)]
			if changed := m.IntN(3); changed < 2 {
				*[]*int{&row.name, &row.id}[changed] ^= 1
			} else {
				file := pick(m, files...)
				file.Body, file.Modified = sample.Entry{UUID: "edited", Revision: m.IntN(1000)}.Record(0), file.Modified.Add(-day*9)
				server.Put(file)
			}

			var tasks []downloader.Task
			want := map[string]bool{}
			for source, rows := range rows {
				table := "name,id,url\n"
				for i, row := range rows {
					table += fmt.Sprintf("%d_%d,%d_%d,%s\n", i, row.name, i, row.id, url+files[i].Path)
					want[fmt.Sprintf("%d_%d %d_%d", i, row.name, i, row.id)] = true
				}
				m.d.Name = fmt.Sprint("list ", source)
				tasks = append(tasks, downloader.Task{Downloader: m.d, Source: must(collectors.ReadURLList(strings.NewReader(table)))})
			}
			downloader.RunAll(t.Context(), tasks...)
			var got []string
			for name, identifier := range m.identifiers() {
				got = append(got, name[:3]+" "+identifier)
			}
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
				t.Fatalf("the folder has %v, want %v", m.identifiers(), slices.Sorted(maps.Keys(want)))
			}
		}
	})
}
