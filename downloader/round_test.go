package downloader_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
)

// rationed answers so many requests in each run, and lets the rest hang until
// the time is up. So a test does not depend on the machine's speed.
type rationed struct {
	http.Handler
	left  atomic.Int64
	hangs func(*http.Request) bool
}

func (s *rationed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.hangs != nil && s.hangs(r) || s.left.Add(-1) < 0 {
		io.Copy(io.Discard, r.Body) // or else the server does not notice that the client has gone
		<-r.Context().Done()
		return
	}
	s.Handler.ServeHTTP(w, r)
}

// shortRuns runs until the folder has the wanted files, and returns the last report.
func shortRuns(t *testing.T, server *rationed, source collectors.Collector, ration, wanted, mostRuns int) (report *downloader.Report) {
	t.Helper()
	d := downloader.XmlDownloader{Dir: t.TempDir(), Prune: true, MaxTime: 700 * time.Millisecond, Network: collectors.Network{Workers: 1}}
	for run := 1; run <= mostRuns; run++ {
		server.left.Store(int64(ration))
		report, _ = d.Run(t.Context(), source)
		if report.Files == wanted {
			return report
		}
		if !errors.Is(report.Err, downloader.ErrPartial) || !strings.Contains(report.Reason, "--max-time") || report.Failed > 0 {
			t.Fatalf("run %d: %+v", run, report)
		}
	}
	t.Fatalf("%d runs got %d of %d files", mostRuns, report.Files, wanted)
	return nil
}

func TestShortRunsGetThroughRecordsThatMustAllBeAskedFor(t *testing.T) {
	t.Parallel()
	folder, _ := webFolder(t, sample.Files("", 30)...)
	server := &rationed{Handler: folder}
	if report := shortRuns(t, server, collectors.WAF{URL: serve(t, server) + "/waf/"}, 11, 30, 8); report.Err != nil {
		t.Errorf("the last run was not complete: %+v", report)
	}
}

func TestShortRunsGetPastRecordsThatHang(t *testing.T) {
	t.Parallel()
	thredds := sample.NewThredds(sample.ThreddsOptions{})
	thredds.Put(sample.Scan("a", 12)...)
	server := &rationed{Handler: thredds, hangs: func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "0000.nc") }}
	shortRuns(t, server, collectors.Thredds{URL: serve(t, server) + "/thredds/"}, 100, 11, 8)
}

func TestARunOutOfTimePrunesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, scanned("gone", "stays"), []sample.Dataset{{Path: "hangs"}})
	s.run(counts{Added: 3})
	s.Delete("gone")
	s.setIntercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "hangs") {
			<-r.Context().Done()
		}
		return false
	})
	s.d.ForcePrune, s.d.MaxTime = true, 500*time.Millisecond
	if report, err := s.d.Run(t.Context(), s.source); !errors.Is(err, downloader.ErrPartial) || errors.Is(err, context.DeadlineExceeded) || report.Files != 3 {
		t.Errorf("report %+v", report)
	}
}

func TestShortRunsGetThroughAListingThatIsTooLongForOne(t *testing.T) {
	t.Parallel()
	thredds, pycsw := sample.NewThredds(sample.ThreddsOptions{}), sample.NewPycsw(sample.PycswOptions{})
	for i := range 30 {
		thredds.Put(sample.Scan(fmt.Sprintf("%d/%d", i/10, i), 1)...)
	}
	pycsw.Put(sample.Entries(200)...)
	tree, pages := &rationed{Handler: sample.Delay(25*time.Millisecond, thredds)}, &rationed{Handler: pycsw}
	shortRuns(t, tree, collectors.Thredds{URL: serve(t, tree) + "/thredds/"}, 1000, 30, 20)
	shortRuns(t, pages, collectors.CSW{URL: serve(t, pages), PageSize: 10}, 10, 200, 12)
}

func TestRecordsBehindManyThatHangArriveOnALaterNight(t *testing.T) {
	t.Parallel()
	const hanging, sound = 30, 3
	thredds := sample.NewThredds(sample.ThreddsOptions{})
	thredds.Put(slices.Concat(sample.Scan("a", hanging), sample.Scan("b", sound))...)
	server := &rationed{Handler: thredds, hangs: func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/iso/a/") }}
	server.left.Store(1000)
	source := collectors.Thredds{URL: serve(t, server) + "/thredds/"}
	d := downloader.XmlDownloader{Dir: t.TempDir(), Network: collectors.Network{Workers: 2, Timeout: 150 * time.Millisecond, Retries: -1}}
	for night := 1; ; night++ {
		switch report, _ := d.Run(t.Context(), source); {
		case report.Files == sound && night == 1:
			t.Fatal("the host was not given up, so the test shows nothing")
		case report.Files == sound:
			return
		case night == 6:
			t.Fatalf("report %+v", report)
		}
	}
}
