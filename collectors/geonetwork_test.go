package collectors_test

import (
	"fmt"
	"net/http"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

var geoNetworkVersions = []sample.GeoNetworkVersion{sample.GeoNetwork26, sample.GeoNetwork210, sample.GeoNetwork312, sample.GeoNetwork44}

func onEachGeoNetwork(t *testing.T, test func(*testing.T, sample.GeoNetworkVersion)) {
	for _, version := range geoNetworkVersions {
		t.Run(string(version), func(t *testing.T) { test(t, version) })
	}
}

func geoNetworkWith(options sample.GeoNetworkOptions, entries ...sample.Entry) *sample.GeoNetwork {
	options.Username, options.Password = "editor", "s3<ret&"
	server := sample.NewGeoNetwork(options)
	server.Put(entries...)
	return server
}

func serveGeoNetwork(t *testing.T, handler http.Handler) (collectors.GeoNetwork, *sample.Meter) {
	url, meter := serveMetered(t, handler)
	return collectors.GeoNetwork{URL: url + "/geonetwork"}, meter
}

func cswOfGeoNetwork(host string, version sample.GeoNetworkVersion) string {
	if version == sample.GeoNetwork26 {
		return host + "/geonetwork/srv/en/csw"
	}
	return host + "/geonetwork/srv/eng/csw"
}

func TestGeoNetworkArrivesWholePastTheWindows(t *testing.T) {
	size, window := 25_000, 15_000
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		size, window = size/10, window/10 // the detector makes it ten times as slow
	}
	entries := tinyEntries(size)
	for _, version := range []sample.GeoNetworkVersion{sample.GeoNetwork312, sample.GeoNetwork44} {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			source, _ := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version, Window: window}, entries...))
			wantAllLoaded(t, listCatalog(t, source), entries)
		})
	}
}

func TestGeoNetwork26IsSearchedOnePageAtATime(t *testing.T) {
	entries := tinyEntries(4001)
	source, _ := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{Version: sample.GeoNetwork26}, entries...))
	listCatalogWith(t, source, collectors.Network{User: "editor", Password: "s3<ret&", Retries: -1}).wantExactly(t, entries...)
}

func TestGeoNetworkListsOnlyISORecords(t *testing.T) {
	onEachGeoNetwork(t, func(t *testing.T, version sample.GeoNetworkVersion) {
		kept := sample.Entry{UUID: "kept", Changed: time.Date(2024, 5, 6, 7, 8, 9, 0, time.UTC)}
		source, _ := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version}, kept,
			sample.Entry{UUID: "kept", Draft: true}, sample.Entry{UUID: "template", Template: true}, sample.Entry{UUID: "private", Private: true},
			sample.Entry{UUID: "dc", Schema: sample.DublinCore}, sample.Entry{UUID: "fc", Schema: sample.FeatureCatalogue}))
		run := listCatalog(t, source)
		run.wantExactly(t, kept)
		if ref := run.refs[0]; ref.ID != "kept" || ref.InternalID != "1" || ref.FileName != "GeoNetwork-kept.xml" ||
			!ref.Modified.Equal(kept.Changed) || !strings.HasPrefix(ref.Version, "2024-05-06T07:08:09") || ref.Group == "" {
			t.Errorf("ref = %+v", ref)
		}
		if got := run.reasons(collectors.NotISO); !slices.Equal(got, []string{"dublin-core", "iso19110"}) || len(run.reasons(collectors.Kept)) != 1 {
			t.Errorf("decisions = %v", run.decisions)
		}
	})
}

