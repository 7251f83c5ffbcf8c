package collectors_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

// wantWorks requires a service to list its records, to list one alone, and to verify.
func wantWorks(t *testing.T, url string, server catalogStore) {
	t.Helper()
	server.Put(append(awkwardEntries(), sample.Entry{UUID: "gone"})...)
	refs := listCatalog(t, collectors.CSW{URL: url}).refs
	server.Delete("gone")
	run := listCatalog(t, collectors.CSW{URL: url})
	run.wantExactly(t, awkwardEntries()...)
	for _, ref := range run.refs {
		wantRecordAtURL(t, ref, ref.Name)
	}
	listCatalog(t, collectors.CSW{URL: url + "?id=urn:x:y"}).wantExactly(t, sample.Entry{UUID: "urn:x:y"})
	wantOffered(t, collectors.CSW{URL: url}, refs, awkwardIDs...)
	wantOffered(t, collectors.CSW{URL: url, Query: "awkward"}, refs, awkwardIDs...)
}

func TestCSWSpeaksToDeegree(t *testing.T) {
	server := sample.NewDeegree(0)
	url, _ := serveMetered(t, server)
	wantWorks(t, url, server)
}

func TestCSWThatKnowsOnlyTheCoreType(t *testing.T) {
	server := sample.NewPycsw(sample.PycswOptions{})
	url, _ := serveMetered(t, interceptBodies(server, func(_ http.ResponseWriter, r *http.Request, body string) bool {
		replaceBody(r, strings.Replace(body, `typeNames="gmd:`, `typeNames="unknown:`, 1))
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "typeNames=gmd", "typeNames=unknown", 1)
		return false
	}))
	wantWorks(t, url, server)
}

// onlyCapabilities answers every request with the capabilities of the service at url.
func onlyCapabilities(server http.Handler, url string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, url+"?service=CSW&request=GetCapabilities", nil)
		server.ServeHTTP(w, request)
	})
}

func TestCSWFollowsItsCapabilities(t *testing.T) {
	server := sample.NewPycsw(sample.PycswOptions{})
	service, _ := serveMetered(t, interceptBodies(server, func(_ http.ResponseWriter, r *http.Request, _ string) bool {
		if r.Header.Get("Authorization") != "" {
			t.Error("the credentials went to another origin")
		}
		return false
	}))
	front, _ := serveMetered(t, onlyCapabilities(server, service+"/search"))
	wantWorks(t, strings.Replace(front, "//", "//me:secret@", 1)+"/capabilities.xml", server)

	dead, _ := serveMetered(t, http.NotFoundHandler())
	front, _ = serveMetered(t, onlyCapabilities(server, dead))
	listCatalog(t, collectors.CSW{URL: front}).wantError(t, dead+", which its capabilities name", "404")
}

func TestCSWGetsWhatPycswStores(t *testing.T) {
	entries := []sample.Entry{{UUID: "a"}, {UUID: "b", Schema: sample.ISO19115_3}, {UUID: "c", Schema: sample.DublinCore}}
	for name, test := range map[string]struct {
		options  sample.PycswOptions
		schema   string
		madeUp   []string
		requests int
	}{
		"by its schema":      {sample.PycswOptions{Version3: true, Profile19115_3: true}, "", []string{"c"}, 3},
		"as it is stored":    {sample.PycswOptions{Version3: true}, "", []string{"c"}, 5},
		"ISO 19139 demanded": {sample.PycswOptions{Version3: true}, "http://www.isotc211.org/2005/gmd", []string{"b", "c"}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			url, meter := serveMetered(t, pycswWith(test.options, entries...))
			source := collectors.CSW{URL: url, OutputSchema: test.schema}
			run := listCatalog(t, source)
			run.wantExactly(t, entries...)
			wantRequests(t, meter, test.requests)
			var madeUp []string
			for _, d := range run.decisions {
				if d.Verdict == collectors.Kept && strings.Contains(d.Reason, "made up") {
					madeUp = append(madeUp, d.Subject)
				}
			}
			if notices := run.reasons(collectors.Notice); !slices.Equal(madeUp, test.madeUp) || len(notices) != 1 {
				t.Errorf("made up: %q, with the notices %q; want %q and one", madeUp, notices, test.madeUp)
			}
			if root := parseISO(t, run.refs[1].Content).RootName; (root == "mdb:MD_Metadata") == slices.Contains(madeUp, "b") {
				t.Errorf("b has the root %s", root)
			}
			wantOffered(t, source, run.refs, "a", "b", "c")
		})
	}
}

func TestCSWNeverTakesAMadeUpRecordBecauseOfAnOutage(t *testing.T) {
	server := pycswWith(sample.PycswOptions{Version3: true}, sample.Entry{UUID: "b", Schema: sample.ISO19115_3})
	url, _ := serveMetered(t, interceptBodies(server, func(w http.ResponseWriter, r *http.Request, _ string) bool {
		if r.Method == http.MethodGet {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return r.Method == http.MethodGet
	}))
	run := listCatalog(t, collectors.CSW{URL: url})
	run.wantListed(t)
	run.wantError(t, `the original of "b"`, "500")
}

func TestCSWDatesAreNotComparedAsText(t *testing.T) {
	stamped := func(stamp string) sample.Entry {
		record := sample.Entry{UUID: "ID", Stamp: time.Unix(0, 0)}.Record(0)
		record = bytes.Replace(bytes.Replace(record, []byte("1970-01-01T00:00:00Z"), []byte(stamp), 1), []byte(">ID<"), []byte(">"+stamp+"<"), 1)
		return sample.Entry{UUID: stamp, XML: record}
	}
	server := sample.NewPycsw(sample.PycswOptions{})
	var inside []sample.Entry
	for _, stamp := range strings.Fields("2016-01-24T05:44:41 2016-01-23T23:00:00-08:00 2016-01-25 2016-01-26T09:00:00+10:00") {
		inside = append(inside, stamped(stamp))
	}
	server.Put(inside...)
	for _, stamp := range strings.Fields("2016-01-24T05:44:40 2016-01-24T06:00:00+01:00 2016-01-23T00:30:00+05:00 2016-01-26 2016-01-25T20:00:00-05:00 2015-06-01") {
		server.Put(stamped(stamp))
	}
	url, _ := serveMetered(t, server)
	after, before := time.Date(2016, 1, 24, 5, 44, 41, 0, time.UTC), time.Date(2016, 1, 26, 0, 0, 0, 0, time.UTC)
	listCatalog(t, collectors.CSW{URL: url, After: after, Before: before}).wantExactly(t, inside...)
}

func TestCSWKeepsWhatTheServerDatesOtherwise(t *testing.T) {
	edited := sample.Entry{UUID: "a", Changed: time.Date(2024, 3, 5, 0, 0, 0, 0, time.UTC), Stamp: time.Date(2010, 1, 1, 0, 0, 0, 0, time.UTC)}
	url, _ := serveMetered(t, geoNetworkWith(sample.GeoNetworkOptions{}, edited))
	listCatalog(t, collectors.CSW{URL: cswOfGeoNetwork(url, sample.GeoNetwork44), After: edited.Changed}).wantExactly(t, edited)
}
