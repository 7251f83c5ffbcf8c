package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/sample"
)

// asProgram makes the test binary the real program, for tests that kill it.
const asProgram = "HARVEST_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

type result struct {
	*testing.T
	stdout, stderr string
}

// harvest runs the command line and requires its exit code.
func harvest(t *testing.T, want exitCode, args ...string) result {
	t.Helper()
	return pipe(t, "", want, args...)
}

func pipe(t *testing.T, stdin string, want exitCode, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if got := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr); got != want {
		t.Fatalf("harvest %q: exit %d, want %d\n%s", args, got, want, &stderr)
	}
	return result{t, stdout.String(), stderr.String()}
}

func (r result) has(stream string, parts []string) result {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(stream, part) {
			r.Errorf("the output lacks %q:\n%s", part, stream)
		}
	}
	return r
}

func (r result) prints(parts ...string) result { r.Helper(); return r.has(r.stdout, parts) }
func (r result) says(parts ...string) result   { r.Helper(); return r.has(r.stderr, parts) }

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func records(dir string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, "*.xml"))
	return names
}

func TestDemo(t *testing.T) {
	dir := t.TempDir()
	harvest(t, 0, "demo", "-o", dir, "--port", "0").says("demo THREDDS: 25 added", "without ISO (--series): 3 added", "demo GeoNetwork: 11 added", "Next, try")
	first := records(dir)
	harvest(t, 0, "demo", "-o", dir, "--port", "0")
	if again := records(dir); len(first) != 39 || !slices.Equal(first, again) {
		t.Errorf("first %v, then on another port %v", first, again)
	}
	harvest(t, 0, "check", dir)
	harvest(t, 0, "status", dir).prints("demo THREDDS", "25 files", "complete")
}

func TestListing(t *testing.T) {
	catalog := serve(t, sample.Demo()) + "/thredds/catalog.html"
	listed := harvest(t, 0, "thredds", catalog).says("25 records listed", "1 catalog: skipped by .*Individual Files.*")
	if lines := strings.Fields(listed.stdout); len(lines) != 25 || !strings.Contains(lines[0], "?dataset=") {
		t.Errorf("got %q", lines)
	}

	line := harvest(t, 0, "thredds", "--json", catalog, "--limit=1", "-s", `.*tides.*\d{2,4}-01`, "--select", "nothing").stdout
	ref := decode[struct {
		URL, ID, Name, Modified string
		Size                    int
		Access                  []struct{ Service, URL string }
	}](t, line)
	if !strings.Contains(ref.ID, "tides") || ref.URL == "" || ref.Name == "" || ref.Modified == "" || ref.Size == 0 || len(ref.Access) == 0 {
		t.Errorf("got %+v", ref)
	}

	harvest(t, 0, "thredds", catalog, "--no-default-skips").says("31 records listed")
	harvest(t, 0, "thredds", catalog, "-v", "-s", ".*-Agg", "-x", "Best").says(": kept", ": not selected by .*-Agg", ": skipped by Best")
	if quiet := harvest(t, 0, "thredds", catalog, "-q"); quiet.stderr != "" {
		t.Errorf("--quiet said %q", quiet.stderr)
	}
}

func TestAListingPipedBackGivesTheSameFiles(t *testing.T) {
	catalog, direct, piped := serve(t, sample.Demo())+"/thredds/", t.TempDir(), t.TempDir()
	harvest(t, 0, "thredds", catalog, "-o", direct)
	pipe(t, harvest(t, 0, "thredds", catalog).stdout, 0, "urls", "-", "-o", piped).says("25 added")
	for _, path := range records(direct) {
		if _, err := os.Stat(filepath.Join(piped, filepath.Base(path))); err != nil {
			t.Error(err)
		}
	}
}

