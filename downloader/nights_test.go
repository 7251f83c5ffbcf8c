package downloader_test

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
)

const day = 24 * time.Hour

func (s *site) elapse(by time.Duration) {
	s.Helper()
	if err := sample.Elapse(s.d.Dir, by); err != nil {
		s.Fatal(err)
	}
}

const emptyCatalog = `<catalog xmlns="http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0"/>`

func TestAnUnmountedDiskIsHeldAndSaid(t *testing.T) {
	s := newSite(t)
	for i := range 10 {
		s.Put(sample.Scan(fmt.Sprint([]string{"disk", "local"}[min(i/4, 1)], i), 10)...)
	}
	s.d.Prune = true
	s.run(counts{Added: 100})
	before := s.snap()
	s.answer("catalog/disk", 200, emptyCatalog)
	report := s.run(counts{Unchanged: 60, Held: 40})
	if until := time.Until(report.HeldUntil[0].Until); report.Err != nil || report.SuddenLoss != 40 || (until-3*day).Abs() > time.Minute {
		t.Errorf("report %+v", report)
	}
	s.elapse(2 * day)
	s.run(counts{Unchanged: 60, Held: 40})
	s.requireUntouched(before)
	if status := must(downloader.Status(s.d.Dir)); status[0].Held != 40 || status[0].SuddenLoss != 0 {
		t.Errorf("status %+v", status[0])
	}
	s.elapse(day)
	s.run(counts{Unchanged: 60, Removed: 40})
}

func TestAServerThatMovesKeepsItsFiles(t *testing.T) {
	for name, move := range map[string]func(s *site, to string){
		"redirect": func(s *site, to string) {
			s.setIntercept(func(w http.ResponseWriter, r *http.Request) bool {
				http.Redirect(w, r, to+r.RequestURI, http.StatusMovedPermanently)
				return true
			})
		},
		"new URL":  func(s *site, to string) { s.source.URL = to + "/thredds/catalog.xml" },
		"replaces": func(s *site, to string) { s.source.URL, s.d.Name, s.d.Replaces = to+"/thredds/", "", []string{"ocean"} },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, sample.Scan("a", 20))
			s.d.Name = "ocean"
			s.run(counts{Added: 20})
			names := s.snap().names()
			move(s, serve(t, s.Thredds))
			s.run(counts{Updated: 20})
			s.requireNames(names...)
			s.run(counts{Unchanged: 20})
		})
	}
}

func TestASourceAtANewURLIsToldOfItsOldName(t *testing.T) {
	s := newSite(t, sample.Scan("a", 3))
	old := s.run(counts{Added: 3}).Source
	names := s.snap().names()
	s.source.URL = serve(t, s.Thredds) + "/thredds/"
	requireText(t, strings.Join(s.run(counts{Added: 3}).Notices, ""), old, "--replaces")
	s.d.Replaces = []string{old}
	s.run(counts{Updated: 3, Removed: 3})
	s.requireNames(names...)
}

func TestANewIDKeepsTheFileAndIsReported(t *testing.T) {
	s := newSite(t, []sample.Dataset{{Path: "data", ID: "old"}})
	s.run(counts{Added: 1})
	s.Put(sample.Dataset{Path: "data", ID: "new"})
	var event downloader.Event
	s.d.OnEvent = func(e downloader.Event) { event = e }
	report := s.run(counts{Updated: 1})
	s.requireNames("data.xml")
	want := downloader.IdentifierChange{File: "data.xml", Previous: "old", Now: "new"}
	if event.PreviousIdentifier != "old" || event.Identifier != "new" || !slices.Equal(report.NewIdentifiers, []downloader.IdentifierChange{want}) {
		t.Errorf("event %+v, and in the report %+v", event, report.NewIdentifiers)
	}
}

func webFolder(t *testing.T, files ...sample.File) (server *sample.Folder, url string) {
	server = sample.NewFolder(sample.FolderOptions{})
	server.Put(files...)
	return server, serve(t, server) + "/waf/"
}

