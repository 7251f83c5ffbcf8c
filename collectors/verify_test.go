package collectors_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

// verify returns the IDs of the refs that the collector says are offered, sorted.
func verify(t *testing.T, collector collectors.Collector, refs []collectors.Ref) (ids []string, err error) {
	t.Helper()
	session, err := new(collectors.Pool).Open(collector, collectors.Network{RetryWait: time.Microsecond})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	session.Listen(func(d collectors.Decision) { t.Errorf("Verify reported %v", d) })
	var urls []string
	for _, ref := range refs {
		urls = append(urls, ref.URL)
	}
	offered, err := collector.(collectors.Verifier).Verify(t.Context(), session, urls)
	for i, ref := range refs {
		if err == nil && offered[i] {
			ids = append(ids, ref.ID)
		}
	}
	slices.Sort(ids)
	return ids, err
}

func wantOffered(t *testing.T, collector collectors.Collector, refs []collectors.Ref, want ...string) {
	t.Helper()
	if got, err := verify(t, collector, refs); err != nil || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%+v offers %q, %v; want %q", collector, got, err, want)
	}
}

func TestWAFVerifies(t *testing.T) {
	var files []sample.File
	for _, name := range strings.Fields("live old/live old/deep/live 401 403 404 410 500 page redirect text cut") {
		file := sample.Files("", 1)[0]
		file.Path = name + ".xml"
		files = append(files, file)
	}
	folder := folderServer(sample.Apache, files...)
	host, meter := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var status int
		fmt.Sscanf(r.URL.Path, "/waf/%d.xml", &status)
		switch path := r.URL.Path; {
		case status != 0:
			w.WriteHeader(status)
		case path == "/waf/page.xml":
			io.WriteString(w, "<html><title>Sorry</title><p>Not found")
		case path == "/waf/text.xml":
			io.WriteString(w, "no such file")
		case path == "/waf/cut.xml":
			io.WriteString(w, `<MD_Metadata xmlns="http://www.isotc211.org/2005/gmd"><fileId`)
		case path == "/waf/redirect.xml", path == "/moved/":
			http.Redirect(w, r, "/waf/", http.StatusFound)
		default:
			folder.ServeHTTP(w, r)
		}
	}))
	waf := host + "/waf/"
	var refs []collectors.Ref
	for _, ref := range listCatalog(t, collectors.WAF{URL: waf}).refs {
		if ref.ID != "500.xml" && ref.ID != "cut.xml" {
			refs = append(refs, ref)
		} else if _, err := verify(t, collectors.WAF{URL: waf}, []collectors.Ref{ref}); err == nil {
			t.Errorf("%s passed for an answer", ref.ID)
		}
	}
	wantOffered(t, collectors.WAF{URL: waf}, refs, "live.xml", "old/live.xml", "old/deep/live.xml")
	wantOffered(t, collectors.WAF{URL: host + "/moved/"}, refs, "live.xml", "old/live.xml", "old/deep/live.xml")
	wantOffered(t, collectors.WAF{URL: waf, Depth: new(1)}, refs, "live.xml", "old/live.xml")
	wantOffered(t, collectors.WAF{URL: waf, Skips: []string{"deep"}}, refs, "live.xml", "old/live.xml")
	wantOffered(t, collectors.WAF{URL: waf, Selects: []string{"old/d"}}, refs, "old/deep/live.xml")

	before := meter.Total()
	wantOffered(t, collectors.WAF{URL: waf + "old/deep/"}, refs, "old/deep/live.xml")
	other, _ := serveMetered(t, folder)
	wantOffered(t, collectors.WAF{URL: other + "/waf/"}, refs)
	wantRequests(t, meter, before+2) // the new start, and its one file
}

// catalogStore is what the sample catalogs have in common.
type catalogStore interface {
	http.Handler
	Put(...sample.Entry)
	Delete(uuid string)
}

