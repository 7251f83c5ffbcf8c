package downloader_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
)

func TestEachRecordIsFetchedOnceAndReportedFromTheDisk(t *testing.T) {
	s := newSite(t, scanned("a/one.nc", "b/two.nc"))
	read := 0
	s.d.OnEvent = func(e downloader.Event) {
		if data, err := os.ReadFile(e.Path); err != nil || e.Kind != downloader.Added || !bytes.Contains(data, []byte(e.Identifier)) {
			t.Errorf("event %+v: %v", e, err)
		}
		read++
	}
	s.run(counts{Added: 2})
	s.requireFetched(2)
	s.requireNames("a_one.nc.xml", "b_two.nc.xml")
	if read != 2 {
		t.Errorf("%d events, want 2", read)
	}
}

func TestCorpusArrivesIntactOrIsRefused(t *testing.T) {
	rows := corpus.Table(t, "iso/index.tsv")
	base := serve(t, http.FileServer(http.Dir(corpus.Path(t, "corpus/iso"))))
	var urls collectors.URLs
	for _, row := range rows {
		urls = append(urls, base+"/"+row["file"])
	}
	dir := t.TempDir()
	if _, err := (downloader.XmlDownloader{Dir: dir}).Run(t.Context(), urls); !errors.Is(err, downloader.ErrPartial) {
		t.Fatalf("got %v, want a partial run", err)
	}
	files := snap(t, dir)
	for _, row := range rows {
		name, original := row["file"], corpus.Read(t, "iso/"+row["file"])
		got, arrived := files[name]
		switch refused := strings.HasPrefix(name, "noniso-") || name == "invalid-not-well-formed.xml"; {
		case arrived == refused:
			t.Errorf("%s: arrived is %t", name, arrived)
		case refused, got.Bytes == string(original):
		case !utf8.ValidString(got.Bytes) || !strings.Contains(got.Bytes[:60], "UTF-8") || bytes.Contains(bytes.ToUpper(original[:60]), []byte("UTF-8")):
			t.Errorf("%s is neither the same bytes nor converted to UTF-8", name)
		case utf8.Valid(original) && strings.HasSuffix(got.Bytes, string(original[60:])): // only the declaration differs
		case corpus.Canonical(t, []byte(got.Bytes)) != corpus.Canonical(t, original):
			t.Errorf("%s changed in conversion", name)
		}
	}
}

func TestBadRepliesLeaveTheLastGoodFile(t *testing.T) {
	for name, reply := range map[string]struct {
		status     int
		body, says string
	}{
		"login page": {200, "<!DOCTYPE html><html><head><title>Sign in</title></head><body><br></body></html>", `an HTML page saying "Sign in"`},
		"exception":  {200, `<ExceptionReport><Exception><ExceptionText>No</ExceptionText></Exception></ExceptionReport>`, `exception report saying "No"`},
		"cut off":    {200, `<MD_Metadata xmlns="http://www.isotc211.org/2005/gmd"><contact`, "cut off"},
		"empty":      {200, "", "empty reply"},
		"other XML":  {200, "<netcdf/>", "<netcdf>"},
		"503":        {503, "", "HTTP 503"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, scanned("a/one.nc", "a/two.nc"))
			s.run(counts{Added: 2})
			before := s.snap()
			s.answer("iso/a/one.nc", reply.status, reply.body)
			s.d.Full, s.d.Prune = true, true
			report := s.run(counts{Unchanged: 1, Failed: 1})
			s.requireUntouched(before)
			requireText(t, report.Failures[0].First[0].URL, "/iso/a/one.nc")
			requireText(t, report.Failures[0].First[0].Cause, reply.says)

			// The listing shows no change, but the record is still owed.
			s.setIntercept(nil)
			s.d.Full = false
			s.run(counts{Unchanged: 2})
			s.requireFetched(2)
		})
	}
}

func TestACallersFunctionAffectsOneRecordOnly(t *testing.T) {
	s := newSite(t, scanned("ok", "error", "panic", "drop", "spoil", "nameless", "escape"))
	s.d.Modifiers = []downloader.Modifier{func(r *downloader.Record) error {
		switch r.ID {
		case "error":
			return errors.New("no good")
		case "panic":
			panic("oops")
		case "drop":
			return downloader.Drop("unwanted")
		case "spoil":
			return r.Edit(func(doc *etree.Document) (bool, error) { doc.Root().CreateElement("not a name"); return true, nil })
		}
		return nil
	}}
	s.d.Namer = func(r *downloader.Record) (string, error) {
		return map[string]string{"ok": "ok", "escape": "../../.hidden/_x"}[r.ID], nil
	}
	report := s.run(counts{Added: 2, Dropped: 1, Failed: 4})
	s.requireNames("hidden/x.xml", "ok.xml")
	requireText(t, fmt.Sprint(report.Failures), "modifier 1: no good", "panic: oops", "spoilt", "name is empty")
	if want := (downloader.StepCount{Step: "modifier 1", Reason: "unwanted", Records: 1}); report.Drops[0] != want {
		t.Errorf("drops %v, want %v", report.Drops, want)
	}
}

