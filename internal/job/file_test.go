package job

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/collectors"
)

// start is the first three lines of a job, whose source can be continued.
const start = "sources:\n- thredds: http://h/thredds\n  out: iso\n"

func load(t *testing.T, text string, only ...string) (*Job, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "job.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, only, io.Discard)
}

func mustLoad(t *testing.T, text string, only ...string) *Job {
	t.Helper()
	job, err := load(t, text, only...)
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func equal[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestLoad(t *testing.T) {
	job, err := Load("../../testdata/jobs/nightly.yaml", nil, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	type settings struct {
		Name, Dir string
		Prune     bool
		MaxAge    time.Duration
		Modifiers int
	}
	var got []settings
	for _, task := range job.Tasks {
		d := task.Downloader
		got = append(got, settings{d.Name, d.Dir, d.Prune, d.MaxAge, len(d.Modifiers)})
	}
	dir, month := filepath.FromSlash("../../testdata/jobs/iso"), 30*24*time.Hour
	equal(t, "sources", got, []settings{{"modis", dir, true, month, 2}, {"portal", dir, false, month, 0}, {"stations", dir, true, month, 0}})
	equal[collectors.Collector](t, "modis", job.Tasks[0].Source, collectors.Thredds{
		URL: "https://tds.example.org/thredds/catalog.html", MoreURLs: []string{}, Selects: []string{".*-Agg"},
		Skips: collectors.DefaultSkips(), After: time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC),
	})
	box, _ := collectors.ParseBBox("-80,30,-60,45")
	equal[collectors.Collector](t, "portal", job.Tasks[1].Source, collectors.GeoNetwork{URL: "https://example.org/geonetwork", Query: "océan", BBox: box})
	equal(t, "the target's folder", job.Targets[0].Dir, dir)
}

func TestSelectsFromDefaultsAndMerges(t *testing.T) {
	for text, want := range map[string][]string{
		"defaults: {select: a, query: only for catalogs}\n" + start:              {"a"},
		"defaults: {select: a}\n" + start + "  select: [b, c]":                   {"b", "c"},
		"defaults: {select: a}\n" + start + "  select: []":                       nil,
		"defaults: {skip: &a x}\n" + start + "  <<: [{select: *a}, {select: y}]": {"x"},
		"---\n" + start + "  Select: |\n    a\n  max_age: 1d\n---\n":             {"a"},
	} {
		equal(t, text, mustLoad(t, text).Tasks[0].Source.(collectors.Thredds).Selects, want)
	}
}

func TestPruneFalseOverridesEveryKindOfPruning(t *testing.T) {
	d := mustLoad(t, "defaults: {prune-excluded: true, force-prune: true}\n"+start+"  prune: false").Tasks[0].Downloader
	equal(t, "prune, prune-excluded, force-prune", []bool{d.Prune, d.PruneExcluded, d.ForcePrune}, make([]bool, 3))
}

func TestPaths(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, out := range []string{"~/iso", "${HOME}/iso", filepath.Join(home, "iso")} {
		got := mustLoad(t, "sources:\n- waf: http://h/\n  out: "+out).Tasks[0].Downloader.Dir
		equal(t, out, filepath.Clean(got), filepath.Join(home, "iso"))
	}
}

func TestSecretsComeFromTheEnvironment(t *testing.T) {
	t.Setenv("SECRET", "a/b@c:d ${E}")
	network := mustLoad(t, start+"  user: me:${SECRET}\n  header:\n  - X-Key: ${SECRET}\n  - 'X-Key: 2'").Tasks[0].Downloader.Network
	equal(t, "network", network, collectors.Network{User: "me", Password: "a/b@c:d ${E}", Header: http.Header{"X-Key": {"a/b@c:d ${E}", "2"}}})
	target := mustLoad(t, start+"publish:\n- csw: http://me:${SECRET}@h/csw").Targets[0]
	equal(t, "URL", target.URL, "http://me:a%2Fb%40c%3Ad%20%24%7BE%7D@h/csw")
}

func TestOnly(t *testing.T) {
	const text = start + "  name: a\n- {name: b, waf: 'http://h/', out: iso, user: '${UNSET}'}\npublish:\n- {name: c, csw: 'http://h/csw'}"
	for name, want := range map[string][2]int{"a": {1, 0}, "c": {0, 1}} {
		job := mustLoad(t, text, name)
		equal(t, "sources and targets of "+name, [2]int{len(job.Tasks), len(job.Targets)}, want)
	}
	for text, want := range map[string]string{
		text:                    `nothing is named "z"; the names are a, b, c`,
		start:                   `nothing is named "z"; give the entries name keys`,
		start + "  workers: no": "line 4: workers:",
	} {
		if _, err := load(t, text, "z"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMistakesNameTheirLineAndNoSecret(t *testing.T) {
	t.Setenv("SECRET", "hunter2")
	for _, test := range []struct{ text, want string }{
		{"", "the job has no sources"},
		{"source: []", `line 1: unknown key "source"; did you mean sources?`},
		{"sources:\n- out: iso\n  thredd: http://h/", `line 3: unknown key "thredd"; did you mean thredds?`},
		{"sources:\n- out: iso", "line 2: the entry needs one of the keys thredds, geonetwork"},
		{"sources:\n- http://me:hunter2@h/", "line 2: expected keys and values"},
		{"sources:\n- waf: http://h/", "line 2: the source has no out folder"},
		{"sources:\n- out: iso\n  waf: ftp://me:${SECRET}@h/", "line 3: waf:"},
		{"sources:\n- out: iso\n  csw: http://me:hunter2/@h/", "line 3: csw:"},
		{"sources:\n- out: iso\n  waf: [http://a/, http://b/]", "line 3: waf: waf takes one location"},
		{"sources:\n- out: iso\n  urls: http://me:hunter2@h/", "line 3: urls: give a file"},
		{"sources:\n- out: iso\n  urls: absent.txt", "line 3: urls: open"},
		{"sources:\n- {out: iso, user:me:hunter2}", "line 2: put a space"},
		{"sources:\n- &a {<<: *a}", "line 2: expected keys and values"},
		{start + "  colour: red", `line 4: unknown key "colour"; the keys here are`},
		{start + "  out: other", "line 4: out: the key is given twice"},
		{start + "  csw: http://h/", "line 4: csw: the entry already has thredds"},
		{start + "  query: a", "line 4: query: thredds has no such setting"},
		{start + "  prune:", "line 4: prune: the key has no value"},
		{start + "  limit: [1, 2]", "line 4: limit: give one value"},
		{start + "  after: 01/02/2024", "line 4: after:"},
		{start + "  skip:\n  - a\n  - (", "line 6: skip:"},
		{start + "  skip:\n  - a\n  -\n", "line 6: skip: a value is missing"},
		{start + "  skip: ''", "line 4: skip: the pattern is empty"},
		{start + "  namer: {{.ID}}", "line 4: namer: put the value in 'single quotes'"},
		{start + "  namer: '{{lookup \"absent\" .ID}}'", "line 4: namer:"},
		{start + "  modifier:\n  - fill\n  - drop=//[", "line 6: modifier:"},
		{start + "  ca-cert: absent.pem", "line 4: ca-cert:"},
		{start + "  password: hunter2", "line 4: password: write it as user:"},
		{start + "  user: *hunter2", "line 4: a value that starts with *"},
		{start + "  user: hunter2:${UNSET}", "line 4: user: the environment variable UNSET is not set"},
		{start + "  user: me:${SECRET:-hunter2}", "line 4: user: write a variable as ${NAME}"},
		{start + "  header: Bearer ${SECRET}", "line 4: header: write the header"},
		{start + "  header: 'Bearer ${SECRET}:x'", "line 4: header:"},
		{start + "  header: {X-Key: [hunter2]}", "line 4: header: put the value in"},
		{start + "  header: X-Key: hunter2", "line 4: mapping values are not allowed"},
		{start + "---\n" + start, "line 4: there is more after a --- line"},
		{start + "- {thredds: 'http://h/thredds/', out: iso}", "line 4: an earlier entry is also called"},
		{start + "  rate: 1\ndefaults: {rate: fast}", "line 5: rate:"},
		{start + "defaults: {replaces: a}", "line 4: replaces: only one source"},
		{start + "defaults: {name: a}", "line 4: name: each source needs a name of its own"},
		{start + "- {waf: 'http://other/', out: iso}\ndefaults: {user: 'me:hunter2'}", "line 5: user: under defaults it would go to both h and other"},
		{start + "tables: [a]", "line 4: tables: each table must map texts to texts"},
		{start + "tables:\n  regions:\n    ne:\n", "line 6: ne: a value is missing"},
		{start + "publish:\n- csw: http://h/\n  group: a", "line 6: group: csw has no such setting"},
		{start + "publish:\n- csw: me:${SECRET}@h/csw", "line 5: csw:"},
		{start + "publish:\n- csw:", "line 5: csw: give one URL"},
		{start + "- {waf: 'http://h/', out: other}\npublish:\n- csw: http://h/", "line 6: say which folder to publish"},
	} {
		_, err := load(t, test.text)
		if err == nil || !strings.Contains(err.Error(), "job.yaml: "+test.want) || strings.Contains(strings.ToLower(err.Error()), "hunter2") {
			t.Errorf("%s\ngot  %v\nwant %s", test.text, err, test.want)
		}
	}
}
