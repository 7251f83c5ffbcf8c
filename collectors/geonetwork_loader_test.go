package collectors_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample"
)

// loadInBatches loads as the downloader does: concurrently, 50 at a time.
func loadInBatches(t *testing.T, refs []collectors.Ref) []collectors.Loaded {
	batches := slices.Collect(slices.Chunk(refs, 50))
	loaded := make([][]collectors.Loaded, len(batches))
	var loading sync.WaitGroup
	for i, batch := range batches {
		loading.Go(func() { loaded[i] = batch[0].Loader.Load(t.Context(), batch) })
	}
	loading.Wait()
	return slices.Concat(loaded...)
}

func wantLoaded(t *testing.T, loaded collectors.Loaded, identifier string) *iso.Record {
	t.Helper()
	if loaded.Err != nil {
		t.Fatalf("%s: %v", identifier, loaded.Err)
	}
	record := parseISO(t, loaded.Content)
	if record.Identifier != identifier || record.Uses(iso.GeoNetwork) {
		t.Errorf("got the record %q with the namespaces %q, want %q without geonet:info", record.Identifier, record.Spaces, identifier)
	}
	return record
}

// wantAllLoaded requires every entry to be listed and to load.
func wantAllLoaded(t *testing.T, run catalogListing, entries []sample.Entry) {
	t.Helper()
	run.wantExactly(t, entries...)
	for i, loaded := range loadInBatches(t, run.refs) {
		if loaded.Err != nil || !bytes.Contains(loaded.Content, []byte(run.refs[i].ID)) {
			t.Fatalf("%s: got %.100q, %v", run.refs[i].ID, loaded.Content, loaded.Err)
		}
	}
}

func TestGeoNetworkLoadsInBatches(t *testing.T) {
	entries := tinyEntries(1200)
	for version, requests := range map[sample.GeoNetworkVersion]int{sample.GeoNetwork312: 39, sample.GeoNetwork44: 29} {
		source, meter := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{Version: version}, entries...))
		wantAllLoaded(t, listCatalog(t, source), entries)
		if meter.Total() != requests {
			t.Errorf("%s: %d requests, want %d", version, meter.Total(), requests)
		}
	}
}

func TestGeoNetworkLoadsTheSameBytesAloneAndInABatch(t *testing.T) {
	onEachGeoNetwork(t, func(t *testing.T, version sample.GeoNetworkVersion) {
		entries := sample.Entries(12)
		entries[3].Poison = true
		entries[5].XML = sample.Entry{UUID: entries[6].UUID, Title: "A copy that kept its identifier"}.Record(0)
		server := geoNetworkWith(sample.GeoNetworkOptions{Version: version, AlwaysInfo: true}, entries...)
		source, meter := serveGeoNetwork(t, server)
		refs := listCatalog(t, source).refs
		server.Delete(entries[9].UUID)

		together := loadInBatches(t, refs)
		if got := meter.Count("formatters") + meter.Count("metadata.get"); got != 2 {
			t.Errorf("%d single downloads, want those of the poison and the deleted record", got)
		}
		for i, ref := range refs {
			switch ref.ID {
			case entries[9].UUID:
				wantPhrases(t, together[i].Err, "404", ref.URL)
			case entries[5].UUID:
				if got := wantLoaded(t, together[i], entries[6].UUID).Title; !strings.HasPrefix(got, "A copy") {
					t.Errorf("the copy came as %q", got)
				}
			default:
				wantLoaded(t, together[i], ref.ID)
			}
			if alone := loadInBatches(t, refs[i:i+1]); !bytes.Equal(alone[0].Content, together[i].Content) {
				t.Errorf("%s differs when loaded alone", ref.ID)
			}
		}
	})
}

func TestGeoNetworkLoadsByNumberDespiteARecordOfThatName(t *testing.T) {
	entries := []sample.Entry{{UUID: "doi:10.1/a"}, {UUID: "1"}}
	source, _ := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{DisableCSW: true}, entries...))
	wantAllLoaded(t, listCatalog(t, source), entries)
}

func TestGeoNetworkIsNativeAlsoWhenListedByItsCSW(t *testing.T) {
	source, _ := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{BlockSearch: true}, sample.Entry{UUID: "c", Schema: sample.NationalProfile}))
	source.Native = true
	if got := wantLoaded(t, loadInBatches(t, listCatalog(t, source).refs)[0], "c").RootName; got != "che:CHE_MD_Metadata" {
		t.Errorf("the root is %s", got)
	}
}