func TestGeoNetworkFilters(t *testing.T) {
	maine, fiji, samoa, pacific := placedEntries()
	onEachGeoNetwork(t, func(t *testing.T, version sample.GeoNetworkVersion) {
		catalog, _ := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version}, maine, fiji, samoa, pacific))
		for _, test := range []struct {
			source   collectors.GeoNetwork
			want     []sample.Entry
			verdict  collectors.Verdict
			verdicts int
		}{
			{collectors.GeoNetwork{Query: "quagga zebra"}, []sample.Entry{fiji}, collectors.Searched, 1},
			{collectors.GeoNetwork{Query: `"<R&D>"`}, []sample.Entry{maine}, collectors.Searched, 1},
			{collectors.GeoNetwork{Query: "unheard-of"}, nil, collectors.Searched, 1},
			{collectors.GeoNetwork{BBox: &collectors.BBox{West: -70, South: 40, East: -60, North: 43}}, []sample.Entry{maine}, collectors.Searched, 1},
			{collectors.GeoNetwork{BBox: &collectors.BBox{West: 170, South: -50, East: -170, North: 50}}, []sample.Entry{fiji, samoa, pacific}, collectors.Searched, 1},
			{collectors.GeoNetwork{After: fiji.Changed, Before: pacific.Changed}, []sample.Entry{fiji, samoa}, collectors.OutOfDates, 2},
			{collectors.GeoNetwork{Selects: []string{"ma"}}, []sample.Entry{maine}, collectors.NotSelected, 3},
		} {
			test.source.URL = catalog.URL
			run := listCatalog(t, test.source)
			run.wantExactly(t, test.want...)
			if len(run.reasons(test.verdict)) != test.verdicts || slices.ContainsFunc(run.decisions, func(d collectors.Decision) bool { return d.Key == "" }) {
				t.Errorf("%+v: decisions = %v", test.source, run.decisions)
			}
		}
	})
}

func TestGeoNetworkRecordURLs(t *testing.T) {
	onEachGeoNetwork(t, func(t *testing.T, version sample.GeoNetworkVersion) {
		entries := append(awkwardEntries(), sample.Entry{UUID: "c,d", Title: "Awkward Z", Schema: sample.ISO19115_3})
		server := geoNetworkWith(sample.GeoNetworkOptions{Version: version, ContextPath: "/fishery/gn"}, entries...)
		url, _ := serveMetered(t, server)
		run := listCatalog(t, collectors.GeoNetwork{URL: url + "/fishery/gn/srv/fre/catalog.search#/home"})
		run.wantExactly(t, entries...)
		for i, loaded := range loadInBatches(t, run.refs) {
			entry, _ := server.Entry(run.refs[i].ID)
			wantLoaded(t, loaded, entry.UUID)
			wantRecordAtURL(t, run.refs[i], entry.Title)
		}
		if server.Popularity() != 0 {
			t.Errorf("%d downloads counted as views", server.Popularity())
		}

		for _, record := range []string{"/srv/eng/catalog.search#/metadata/doi:10.1000%2F182", "/srv/en/metadata.show?id=1"} {
			listCatalog(t, collectors.GeoNetwork{URL: url + "/fishery/gn" + record}).wantExactly(t, entries[0])
		}
		listCatalog(t, collectors.GeoNetwork{URL: url + "/fishery/gn/srv/api/records/absent"}).wantError(t, "no such record")
	})
}

func TestGeoNetworkPortals(t *testing.T) {
	inside := sample.Entry{UUID: "inside", Portal: "coast"}
	for _, version := range []sample.GeoNetworkVersion{sample.GeoNetwork312, sample.GeoNetwork42, sample.GeoNetwork44} {
		source, _ := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version, Portals: []string{"coast"}}, inside, sample.Entry{UUID: "outside"}))
		listCatalog(t, collectors.GeoNetwork{URL: source.URL + "/coast/eng/catalog.search"}).wantExactly(t, inside)
		listCatalog(t, collectors.CSW{URL: source.URL + "/coast/eng/csw"}).wantExactly(t, inside)
		for _, mistyped := range []collectors.Collector{
			collectors.GeoNetwork{URL: source.URL + "/typo/eng/catalog.search"}, collectors.CSW{URL: source.URL + "/typo/eng/csw"},
		} {
			run := listCatalog(t, mistyped)
			run.wantListed(t)
			run.wantError(t, "no such portal")
		}
	}
}

