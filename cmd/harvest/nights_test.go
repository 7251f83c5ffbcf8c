package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/sample"
)

// nightlyJob is a job file that mirrors a web folder into out, and publishes that to a pycsw.
type nightlyJob struct {
	*testing.T
	source                  *sample.Folder
	catalog                 *sample.Pycsw
	sourceDown, catalogDown atomic.Bool
	sourceURL, catalogURL   string
	home, path, out         string
	clock                   time.Time
}

var upsideDown = sample.Box{West: 1, South: 50, East: 2, North: 40}

func newNightlyJob(t *testing.T) *nightlyJob {
	j := &nightlyJob{T: t, source: sample.NewFolder(sample.FolderOptions{}), home: t.TempDir(), clock: time.Unix(1_700_000_000, 0)}
	j.catalog = sample.NewPycsw(sample.PycswOptions{Transactions: true, Refuse: func(e sample.Entry) error {
		return map[string]error{"Refused": fs.ErrInvalid}[e.Title]
	}})
	unless := func(down *atomic.Bool, next http.Handler) string {
		return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if down.Load() {
				w.WriteHeader(http.StatusBadGateway)
			} else {
				next.ServeHTTP(w, r)
			}
		}))
	}
	j.sourceURL, j.catalogURL = unless(&j.sourceDown, j.source)+"/waf/", unless(&j.catalogDown, j.catalog)+"/csw"
	j.path, j.out = filepath.Join(j.home, "job.yaml"), filepath.Join(j.home, "iso")
	return j
}

// write saves the job, with more keys for its source and at its top.
func (j *nightlyJob) write(sourceKeys, topKeys string) {
	text := fmt.Sprintf(`
sources:
  - {name: ocean, waf: '%s', out: iso, prune: true, retries: 0, %s}
publish:
  - {name: catalog, csw: '%s?key=s3cret-key', user: 'me:s3cret-word', prune: true, retries: 0}
%s`, j.sourceURL, sourceKeys, j.catalogURL, topKeys)
	if err := os.WriteFile(j.path, []byte(text), 0o666); err != nil {
		j.Fatal(err)
	}
}

func (j *nightlyJob) put(name string, e sample.Entry) {
	e.UUID, j.clock = cmp.Or(e.UUID, name), j.clock.Add(time.Hour)
	j.source.Put(sample.File{Path: name + ".xml", Body: e.Record(0), Modified: j.clock})
}

func (j *nightlyJob) wantTitle(identifier, title string) {
	j.Helper()
	if e, _ := j.catalog.Entry(identifier); e.Title != title {
		j.Fatalf("%s has the title %q in the catalog, want %q", identifier, e.Title, title)
	}
}

// snapshot describes everything below the job's home, and in the catalog.
func (j *nightlyJob) snapshot() (all string) {
	fs.WalkDir(os.DirFS(j.home), ".", func(name string, entry fs.DirEntry, _ error) error {
		info, _ := entry.Info()
		data, _ := os.ReadFile(filepath.Join(j.home, name))
		all += fmt.Sprintln(name, info.ModTime(), string(data))
		return nil
	})
	return all + fmt.Sprint(j.catalog.Entries())
}

