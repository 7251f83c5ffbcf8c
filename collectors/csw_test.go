package collectors_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

func pycswWith(options sample.PycswOptions, entries ...sample.Entry) *sample.Pycsw {
	server := sample.NewPycsw(options)
	server.Put(entries...)
	return server
}

func TestCSWSurvivesQuirks(t *testing.T) {
	entries := sample.Entries(35)
	entries[7].Schema = sample.ISO19115_2
	for name, test := range map[string]struct {
		options           sample.PycswOptions
		postStatus        int
		requests, notices int
	}{
		"silent cap":       {requests: 5},
		"refused sort":     {options: sample.PycswOptions{RefuseSort: true}, requests: 10, notices: 1},
		"redirected POST":  {options: sample.PycswOptions{RedirectPOST: true}, requests: 10},
		"wrong gzip size":  {options: sample.PycswOptions{BrokenGzip: true}, requests: 5},
		"POST not allowed": {postStatus: http.StatusMethodNotAllowed, requests: 8},
	} {
		t.Run(name, func(t *testing.T) {
			url, meter := serveMetered(t, interceptBodies(pycswWith(test.options, entries...), func(w http.ResponseWriter, r *http.Request, _ string) bool {
				refuse := test.postStatus != 0 && r.Method == http.MethodPost
				if refuse {
					w.WriteHeader(test.postStatus)
				}
				return refuse
			}))
			run := listCatalog(t, collectors.CSW{URL: url + "/csw?service=CSW&request=GetCapabilities"})
			run.wantExactly(t, entries...)
			for _, ref := range run.refs {
				if got := parseISO(t, ref.Content).Identifier; got != ref.ID || ref.FileName != got+".xml" || ref.Modified.IsZero() {
					t.Errorf("%s (%s, %v) carries the record %s", ref.ID, ref.FileName, ref.Modified, got)
				}
			}
			if notices := run.reasons(collectors.Notice); meter.Total() != test.requests || len(notices) != test.notices {
				t.Errorf("%d requests and the notices %q, want %d and %d", meter.Total(), notices, test.requests, test.notices)
			}
		})
	}
}

func TestCSWLosesOnlyThePoisonRecord(t *testing.T) {
	for _, version := range geoNetworkVersions {
		for _, pageSize := range []int{1, 16, 100} {
			t.Run(fmt.Sprint(version, "/", pageSize), func(t *testing.T) {
				entries := sample.Entries(40)
				poison := sample.Entry{UUID: "0", Poison: true} // on the first page
				url, _ := serveMetered(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version}, append(entries, poison)...))
				run := listCatalog(t, collectors.CSW{URL: cswOfGeoNetwork(url, version), PageSize: pageSize})
				run.wantListed(t, entries...)
				if len(run.errs) != 1 {
					t.Errorf("errors = %v, want one", run.errs)
				}
			})
		}
	}
}

func TestCSWCountsRecordsThatAreNotISO(t *testing.T) {
	entries := sample.Entries(20)
	others := []sample.Entry{{UUID: "5", Schema: sample.DublinCore}, {UUID: "a", Schema: sample.FeatureCatalogue}}
	for _, version := range []sample.GeoNetworkVersion{sample.GeoNetwork312, sample.GeoNetwork44} {
		url, _ := serveMetered(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version}, slices.Concat(entries, others)...))
		for schema, want := range map[string][]string{"": {"dublin-core", "iso19110"}, "own": {"gfc:FC_FeatureCatalogue", "simpledc"}} {
			run := listCatalog(t, collectors.CSW{URL: cswOfGeoNetwork(url, version), OutputSchema: schema})
			run.wantExactly(t, entries...)
			if got := run.reasons(collectors.NotISO); !slices.Equal(got, want) {
				t.Errorf("%s, schema %q: not ISO = %q, want %q", version, schema, got, want)
			}
		}
	}
}