// onEachCatalog runs test on each kind of catalog. at makes a collector with the filters of f.
func onEachCatalog(t *testing.T, test func(t *testing.T, server catalogStore, at func(host string, f collectors.CSW) collectors.Collector)) {
	t.Run("pycsw", func(t *testing.T) {
		test(t, pycswWith(sample.PycswOptions{}), func(host string, f collectors.CSW) collectors.Collector {
			f.URL = host + "/csw"
			return f
		})
	})
	onEachGeoNetwork(t, func(t *testing.T, version sample.GeoNetworkVersion) {
		t.Run("CSW", func(t *testing.T) {
			test(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version}), func(host string, f collectors.CSW) collectors.Collector {
				f.URL = cswOfGeoNetwork(host, version)
				return f
			})
		})
		for name, options := range map[string]sample.GeoNetworkOptions{"native": {}, "search blocked": {BlockSearch: true}} {
			t.Run(name, func(t *testing.T) {
				options.Version = version
				test(t, geoNetworkWith(options), func(host string, f collectors.CSW) collectors.Collector {
					return collectors.GeoNetwork{URL: host + "/geonetwork", Query: f.Query, BBox: f.BBox, After: f.After, Selects: f.Selects}
				})
			})
		}
	})
}

func TestCatalogsVerifyUnderTheirFilters(t *testing.T) {
	onEachCatalog(t, func(t *testing.T, server catalogStore, at func(string, collectors.CSW) collectors.Collector) {
		maine, fiji, samoa, pacific := placedEntries()
		server.Put(maine, fiji, samoa, pacific, sample.Entry{UUID: "gone", Title: "Zebra"})
		host, meter := serveMetered(t, server)
		refs := listCatalog(t, at(host, collectors.CSW{})).refs
		server.Delete("gone")

		wantOffered(t, at(host, collectors.CSW{}), refs, "maine", "fiji", "samoa", "pacific")
		wantOffered(t, at(host, collectors.CSW{Query: "zebra"}), refs, "maine", "fiji")
		wantOffered(t, at(host, collectors.CSW{BBox: &collectors.BBox{West: 170, South: -25, East: -170, North: -5}}), refs, "fiji", "samoa", "pacific")
		wantOffered(t, at(host, collectors.CSW{After: samoa.Changed}), refs, "samoa", "pacific")
		wantOffered(t, at(host, collectors.CSW{Selects: []string{"[fg]"}}), refs, "fiji")

		other, otherMeter := serveMetered(t, server)
		before := meter.Total()
		wantOffered(t, at(other, collectors.CSW{}), refs)
		wantRequests(t, meter, before)
		wantRequests(t, otherMeter, 1) // whether a CSW's capabilities name the first host
	})
}

func TestCatalogsVerifyWithoutTheirIndex(t *testing.T) {
	onEachCatalog(t, func(t *testing.T, server catalogStore, at func(string, collectors.CSW) collectors.Collector) {
		entries := tinyEntries(50)
		server.Put(entries...)
		var listed, down atomic.Bool
		host, meter := serveMetered(t, interceptBodies(server, func(w http.ResponseWriter, r *http.Request, body string) bool {
			if listed.Load() && (strings.Contains(body, "GetRecords") || strings.HasSuffix(r.URL.Path, "_search") || strings.HasSuffix(r.URL.Path, "/q")) {
				t.Errorf("searched at %s", r.URL)
			}
			if down.Load() && strings.Contains(body, "GetRecordById") {
				w.WriteHeader(http.StatusServiceUnavailable)
				return true
			}
			return false
		}))
		collector := at(host, collectors.CSW{})
		refs := listCatalog(t, collector).refs
		listed.Store(true)
		for _, e := range entries[2:] {
			server.Delete(e.UUID)
		}
		before := meter.Total()
		wantOffered(t, collector, refs, entries[0].UUID, entries[1].UUID)
		wantRequests(t, meter, before+5) // one, once the version is known

		down.Store(true)
		_, err := verify(t, collector, refs)
		wantPhrases(t, err, host, "503")
	})
}

