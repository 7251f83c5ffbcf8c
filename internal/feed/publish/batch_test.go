package publish_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/harvest/harvest/internal/sample"
)

func TestRefusedRecordsAreNamedAndTheRestOfABatchStored(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{Unbranded: true, Refuse: refuseTitle("Refused")})
	f.target.Network.Workers = 1
	night := func(title string, refused ...int) {
		for i := range 100 {
			f.write(numbered(i)+".xml", sample.Entry{UUID: numbered(i), Title: title})
		}
		for _, i := range refused {
			f.write(numbered(i)+".xml", sample.Entry{UUID: numbered(i), Title: "Refused"})
		}
	}
	f.Put(sample.Entry{UUID: numbered(5), Title: "Someone else's"})
	night("First", 7, 60)
	f.publish(counts{Inserted: 97, Updated: 1, Failed: 2})
	f.wantFailure("r0007.xml", "value too long")
	f.wantFailure("r0060.xml", "value too long")
	f.wantTitle(numbered(5), "First")
	if f.count("") > 20 {
		t.Errorf("%d requests for 100 records", f.count(""))
	}

	night("Second", 30)
	f.publish(counts{Inserted: 2, Updated: 97, Failed: 1})
	f.wantFailure("r0030.xml", "value too long")
	for i := range 100 {
		f.wantTitle(numbered(i), map[bool]string{false: "Second", true: "First"}[i == 30])
	}
}

func TestPycswIndexesEachRecordByItsOwnText(t *testing.T) {
	for _, hidden := range []bool{false, true} {
		t.Run(fmt.Sprint(hidden), func(t *testing.T) {
			f := pycsw(t, sample.PycswOptions{})
			if f.addMany(12); hidden {
				f.on("GetCapabilities", answer(http.StatusForbidden, ""))
			}
			for _, want := range []counts{{Inserted: 12}, {Updated: 12}} {
				f.publish(want)
				if mixed := f.catalog.(*sample.Pycsw).MixedText(); len(mixed) > 0 {
					t.Fatalf("a search finds %q by the words of other records", mixed)
				}
				f.target.Full = true
			}
		})
	}
}

func TestBatchesFitAProxysLimit(t *testing.T) {
	for _, limit := range []int64{1 << 20, 250_000} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			f := pycsw(t, sample.PycswOptions{Unbranded: true})
			f.target.Network.Workers = 1
			for i := range 25 {
				f.writeBytes(numbered(i)+".xml", sample.Entry{UUID: numbered(i)}.Record(100_000))
			}
			f.on("", func(w http.ResponseWriter, r *http.Request) {
				if r.ContentLength > limit {
					w.WriteHeader(http.StatusRequestEntityTooLarge)
				} else {
					f.ServeHTTP(w, r)
				}
			})
			if f.publish(counts{Inserted: 25}); limit == 1<<20 {
				f.wantRequests("csw:Insert", 3)
			}
		})
	}
}

func TestBatchOfUnknownOutcomeCanBeWithdrawn(t *testing.T) {
	for name, killed := range map[string]bool{"locked out": false, "killed": true} {
		t.Run(name, func(t *testing.T) {
			f := pycsw(t, sample.PycswOptions{Unbranded: true})
			f.target.Network.Workers = 1
			f.add("a", "b", "c")
			remains := make(chan string, 1)
			f.on("csw:Insert", func(w http.ResponseWriter, r *http.Request) {
				remains <- f.snapshot()
				f.on("", answer(http.StatusUnauthorized, ""))
				f.loseReply(w, r)
			})
			f.stops("user and password")
			if f.behave(); killed {
				f.dir = <-remains
			}
			f.remove("a.xml", "b.xml")
			f.target.Prune = true
			f.publish(counts{Updated: 1, Withdrawn: 2})
			f.wantCatalog("c")
		})
	}
}
