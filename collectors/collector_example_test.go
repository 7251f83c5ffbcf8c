package collectors_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
)

// stationAPI collects from a JSON API that pages through stations by POST, and
// has each one's record at an address of its own.
type stationAPI struct {
	URL    string
	Filter collectors.Filter
}

type station struct {
	ID       string
	Modified time.Time
}

type stationPage struct {
	Stations []station
	More     bool
}

func (a stationAPI) Describe() (collectors.Source, error) {
	return collectors.Source{Name: "stations", URLs: []string{a.URL}, Filter: a.Filter.String()}, nil
}

func (a stationAPI) Collect(ctx context.Context, session *collectors.Session) iter.Seq2[collectors.Ref, error] {
	return func(yield func(collectors.Ref, error) bool) {
		for number, more := 0, true; more; number++ {
			page, err := a.page(ctx, session, number)
			if err != nil {
				yield(collectors.Ref{}, err) // after an error, nothing is pruned
				return
			}
			for _, s := range page.Stations {
				ref := collectors.Ref{
					URL: a.URL + "/stations/" + url.PathEscape(s.ID), ID: s.ID, FileName: s.ID + ".xml",
					Modified: s.Modified, Version: s.Modified.String(), // fetched again when this changes
				}
				decision, err := a.Filter.Decide(ref, ref.ID)
				session.Report(decision) // so that what is left out does not look withdrawn
				if (err != nil || decision.Verdict == collectors.Kept) && !yield(ref, err) {
					return
				}
			}
			more = page.More
		}
	}
}

func (a stationAPI) page(ctx context.Context, session *collectors.Session, number int) (page stationPage, err error) {
	search := collectors.Request{
		Method: http.MethodPost, URL: a.URL + "/search",
		Header: http.Header{"Content-Type": {"application/json"}}, Body: fmt.Appendf(nil, `{"page":%d}`, number),
	}
	err = session.Do(ctx, search, func(reply *collectors.Response) error { return json.NewDecoder(reply).Decode(&page) })
	return page, err
}

// A collector for another kind of server fetches only what has changed, and
// prunes only what has been withdrawn.
func ExampleCollector() {
	monday := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	stations := []station{{"buoy-1", monday}, {"buoy-2", monday}, {"buoy-3", monday}, {"pier-1", monday}, {"buoy-4", monday}}
	server := httptest.NewServer(stationServer(&stations))
	defer server.Close()
	dir, err := os.MkdirTemp("", "iso")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	harvest := func(selects ...string) {
		filter, err := collectors.NewFilter(selects, time.Time{}, time.Time{})
		if err != nil {
			log.Fatal(err)
		}
		d := downloader.XmlDownloader{Dir: dir, Prune: true}
		report, err := d.Run(context.Background(), stationAPI{server.URL, filter})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(report.Added, "added,", report.Updated, "updated,", report.Removed, "removed,", report.Files, "files")
	}
	harvest()

	stations[0].Modified = monday.AddDate(0, 0, 1)
	stations = stations[:4] // buoy-4 is withdrawn
	harvest("buoy")         // pier-1 is only left out, and keeps its file
	// Output:
	// 5 added, 0 updated, 0 removed, 5 files
	// 0 added, 1 updated, 1 removed, 4 files
}

// stationServer is the API, with two stations to a page.
func stationServer(stations *[]station) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /search", func(w http.ResponseWriter, r *http.Request) {
		var search struct{ Page int }
		json.NewDecoder(r.Body).Decode(&search)
		rest := (*stations)[2*search.Page:]
		json.NewEncoder(w).Encode(stationPage{Stations: rest[:min(len(rest), 2)], More: len(rest) > 2})
	})
	mux.HandleFunc("GET /stations/", func(w http.ResponseWriter, r *http.Request) {
		for _, s := range *stations {
			if strings.HasSuffix(r.URL.Path, "/"+s.ID) {
				fmt.Fprintf(w, `<MD_Metadata xmlns="http://www.isotc211.org/2005/gmd" xmlns:gco="http://www.isotc211.org/2005/gco">
					<fileIdentifier><gco:CharacterString>%s</gco:CharacterString></fileIdentifier>
					<dateStamp><gco:Date>%s</gco:Date></dateStamp></MD_Metadata>`, s.ID, s.Modified.Format(time.DateOnly))
			}
		}
	})
	return mux
}