func TestCSWReportsBrokenPaging(t *testing.T) {
	start := regexp.MustCompile(`startPosition="\d+"`)
	later := func(body string) bool { return start.FindString(body) != `startPosition="1"` }
	for name, test := range map[string]struct {
		answer      func(w http.ResponseWriter, r *http.Request, body string) bool
		phrase      string
		maxRequests int
	}{
		"position ignored": {func(_ http.ResponseWriter, r *http.Request, body string) bool {
			replaceBody(r, start.ReplaceAllString(body, `startPosition="1"`))
			return false
		}, "repeats a page", 20},
		"empty 200": {func(_ http.ResponseWriter, _ *http.Request, body string) bool { return later(body) }, "has failed", 70},
		"absurd total": {func(w http.ResponseWriter, _ *http.Request, _ string) bool {
			fmt.Fprint(w, `<GetRecordsResponse><SearchResults numberOfRecordsMatched="2147483647"/></GetRecordsResponse>`)
			return true
		}, "narrow the search", 1},
		"login page": {func(w http.ResponseWriter, _ *http.Request, _ string) bool {
			fmt.Fprint(w, `<html><title>Sign in</title></html>`)
			return true
		}, `an HTML page saying "Sign in"`, 13},
	} {
		t.Run(name, func(t *testing.T) {
			url, meter := serveMetered(t, interceptBodies(pycswWith(sample.PycswOptions{}, sample.Entries(2000)...), test.answer))
			listCatalog(t, collectors.CSW{URL: url}).wantError(t, test.phrase)
			if meter.Total() > test.maxRequests {
				t.Errorf("%d requests, want at most %d", meter.Total(), test.maxRequests)
			}
		})
	}
}

func TestCSWNoticesARecordShiftedOutOfSight(t *testing.T) {
	server := pycswWith(sample.PycswOptions{}, append(sample.Entries(30), sample.Entry{UUID: "0"})...)
	url, _ := serveMetered(t, interceptBodies(server, func(_ http.ResponseWriter, _ *http.Request, body string) bool {
		if !strings.Contains(body, `startPosition="1"`) {
			server.Delete("0")
		}
		return false
	}))
	if run := listCatalog(t, collectors.CSW{URL: url}); len(run.refs) != 30 || len(run.errs) == 0 {
		t.Errorf("%d records and the errors %v, want 30 and an error", len(run.refs), run.errs)
	}
}

func TestCSWStopsAtTheWindow(t *testing.T) {
	url, meter := serveMetered(t, geoNetworkWith(sample.GeoNetworkOptions{Window: 25}, sample.Entries(2000)...))
	run := listCatalog(t, collectors.CSW{URL: cswOfGeoNetwork(url, sample.GeoNetwork44), PageSize: 20})
	run.wantError(t, "stopped after 25 of 2000")
	wantPhrases(t, run.errs[0], "record 26", "Result window is too large")
	if meter.Total() > 200 {
		t.Errorf("%d requests", meter.Total())
	}
}

func TestCSWWaitsOutIndexing(t *testing.T) {
	entries := sample.Entries(3)
	var asked atomic.Bool
	url, meter := serveMetered(t, interceptBodies(pycswWith(sample.PycswOptions{}, entries...), func(w http.ResponseWriter, _ *http.Request, _ string) bool {
		busy := !asked.Swap(true)
		if busy {
			fmt.Fprint(w, `<ExceptionReport><Exception>Catalog is indexing records, retry later.</Exception></ExceptionReport>`)
		}
		return busy
	}))
	listCatalog(t, collectors.CSW{URL: url}).wantExactly(t, entries...)
	if meter.Total() != 3 {
		t.Errorf("%d requests, want a page, one retry and a look past the end", meter.Total())
	}
}

func TestCSWKeepsRecordsWithASharedOrMissingIdentifier(t *testing.T) {
	stored := func(key, id, title string) sample.Entry {
		record := sample.Entry{UUID: "ID", Title: title}.Record(0)
		return sample.Entry{UUID: key, XML: bytes.ReplaceAll(record, []byte(">ID<"), []byte(">"+id+"<"))}
	}
	server := pycswWith(sample.PycswOptions{}, stored("same", "same", "First"), stored("t", "same", "Second"), stored("u", "", "Third"))
	url, _ := serveMetered(t, server)
	run := listCatalog(t, collectors.CSW{URL: url})
	if len(run.refs) != 3 || len(run.reasons(collectors.Notice)) != 1 {
		t.Fatalf("%d records and the decisions %v, want 3 and a notice", len(run.refs), run.decisions)
	}
	for _, ref := range run.refs {
		wantRecordAtURL(t, ref, ref.Name)
	}
	server.Put(stored("a", "new", "New"))
	listCatalog(t, collectors.CSW{URL: url}).wantExactly(t,
		sample.Entry{UUID: "new"}, sample.Entry{UUID: "same"}, sample.Entry{UUID: "same~2"}, sample.Entry{UUID: run.refs[2].Key})
}