func TestListsThatNameOneURLDifferentlyKeepBothFiles(t *testing.T) {
	files := sample.Files("", 1)
	_, url := webFolder(t, files...)
	s := newSite(t)
	s.d.Namer = must(namers.Template("{{.Columns.station}}", nil))
	var tasks []downloader.Task
	for _, s.d.Name = range []string{"alpha", "beta"} {
		list := must(collectors.ReadURLList(strings.NewReader("station,url\n" + s.d.Name + "," + url + files[0].Path)))
		tasks = append(tasks, downloader.Task{Downloader: s.d, Source: list})
	}
	for range 3 {
		downloader.RunAll(t.Context(), tasks...)
		s.requireNames("alpha.xml", "beta.xml")
	}
}

func TestUnderUniqueTheLiveCopyWins(t *testing.T) {
	server, url := webFolder(t, sample.File{Path: "old.xml", Body: sample.Entry{UUID: "id", Title: "Old"}.Record(0)})
	d := downloader.XmlDownloader{Dir: t.TempDir(), Modifiers: []downloader.Modifier{modifiers.Unique}}
	must(d.Run(t.Context(), collectors.WAF{URL: url}))
	server.Delete("old.xml")
	server.Put(sample.File{Path: "new.xml", Body: sample.Entry{UUID: "id", Title: "Edited"}.Record(0)})
	must(d.Run(t.Context(), collectors.WAF{URL: url}))
	if files := snap(t, d.Dir); len(files) != 1 || !strings.Contains(files["old.xml"].Bytes, "Edited") {
		t.Errorf("files %v", files.names())
	}
}

func TestUniqueSpansTheSourcesOfARun(t *testing.T) {
	datasets := scanned("a", "b")
	datasets[0].Identifier, datasets[1].Identifier = "id", "id"
	s := newSite(t, datasets)
	s.d.Modifiers = []downloader.Modifier{modifiers.Unique}
	for _, order := range [][2]string{{"a", "b"}, {"b", "a"}} {
		s.d.Dir = t.TempDir()
		first, second := s.overlapping("first", order[0]), s.overlapping("second", order[1])
		// The later source's record arrives first.
		release := make(chan struct{})
		second.Downloader.OnEvent = func(e downloader.Event) {
			if e.Kind == downloader.Added {
				close(release)
			}
		}
		s.setIntercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if r.URL.Query().Get("for") == "first" {
				<-release
			}
			return false
		})
		for _, want := range []counts{{Added: 1}, {Unchanged: 1}} {
			reports := downloader.RunAll(t.Context(), first, second)
			if countsOf(reports[0]) != want || countsOf(reports[1]) != (counts{Dropped: 1}) {
				t.Errorf("got %+v and %+v", countsOf(reports[0]), countsOf(reports[1]))
			}
			s.requireNames(order[0] + ".xml")
		}
	}
}

func TestAFileThatStillAnswersHasNotLeft(t *testing.T) {
	files := sample.Files("", 4)
	server, _ := webFolder(t, files...)
	shortened, _ := webFolder(t, files[:2]...)
	var listing http.Handler = server
	source := collectors.WAF{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/") {
			listing.ServeHTTP(w, r)
		} else {
			server.ServeHTTP(w, r)
		}
	})) + "/waf/"}
	d := downloader.XmlDownloader{Dir: t.TempDir(), Prune: true}
	must(d.Run(t.Context(), source))
	listing = shortened
	server.Delete(files[3].Path)

	report, _ := d.Run(t.Context(), source)
	if report.Outcome != downloader.Partial || report.Missed != 1 || report.Removed != 1 {
		t.Fatalf("report %+v", report)
	}
	requireText(t, report.Problems[0], "listing missed", files[2].Path, "--force-prune")
	d.ForcePrune = true
	if report := must(d.Run(t.Context(), source)); report.Removed != 1 {
		t.Errorf("report %+v", report)
	}
}