func TestCatalogsVerifyAwkwardAndPrivateRecords(t *testing.T) {
	onEachCatalog(t, func(t *testing.T, server catalogStore, at func(string, collectors.CSW) collectors.Collector) {
		server.Put(append(awkwardEntries(), sample.Entry{UUID: "hidden"}, sample.Entry{UUID: "gone/1"})...)
		host, _ := serveMetered(t, server)
		refs := listCatalog(t, at(host, collectors.CSW{})).refs
		server.Delete("gone/1")
		server.Put(sample.Entry{UUID: "hidden", Private: true})
		if _, hasNoPrivate := server.(*sample.Pycsw); hasNoPrivate {
			server.Delete("hidden")
		}
		wantOffered(t, at(host, collectors.CSW{}), refs, awkwardIDs...)
		wantOffered(t, at(host, collectors.CSW{Query: "awkward"}), refs, awkwardIDs...)
	})
}

func TestGeoNetworkVerifiesWithoutItsCSW(t *testing.T) {
	onEachGeoNetwork(t, func(t *testing.T, version sample.GeoNetworkVersion) {
		server := geoNetworkWith(sample.GeoNetworkOptions{Version: version, DisableCSW: true}, append(awkwardEntries(), sample.Entry{UUID: "gone"})...)
		collector, _ := serveGeoNetwork(t, server)
		refs := listCatalog(t, collector).refs
		server.Delete("gone")
		wantOffered(t, collector, refs, awkwardIDs...)
	})
}

func TestARecordThatLeftThePortalIsNotOffered(t *testing.T) {
	server := geoNetworkWith(sample.GeoNetworkOptions{Portals: []string{"sea"}}, sample.Entry{UUID: "stays", Portal: "sea"})
	host, _ := serveMetered(t, server)
	for _, collector := range []collectors.Collector{
		collectors.GeoNetwork{URL: host + "/geonetwork/sea/eng/catalog.search"}, collectors.CSW{URL: host + "/geonetwork/sea/eng/csw"},
	} {
		server.Put(sample.Entry{UUID: "leaves", Portal: "sea"})
		refs := listCatalog(t, collector).refs
		server.Put(sample.Entry{UUID: "leaves"})
		wantOffered(t, collector, refs, "stays")
	}
}

func TestCSWVerifiesEachSideOfTheAntimeridianAlone(t *testing.T) {
	maine, fiji, samoa, _ := placedEntries()
	host, _ := serveMetered(t, interceptBodies(pycswWith(sample.PycswOptions{}, maine, fiji, samoa), func(_ http.ResponseWriter, _ *http.Request, body string) bool {
		if strings.Count(body, "<ogc:Or>") > 1 {
			t.Errorf("pycsw 2.6 would misread %s", body)
		}
		return false
	}))
	refs := listCatalog(t, collectors.CSW{URL: host + "/csw"}).refs
	wantOffered(t, collectors.CSW{URL: host + "/csw", BBox: &collectors.BBox{West: 170, South: -25, East: -170, North: -5}}, refs, "fiji", "samoa")
}

func TestCSWVerifiesWhateverIsRefused(t *testing.T) {
	for _, refused := range []string{"POST", "GetRecordById"} {
		server := pycswWith(sample.PycswOptions{}, sample.Entry{UUID: "stays"}, sample.Entry{UUID: "gone"})
		host, _ := serveMetered(t, interceptBodies(server, func(w http.ResponseWriter, r *http.Request, body string) bool {
			if strings.Contains(r.Method+r.URL.RawQuery+body, refused) {
				w.WriteHeader(http.StatusForbidden)
				return true
			}
			return false
		}))
		collector := collectors.CSW{URL: host + "/csw"}
		refs := listCatalog(t, collector).refs
		server.Delete("gone")
		wantOffered(t, collector, refs, "stays")
	}
}
