package downloader_test

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
)

func TestAnUnchangedServerCostsOneRecordPerCatalog(t *testing.T) {
	s := newSite(t)
	for i := range 10 {
		s.Put(sample.Scan(fmt.Sprint("dir", i), 50)...)
	}
	s.run(counts{Added: 500})
	before, checked := s.snap(), map[string]bool{}
	for range 3 {
		s.run(counts{Unchanged: 500})
		s.requireFetched(10)
		if s.meter.Total() > 25 {
			t.Errorf("%d requests, want 25 at most", s.meter.Total())
		}
		for _, target := range s.meter.Targets() {
			checked[target] = checked[target] || strings.Contains(target, "/iso/")
		}
	}
	s.requireUntouched(before)
	if maps.DeleteFunc(checked, func(_ string, isRecord bool) bool { return !isRecord }); len(checked) != 30 {
		t.Errorf("three runs checked %d different records, want 30", len(checked))
	}
}

func TestChangesAreFound(t *testing.T) {
	s := newSite(t, scanned("a/1", "a/2", "a/3", "b/1", "b/2", "b/3"), []sample.Dataset{{Path: "b/aggregation"}})
	s.run(counts{Added: 7})

	s.edit("a/1", true)
	s.edit("b/aggregation", false)
	s.run(counts{Updated: 2, Unchanged: 5})
	s.requireFetched(4)

	for _, path := range []string{"b/1", "b/2", "b/3"} { // as an NcML overlay would
		s.edit(path, false)
	}
	s.run(counts{Updated: 3, Unchanged: 4})

	s.d.MaxAge = time.Nanosecond
	s.run(counts{Unchanged: 7})
	s.requireFetched(7)
	s.d.MaxAge, s.d.Full = 0, true
	s.run(counts{Unchanged: 7})
	s.requireFetched(7)
}

func TestTheSpotCheckIsNotSpentOnADroppedRecord(t *testing.T) {
	s := newSite(t, scanned("1", "2", "3", "kept"))
	s.d.Modifiers = []downloader.Modifier{must(modifiers.Drop("/*/gmd:fileIdentifier/*[. != 'kept']"))}
	s.holdBack("kept", 3, true)
	s.run(counts{Added: 1, Dropped: 3})
	s.edit("kept", false)
	s.run(counts{Updated: 1, Dropped: 3})
}

func TestOnlyNcISOMayMoveItsDateStamp(t *testing.T) {
	now := time.Now()
	s := newSite(t)
	s.Thredds = sample.NewThredds(sample.ThreddsOptions{Version: 4, Now: func() time.Time { return now }})
	s.Put(sample.Dataset{Path: "aggregation"})
	s.d.Namer = must(namers.Template("{{.Date}}", nil))
	s.run(counts{Added: 1})
	before := s.snap()
	now = now.AddDate(0, 0, 1)
	s.run(counts{Unchanged: 1})
	s.requireUntouched(before)

	s.d.Namer = nil
	entry := sample.Entry{UUID: "plain", Changed: now}
	s.answer("/iso/", 200, string(entry.Record(0)))
	s.run(counts{Updated: 1})
	entry.Stamp = now.AddDate(0, 0, 1)
	s.answer("/iso/", 200, string(entry.Record(0)))
	s.run(counts{Updated: 1})
}

func TestValidatorsSaveTheBody(t *testing.T) {
	server, files := sample.NewFolder(sample.FolderOptions{}), sample.Files("", 3)
	server.Put(files...)
	var conditional atomic.Int64
	source := collectors.WAF{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-None-Match") != "" {
			conditional.Add(1)
		}
		server.ServeHTTP(w, r)
	})) + "/waf/"}
	d := downloader.XmlDownloader{Dir: t.TempDir()}
	must(d.Run(t.Context(), source))

	files[0].Body, files[0].Modified = sample.Entry{UUID: "new"}.Record(0), time.Now().Add(-time.Hour)
	server.Put(files[0])
	os.Remove(filepath.Join(d.Dir, files[1].Path))
	if got := countsOf(must(d.Run(t.Context(), source))); got != (counts{Updated: 2, Unchanged: 1}) || conditional.Load() != 2 {
		t.Errorf("got %+v with %d conditional requests, want 2 for the files still there", got, conditional.Load())
	}
}

func TestAChangedChainTakesEffect(t *testing.T) {
	s := newSite(t, scanned("a/1", "a/2", "a/3"))
	s.run(counts{Added: 3})
	before := s.snap()

	s.d.Namer = must(namers.Template("sub/{{.Name}}", nil))
	s.run(counts{Renamed: 3})
	s.requireNames("sub/1.xml", "sub/2.xml", "sub/3.xml")
	if s.snap()["sub/1.xml"] != before["a_1.xml"] {
		t.Error("a renamed record did not keep its bytes and time")
	}

	s.d.Namer, s.d.Modifiers = nil, []downloader.Modifier{must(modifiers.Set("//gmd:abstract", "One", nil))}
	s.run(counts{Updated: 3})
	s.requireNames("a_1.xml", "a_2.xml", "a_3.xml")
	if _, err := os.Stat(s.path("sub")); err == nil {
		t.Error("the emptied subfolder is still there")
	}
	s.run(counts{Unchanged: 3})
	s.requireFetched(1)
	s.d.Modifiers[0] = must(modifiers.Set("//gmd:abstract", "Two", nil))
	s.run(counts{Updated: 3})
}

