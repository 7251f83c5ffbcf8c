package downloader_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
)

func runWithCounts(t *testing.T, d downloader.XmlDownloader, source collectors.Collector, want counts) *downloader.Report {
	t.Helper()
	report, err := d.Run(t.Context(), source)
	if diff := cmp.Diff(want, countsOf(report)); diff != "" {
		t.Fatalf("report (-want +got):\n%s\nerror: %v", diff, err)
	}
	return report
}

// bodyCounter counts the files that are sent in full.
type bodyCounter struct {
	http.ResponseWriter
	sent *atomic.Int32
}

func (w bodyCounter) WriteHeader(status int) {
	if w.ResponseWriter.WriteHeader(status); status == http.StatusOK && w.Header().Get("ETag") != "" {
		w.sent.Add(1)
	}
}

func TestOtherDocumentsBesideTheRecordsAreSkipped(t *testing.T) {
	var sent atomic.Int32
	records, folder := sample.Files("", 3), sample.NewFolder(sample.FolderOptions{GzipTags: true})
	fgdc := []byte(`<?xml version="1.0"?><metadata><idinfo/></metadata>`)
	folder.Put(sample.File{Path: "fgdc.xml", Body: fgdc}, sample.File{Path: "features.xml", Body: []byte(`<gfc:FC_FeatureCatalogue xmlns:gfc="urn:gfc"/>`)})
	source := collectors.WAF{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		folder.ServeHTTP(bodyCounter{w, &sent}, r)
	})) + "/waf/"}
	d := downloader.XmlDownloader{Dir: t.TempDir(), Prune: true}

	requireText(t, runWithCounts(t, d, source, counts{}).Reason, "none of the records is ISO")
	folder.Put(records[:2]...)
	runWithCounts(t, d, source, counts{Added: 2})
	report := runWithCounts(t, d, source, counts{Unchanged: 2})
	if report.Outcome != downloader.Complete || len(report.Skips) != 2 || report.Skips[0].Verdict != collectors.NotISO || sent.Load() != 4 {
		t.Fatalf("%s with the skips %v, and %d downloads of 4 files", report.Outcome, report.Skips, sent.Load())
	}

	folder.Put(sample.File{Path: "fgdc.xml", Body: records[2].Body}, sample.File{Path: records[0].Path, Body: fgdc},
		sample.File{Path: "login.xml", Body: []byte("<html><title>Sign in</title></html>")}, sample.File{Path: "denied.xml", Body: []byte("<Error/>")})
	runWithCounts(t, d, source, counts{Added: 1, Unchanged: 1, Failed: 3})
	runWithCounts(t, d, source, counts{Unchanged: 2, Failed: 3})
}

func TestAFileThatIsLinkedElsewhereStays(t *testing.T) {
	var moved atomic.Bool
	folder := sample.NewFolder(sample.FolderOptions{})
	folder.Put(sample.Files("", 3)...)
	source := collectors.WAF{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if moved.Load() && strings.HasSuffix(r.URL.Path, "/") {
			w.Write([]byte(`<a href="record_00000.xml">a</a> <a href="/archive/record_00001.xml">b</a>`))
		} else {
			folder.ServeHTTP(w, r)
		}
	})) + "/waf/"}
	d := downloader.XmlDownloader{Dir: t.TempDir(), Prune: true}
	runWithCounts(t, d, source, counts{Added: 3})
	moved.Store(true)
	folder.Delete("record_00001.xml")
	folder.Delete("record_00002.xml")
	runWithCounts(t, d, source, counts{Unchanged: 1, Excluded: 1, Removed: 1})
}

func TestABucketShowsWhatHasChanged(t *testing.T) {
	files, folder := sample.Files("", 21), sample.NewFolder(sample.FolderOptions{})
	folder.Put(files[:20]...)
	meter := sample.NewMeter(folder.Bucket())
	source, d := collectors.WAF{URL: serve(t, meter) + "/waf/"}, downloader.XmlDownloader{Dir: t.TempDir()}
	runWithCounts(t, d, source, counts{Added: 20})
	folder.Put(sample.File{Path: files[3].Path, Body: files[20].Body})
	meter.Reset()
	if runWithCounts(t, d, source, counts{Updated: 1, Unchanged: 19}); meter.Total() != 3 {
		t.Errorf("asked for %q, want the listing, the change and a spot check", meter.Targets())
	}
}

func TestADatasetThatERDDAPReloadsIsUnchanged(t *testing.T) {
	for _, chain := range [][]downloader.Modifier{nil, {modifiers.Stamp}, {must(modifiers.Parse("set=//gmd:dateStamp/*=2020-01-01", modifiers.Options{}))}} {
		folder := sample.NewFolder(sample.FolderOptions{Style: sample.ERDDAP})
		source, d := collectors.WAF{URL: serve(t, folder) + "/waf/"}, downloader.XmlDownloader{Dir: t.TempDir(), Modifiers: chain}
		night := func(loaded, created string, want counts) {
			t.Helper()
			folder.Put(sample.ERDDAPFile("sst", loaded, created))
			runWithCounts(t, d, source, want)
		}
		night("2024-03-01", "", counts{Added: 1})
		night("2024-03-02", "", counts{Unchanged: 1})
		night("2024-03-03", "2019-05-05", counts{Updated: 1})
		night("2024-03-04", "2019-05-05", counts{Unchanged: 1})
		night("2024-03-04", "2019-06-06", counts{Updated: 1})
	}
}