func TestGeoNetworkThatSearchesInOneLanguage(t *testing.T) {
	entries := []sample.Entry{{UUID: "a"}, {UUID: "b", Language: "fre"}, {UUID: "c", Language: "ger"}, {UUID: "d", Language: "mao"}}
	for _, version := range []sample.GeoNetworkVersion{sample.GeoNetwork210, sample.GeoNetwork312} {
		options := sample.GeoNetworkOptions{Version: version, OneLanguage: true}
		source, _ := serveGeoNetwork(t, geoNetworkWith(options, entries...))
		run := listCatalog(t, source)
		run.wantExactly(t, entries[:3]...)
		if notices := run.reasons(collectors.Notice); len(notices) != 1 || !strings.Contains(notices[0], "eng, fre, ger.") {
			t.Errorf("notices = %q", notices)
		}
		listCatalog(t, collectors.GeoNetwork{URL: source.URL + "/srv/mao/catalog.search"}).wantExactly(t, entries...)
		listCatalog(t, collectors.GeoNetwork{URL: source.URL + "/srv/api/records/c"}).wantExactly(t, entries[2])

		options.BlockSearch = true
		source, _ = serveGeoNetwork(t, geoNetworkWith(options, entries...))
		for _, byCSW := range []collectors.Collector{
			collectors.GeoNetwork{URL: source.URL + "/srv/fre/catalog.search"}, collectors.CSW{URL: source.URL + "/srv/fre/csw"},
		} {
			run := listCatalog(t, byCSW)
			run.wantListed(t, entries[1])
			run.wantError(t, "language of the URL", "1 in eng")
		}
		source, _ = serveGeoNetwork(t, geoNetworkWith(options, entries[1]))
		listCatalog(t, collectors.CSW{URL: source.URL + "/srv/fre/csw"}).wantExactly(t, entries[1])
	}
}

func TestGeoNetworkChecksThatAHeaderSignsIn(t *testing.T) {
	entries := []sample.Entry{{UUID: "private", Private: true}, {UUID: "public"}}
	onEachGeoNetwork(t, func(t *testing.T, version sample.GeoNetworkVersion) {
		source, _ := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version, Token: "fresh"}, entries...))
		list := func(name, value string) catalogListing {
			return listCatalogWith(t, source, collectors.Network{Header: http.Header{name: {value}}})
		}
		list("Authorization", "Bearer fresh").wantExactly(t, entries...)
		list("authorization", "Bearer expired").wantError(t, "only public records")
		list("Cookie", "JSESSIONID=expired").wantError(t, "only public records")
		list("Cookie", "consent=yes").wantExactly(t, entries[1])
	})
	url, _ := serveMetered(t, geoNetworkWith(sample.GeoNetworkOptions{Token: "fresh"}, entries...))
	byCSW := func(token string) catalogListing {
		return listCatalogWith(t, collectors.CSW{URL: cswOfGeoNetwork(url, sample.GeoNetwork44)}, collectors.Network{Header: http.Header{"Authorization": {token}}})
	}
	byCSW("Bearer fresh").wantExactly(t, entries...)
	byCSW("Bearer expired").wantError(t, "only public records")
}

func TestGeoNetworkSignsIn(t *testing.T) {
	onEachGeoNetwork(t, func(t *testing.T, version sample.GeoNetworkVersion) {
		entries := []sample.Entry{{UUID: "private", Private: true}, {UUID: "public"}}
		server := geoNetworkWith(sample.GeoNetworkOptions{Version: version}, entries...)
		source, _ := serveGeoNetwork(t, server)
		run := listCatalogWith(t, source, collectors.Network{User: "editor", Password: "s3<ret&"})
		run.wantExactly(t, entries...)
		wantLoaded(t, loadInBatches(t, run.refs)[0], "private")

		run = listCatalogWith(t, source, collectors.Network{User: "editor", Password: "wrong"})
		run.wantListed(t)
		run.wantError(t, "check the user and password")

		if version == sample.GeoNetwork26 {
			return // it does not use the header
		}
		source, _ = serveGeoNetwork(t, interceptBodies(server, func(_ http.ResponseWriter, r *http.Request, _ string) bool {
			r.Header.Del("Authorization")
			return false
		}))
		listCatalogWith(t, source, collectors.Network{User: "editor", Password: "s3<ret&"}).wantError(t, "only public records")
	})
}

func TestGeoNetworkFallsBackToCSW(t *testing.T) {
	onEachGeoNetwork(t, func(t *testing.T, version sample.GeoNetworkVersion) {
		entries := sample.Entries(120)
		source, _ := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version, BlockSearch: true}, entries...))
		run := listCatalog(t, source)
		run.wantExactly(t, entries...)
		if notices, ref := run.reasons(collectors.Notice), run.refs[0]; len(notices) != 1 || !strings.Contains(notices[0], "403") ||
			ref.FileName != "GeoNetwork-"+ref.ID+".xml" || ref.Content == nil {
			t.Errorf("notices = %q, first file %s", notices, ref.FileName)
		}

		source, _ = serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version, BlockSearch: true, DisableCSW: true}, entries...))
		listCatalog(t, source).wantError(t, "403", "CSW is disabled")
	})
}