func TestAWeekOfOneJob(t *testing.T) {
	j := newNightlyJob(t)
	j.write("", "check: {for: pycsw}")
	for _, name := range []string{"a", "b", "c", "d"} {
		j.put(name, sample.Entry{Title: "First"})
	}
	// night requires the run's exit code, and a line with each of the causes and of the changes, and no other.
	night := func(code exitCode, causes []string, changes ...string) {
		t.Helper()
		elapse(t, j.out, 24*time.Hour)
		harvest(t, code, "run", j.path)
		wantLines := func(r result, want []string) {
			t.Helper()
			if r.prints(want...); strings.Count(r.stdout, "\n") != len(want) {
				t.Fatalf("got\n%swant %q", r.stdout, want)
			}
		}
		wantLines(harvest(t, map[bool]exitCode{true: 3}[len(causes) > 0], "status", j.out, "--check"), causes)
		wantLines(harvest(t, 0, "log", j.out, "--since", "12h"), changes)
	}

	night(0, nil, "added a.xml", "added b.xml", "added c.xml", "added d.xml",
		"sent to catalog: a.xml", "sent to catalog: b.xml", "sent to catalog: c.xml", "sent to catalog: d.xml")

	j.sourceDown.Store(true)
	night(3, []string{"source ocean: the last run"}, "ocean: failed")
	j.sourceDown.Store(false)

	j.catalogDown.Store(true)
	night(3, []string{"failed: could not tell whether the catalog still has its records: HTTP 502"})

	j.put("a", sample.Entry{Title: "Second"})
	night(3, []string{"target catalog: the last run", "target catalog: no complete run since"},
		"updated a.xml (title)", "failed for catalog: a.xml (HTTP 502")
	j.catalogDown.Store(false)

	j.source.Delete("b.xml")
	night(0, nil, "sent to catalog: a.xml", "removed b.xml", "withdrawn from catalog: b.xml")
	j.wantTitle("a", "Second")
	j.wantTitle("b", "")

	j.catalog.Delete("c")
	night(0, nil, "lost by catalog: c.xml", "sent to catalog: c.xml")
	j.wantTitle("c", "First")

	j.put("c", sample.Entry{Title: "Refused"})
	j.put("d", sample.Entry{Title: "Second", Box: upsideDown})
	night(3, []string{"was partial"}, "updated c.xml", "refused by catalog: c.xml", "updated d.xml", "withheld from catalog: d.xml (south lies above north")
	j.wantTitle("d", "First")

	j.put("c", sample.Entry{Title: "Mended"})
	j.put("d", sample.Entry{Title: "Mended"})
	night(0, nil, "updated c.xml", "sent to catalog: c.xml", "updated d.xml", "sent to catalog: d.xml")
	night(0, nil)

	harvest(t, 0, "log", j.out, "b.xml").prints("added", "sent to", "removed", "withdrawn from")
	state, _ := filepath.Glob(filepath.Join(j.out, ".harvest", "*"))
	for _, path := range state {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "s3cret") {
			t.Errorf("%s holds a secret", path)
		}
	}
}

func TestGateKeepsTheCatalogsVersion(t *testing.T) {
	j := newNightlyJob(t)
	j.write("", "check: {html: report.html}")
	j.put("a", sample.Entry{Title: "First"})
	j.put("b", sample.Entry{Title: "First"})
	harvest(t, 0, "run", j.path).says("2 records, 0 with errors")

	j.put("a", sample.Entry{UUID: "successor", Title: "Second", Box: upsideDown})
	harvest(t, 3, "run", j.path, "--quiet").says("1 withheld (partial)", "withheld: a.xml: south lies above north", "--modifier repair")
	j.wantTitle("a", "First")
	j.wantTitle("successor", "")
	if page, _ := os.ReadFile(filepath.Join(j.home, "report.html")); !strings.Contains(string(page), "successor") {
		t.Error("the page lacks the record")
	}

	j.write("", "check: {schema: absent.xsd}")
	harvest(t, 3, "run", j.path).says("nothing was sent, as the check could not run")
	harvest(t, 3, "status", j.out, "--check").prints("the check could not run")
	j.write("", "check: {fro: ckan}")
	harvest(t, 2, "run", j.path).says("line 6", "did you mean for")

	j.write("", "check: false")
	harvest(t, 0, "run", j.path).says("1 inserted, 1 unchanged, 1 withdrawn", "1 record: sent with errors")
	j.wantTitle("successor", "Second")
}

func TestTargetHasAStatusUntilItIsForgotten(t *testing.T) {
	j := newNightlyJob(t)
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, "a.xml"), sample.Entry{UUID: "a"}.Record(0), 0o666)
	harvest(t, 0, "publish", "csw", dir, j.catalogURL, "--dry-run")
	harvest(t, 1, "status", dir)
	harvest(t, 0, "publish", "csw", dir, j.catalogURL)
	harvest(t, 0, "status", dir).prints("target "+j.catalogURL, "1 inserted (complete)", "last complete run 20")
	harvest(t, 0, "status", dir, "--json").prints(`"sources":[]`, `"publish":[{"target":"http`, `"last_complete_run"`)

	locked := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	harvest(t, 1, "publish", "geonetwork", dir, locked, "--user", "me:wrong")
	harvest(t, 3, "status", dir, "--check").prints("target "+locked+": the last run", "401")
	harvest(t, 0, "status", dir, "--prometheus").prints("# TYPE harvest_target_healthy gauge", `target="`+locked+`"} 0`, `/csw"} 1`)

	harvest(t, 1, "forget", dir, "other").says(locked)
	harvest(t, 0, "forget", dir, locked, "--dry-run")
	harvest(t, 3, "status", dir, "--check")
	harvest(t, 0, "forget", dir, locked)
	harvest(t, 0, "status", dir, "--check")

	os.WriteFile(j.path, fmt.Appendf(nil, "publish: {csw: '%s/other', dir: '%s'}", j.catalogURL, dir), 0o666)
	harvest(t, 0, "run", j.path).says("which this job does not list", "harvest forget")
	harvest(t, 0, "forget", dir, j.catalogURL).says("1 record left in the catalog")
	if log := harvest(t, 0, "log", dir).stdout; strings.Count(log, "\n") != 1 || len(j.catalog.Entries()) != 1 {
		t.Errorf("the log has %s, and the catalog %v", log, j.catalog.Entries())
	}
}