func TestASymlinkDoesNotLeadOutOfTheFolder(t *testing.T) {
	s, outside := newSite(t, scanned("one", "two")), t.TempDir()
	if err := os.Symlink(outside, s.path("one")); err != nil {
		t.Skip(err)
	}
	s.d.Namer = must(namers.Template("{{.ID}}/record", nil))
	s.run(counts{Added: 1, Failed: 1})
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Errorf("written outside: %v", entries)
	}
}

func TestFindingNothingIsExplained(t *testing.T) {
	for name, c := range map[string]struct {
		iso     sample.ISOService
		source  collectors.Thredds
		outcome downloader.Outcome
		says    string
	}{
		"no service":  {iso: sample.ISOUnlisted, outcome: downloader.Nothing, says: "isoAllow"},
		"service 404": {iso: sample.ISONotFound, outcome: downloader.Nothing, says: "isoAllow"},
		"select":      {source: collectors.Thredds{Selects: []string{"one"}}, outcome: downloader.Nothing, says: "--select one"},
		"skip":        {source: collectors.Thredds{Skips: []string{"a"}}, outcome: downloader.Nothing, says: "skipped"},
		"dates":       {source: collectors.Thredds{After: time.Now()}, outcome: downloader.Complete, says: "date"},
	} {
		t.Run(name, func(t *testing.T) {
			server := sample.NewThredds(sample.ThreddsOptions{ISO: c.iso})
			server.Put(scanned("a/one.nc", "a/two.nc")...)
			c.source.URL = serve(t, server) + "/thredds/"
			report, _ := downloader.XmlDownloader{Dir: t.TempDir()}.Run(t.Context(), c.source)
			if report.Outcome != c.outcome {
				t.Errorf("outcome %s, want %s", report.Outcome, c.outcome)
			}
			requireText(t, report.Reason, c.says)
		})
	}
}

func TestFailuresAreGroupedByCause(t *testing.T) {
	datasets := sample.Scan("a", 31)
	for i := range 30 {
		datasets[i].Unreadable = true
	}
	report := newSite(t, datasets).run(counts{Added: 1, Failed: 30})
	if groups := report.Failures; len(groups) != 1 || groups[0].Count != 30 || len(groups[0].First) != 20 {
		t.Errorf("got %+v, want one group of 30 that lists 20", groups)
	}
}

func TestNothingPrivateReachesTheFolder(t *testing.T) {
	s := newSite(t, scanned("public", "classified", "broken"))
	s.answer("iso/broken", 500, "no such user as Basic dXNlcjpodW50ZXIy with hunter2 or tok3n")
	s.source.URL = strings.Replace(s.source.URL, "://", "://user:hunter2@", 1)
	s.d.Network.Header = http.Header{"X-Token": {"tok3n"}}
	s.d.Modifiers = []downloader.Modifier{must(modifiers.Drop("/*/gmd:fileIdentifier/*[. = 'classified']"))}
	s.d.Index = true
	s.run(counts{Added: 1, Dropped: 1, Failed: 1})
	s.run(counts{Unchanged: 1, Dropped: 1, Failed: 1})
	s.d.Name, s.source.Selects = "finds nothing", []string{"classified/.*"}
	requireText(t, s.run(counts{}).Reason, "classified")
	filepath.WalkDir(s.d.Dir, func(path string, _ os.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		for _, secret := range []string{"hunter2", "dXNlcjpodW50ZXIy", "tok3n", "classified", s.d.Dir} {
			if bytes.Contains(data, []byte(secret)) {
				t.Errorf("%s holds %q", path, secret)
			}
		}
		return nil
	})
}

func TestASlowHostHoldsUpOnlyItself(t *testing.T) {
	record := sample.Files("", 1)[0].Body
	release := make(chan struct{})
	slow := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { <-release; w.Write(record) }))
	fast := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Write(record) }))
	var urls collectors.URLs
	for i, host := range []string{slow, fast} {
		for n := range 40 {
			urls = append(urls, fmt.Sprintf("%s/%d-%d.xml", host, i, n))
		}
	}
	added := 0
	d := downloader.XmlDownloader{Dir: t.TempDir(), OnEvent: func(downloader.Event) {
		if added++; added == 40 { // the slow host answers only once the fast one is done
			close(release)
		}
	}}
	if report, err := d.Run(t.Context(), urls); err != nil || report.Added != 80 {
		t.Fatalf("added %d: %v", report.Added, err)
	}
}