func TestADamagedLineCostsOnlyItsRecord(t *testing.T) {
	const log = ".harvest/records.log"
	s := newSite(t, scanned("1", "2", "3", "4", "gone"))
	s.d.Prune = true
	s.run(counts{Added: 5})
	s.write(log, bytes.Replace(must(os.ReadFile(s.path(log))), []byte(`"file":"2`), []byte(`"file":"x`), 1))
	s.Delete("gone")
	requireText(t, s.run(counts{Unchanged: 4, Removed: 1}).Notices[0], "1 line")
	s.requireFetched(2) // with the spot check
	if notices := s.run(counts{Unchanged: 4}).Notices; len(notices) > 0 {
		t.Errorf("the damage was not mended: %v", notices)
	}
}

func TestEachNightRechecksItsShare(t *testing.T) {
	s := newSite(t, sample.Scan("a", 140))
	s.run(counts{Added: 140})
	checked := map[string]bool{}
	for night := range 7 {
		s.elapse(day)
		if s.run(counts{Unchanged: 140}); s.meter.Count("/iso/") > 22 {
			t.Errorf("night %d fetched %d records", night, s.meter.Count("/iso/"))
		}
		for _, target := range s.meter.Targets() {
			if strings.Contains(target, "/iso/") {
				checked[target] = true
			}
		}
	}
	if len(checked) != 140 {
		t.Errorf("a week checked %d records", len(checked))
	}
}

// carried is a collector whose listing carries its records.
type carried struct {
	name string
	refs []collectors.Ref
}

func (c carried) Describe() (collectors.Source, error) { return collectors.Source{Name: c.name}, nil }

func (c carried) Collect(context.Context, *collectors.Session) iter.Seq2[collectors.Ref, error] {
	return func(yield func(collectors.Ref, error) bool) {
		for _, ref := range c.refs {
			if !yield(ref, nil) {
				return
			}
		}
	}
}

func carrying(key, uuid string) collectors.Ref {
	return collectors.Ref{Key: key, Content: sample.Entry{UUID: uuid}.Record(0)}
}

func TestARefWithoutKeyOrURLIsAnError(t *testing.T) {
	source := carried{"keyless", []collectors.Ref{carrying("", "a"), carrying("", "b"), carrying("", "c")}}
	report, err := downloader.XmlDownloader{Dir: t.TempDir()}.Run(t.Context(), source)
	if requireText(t, fmt.Sprint(err), "neither Key nor URL"); report.Failed != 3 {
		t.Errorf("report %+v", report)
	}
}

func TestOneKeyInTwoSourcesIsTwoRecords(t *testing.T) {
	d := downloader.XmlDownloader{Dir: t.TempDir()}
	for _, name := range []string{"a", "b", "a", "b"} {
		must(d.Run(t.Context(), carried{name, []collectors.Ref{carrying("1", name)}}))
	}
	if files := snap(t, d.Dir); len(files) != 2 {
		t.Errorf("files %v", files.names())
	}
}

func TestANamerThatMeetsADuplicateFailsThatRecord(t *testing.T) {
	s := newSite(t, scanned("1", "2"))
	s.d.Namer = func(r *downloader.Record) (string, error) { r.KeepOnePer("same"); return r.ID, nil }
	requireText(t, s.run(counts{Added: 1, Failed: 1}).Failures[0].First[0].Cause, "only a modifier")
}

func TestTheReportSaysWhyEverythingIsFetched(t *testing.T) {
	s := newSite(t, scanned("1"))
	s.d.Modifiers = []downloader.Modifier{modifiers.Stamp, func(r *downloader.Record) error { return modifiers.Fill(r) }}
	requireText(t, s.run(counts{Added: 1}).Notices[0], "every record is fetched", "modifier 2", "Revision")
}