func TestDryRunPredictsTheRun(t *testing.T) {
	for seed, keys := range []string{"", "namer: '{{.Title}}/{{.FileIdentifier}}'", "namer: '{{.Title}}'", "modifier: [unique, stamp]"} {
		t.Run(keys, func(t *testing.T) {
			j, random := newNightlyJob(t), rand.New(rand.NewPCG(uint64(seed), 0))
			pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
			for night := range 12 {
				j.write(keys, pick("", "check:"))
				for range 2 + random.IntN(4) {
					name := pick("a", "b", "c", "d", "e", "f")
					e := sample.Entry{Title: pick("One", "Two", "Three"), UUID: pick(name, name, name, "x", "y")}
					switch pick("sound", "sound", "faulty", "gone") {
					case "faulty":
						e.Box = upsideDown
						fallthrough
					case "sound":
						j.put(name, e)
					default:
						j.source.Delete(name + ".xml")
					}
				}
				before := j.snapshot()
				predicted := j.publishing("--dry-run")
				if j.snapshot() != before {
					t.Fatalf("night %d: the dry run changed something", night)
				}
				if done := j.publishing(); !maps.Equal(predicted, done) {
					t.Fatalf("night %d: predicted\n%q, and did\n%q", night, predicted, done)
				}
			}
		})
	}
}

// publishing runs the job, and returns what became of each record in the check and the catalog.
func (j *nightlyJob) publishing(flags ...string) map[string]string {
	var stdout, stderr strings.Builder
	code := run(j.Context(), append([]string{"run", j.path, "--json"}, flags...), nil, &stdout, &stderr)
	report := decode[struct {
		Changes []publish.Change
		Check   []struct{ Records, Errors int }
		Publish []publish.Report
	}](j.T, stdout.String())
	r := report.Publish[0]
	facts := map[string]string{"totals": fmt.Sprint(int(code), report.Check, r.Unchanged, r.Gone, r.WithErrors, r.Problems, r.Reason)}
	for _, c := range slices.DeleteFunc(report.Changes, func(c publish.Change) bool { return c.Action == "" }) {
		facts[string(c.Action)+" "+c.File] = c.Identifier + c.Cause
	}
	return facts
}

func TestDryRunValidatesAFolderThatIsNotThereYet(t *testing.T) {
	if _, err := exec.LookPath("xmllint"); err != nil {
		t.Skip("xmllint is not installed")
	}
	temporary := t.TempDir()
	j := newNightlyJob(t)
	t.Setenv("TMPDIR", temporary)
	j.write("", "check: {schema: gmd.xsd, html: report.html}")
	os.WriteFile(filepath.Join(j.home, "gmd.xsd"), []byte(`<schema xmlns="http://www.w3.org/2001/XMLSchema"
		targetNamespace="http://www.isotc211.org/2005/gmd"><element name="MD_Metadata"/></schema>`), 0o666)
	j.put("a", sample.Entry{})
	j.put("b", sample.Entry{Schema: sample.ISO19115_2})
	before := j.snapshot()
	harvest(t, 3, "run", j.path, "--dry-run").prints("would be inserted a.xml", "would be withheld b.xml (not valid against the schema")
	if left, _ := os.ReadDir(temporary); j.snapshot() != before || len(left) > 0 {
		t.Errorf("the dry run left something behind: %v", left)
	}
}