// endless lists large records for as long as it is asked.
type endless struct{ listed atomic.Int64 }

func (*endless) Describe() (collectors.Source, error) { return collectors.Source{Name: "endless"}, nil }

func (e *endless) Collect(context.Context, *collectors.Session) iter.Seq2[collectors.Ref, error] {
	record := sample.Entry{UUID: "large"}.Record(1 << 20)
	return func(yield func(collectors.Ref, error) bool) {
		for yield(collectors.Ref{Key: fmt.Sprint(e.listed.Add(1)), Content: record}, nil) {
		}
	}
}

func TestASlowModifierHoldsTheListingBack(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	source, done := new(endless), atomic.Int64{}
	d := downloader.XmlDownloader{Dir: t.TempDir(), Modifiers: []downloader.Modifier{func(*downloader.Record) error {
		n := done.Add(1)
		if ahead := source.listed.Load() - n; ahead > 64 {
			t.Errorf("the listing is %d MB ahead", ahead)
		}
		if n == 20 {
			cancel()
		}
		return downloader.Drop("only counted")
	}}}
	if report, err := d.Run(ctx, source); !errors.Is(err, context.Canceled) || report.Outcome != downloader.Interrupted {
		t.Fatalf("outcome %s: %v", report.Outcome, err)
	}
}

func TestRunsConvergeOnAFaultyServer(t *testing.T) {
	const records = 300
	server := sample.NewThredds(sample.ThreddsOptions{})
	for i := range records / 50 {
		server.Put(sample.Scan(fmt.Sprint("dir", i), 50)...)
	}
	flaky := sample.NewFlaky(sample.FlakyOptions{Seed: 1, Rate: 0.2}, server)
	source := collectors.Thredds{URL: serve(t, flaky) + "/thredds/catalog/catalog.xml"}
	d := downloader.XmlDownloader{
		Dir: t.TempDir(), Prune: true,
		Network: collectors.Network{Workers: 16, Timeout: 300 * time.Millisecond, RetryWait: time.Millisecond},
	}
	had := 0
	for run := 1; had < records; run++ {
		d.Run(t.Context(), source)
		has := len(snap(t, d.Dir))
		if has < had || run > 20 {
			t.Fatalf("run %d left %d files, after %d", run, has, had)
		}
		had = has
	}
	if flaky.Injected() < records/10 {
		t.Errorf("only %d faults were met", flaky.Injected())
	}
}

func TestCatalogRecordsComeInBatchesAndOnlyWhenChanged(t *testing.T) {
	server := sample.NewGeoNetwork(sample.GeoNetworkOptions{})
	entries := sample.Entries(230)
	server.Put(entries...)
	meter := sample.NewMeter(server)
	source, d := collectors.GeoNetwork{URL: serve(t, meter) + "/geonetwork"}, downloader.XmlDownloader{Dir: t.TempDir(), Prune: true}
	run := func(want counts, maxRequests int) {
		t.Helper()
		meter.Reset()
		if report, err := d.Run(t.Context(), source); err != nil || countsOf(report) != want || meter.Total() > maxRequests {
			t.Fatalf("got %+v in %d requests, want %+v in %d at most: %v", countsOf(report), meter.Total(), want, maxRequests, err)
		}
	}
	run(counts{Added: 230}, 15)
	run(counts{Unchanged: 230}, 5)
	entries[0].Revision, entries[0].Changed = 1, time.Now()
	server.Put(entries[0])
	server.Delete(entries[1].UUID)
	run(counts{Updated: 1, Unchanged: 228, Removed: 1}, 8) // two of them ask whether the record is really gone
}

func TestListedURLsOfEveryKindDownload(t *testing.T) {
	site := serve(t, sample.Demo())
	for _, source := range []collectors.Collector{
		collectors.Thredds{URL: site + "/thredds/"}, collectors.GeoNetwork{URL: site + "/geonetwork"},
		collectors.CSW{URL: site + "/csw"}, collectors.WAF{URL: site + "/waf/"},
	} {
		var urls collectors.URLs
		list := func(ref collectors.Ref) error { urls = append(urls, ref.URL); return nil }
		listed := downloader.RunAll(t.Context(), downloader.Task{Source: source, List: list})[0]
		report, err := downloader.XmlDownloader{Dir: t.TempDir()}.Run(t.Context(), urls)
		if err != nil || listed.Err != nil || report.Added != listed.Listed {
			t.Errorf("%s: added %d of %d: %v, %v", listed.Source, report.Added, listed.Listed, listed.Err, err)
		}
	}
}