func TestBadUsageIsExit2BeforeAnyRequest(t *testing.T) {
	meter := sample.NewMeter(sample.Demo())
	url, dir := serve(t, meter)+"/thredds/", filepath.Join(t.TempDir(), "never")
	for says, args := range map[string][]string{
		"no command is given":     {},
		`no command "threads"`:    {"threads"},
		"use one of csw":          {"publish", "ckan"},
		"give the server's URL":   {"thredds"},
		"http:// or https://":     {"thredds", "ftp://user:hunter2@example.org/"},
		"not defined: -nope":      {"thredds", url, "--nope=hunter2"},
		"needs an argument":       {"thredds", url, "-o"},
		"bad pattern":             {"thredds", url, "-s", "("},
		"--after":                 {"thredds", url, "--after", "01/02/2024"},
		"--workers":               {"thredds", url, "--workers", "0"},
		"add --out":               {"thredds", url, "--prune"},
		"no field .Nope":          {"thredds", url, "-o", dir, "--namer", "{{.Nope}}"},
		"bad XPath":               {"thredds", url, "-o", dir, "--modifier", "drop=//["},
		"--bbox":                  {"csw", url, "--bbox", "1,2,3"},
		"takes one location":      {"geonetwork", url, url},
		"usage: harvest status":   {"status"},
		"--for":                   {"check", dir, "--for", "solr"},
		"no such file or":         {"run", filepath.Join(dir, "job.yaml")},
		"no completion for":       {"completion", "csh"},
		"generate-bash-completio": {"thredds", url, "--generate-bash-completion"},
	} {
		if r := harvest(t, exitUsage, args...).says(says); strings.Contains(r.stderr, "hunter2") || r.stdout != "" {
			t.Errorf("%q printed %q and said %q", args, r.stdout, r.stderr)
		}
	}
	if _, err := os.Stat(dir); meter.Total() > 0 || err == nil {
		t.Errorf("%d requests were made; the folder: %v", meter.Total(), err)
	}
}

func TestExitCodesAndTheJSONReport(t *testing.T) {
	server, datasets := sample.NewThredds(sample.ThreddsOptions{}), sample.Scan("a", 3)
	datasets[0].Unreadable = true
	server.Put(datasets...)
	catalog, dir := serve(t, server)+"/thredds/", t.TempDir()

	r := harvest(t, exitPartial, "thredds", catalog, "-o", dir, "--json", "--retries", "0", "--quiet").says("failed: http", "HTTP 500")
	report := decode[struct {
		Outcome       string
		Added, Failed int
		Changes       []struct{ Change, File, URL, Identifier string }
	}](t, r.stdout)
	if last := report.Changes[2]; report.Outcome != "partial" || report.Added != 2 || report.Failed != 1 || last.File == "" || last.URL == "" || last.Identifier == "" {
		t.Errorf("got %+v", report)
	}

	server.Delete(datasets[0].Path)
	server.Delete(datasets[1].Path)
	harvest(t, 0, "thredds", catalog, "-o", dir, "--json").prints(`{"changes":[],`).says("1 record: left the source")
	harvest(t, 0, "thredds", catalog, "-o", dir, "--prune", "--dry-run").prints("would be removed a_")
	harvest(t, exitNothing, "thredds", catalog, "-s", "typo").says("--select typo")
	harvest(t, 0, "thredds", catalog, "--after", "2999-01-01").says("no record matches")
	harvest(t, exitNothing, "thredds", catalog+"absent.xml").says("HTTP 404")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if code := run(ctx, []string{"thredds", catalog, "-o", dir}, nil, io.Discard, io.Discard); code != exitInterrupted {
		t.Errorf("an interrupted run gave exit %d", code)
	}
}

func TestCredentialsComeFromFlagsOrTheEnvironment(t *testing.T) {
	demo := sample.Demo()
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "p:w" {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		demo.ServeHTTP(w, r)
	}))
	harvest(t, exitNothing, "waf", site+"/waf/").says("401", "check the user and password")
	harvest(t, 0, "waf", site+"/waf/", "--user", "me:p:w")
	if listed := harvest(t, 0, "waf", strings.Replace(site, "://", "://me:p%3Aw@", 1)+"/waf/"); strings.Contains(listed.stdout+listed.stderr, "me:") {
		t.Errorf("credentials were printed: %+v", listed)
	}
	t.Setenv("HARVEST_PASSWORD", "p:w")
	harvest(t, 0, "waf", site+"/waf/", "-u", "me")
	t.Setenv("HARVEST_USER", "me")
	harvest(t, 0, "waf", site+"/waf/")
}

func TestAServersTextCannotDriveTheTerminal(t *testing.T) {
	server := sample.NewThredds(sample.ThreddsOptions{})
	server.Put(sample.Dataset{Path: "x", ID: "red\u009b31m\u202e"})
	r := harvest(t, 0, "thredds", serve(t, server)+"/thredds/", "--debug").says(`red\u009b31m\u202e`)
	if strings.ContainsAny(r.stdout+r.stderr, "\u009b\u202e") {
		t.Errorf("control characters got through: %+v", r)
	}
}

