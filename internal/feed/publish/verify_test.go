package publish_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/sample"
)

func numbered(i int) string { return fmt.Sprintf("r%04d", i) }

func (f *fixture) addMany(n int) {
	for i := range n {
		f.add(numbered(i))
	}
}

func TestLostRecordsAreSentAgain(t *testing.T) {
	test := func(f *fixture) {
		f.addMany(12)
		f.write("odd.xml", sample.Entry{UUID: "doi:10.1/a,b & c"})
		f.publish(counts{Inserted: 13}) // to GeoNetwork as private records
		if report := f.publish(counts{Unchanged: 13}); report.Verified != 13 {
			f.Errorf("verified %d, want all", report.Verified)
		}
		f.Delete("doi:10.1/a,b & c")
		f.Delete(numbered(3))
		f.publish(counts{Unchanged: 11, Inserted: 2, Lost: 2})
		if f.publish(counts{Unchanged: 13}); len(f.Entries()) != 13 {
			f.Errorf("the catalog has %d records", len(f.Entries()))
		}
	}
	t.Run("usual", func(t *testing.T) {
		onEachCatalog(t, func(f *fixture) {
			if test(f); f.count("") > 3 {
				f.Errorf("a night on which all is well takes %q", f.requests)
			}
		})
	})
	t.Run("deegree", func(t *testing.T) { test(newFixture(t, publish.CSW, "/csw", sample.NewDeegree(5))) })
	for name, options := range map[string]sample.GeoNetworkOptions{
		"without CSW":    {Version: sample.GeoNetwork312, DisableCSW: true},
		"without search": {BlockSearch: true},
		"in a portal":    {Portals: []string{"coast"}},
	} {
		t.Run(name, func(t *testing.T) {
			options.Username, options.Password = "editor", password
			portal := append(options.Portals, "srv")[0]
			f := newFixture(t, publish.GeoNetwork, "/geonetwork/"+portal+"/eng/catalog.search", sample.NewGeoNetwork(options))
			f.target.Group = "ocean"
			test(f)
		})
	}
}

func TestSampleMovesOnAndALossWidensIt(t *testing.T) {
	const total = 1100
	f := pycsw(t, sample.PycswOptions{Unbranded: true})
	f.addMany(total)
	f.publish(counts{Inserted: total})
	asked := map[string]bool{}
	for range 3 {
		f.publish(counts{Unchanged: total})
		f.wantRequests("", 1)
		for _, id := range regexp.MustCompile(`r\d{4}`).FindAllString(f.requests[0], -1) {
			asked[id] = true
		}
	}
	if len(asked) != total {
		t.Errorf("three nights verified %d of %d records", len(asked), total)
	}

	f.must(sample.Elapse(f.dir, 30*24*time.Hour))
	if report := f.publish(counts{Unchanged: total}); report.Verified != total {
		t.Errorf("after 30 days %d records were verified, want all", report.Verified)
	}

	for i := range 40 {
		f.Delete(numbered(i))
	}
	f.publish(counts{Unchanged: total - 40, Inserted: 40, Lost: 40})
}

func TestNoAnswerIsNeitherLostNorWhole(t *testing.T) {
	for name, reply := range map[string]http.HandlerFunc{
		"outage":    answer(http.StatusServiceUnavailable, ""),
		"empty":     answer(http.StatusOK, ""),
		"page":      answer(http.StatusOK, "<html><title>Maintenance</title></html>"),
		"exception": answer(http.StatusOK, `<ExceptionReport><Exception exceptionCode="OperationNotSupported"/></ExceptionReport>`),
		"strangers": answer(http.StatusOK, `<GetRecordByIdResponse><BriefRecord><identifier>A</identifier></BriefRecord></GetRecordByIdResponse>`),
	} {
		t.Run(name, func(t *testing.T) {
			onEachCatalog(t, func(f *fixture) {
				f.add("a", "b")
				first := f.publish(counts{Inserted: 2})
				f.target.Network.Retries = -1
				f.intercept = func(w http.ResponseWriter, r *http.Request, text string) bool {
					asks := strings.Contains(text, "GetRecord") || strings.Contains(text, "_search") || strings.Contains(text, "/q?")
					if asks {
						reply(w, r)
					}
					return asks
				}
				report := f.publish(counts{Unchanged: 2})
				if f.wantMention(report.Problems, "could not tell"); report.Outcome != downloader.Nothing || !report.LastCompleteRun.Equal(first.Started) {
					f.Errorf("got %+v", report)
				}
				f.wantNoWrite()

				f.add("c", "d", "e", "f", "g", "h")
				f.publish(counts{Unchanged: 2, Inserted: 6})
			})
		})
	}
}