func TestGeoNetworkThatHidesItsVersion(t *testing.T) {
	for _, version := range geoNetworkVersions[1:] {
		entries := sample.Entries(3)
		source, _ := serveGeoNetwork(t, interceptBodies(geoNetworkWith(sample.GeoNetworkOptions{Version: version}, entries...), func(w http.ResponseWriter, r *http.Request, _ string) bool {
			hidden := strings.HasSuffix(r.URL.Path, "/site") || r.URL.Query().Get("type") == "site"
			if hidden {
				w.WriteHeader(http.StatusForbidden)
			}
			return hidden
		}))
		run := listCatalogWith(t, source, collectors.Network{User: "editor", Password: "s3<ret&"})
		run.wantExactly(t, entries...)
		if run.refs[0].Loader == nil {
			t.Errorf("%s: the native search was not used", version)
		}
	}
}

func TestGeoNetworkIsFoundDespiteAFailedProbe(t *testing.T) {
	entries := sample.Entries(1)
	var failed atomic.Bool
	source, _ := serveGeoNetwork(t, interceptBodies(geoNetworkWith(sample.GeoNetworkOptions{Version: sample.GeoNetwork26}, entries...), func(w http.ResponseWriter, r *http.Request, _ string) bool {
		fail := strings.HasSuffix(r.URL.Path, "/en/xml.info") && !failed.Swap(true)
		if fail {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return fail
	}))
	listCatalog(t, source).wantExactly(t, entries...)
}

func TestGeoNetworkReportsBrokenSearches(t *testing.T) {
	entries := sample.Entries(1100)
	onEachGeoNetwork(t, func(t *testing.T, version sample.GeoNetworkVersion) {
		source, _ := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version, EmptySearch: true}, entries[0]))
		listCatalog(t, source).wantError(t, "empty reply")

		cursor := regexp.MustCompile(`,"search_after":\[.*?\]`)
		source, _ = serveGeoNetwork(t, interceptBodies(geoNetworkWith(sample.GeoNetworkOptions{Version: version}, entries...), func(_ http.ResponseWriter, r *http.Request, body string) bool {
			replaceBody(r, cursor.ReplaceAllString(body, ""))
			if query := r.URL.Query(); query.Has("from") {
				query.Set("from", "1")
				query.Set("to", "1000")
				r.URL.RawQuery = query.Encode()
			}
			return false
		}))
		listCatalog(t, source).wantError(t, "1100", "repeat")
	})
	source, _ := serveGeoNetwork(t, http.NotFoundHandler())
	listCatalog(t, source).wantError(t, "found no GeoNetwork")
}

func TestCatalogSources(t *testing.T) {
	describe := func(collector collectors.Collector) collectors.Source {
		source, err := collector.Describe()
		if err != nil {
			t.Fatal(err)
		}
		return source
	}
	const url = "https://example.org/gn"
	for name, spellings := range map[string][]collectors.Collector{
		"geonetwork example.org/gn/srv": {collectors.GeoNetwork{URL: url}, collectors.GeoNetwork{URL: "http://me:pw@EXAMPLE.org:80/gn/srv/fre/csw?x=y", Query: "x"}},
		"csw example.org/gn":            {collectors.CSW{URL: url + "/"}, collectors.CSW{URL: "http://me:pw@example.org/gn?SERVICE=CSW&Request=GetCapabilities"}},
	} {
		for _, collector := range spellings {
			if got := describe(collector).Name; got != name {
				t.Errorf("Name = %q, want %q", got, name)
			}
		}
	}
	seen, now := map[string]bool{}, time.Now()
	for i, g := range []collectors.GeoNetwork{{}, {Native: true}, {Selects: []string{"x"}}, {Query: "x"}, {BBox: &collectors.BBox{}}, {After: now}, {Before: now}} {
		g.URL = url
		source := describe(g)
		if key := fmt.Sprint(source.Filter, source.Variant); seen[key] || source.MayBeEmpty != (i >= 3) {
			t.Errorf("%+v is described as %+v", g, source)
		} else {
			seen[key] = true
		}
	}
	for _, bad := range []collectors.Collector{
		collectors.GeoNetwork{URL: "example.org"}, collectors.GeoNetwork{URL: url, BBox: &collectors.BBox{South: 1}},
		collectors.CSW{URL: url, PageSize: -1}, collectors.CSW{URL: url, Selects: []string{"("}},
	} {
		if _, err := bad.Describe(); err == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}
