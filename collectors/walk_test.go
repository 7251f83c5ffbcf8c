package collectors_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

func TestWalkReadsEachCatalogOnce(t *testing.T) {
	host, meter := serveMetered(t, pages{
		"/start.xml":   "-> /t/c.xml",
		"/t/c.xml":     catalog("a", "c.xml", "c.xml#x", "/start.xml", "s t/c.xml", "s%20t/../s%20t/c.xml", "q.xml?n=1", "q.xml?n=2"),
		"/t/s t/c.xml": catalog("a", "b", `<dataset ID="b again" urlPath="b"/>`, "../c.xml"),
		"/t/q.xml":     catalog("q"),
	})
	// The links back are at the limit, and must not pass for an endless tree.
	wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + "/start.xml", MaxCatalogDepth: 1}), "a", "b", "b again", "q")
	want := []string{"/start.xml", "/t/c.xml", "/t/q.xml?n=1", "/t/q.xml?n=2", "/t/s%20t/c.xml"}
	if got := slices.Sorted(slices.Values(meter.Targets())); !slices.Equal(got, want) {
		t.Errorf("requested %q, want %q", got, want)
	}
}

func TestWalkMeasuresDepthByTheShortestPath(t *testing.T) {
	host, _ := serveMetered(t, pages{
		"/c.xml": catalog("long.xml", "short.xml"), "/long.xml": catalog("short.xml"),
		"/short.xml": catalog("leaf.xml"), "/leaf.xml": catalog("a", "beyond.xml"),
	})
	wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + "/c.xml", Depth: new(2)}), "a")
}

func TestWalkOrderIgnoresTheOrderOfReplies(t *testing.T) {
	server := threddsServer(4)
	for i := range 60 {
		server.Put(sample.Dataset{Path: fmt.Sprintf("%d/%d/file", i%20, i)})
	}
	host, meter := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(rand.N(time.Millisecond))
		server.ServeHTTP(w, r)
	}))
	source := collectors.Thredds{URL: host + "/thredds/catalog.xml"}
	first, second := listCatalog(t, source), listCatalog(t, source)
	if len(first.refs) != 60 || !slices.Equal(idsOf(first.refs), idsOf(second.refs)) {
		t.Errorf("listed %q, then %q", idsOf(first.refs), idsOf(second.refs))
	}
	if meter.Total() != 2*81 || meter.Peak() > 4 {
		t.Errorf("%d requests, %d at once", meter.Total(), meter.Peak())
	}
}

func TestWalkDoesNotWaitForASlowHost(t *testing.T) {
	othersDone := make(chan struct{})
	slow, _ := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-othersDone:
			io.WriteString(w, catalog("slow"))
		case <-r.Context().Done():
		}
	}))
	var links []string
	for i := range 50 {
		links = append(links, fmt.Sprintf("%s/%d.xml", slow, i))
	}
	host, _ := serveMetered(t, pages{"/c.xml": catalog(append(links, "d.xml")...), "/d.xml": catalog("e.xml"), "/e.xml": catalog("fast")})
	var ids []string
	for ref, err := range collectors.Collect(t.Context(), collectors.Thredds{URL: host + "/c.xml"}, collectors.Network{Retries: -1}) {
		if err != nil {
			t.Fatal(err)
		}
		if ids = append(ids, ref.ID); ref.ID == "fast" {
			close(othersDone)
		}
	}
	if !slices.Equal(ids, []string{"fast", "slow"}) {
		t.Errorf("listed %q", ids)
	}
}

func TestWalkRefusesEndlessTrees(t *testing.T) {
	for branches, atMost := range map[int]int{1: 70, 2: 1500, 10: 2500} {
		t.Run(fmt.Sprint(branches, " branches"), func(t *testing.T) {
			var links []string
			for i := range branches {
				links = append(links, fmt.Sprintf("%d/catalog.xml", i))
			}
			site, loop := pages{"/c.xml": catalog("loop/catalog.xml", "good.xml"), "/good.xml": catalog("a")}, catalog(links...)
			meter := sample.NewMeter(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasPrefix(r.URL.Path, "/loop/") {
					io.WriteString(w, loop)
				} else {
					site.ServeHTTP(w, r)
				}
			}))
			run := listCatalogWith(t, collectors.Thredds{URL: "http://tds.test/c.xml"}, collectors.Network{Transport: offline(meter.ServeHTTP)})
			run.wantError(t, "limit of 64 levels", "--max-catalog-depth")
			if wantRequests(t, meter, atMost); !slices.Equal(idsOf(run.refs), []string{"a"}) {
				t.Errorf("beside the loop, listed %q", idsOf(run.refs))
			}
		})
	}
}
