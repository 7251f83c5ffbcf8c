package collectors_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

func TestThreddsPastedURLs(t *testing.T) {
	all := []string{"top", "sst/a b", "sst/c+d"}
	for _, version := range []int{4, 5} {
		host, meter := serveMetered(t, threddsServer(version, sample.Dataset{Path: all[0]}, sample.Dataset{Path: all[1]}, sample.Dataset{Path: all[2]}))
		for pasted, want := range map[string][]string{
			"": all, "/": all, "/thredds": all, "/thredds/": all, "/thredds/catalog.html": all, "/thredds/catalog.xml": all,
			"/thredds/catalog/sst":                               all[1:],
			"/thredds/catalog/sst/":                              all[1:],
			"/thredds/catalog/sst/catalog.html?dataset=sst":      all[1:],
			"/thredds/catalog/sst/catalog.html?dataset=sst/a b":  all[1:2],
			"/thredds/catalog/sst/catalog.xml?dataset=sst%2Fa+b": all[1:2],
			"/thredds/catalog/sst/catalog.xml?dataset=sst/c%2Bd": all[2:],
			"/thredds/catalog/sst/catalog.xml#sst/c+d":           all[2:],
			"/thredds/catalog/sst?dataset=sst/c+d":               all[2:],
		} {
			t.Run(fmt.Sprint(version, pasted), func(t *testing.T) {
				meter.Reset()
				wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + pasted}), want...)
				wantRequests(t, meter, 5)
			})
		}
		listCatalog(t, collectors.Thredds{URL: host + "/thredds/none/"}).wantError(t, "404", "give the address of a catalog")
	}
}

func TestThreddsRef(t *testing.T) {
	modified := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	host, _ := serveMetered(t, threddsServer(5, sample.Dataset{Path: "sst/a.nc", ID: "A 1", Name: "March", Modified: modified, Size: 2500}))
	name := strings.TrimPrefix(host, "http://")
	want := []collectors.Ref{{
		URL: host + "/thredds/iso/sst/a.nc?dataset=A%201&catalog=http%3A%2F%2F" + strings.Replace(name, ":", "%3A", 1) + "%2Fthredds%2Fcatalog%2Fsst%2Fcatalog.xml",
		Key: name + "/thredds/iso/sst/a.nc A 1", Group: name + "/thredds/catalog/sst/catalog.xml",
		FileName: "sst_a.nc.xml", ID: "A 1", Name: "March", Modified: modified, Size: 2500, Fill: true, Metadata: &collectors.Metadata{DataType: "Grid"},
	}}
	got := listCatalog(t, collectors.Thredds{URL: host}).refs
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(collectors.Ref{}, "Access", "Version", "Obtain")); diff != "" {
		t.Fatal(diff)
	}
	if dap := (collectors.Access{Service: "OPENDAP", URL: host + "/thredds/dodsC/sst/a.nc"}); len(got[0].Access) != 5 || got[0].Access[0] != dap || got[0].Version == "" {
		t.Errorf("access %v, version %q", got[0].Access, got[0].Version)
	}
}

func TestThreddsKeyIsThatOfThePrintedURL(t *testing.T) {
	host, _ := serveMetered(t, pages{"/c.xml": catalog("a", `<dataset name="no ID" urlPath="b"/>`)})
	run := listCatalog(t, collectors.Thredds{URL: host + "/c.xml"})
	wantIDs(t, run, "a", "b")
	for _, ref := range run.refs {
		if piped := listCatalog(t, collectors.URLs{ref.URL}).refs[0]; piped.Key != ref.Key {
			t.Errorf("key %q, but %q as a URL", ref.Key, piped.Key)
		}
	}
}

func TestThreddsFilters(t *testing.T) {
	day := func(d int) time.Time { return time.Date(2024, 3, d, 0, 0, 0, 0, time.UTC) }
	const agg, first, second, glider, file = "SST-Agg", "a/1", "a/b/2", "Glider profiles/g", "Individual Files/f"
	host, meter := serveMetered(t, threddsServer(4,
		sample.Dataset{Path: agg}, sample.Dataset{Path: first, Modified: day(1)}, sample.Dataset{Path: second, Modified: day(2)},
		sample.Dataset{Path: glider, Name: "Profiles"}, sample.Dataset{Path: file},
		sample.Dataset{Path: "raw", Name: "all files"}, sample.Dataset{Path: "readme", NoISO: true}))
	for name, c := range map[string]struct {
		source   collectors.Thredds
		want     []string
		requests int
		verdict  collectors.Verdict
		reason   string
	}{
		"default skips":  {collectors.Thredds{}, []string{agg, first, second, glider}, 4, collectors.Skipped, ".*Individual Files.*"},
		"no skips":       {collectors.Thredds{Skips: []string{}}, []string{agg, first, second, glider, file, "raw"}, 5, collectors.NoService, ""},
		"own skips":      {collectors.Thredds{Skips: []string{"a", "Agg"}}, []string{agg, glider, file}, 3, collectors.Skipped, "a"},
		"selects":        {collectors.Thredds{Selects: []string{".*-Agg", "a/(?!b)", "g"}}, []string{agg, first}, 4, collectors.NotSelected, ".*-Agg or a/(?!b) or g"},
		"optional words": {collectors.Thredds{Selects: []string{".*Aggs?", ".*none|a/1"}}, []string{agg, first}, 4, collectors.Kept, ""},
		"after":          {collectors.Thredds{After: day(2)}, []string{agg, second, glider}, 4, collectors.OutOfDates, "modified before 2024-03-02T00:00:00Z"},
		"before":         {collectors.Thredds{Before: day(2)}, []string{agg, first, glider}, 4, collectors.OutOfDates, "modified since 2024-03-02T00:00:00Z"},
		"depth 0":        {collectors.Thredds{Depth: new(0)}, []string{agg}, 1, collectors.OutOfReach, "past depth 0"},
		"depth 1":        {collectors.Thredds{Depth: new(1)}, []string{agg, first, glider}, 3, collectors.OutOfReach, "past depth 1"},
	} {
		t.Run(name, func(t *testing.T) {
			meter.Reset()
			c.source.URL = host + "/thredds/catalog.xml"
			run := listCatalog(t, c.source)
			wantIDs(t, run, c.want...)
			wantRequests(t, meter, c.requests)
			if got := run.reasons(c.verdict); !slices.Contains(got, c.reason) {
				t.Errorf("%s because of %q, want %q", c.verdict, got, c.reason)
			}
		})
	}
}