func TestGeoNetworkSchemas(t *testing.T) {
	entries := []sample.Entry{{UUID: "a"}, {UUID: "b", Schema: sample.ISO19115_3}, {UUID: "c", Schema: sample.NationalProfile}}
	own := []string{"gmd:MD_Metadata", "mdb:MD_Metadata", "che:CHE_MD_Metadata"}
	for _, test := range []struct {
		native, off bool
		roots       []string // empty for a failure
	}{
		{false, false, []string{own[0], own[0], own[0]}},
		{false, true, []string{own[0], "", ""}},
		{true, false, own},
		{true, true, own},
	} {
		server := geoNetworkWith(sample.GeoNetworkOptions{DisableCSW: test.off}, entries...)
		source, _ := serveGeoNetwork(t, server)
		source.Native = test.native
		for i, loaded := range loadInBatches(t, listCatalog(t, source).refs) {
			if test.roots[i] == "" {
				wantPhrases(t, loaded.Err, "CSW is disabled", "--native")
			} else if got := wantLoaded(t, loaded, entries[i].UUID).RootName; got != test.roots[i] {
				t.Errorf("%+v: %s has the root %s", test, entries[i].UUID, got)
			}
		}
		if server.Popularity() != 0 {
			t.Errorf("%+v: downloads counted as views", test)
		}
	}
}

var faultyReplies = map[string]func(http.ResponseWriter){
	"500":        func(w http.ResponseWriter) { w.WriteHeader(http.StatusInternalServerError) },
	"503":        func(w http.ResponseWriter) { w.WriteHeader(http.StatusServiceUnavailable) },
	"404":        func(w http.ResponseWriter) { w.WriteHeader(http.StatusNotFound) },
	"login page": func(w http.ResponseWriter) { fmt.Fprint(w, "<html><title>Sign in</title></html>") },
	"empty":      func(http.ResponseWriter) {},
	"reset":      func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
}

// listThenFail lists a catalog that then answers with the fault whenever failing says so.
func listThenFail(t *testing.T, fault string, failing func(r *http.Request, body string) bool, entries ...sample.Entry) ([]collectors.Ref, *sample.Meter) {
	var listed atomic.Bool
	source, meter := serveGeoNetwork(t, interceptBodies(geoNetworkWith(sample.GeoNetworkOptions{}, entries...), func(w http.ResponseWriter, r *http.Request, body string) bool {
		if !listed.Load() || !failing(r, body) {
			return false
		}
		faultyReplies[fault](w)
		return true
	}))
	run := listCatalogWith(t, source, collectors.Network{Retries: -1})
	run.wantExactly(t, entries...)
	listed.Store(true)
	meter.Reset()
	return run.refs, meter
}

func TestGeoNetworkRemembersThatCSWIsOff(t *testing.T) {
	for _, fault := range []string{"404", "login page", "500"} {
		refs, meter := listThenFail(t, fault, func(r *http.Request, _ string) bool { return strings.HasSuffix(r.URL.Path, "/csw") }, sample.Entries(60)...)
		for i, loaded := range loadInBatches(t, refs) {
			wantLoaded(t, loaded, refs[i].ID)
		}
		if got := meter.Count("/csw"); got != 2 {
			t.Errorf("%s: CSW was asked %d times, want 2", fault, got)
		}
	}
}

func TestGeoNetworkKeepsItsRouteThroughAnOutage(t *testing.T) {
	for _, fault := range slices.Sorted(maps.Keys(faultyReplies)) {
		t.Run(fault, func(t *testing.T) {
			var down atomic.Bool
			refs, meter := listThenFail(t, fault, func(*http.Request, string) bool { return down.Load() }, sample.Entries(20)...)
			for range 2 { // before and after CSW is known to work
				down.Store(true)
				meter.Reset()
				if slices.ContainsFunc(loadInBatches(t, refs), func(l collectors.Loaded) bool { return l.Err == nil }) || meter.Total() > 3 {
					t.Errorf("during the outage: %d requests, want at most 3 and only failures", meter.Total())
				}
				down.Store(false)
				meter.Reset()
				wantLoaded(t, loadInBatches(t, refs)[0], refs[0].ID)
				if meter.Count("formatters") > 0 {
					t.Error("the outage changed the route")
				}
			}
		})
	}
}

func TestGeoNetworkTellsALasting500FromAPassingOne(t *testing.T) {
	for failures, singles := range map[int32]int{1: 0, 1000: 1} {
		var met atomic.Int32
		refs, meter := listThenFail(t, "500", func(_ *http.Request, body string) bool {
			return strings.Contains(body, "crasher") && met.Add(1) <= failures
		}, sample.Entry{UUID: "crasher"})
		wantLoaded(t, loadInBatches(t, refs)[0], "crasher")
		if got := meter.Count("formatters"); got != singles {
			t.Errorf("after up to %d failures: %d single downloads, want %d", failures, got, singles)
		}
	}
}

func TestGeoNetworkLoadsLargeRecordsInPartsThatFit(t *testing.T) {
	entries := sample.Entries(50)
	source, meter := serveGeoNetwork(t, geoNetworkWith(sample.GeoNetworkOptions{RecordSize: 20_000}, entries...))
	wantAllLoaded(t, listCatalogWith(t, source, collectors.Network{MaxCatalogSize: 250_000}), entries)
	if meter.Count("formatters") > 0 || meter.Count("/csw") > 20 {
		t.Errorf("%d single downloads and %d CSW requests, want none and at most 20", meter.Count("formatters"), meter.Count("/csw"))
	}
}
