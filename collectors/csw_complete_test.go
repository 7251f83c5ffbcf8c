package collectors_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

func deegreeWith(maxMatches int, entries ...sample.Entry) *sample.Pycsw {
	server := sample.NewDeegree(maxMatches)
	server.Put(entries...)
	return server
}

// rewriteReplies passes each reply of next through edit.
func rewriteReplies(next http.Handler, edit func(string) string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		fmt.Fprint(w, edit(reply.Body.String()))
	})
}

func TestCSWGoesPastDeegreesCount(t *testing.T) {
	entries := tinyEntries(25)
	for _, maxMatches := range []int{0, 1, 5, 10, 25, 1000} {
		for _, pageSize := range []int{3, 100} {
			url, _ := serveMetered(t, deegreeWith(maxMatches, entries...))
			run := listCatalog(t, collectors.CSW{URL: url, PageSize: pageSize})
			run.wantExactly(t, entries...)
			if notices := run.reasons(collectors.Notice); notices != nil {
				t.Errorf("notices = %q, want the sort to be accepted", notices)
			}
		}
	}
}

func TestCSWGoesOnAfterABadRecordPastTheCount(t *testing.T) {
	entries := make([]sample.Entry, 25)
	for i := range entries {
		entries[i].UUID = fmt.Sprint(100 + i)
	}
	url, _ := serveMetered(t, deegreeWith(10, append(entries, sample.Entry{UUID: "109x", Poison: true})...))
	run := listCatalog(t, collectors.CSW{URL: url})
	run.wantListed(t, entries...)
	run.wantError(t, "record 11 ")
}

func TestCSWIsPartialIfItCannotLookPastTheCount(t *testing.T) {
	for fault, answer := range faultyReplies {
		var down atomic.Bool
		url, _ := serveMetered(t, interceptBodies(deegreeWith(10, tinyEntries(25)...), func(w http.ResponseWriter, _ *http.Request, body string) bool {
			if strings.Contains(body, `startPosition="11"`) || down.Load() {
				down.Store(true)
				answer(w)
			}
			return down.Load()
		}))
		t.Run(fault, func(t *testing.T) { listCatalog(t, collectors.CSW{URL: url}).wantError(t, "may be more than 10") })
	}
}

func TestCSWIsCompleteHoweverTheServerTakesAPositionPastTheEnd(t *testing.T) {
	entries := tinyEntries(5)
	for name, answer := range map[string]func(http.ResponseWriter){
		"404": faultyReplies["404"], "500": faultyReplies["500"], "web page": faultyReplies["login page"],
		"a record again, changed": func(w http.ResponseWriter) {
			fmt.Fprintf(w, `<GetRecordsResponse><SearchResults numberOfRecordsMatched="5">%s</SearchResults></GetRecordsResponse>`,
				parseISO(t, sample.Entry{UUID: entries[0].UUID}.Record(0)).Element())
		},
	} {
		url, _ := serveMetered(t, interceptBodies(pycswWith(sample.PycswOptions{}, entries...), func(w http.ResponseWriter, _ *http.Request, body string) bool {
			past := !strings.Contains(body, `startPosition="1"`)
			if past {
				answer(w)
			}
			return past
		}))
		t.Run(name, func(t *testing.T) { listCatalog(t, collectors.CSW{URL: url}).wantExactly(t, entries...) })
	}
}

func TestCSWDistrustsGeoNetworksCountOf10000(t *testing.T) {
	catalog := geoNetworkWith(sample.GeoNetworkOptions{Version: sample.GeoNetwork42}, tinyEntries(10_001)...)
	url, _ := serveMetered(t, interceptBodies(catalog, func(_ http.ResponseWriter, r *http.Request, _ string) bool {
		r.URL.Path = "/geonetwork/srv/eng/csw"
		return false
	}))
	listCatalog(t, collectors.CSW{URL: url + "/csw", PageSize: 2500}).wantError(t, "exactly 10,000")
}

func TestCSWGivesTheServersWordsForARecordLeftOut(t *testing.T) {
	entries := sample.Entries(5)
	failure := regexp.MustCompile(`Error occurred.*xsl'\.`)
	for _, words := range []string{"Error occurred while transforming metadata with id '6'", "Metadata with id '6' returned null.", "Fehler beim Lesen"} {
		catalog := geoNetworkWith(sample.GeoNetworkOptions{Version: sample.GeoNetwork312}, append(entries, sample.Entry{UUID: "0", Poison: true})...)
		url, _ := serveMetered(t, rewriteReplies(catalog, func(reply string) string { return failure.ReplaceAllString(reply, words) }))
		run := listCatalog(t, collectors.CSW{URL: cswOfGeoNetwork(url, sample.GeoNetwork312)})
		run.wantListed(t, entries...)
		run.wantError(t, "record 1 ", words)
	}
	url, _ := serveMetered(t, rewriteReplies(pycswWith(sample.PycswOptions{}, entries...), func(reply string) string {
		return strings.Replace(reply, "</csw:SearchResults>", "<!-- took 3 ms --></csw:SearchResults>", 1)
	}))
	listCatalog(t, collectors.CSW{URL: url}).wantExactly(t, entries...)
}

func TestCSWVerifiesPastACapOnRecordsByID(t *testing.T) {
	allButTwo := regexp.MustCompile(`((?:<csw:Id>[^<]*</csw:Id>){2})(?:<csw:Id>[^<]*</csw:Id>)*`)
	server := pycswWith(sample.PycswOptions{}, awkwardEntries()...)
	url, _ := serveMetered(t, interceptBodies(server, func(_ http.ResponseWriter, r *http.Request, body string) bool {
		replaceBody(r, allButTwo.ReplaceAllString(body, "$1"))
		return false
	}))
	wantOffered(t, collectors.CSW{URL: url}, listCatalog(t, collectors.CSW{URL: url}).refs, awkwardIDs...)
}