func TestThreddsSameHost(t *testing.T) {
	other, meter := serveMetered(t, pages{"/c.xml": catalog("far"), "/d.xml": catalog("moved")})
	host, _ := serveMetered(t, pages{
		"/c.xml": catalog("near", other+"/c.xml", "d.xml",
			`<service name="far" serviceType="ISO" base="`+other+`/iso/"/><dataset urlPath="served" serviceName="far"/>`),
		"/d.xml": "-> " + other + "/d.xml",
	})
	wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + "/c.xml", SameHost: true}), "near")
	wantRequests(t, meter, 1)
	wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + "/d.xml", SameHost: true}), "moved")
	wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + "/c.xml"}), "near", "far", "moved", "served")
}

func TestThreddsSubsetsSurviveARedirectThatDropsTheQuery(t *testing.T) {
	host, _ := serveMetered(t, pages{
		"/old.xml": "-> /c.xml", "/sub.xml": catalog("d"),
		"/c.xml": catalog("a", "b", "c", `<catalogRef ID="ref" x:href="sub.xml"/>`),
	})
	start := host + "/old.xml"
	wantIDs(t, listCatalog(t, collectors.Thredds{URL: start + "?dataset=a", MoreURLs: []string{start + "#b", start + "#ref"}}), "a", "b", "d")
	wantIDs(t, listCatalog(t, collectors.Thredds{URL: start + "?dataset=a", MoreURLs: []string{start}}), "a", "b", "c", "d")
	listCatalog(t, collectors.Thredds{URL: start + "#z"}).wantError(t, `no dataset with the ID "z"`)
}

func TestThreddsReportsABrokenBranchAndGoesOn(t *testing.T) {
	for href, want := range map[string]string{
		"missing.xml": "404", "login.xml": `an HTML page saying "Sign in"`, "cut.xml": "cut off",
		"ftp://tds.test/c.xml": "is not followed", "gone.xml": "an HTML page",
	} {
		host, _ := serveMetered(t, pages{
			"/thredds/catalog.xml": catalog(href, "good.xml"), "/thredds/good.xml": catalog("a"),
			"/thredds/cut.xml":   strings.TrimSuffix(catalog("lost"), "</catalog>"),
			"/thredds/login.xml": "<html><title>Sign in</title></html>",
			"/thredds/gone.xml":  "-> /", "/": "<html></html>",
		})
		run := listCatalog(t, collectors.Thredds{URL: host + "/thredds/catalog.xml"})
		if run.wantError(t, want); !slices.Equal(idsOf(run.refs), []string{"a"}) {
			t.Errorf("beside %s: listed %q", href, idsOf(run.refs))
		}
	}
}

func TestThreddsNamesTheLimitThatACatalogPasses(t *testing.T) {
	host, _ := serveMetered(t, pages{"/t/": "<html></html>", "/t/catalog.xml": catalog("<dataset><dataset/></dataset>")})
	for flag, network := range map[string]collectors.Network{"--max-catalog-size": {MaxCatalogSize: 100}, "--max-xml-depth": {MaxXMLDepth: 2}} {
		listCatalogWith(t, collectors.Thredds{URL: host + "/t/"}, network).wantError(t, flag)
	}
}

func TestThreddsRefusesAnEndlessPatternOnce(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("a", 60)
	host, _ := serveMetered(t, pages{"/c.xml": catalog(long+"1", long+"2")})
	run := listCatalog(t, collectors.Thredds{URL: host + "/c.xml", Selects: []string{`(a|aa)+\1$`}})
	if run.wantError(t, "remove nested repeats"); len(run.errs) != 1 {
		t.Errorf("errors: %v", run.errs)
	}
}

func TestThreddsDescribe(t *testing.T) {
	for _, root := range []string{"http://ann:pw@h/thredds", "https://H/thredds/", "http://h/thredds/catalog.html", "http://h/thredds/catalog/catalog.xml"} {
		if source, err := (collectors.Thredds{URL: root}).Describe(); err != nil || source.Name != "thredds h/thredds" {
			t.Errorf("%s is called %q, %v", root, source.Name, err)
		}
	}
	const url = "http://h/"
	now := time.Now()
	for _, bad := range []collectors.Thredds{
		{}, {URL: url, Selects: []string{"("}}, {URL: url, Skips: []string{"["}}, {URL: url, Depth: new(-1)}, {URL: url, After: now, Before: now},
	} {
		if _, err := bad.Describe(); err == nil {
			t.Errorf("accepted %+v", bad)
		}
	}
}

func TestThreddsSignsInToEveryCatalog(t *testing.T) {
	site := pages{"/c.xml": catalog("d.xml"), "/d.xml": catalog("a")}
	host, _ := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "s3cret" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		site.ServeHTTP(w, r)
	}))
	source := collectors.Thredds{URL: host + "/c.xml"}
	wantIDs(t, listCatalogWith(t, source, collectors.Network{User: "ann", Password: "s3cret"}), "a")
	listCatalog(t, source).wantError(t, "check the user and password")
}