func TestAJobGoesOnPastADeadSourceAndPublishes(t *testing.T) {
	catalog, dir := sample.NewPycsw(sample.PycswOptions{Transactions: true}), t.TempDir()
	site, job := serve(t, sample.Demo()), filepath.Join(dir, "job.yaml")
	os.WriteFile(job, fmt.Appendf(nil, `
defaults: {prune: true, out: iso, retries: 0}
sources:
  - {name: models, thredds: %[1]s/thredds/, select: [".*-Agg"]}
  - {name: portal, geonetwork: %[1]s/geonetwork, modifier: [iso19115-2]}
  - {name: dead, waf: %[1]s/absent/}
publish:
  - {name: catalog, csw: %[2]s}
`, site, serve(t, catalog)), 0o666)

	harvest(t, 0, "run", job, "--only", "models", "--dry-run").prints("would be added")
	r := harvest(t, exitPartial, "run", job, "--json").says("models: 4 added", "portal: 11 added", "dead: 0 added, 1 failed", "publish catalog: 15 inserted")
	report := decode[struct {
		Outcome          string
		Sources, Publish []struct{ Outcome string }
	}](t, r.stdout)
	if fmt.Sprint(report) != "{partial [{complete} {complete} {nothing}] [{complete}]}" {
		t.Errorf("got %v", report)
	}
	if files := records(filepath.Join(dir, "iso")); len(files) != 15 || len(catalog.Entries()) != 15 {
		t.Errorf("%d files and %d published, want 15", len(files), len(catalog.Entries()))
	}
}

func TestCheckAndPublish(t *testing.T) {
	site, dir := serve(t, sample.Demo()), t.TempDir()
	harvest(t, 0, "waf", site+"/waf/", "-o", dir)
	harvest(t, 0, "publish", "csw", dir, site+"/csw", "--dry-run").prints("would be inserted")
	harvest(t, 0, "publish", "geonetwork", dir, site+"/geonetwork", "-u", "admin:admin", "--group", "ocean", "--public").says("8 inserted")
	harvest(t, exitNothing, "publish", "geonetwork", dir, site+"/geonetwork", "-u", "admin:wrong", "--group", "ocean", "--full")

	page := filepath.Join(t.TempDir(), "report.html")
	os.WriteFile(filepath.Join(dir, "broken.xml"), []byte("<cut"), 0o666)
	harvest(t, exitNothing, "check", dir, "--for", "ckan,pycsw", "--html", page).prints("broken.xml")
	if html, _ := os.ReadFile(page); !bytes.Contains(html, []byte("broken.xml")) {
		t.Error("the page does not name the broken file")
	}
	harvest(t, exitPartial, "publish", "csw", dir, site+"/csw", "--json").prints(`"inserted":8`).says("failed: broken.xml")
}

func TestHelpVersionAndCompletion(t *testing.T) {
	harvest(t, 0, "--version").prints("harvest ")
	harvest(t, 0, "--help").prints("thredds", "Exit codes")
	harvest(t, 0, "thredds", "URL", "-h").prints("Examples:", "-o, --out DIR", "(default: 4)")
	harvest(t, 0, "man").prints(".TH HARVEST 1", "--after DATE")
	for _, shell := range []string{"bash", "zsh", "fish"} {
		harvest(t, 0, "completion", shell).prints("geonetwork", "prune-excluded")
	}
}

func TestProgressNamesTheSourceAndTellsTheTimeLeft(t *testing.T) {
	finished, busy, waiting := &progress{source: "done"}, &progress{source: "modis", listed: 40, done: 10, failed: 1}, &progress{source: "next"}
	all := []*progress{finished, busy, waiting}
	finished.endListing(0)
	if got, want := progressLine(all, time.Now()), "[####............] 10 of 40, 1 failed so far: modis (and 1 more)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	busy.endListing(40)
	busy.done = 20
	if got, want := progressLine(all[:2], busy.listedAt.Add(time.Minute)), "[########........] 20 of 40, 1 failed, 2m0s left: modis"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestQuietSpeaksOfASuddenLossOnce(t *testing.T) {
	server, datasets := sample.NewThredds(sample.ThreddsOptions{}), sample.Scan("a", 20)
	server.Put(datasets...)
	dir := t.TempDir()
	args := []string{"thredds", serve(t, server) + "/thredds/", "-o", dir, "--prune", "--quiet"}
	harvest(t, 0, args...)
	for _, dataset := range datasets[:6] {
		server.Delete(dataset.Path)
	}
	harvest(t, 0, args...).says("6 records: missing, held until 20")
	if said := harvest(t, 0, args...).stderr; said != "" {
		t.Errorf("the second night said %q", said)
	}
	harvest(t, 0, "status", dir).prints("6 records: missing, held until 20")
	harvest(t, 0, append(args, "--prune-delay", "0", "--json")...).prints(`"removed":6`)
}