func TestCSWAwkwardIdentifiers(t *testing.T) {
	url, _ := serveMetered(t, pycswWith(sample.PycswOptions{}, awkwardEntries()...))
	run := listCatalog(t, collectors.CSW{URL: strings.Replace(url, "//", "//me:secret@", 1) + "/csw?config=x"})
	run.wantExactly(t, awkwardEntries()...)
	for _, ref := range run.refs {
		if !strings.HasPrefix(ref.URL, url+"/csw?config=x&") {
			t.Errorf("URL = %s", ref.URL)
		}
		wantRecordAtURL(t, ref, ref.Name)
	}
	listCatalog(t, collectors.CSW{URL: run.refs[0].URL}).wantExactly(t, sample.Entry{UUID: run.refs[0].ID})
	listCatalog(t, collectors.CSW{URL: url + "?request=GetRecordById&id=absent"}).wantError(t, "no such record")
}

func TestCSWFilters(t *testing.T) {
	maine, fiji, samoa, pacific := placedEntries()
	url, _ := serveMetered(t, pycswWith(sample.PycswOptions{}, maine, fiji, samoa, pacific))
	for name, test := range map[string]struct {
		source   collectors.CSW
		want     []sample.Entry
		searched int
	}{
		"words":        {collectors.CSW{Query: "quagga zebra"}, []sample.Entry{fiji}, 1},
		"markup":       {collectors.CSW{Query: "<R&D>"}, []sample.Entry{maine}, 1},
		"box":          {collectors.CSW{BBox: &collectors.BBox{West: -70, South: 40, East: -60, North: 43}}, []sample.Entry{maine}, 1},
		"antimeridian": {collectors.CSW{BBox: &collectors.BBox{West: 170, South: -50, East: -170, North: 50}}, []sample.Entry{fiji, samoa, pacific}, 1},
		"dates":        {collectors.CSW{After: fiji.Changed, Before: pacific.Changed}, []sample.Entry{fiji, samoa}, 1},
		"select":       {collectors.CSW{Selects: []string{"ma", ".*moa"}}, []sample.Entry{maine, samoa}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			test.source.URL = url
			run := listCatalog(t, test.source)
			run.wantExactly(t, test.want...)
			if got := run.reasons(collectors.Searched); len(got) != test.searched {
				t.Errorf("searched = %q, want %d", got, test.searched)
			}
		})
	}
}

func TestCSWLimitsEachRecord(t *testing.T) {
	small, large := sample.Entry{UUID: "small"}, sample.Entry{UUID: "large"}
	large.XML = large.Record(50_000)
	url, _ := serveMetered(t, pycswWith(sample.PycswOptions{}, small, large))
	for flag, network := range map[string]collectors.Network{"--max-record-size": {MaxRecordSize: 20_000}, "--max-catalog-size": {MaxCatalogSize: 20_000}} {
		run := listCatalogWith(t, collectors.CSW{URL: url}, network)
		run.wantListed(t, small)
		run.wantError(t, "record 1 ", flag)
	}
}

func TestCSWEndsWithTheContextsError(t *testing.T) {
	url, _ := serveMetered(t, geoNetworkWith(sample.GeoNetworkOptions{}, sample.Entries(300)...))
	for _, collector := range []collectors.Collector{collectors.CSW{URL: cswOfGeoNetwork(url, sample.GeoNetwork44)}, collectors.GeoNetwork{URL: url + "/geonetwork"}} {
		ctx, cancel := context.WithCancel(t.Context())
		var errs []error
		for _, err := range collectors.Collect(ctx, collector, collectors.Network{}) {
			errs = append(errs, err)
			cancel()
		}
		if cancel(); len(errs) != 2 || errs[0] != nil || !errors.Is(errs[1], context.Canceled) {
			t.Errorf("%T yields %v, want a record and the cancellation", collector, errs)
		}
	}
}

func TestParseBBox(t *testing.T) {
	if box, err := collectors.ParseBBox("170, -20.5,-170,5"); err != nil || *box != (collectors.BBox{West: 170, South: -20.5, East: -170, North: 5}) {
		t.Errorf("got %v, %v", box, err)
	}
	for text, phrase := range map[string]string{
		"1,2,3": "not a box", "1,2,3,x": "not a box", "NaN,0,1,1": "-180 and 180", "0,0,190,1": "antimeridian", "0,-91,1,1": "-90 and 90", "0,2,1,1": "above",
	} {
		_, err := collectors.ParseBBox(text)
		wantPhrases(t, err, phrase)
	}
}
