package collectors_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample"
)

// catalogListing is all that came of one listing.
type catalogListing struct {
	refs      []collectors.Ref
	errs      []error
	decisions []collectors.Decision
}

func serveMetered(t *testing.T, handler http.Handler) (url string, meter *sample.Meter) {
	t.Helper()
	meter = sample.NewMeter(handler)
	server := httptest.NewServer(meter)
	t.Cleanup(server.Close)
	return server.URL, meter
}

func listCatalog(t *testing.T, collector collectors.Collector) catalogListing {
	t.Helper()
	return listCatalogWith(t, collector, collectors.Network{})
}

func listCatalogWith(t *testing.T, collector collectors.Collector, network collectors.Network) (run catalogListing) {
	t.Helper()
	network.RetryWait = time.Microsecond
	session, err := new(collectors.Pool).Open(collector, network)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	session.Listen(func(d collectors.Decision) { run.decisions = append(run.decisions, d) })
	for ref, err := range collector.Collect(t.Context(), session) {
		if err == nil {
			run.refs = append(run.refs, ref)
			continue
		}
		if _, located := errors.AsType[*collectors.Error](err); !located {
			t.Errorf("an error without a URL: %v", err)
		}
		run.errs = append(run.errs, err)
	}
	return run
}

// wantExactly requires a complete listing of just these entries.
func (r catalogListing) wantExactly(t *testing.T, entries ...sample.Entry) {
	t.Helper()
	if len(r.errs) > 0 {
		t.Fatal(errors.Join(r.errs...))
	}
	r.wantListed(t, entries...)
}

func (r catalogListing) wantListed(t *testing.T, entries ...sample.Entry) {
	t.Helper()
	var want, got []string
	for _, e := range entries {
		want = append(want, e.UUID)
	}
	for _, ref := range r.refs {
		got = append(got, ref.Key)
	}
	slices.Sort(want)
	if slices.Sort(got); !slices.Equal(want, got) {
		t.Fatalf("keys (-want +got):\n%s", cmp.Diff(want, got))
	}
}

// wantError requires the last error to have all the phrases.
func (r catalogListing) wantError(t *testing.T, phrases ...string) {
	t.Helper()
	if len(r.errs) == 0 {
		t.Fatalf("the listing of %d records passed for complete", len(r.refs))
	}
	wantPhrases(t, r.errs[len(r.errs)-1], phrases...)
}

func wantPhrases(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("error = %v, want %q in it", err, phrase)
		}
	}
}

// reasons returns those of the decisions with that verdict, sorted.
func (r catalogListing) reasons(verdict collectors.Verdict) (reasons []string) {
	for _, d := range r.decisions {
		if d.Verdict == verdict {
			reasons = append(reasons, d.Reason)
		}
	}
	slices.Sort(reasons)
	return reasons
}

func parseISO(t *testing.T, content []byte) *iso.Record {
	t.Helper()
	record, err := iso.Parse(content, 0)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

// wantRecordAtURL requires the ref's URL to return its record and no other.
func wantRecordAtURL(t *testing.T, ref collectors.Ref, title string) {
	t.Helper()
	resp, err := http.Get(ref.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil || !bytes.Contains(body, []byte(title)) || bytes.Count(body, []byte(":identificationInfo>")) != 2 {
		t.Errorf("%s returns %.300q, %v; want just the record %q", ref.URL, body, err, title)
	}
}

// interceptBodies lets answer see each request with its body, and passes those
// that it does not answer on to next.
func interceptBodies(next http.Handler, answer func(w http.ResponseWriter, r *http.Request, body string) bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !answer(w, r, string(body)) {
			next.ServeHTTP(w, r)
		}
	})
}

func replaceBody(r *http.Request, body string) {
	r.Body, r.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
}

// tinyEntries have records of just an identifier, which keeps large catalogs quick.
func tinyEntries(n int) []sample.Entry {
	entries := sample.Entries(n)
	for i, e := range entries {
		entries[i].XML = fmt.Appendf(nil, `<MD_Metadata xmlns="%s"><fileIdentifier><id>%s</id></fileIdentifier></MD_Metadata>`, iso.GMD, e.UUID)
	}
	return entries
}

// placedEntries are entries for the filters to tell apart.
func placedEntries() (maine, fiji, samoa, pacific sample.Entry) {
	day := func(d int) time.Time { return time.Date(2024, 3, d, 0, 0, 0, 0, time.UTC) }
	return sample.Entry{UUID: "maine", Title: "Zebra <R&D> survey", Changed: day(1), Box: sample.Box{West: -71, South: 42, East: -67, North: 45}},
		sample.Entry{UUID: "fiji", Title: "Zebra quagga", Changed: day(2), Box: sample.Box{West: 176, South: -20, East: 179, North: -15}},
		sample.Entry{UUID: "samoa", Changed: day(3), Box: sample.Box{West: -173, South: -15, East: -171, North: -13}},
		sample.Entry{UUID: "pacific", Changed: day(4), Box: sample.Box{West: -180, South: -30, East: 180, North: -10}}
}

var awkwardIDs = []string{"doi:10.1000/182", "with space", "urn:x:y", "a,b", `<&"'>`, "50%;x", "Ærø+1", "q?x#y"}

func awkwardEntries() (entries []sample.Entry) {
	for i, id := range awkwardIDs {
		entries = append(entries, sample.Entry{UUID: id, Title: "Awkward " + string(rune('A'+i))})
	}
	return entries
}