func TestAnUnnamedFunctionNeedsARevision(t *testing.T) {
	s := newSite(t, scanned("1", "2", "3"))
	s.d.Modifiers = []downloader.Modifier{func(*downloader.Record) error { return nil }}
	s.run(counts{Added: 3})
	for _, step := range []struct {
		revision string
		fetched  int
	}{{"", 3}, {"v1", 3}, {"v1", 1}, {"v2", 3}} {
		s.d.Revision = step.revision
		s.run(counts{Unchanged: 3})
		s.requireFetched(step.fetched)
	}
}

func TestDeletedAndDamagedFilesComeBack(t *testing.T) {
	s := newSite(t, scanned("1", "2", "3", "4"))
	s.run(counts{Added: 4})
	before := s.snap()
	s.remove("1.xml")
	s.write("2.xml", []byte("<cut"))
	s.write("3.xml", bytes.Repeat([]byte("x"), len(before["3.xml"].Bytes)))
	s.run(counts{Updated: 3, Unchanged: 1})
	for name, file := range s.snap() {
		if file.Content != before[name].Content {
			t.Errorf("%s was not restored", name)
		}
	}
}

func TestACopiedFolderIsAsGoodAsTheOriginal(t *testing.T) {
	s := newSite(t, scanned("1", "2", "3"))
	s.run(counts{Added: 3})
	elsewhere := filepath.Join(t.TempDir(), "copy")
	if err := os.CopyFS(elsewhere, os.DirFS(s.d.Dir)); err != nil {
		t.Fatal(err)
	}
	s.d.Dir = elsewhere
	before := s.snap()
	s.run(counts{Unchanged: 3})
	s.requireFetched(1)
	s.requireUntouched(before)
}

func TestLostStateCostsAFullFetchAndNothingElse(t *testing.T) {
	const log = ".harvest/records.log"
	for name, damage := range map[string]func(*site, []byte){
		"missing": func(s *site, _ []byte) { s.remove(".harvest") },
		"garbage": func(s *site, _ []byte) {
			for _, name := range []string{log, ".harvest/runs.json", ".harvest/version"} {
				s.write(name, []byte("\x00\xff nonsense\n"))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, scanned("a/Best", "b/Best", "c/other", "c/gone"))
			s.d.Namer, s.d.Prune, s.d.Modifiers = namers.Basename, true, []downloader.Modifier{modifiers.Stamp}
			s.run(counts{Added: 4})
			before := s.snap()
			damage(s, must(os.ReadFile(s.path(log))))
			s.Delete("c/gone")
			s.run(counts{Unchanged: 3})
			s.requireFetched(3)
			s.requireUntouched(before)
		})
	}
}

func TestStateFromANewerVersionIsRefused(t *testing.T) {
	s := newSite(t, scanned("1"))
	s.run(counts{Added: 1})
	s.write(".harvest/version", []byte("99\n"))
	requireText(t, s.run(counts{}).Reason, "newer harvest", "upgrade")
	if s.meter.Total() > 0 {
		t.Error("the server was asked")
	}
}

func TestABusyFolderIsRefusedAtOnce(t *testing.T) {
	s := newSite(t, scanned("1"))
	var second error
	s.d.OnEvent = func(downloader.Event) { _, second = downloader.XmlDownloader{Dir: s.d.Dir}.Run(t.Context(), s.source) }
	s.run(counts{Added: 1})
	requireText(t, fmt.Sprint(second), "another harvest is using this folder")
}

func TestStampAdvancesOnlyWithARealChange(t *testing.T) {
	s := newSite(t, []sample.Dataset{{Path: "x"}})
	s.d.Modifiers = []downloader.Modifier{modifiers.Stamp}
	s.run(counts{Added: 1})
	first := s.snap()
	if stamp := must(time.Parse(time.RFC3339, first["x.xml"].DateStamp)); time.Since(stamp).Abs() > time.Hour {
		t.Errorf("the stamp %v is not now", stamp)
	}
	s.run(counts{Unchanged: 1})
	s.requireUntouched(first)

	s.remove("x.xml")
	s.run(counts{Updated: 1})
	if got := s.snap()["x.xml"].DateStamp; got != first["x.xml"].DateStamp {
		t.Errorf("a restored file got the new stamp %s", got)
	}
	s.edit("x", false)
	s.run(counts{Updated: 1})
	if got := s.snap()["x.xml"].DateStamp; got <= first["x.xml"].DateStamp {
		t.Errorf("the stamp %s did not advance", got)
	}
}

