package downloader_test

import (
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample"
)

func TestMain(m *testing.M) {
	// The pattern engine's clock stops by itself, a second after its last use.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

// site is a THREDDS server and a downloader set up to mirror it.
type site struct {
	*testing.T
	*sample.Thredds
	meter  *sample.Meter
	url    string
	d      downloader.XmlDownloader
	source collectors.Thredds

	mu        sync.Mutex
	intercept func(http.ResponseWriter, *http.Request) (handled bool)
}

func newSite(t *testing.T, datasets ...[]sample.Dataset) *site {
	s := &site{T: t, Thredds: sample.NewThredds(sample.ThreddsOptions{Version: 4})}
	s.Put(slices.Concat(datasets...)...)
	s.meter = sample.NewMeter(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		intercept := s.intercept
		s.mu.Unlock()
		if intercept == nil || !intercept(w, r) {
			s.Thredds.ServeHTTP(w, r)
		}
	}))
	s.url = serve(t, s.meter)
	s.d = downloader.XmlDownloader{Dir: t.TempDir(), Network: collectors.Network{Retries: -1}}
	s.source = collectors.Thredds{URL: s.url + "/thredds/catalog.xml"}
	return s
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func (s *site) setIntercept(intercept func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// answer makes the server give one status and body for each path that has part in it.
func (s *site) answer(part string, status int, body string) {
	s.setIntercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, part) {
			return false
		}
		w.WriteHeader(status)
		w.Write([]byte(body))
		return true
	})
}

// counts are the figures of a report that tests compare.
type counts struct {
	Added, Updated, Renamed, Unchanged, Dropped, Removed, Failed, Withdrawn, Excluded, KeptForOthers, Held int
}

func countsOf(r *downloader.Report) counts {
	return counts{r.Added, r.Updated, r.Renamed, r.Unchanged, r.Dropped, r.Removed, r.Failed, r.Withdrawn, r.Excluded, r.KeptForOthers, r.Held}
}

// run harvests, and requires those counts.
func (s *site) run(want counts) *downloader.Report {
	s.Helper()
	s.meter.Reset()
	report, err := s.d.Run(s.Context(), s.source)
	if diff := cmp.Diff(want, countsOf(report)); diff != "" {
		s.Fatalf("report (-want +got):\n%s\nerror: %v", diff, err)
	}
	if (err == nil) != (report.Outcome == downloader.Complete) {
		s.Fatalf("outcome %s with the error %v", report.Outcome, err)
	}
	return report
}

func (s *site) requireFetched(want int) {
	s.Helper()
	if got := s.meter.Count("/iso/"); got != want {
		s.Fatalf("%d records were requested, want %d", got, want)
	}
}

// edit changes a record, and its date in the listing if visibly is set.
func (s *site) edit(path string, visibly bool) {
	dataset, _ := s.Dataset(path)
	if dataset.Revision++; visibly && !dataset.Modified.IsZero() {
		dataset.Modified = dataset.Modified.Add(time.Minute)
	}
	s.Put(dataset)
}

func (s *site) path(name string) string { return filepath.Join(s.d.Dir, filepath.FromSlash(name)) }

func (s *site) write(name string, content []byte) {
	s.Helper()
	if err := os.WriteFile(s.path(name), content, 0o666); err != nil {
		s.Fatal(err)
	}
}

func (s *site) remove(name string) {
	s.Helper()
	if err := os.RemoveAll(s.path(name)); err != nil {
		s.Fatal(err)
	}
}

// file is what tests compare of a record's file.
type file struct {
	Identifier, DateStamp string
	Content               digest.Sum // without what ncISO changes on every request
	Bytes                 string
	ModTime               time.Time
}

type snapshot map[string]file

// snap reads every .xml file, hidden ones too, and requires each to be a whole record.
func snap(t *testing.T, dir string) snapshot {
	t.Helper()
	files := snapshot{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".xml" || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		record, err := iso.Parse(data, 0)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		info, err := entry.Info()
		files[name] = file{record.Identifier, record.DateStamp, record.Fingerprint(record.NcISO), string(data), info.ModTime()}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func (s *site) snap() snapshot { return snap(s.T, s.d.Dir) }

func (s snapshot) names() []string { return slices.Sorted(maps.Keys(s)) }

func (s *site) requireUntouched(before snapshot) {
	s.Helper()
	if after := s.snap(); !maps.Equal(before, after) {
		s.Fatalf("the files changed: before %v, after %v", before.names(), after.names())
	}
}

func (s *site) requireNames(want ...string) {
	s.Helper()
	if diff := cmp.Diff(want, s.snap().names()); diff != "" {
		s.Fatalf("files (-want +got):\n%s", diff)
	}
}

func requireText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

// scanned returns datasets whose listing shows when they change.
func scanned(paths ...string) []sample.Dataset {
	datasets := make([]sample.Dataset, len(paths))
	for i, path := range paths {
		datasets[i] = sample.Dataset{Path: path, Identifier: path, Size: 1000, Modified: time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC)}
	}
	return datasets
}

// must unwraps a constructor's result, for arguments that the test has written itself.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
