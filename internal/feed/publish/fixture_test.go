package publish_test

import (
	"bytes"
	"context"
	"io"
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
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"

	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/sample"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const password = "s3cret-word"

type catalog interface {
	http.Handler
	Entries() []sample.Entry
	Entry(uuid string) (sample.Entry, bool)
	Put(...sample.Entry)
	Delete(uuid string)
}

// An interceptor sees each request as its method, target and body, and reports
// whether it has answered.
type interceptor func(w http.ResponseWriter, r *http.Request, text string) bool

// fixture is a folder and a catalog on loopback.
type fixture struct {
	*testing.T
	catalog
	dir    string
	target publish.Target
	clock  time.Time

	changes []publish.Change // of the last run

	mu        sync.Mutex
	requests  []string // of the last run
	intercept interceptor
}

func newFixture(t *testing.T, kind publish.Kind, path string, server catalog) *fixture {
	t.Parallel()
	f := &fixture{T: t, catalog: server, dir: t.TempDir(), clock: time.Unix(1_700_000_000, 0)}
	site := httptest.NewServer(http.HandlerFunc(f.serve))
	t.Cleanup(site.Close)
	f.target = publish.Target{
		Kind: kind, URL: site.URL + path,
		Network:  fetch.Settings{User: "editor", Password: password, RetryWait: time.Millisecond},
		OnChange: func(c publish.Change) { f.changes = append(f.changes, c) },
	}
	return f
}

func pycsw(t *testing.T, options sample.PycswOptions) *fixture {
	options.Transactions = true
	return newFixture(t, publish.CSW, "/csw", sample.NewPycsw(options))
}

func geoNetwork(t *testing.T, version sample.GeoNetworkVersion) *fixture {
	server := sample.NewGeoNetwork(sample.GeoNetworkOptions{Version: version, Username: "editor", Password: password})
	f := newFixture(t, publish.GeoNetwork, "/geonetwork/srv/eng/catalog.search#/home", server)
	f.target.Group = "ocean"
	return f
}

func onEachCatalog(t *testing.T, test func(*fixture)) {
	t.Parallel()
	t.Run("pycsw", func(t *testing.T) { test(pycsw(t, sample.PycswOptions{BrokenGzip: true})) })
	onEachGeoNetwork(t, test)
}

func onEachGeoNetwork(t *testing.T, test func(*fixture)) {
	for _, version := range []sample.GeoNetworkVersion{sample.GeoNetwork312, sample.GeoNetwork44} {
		t.Run(string(version), func(t *testing.T) { test(geoNetwork(t, version)) })
	}
}

func (f *fixture) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	text := r.Method + " " + r.RequestURI + " " + string(body)
	f.mu.Lock()
	f.requests = append(f.requests, text)
	intercept := f.intercept
	f.mu.Unlock()
	if intercept == nil || !intercept(w, r, text) {
		f.ServeHTTP(w, r)
	}
}

// on hands the requests that contain part to handle, until the next call.
func (f *fixture) on(part string, handle http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.intercept = func(w http.ResponseWriter, r *http.Request, text string) bool {
		matches := handle != nil && strings.Contains(text, part)
		if matches {
			handle(w, r)
		}
		return matches
	}
}

func (f *fixture) behave() { f.on("", nil) }

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		io.WriteString(w, body)
	}
}

// loseReply lets the catalog act, and answers as a gateway that gave up on it.
func (f *fixture) loseReply(w http.ResponseWriter, r *http.Request) {
	f.ServeHTTP(httptest.NewRecorder(), r)
	w.WriteHeader(http.StatusGatewayTimeout)
}