func TestADryRunPredictsTheRunAndWritesNothing(t *testing.T) {
	s := newSite(t, scanned("a/keep", "a/edit", "a/gone"))
	s.d.Dir, s.d.Prune, s.d.Index, s.d.DryRun = filepath.Join(s.d.Dir, "new"), true, true, true
	s.d.Modifiers = []downloader.Modifier{modifiers.Unique}
	s.run(counts{Added: 3})
	if _, err := os.Stat(s.d.Dir); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("the folder was created: %v", err)
	}
	s.d.DryRun = false
	s.run(counts{Added: 3})

	s.edit("a/edit", true)
	s.Delete("a/gone")
	s.Put(scanned("a/new")...)
	before, state := s.snap(), must(os.ReadFile(s.path(".harvest/records.log")))
	plan := counts{Added: 1, Updated: 1, Unchanged: 1, Removed: 1}
	s.d.DryRun = true
	s.run(plan)
	s.requireUntouched(before)
	if !bytes.Equal(state, must(os.ReadFile(s.path(".harvest/records.log")))) {
		t.Error("the state changed")
	}
	s.d.DryRun = false
	s.run(plan)
}

func TestStatusAndTheLogTellWhatHappened(t *testing.T) {
	s := newSite(t, scanned("1", "2"))
	s.d.Name = "ocean"
	first := s.run(counts{Added: 2})
	s.answer("catalog", 503, "")
	s.run(counts{Failed: 1})

	status := must(downloader.Status(s.d.Dir))[0]
	if status.Source != "ocean" || status.Files != 2 || status.Outcome != downloader.Nothing || !status.LastComplete.Equal(first.Started) {
		t.Errorf("status %+v", status)
	}
	requireText(t, status.Failures[0].First[0].Cause, "503")
	log := string(must(os.ReadFile(s.path(".harvest/changes.jsonl"))))
	requireText(t, log, `"change":"added","file":"1.xml","url":"http`, `"identifier":"2"`, `"change":"failed"`)

	full := []byte(strings.Repeat("{}\n", 8<<20/3))
	s.write(".harvest/changes.jsonl", full)
	s.run(counts{Failed: 1})
	if log := must(os.ReadFile(s.path(".harvest/changes.jsonl"))); bytes.Count(log, []byte("\n")) != 1 {
		t.Errorf("a full log was not set aside: it has %d bytes", len(log))
	}
}

func TestTheIndexListsEveryRecordAndChangesOnlyWithThem(t *testing.T) {
	s := newSite(t, scanned("a b&é", "plain"))
	s.write("_theirs.xml", sample.Entry{UUID: "theirs"}.Record(0))
	s.write("sitemap.xml", []byte("<urlset/>"))
	s.d.Index, s.d.Prune = true, true
	s.run(counts{Added: 2})
	s.remove("sitemap.xml")
	hrefs := func() (found []string) {
		row := regexp.MustCompile(`(?m)^<br>(\d\d/\d\d/\d{4} \d\d:\d\d:\d\d [AP]M) \d+ <A HREF="(.*)">(.*)</a> (.*)$`)
		for _, match := range row.FindAllStringSubmatch(string(must(os.ReadFile(s.path("index.html")))), -1) {
			if changed := s.snap()[html.UnescapeString(match[3])].ModTime; match[4] != changed.UTC().Format(time.DateTime) {
				t.Errorf("%s is dated %s, but changed at %v", match[2], match[4], changed)
			}
			found = append(found, match[2])
		}
		return found
	}
	if got, want := hrefs(), []string{"%5Ftheirs.xml", "a%20b%26%C3%A9.xml", "plain.xml"}; !slices.Equal(got, want) {
		t.Fatalf("links %v, want %v", got, want)
	}
	written := must(os.Stat(s.path("index.html")))
	s.run(counts{Unchanged: 2})
	if !os.SameFile(written, must(os.Stat(s.path("index.html")))) {
		t.Error("an unchanged index was written again")
	}

	mirror := must(downloader.XmlDownloader{Dir: t.TempDir()}.Run(t.Context(), collectors.WAF{URL: serve(t, http.FileServer(http.Dir(s.d.Dir)))}))
	if mirror.Added != 3 {
		t.Errorf("%d records were read back, want 3", mirror.Added)
	}

	s.d.Index = false
	s.Delete("plain")
	s.run(counts{Unchanged: 1, Removed: 1})
	if got := hrefs(); len(got) != 2 {
		t.Errorf("the index went stale: %v", got)
	}

	s.write("index.html", []byte("<html>Our data</html>"))
	s.d.Index = true
	requireText(t, s.run(counts{Unchanged: 1}).Problems[0], "not written by harvest")
	requireText(t, string(must(os.ReadFile(s.path("index.html")))), "Our data")
}