// count returns how many requests of the last run contain part.
func (f *fixture) count(part string) (n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, text := range f.requests {
		if strings.Contains(text, part) {
			n++
		}
	}
	return n
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

// writeBytes gives each write its own time, however coarse the system's clock.
func (f *fixture) writeBytes(name string, data []byte) {
	f.clock = f.clock.Add(time.Minute)
	f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
	f.must(os.WriteFile(f.path(name), data, 0o666))
	f.must(os.Chtimes(f.path(name), f.clock, f.clock))
}

func (f *fixture) write(name string, e sample.Entry) { f.writeBytes(name, e.Record(0)) }

// add writes records named after their identifiers.
func (f *fixture) add(identifiers ...string) {
	for _, id := range identifiers {
		f.write(id+".xml", sample.Entry{UUID: id})
	}
}

func (f *fixture) remove(names ...string) {
	for _, name := range names {
		f.must(os.Remove(f.path(name)))
	}
}

// snapshot copies the folder. During a run, that is what killing it would leave.
func (f *fixture) snapshot() string {
	copied := f.TempDir()
	if err := os.CopyFS(copied, os.DirFS(f.dir)); err != nil {
		f.Error(err)
	}
	return copied
}

func (f *fixture) stateFile() string {
	names, _ := filepath.Glob(f.path(".harvest/publish-*.log"))
	if len(names) != 1 {
		f.Fatalf("state files: %q, want one", names)
	}
	return names[0]
}

func (f *fixture) run(ctx context.Context) (*publish.Report, error) {
	f.mu.Lock()
	f.requests, f.changes = nil, nil
	f.mu.Unlock()
	f.target.Dir = f.dir
	report := publish.Run(ctx, f.target)[0]
	return report, report.Err
}

type counts = publish.Report

// publish runs and checks the report's counts.
func (f *fixture) publish(want counts) *publish.Report {
	f.Helper()
	got, err := f.run(f.Context())
	f.must(err)
	if diff := cmp.Diff(want, *got, cmpopts.IgnoreFields(counts{},
		"Target", "Name", "DryRun", "Outcome", "Started", "Finished", "LastCompleteRun", "Verified", "Records", "Unsent", "Notices", "Problems")); diff != "" {
		f.Fatalf("report (-want +got):\n%s\nchanges: %+v\nproblems: %q", diff, f.changes, got.Problems)
	}
	return got
}

// stops checks that a run ends with one error and blames no record.
func (f *fixture) stops(words string) {
	f.Helper()
	report, err := f.run(f.Context())
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), password) || report.Failed > 0 {
		f.Fatalf("error %v after %+v, want only an error with %q", err, f.changes, words)
	}
}

func (f *fixture) wantCatalog(identifiers ...string) {
	f.Helper()
	var got []string
	for _, e := range f.Entries() {
		got = append(got, e.UUID)
	}
	if slices.Sort(got); !slices.Equal(got, identifiers) {
		f.Fatalf("the catalog holds %q, want %q", got, identifiers)
	}
}

func (f *fixture) wantTitle(identifier, title string) {
	f.Helper()
	if e, _ := f.Entry(identifier); e.Title != title {
		f.Fatalf("%s has the title %q in the catalog, want %q", identifier, e.Title, title)
	}
}

func (f *fixture) wantRequests(part string, want int) {
	f.Helper()
	if got := f.count(part); got != want {
		f.Fatalf("%d requests with %q, want %d", got, part, want)
	}
}

// wantNoWrite checks that the last run only asked.
func (f *fixture) wantNoWrite() {
	f.Helper()
	for _, write := range []string{"csw:Transaction", "PUT ", "DELETE "} {
		f.wantRequests(write, 0)
	}
}

// wantFailure returns the cause of a file's failure.
func (f *fixture) wantFailure(file, words string) string {
	f.Helper()
	i := slices.IndexFunc(f.changes, func(c publish.Change) bool {
		return c.Action == publish.Failed && c.File == file && strings.Contains(c.Cause, words)
	})
	if i < 0 {
		f.Fatalf("changes %+v, want %s to fail with %q", f.changes, file, words)
	}
	return f.changes[i].Cause
}

func (f *fixture) wantMention(lines []string, words string) {
	f.Helper()
	if len(lines) != 1 || !strings.Contains(lines[0], words) {
		f.Fatalf("got %q, want one line with %q", lines, words)
	}
}
