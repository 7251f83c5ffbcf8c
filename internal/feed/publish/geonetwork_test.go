package publish_test

import (
	"bytes"
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/harvest/harvest/internal/sample"
)

func TestGMIIsConvertedOnTheWay(t *testing.T) {
	f := geoNetwork(t, sample.GeoNetwork44)
	const end = "</gmi:MI_Metadata>"
	record := bytes.Replace(sample.Entry{UUID: "a", Schema: sample.ISO19115_2}.Record(0), []byte(end), []byte("<gmi:acquisitionInformation/>"+end), 1)
	f.writeBytes("a.xml", record)
	f.wantMention(f.publish(counts{Inserted: 1}).Notices, "gmi")

	kept, err := os.ReadFile(f.path("a.xml"))
	if e, _ := f.Entry("a"); e.Schema != sample.ISO19139 || err != nil || !bytes.Equal(kept, record) {
		t.Errorf("the catalog has %s and the file is %q (%v), want gmd there and gmi here", e.Schema, kept, err)
	}
	f.publish(counts{Unchanged: 1})
}

func TestChangedSharingTakesEffect(t *testing.T) {
	onEachGeoNetwork(t, func(f *fixture) {
		f.add("a")
		f.publish(counts{Inserted: 1})
		f.wantRequests("group=3", 1)
		for _, public := range []bool{true, false} {
			f.target.Public = public
			f.publish(counts{Updated: 1})
			if e, _ := f.Entry("a"); e.Private == public {
				f.Fatalf("with Public %t the record has Private %t", public, e.Private)
			}
		}
		old, _ := f.Entry("a")
		f.target.Group = "2"
		f.publish(counts{Updated: 1})
		f.wantRequests("group=2", 1)
		if now, _ := f.Entry("a"); now.ID == old.ID { // overwritten in place, which keeps the group
			f.wantRequests("/group 2", 1)
		}
		f.publish(counts{Unchanged: 1})
	})
}

func TestFailureToUnpublishIsRetried(t *testing.T) {
	f := geoNetwork(t, sample.GeoNetwork44)
	f.add("a")
	f.target.Public = true
	f.publish(counts{Inserted: 1})

	f.target.Public = false
	f.on("/unpublish", answer(http.StatusForbidden, `{"message":"Access denied"}`))
	f.publish(counts{Failed: 1})
	f.wantFailure("a.xml", "Reviewer")
	f.behave()
	f.publish(counts{Updated: 1})
	f.wantRequests("/unpublish", 1)
}

func TestReplacedRecordNeedsNoResharing(t *testing.T) {
	f := geoNetwork(t, sample.GeoNetwork44)
	f.add("a")
	f.target.Public = true
	f.publish(counts{Inserted: 1})

	f.target.Public = false
	f.on("api/site", answer(http.StatusOK, `{"system/platform/version":"4.2.4"}`))
	f.publish(counts{Updated: 1})
	f.wantRequests("/unpublish", 0)
}

func TestGuardedWithdrawalIsReportedInTheServersWords(t *testing.T) {
	f := geoNetwork(t, sample.GeoNetwork44)
	guarded := sample.NewGeoNetwork(sample.GeoNetworkOptions{Username: "editor", Password: password, GuardPublic: true})
	f.on("", guarded.ServeHTTP)
	f.add("a", "b")
	f.target.Public, f.target.Prune = true, true
	f.publish(counts{Inserted: 2})

	if err := os.Remove(f.path("a.xml")); err != nil {
		t.Fatal(err)
	}
	f.publish(counts{Unchanged: 1, Gone: 1, Failed: 1})
	f.wantFailure("a.xml", "delete published metadata")
}

func TestOnlyGroupIsTheDefault(t *testing.T) {
	f := geoNetwork(t, sample.GeoNetwork44)
	f.add("a")
	f.target.Group = ""
	f.on("api/groups", answer(http.StatusOK, `[{"id":3,"name":"ocean"}]`))
	f.publish(counts{Inserted: 1})
	f.wantRequests("group=3", 1)
}

func TestGeoNetworkRefusesOneRecord(t *testing.T) {
	for words, refusal := range map[string]http.HandlerFunc{
		"not yours":  answer(http.StatusForbidden, `{"message":"not yours"}`),
		"bad schema": answer(http.StatusBadRequest, `{"description":"bad schema"}`),
		"no index":   answer(http.StatusCreated, `{"numberOfRecordsProcessed":1,"metadataErrors":{"7":[{"message":"no index"}]}}`),
		"no reason":  answer(http.StatusCreated, `{}`),
	} {
		t.Run(words, func(t *testing.T) {
			f := geoNetwork(t, sample.GeoNetwork44)
			f.add("a", "unwelcome")
			f.on(">unwelcome<", refusal)
			f.publish(counts{Inserted: 1, Failed: 1})
			f.wantFailure("unwelcome.xml", words)
		})
	}
}

func TestAnchoredIdentifierIsNotSentToGeoNetwork(t *testing.T) {
	f := geoNetwork(t, sample.GeoNetwork44)
	plain := regexp.MustCompile(`(<gmd:fileIdentifier>\s*)<gco:CharacterString>a</gco:CharacterString>`)
	f.writeBytes("a.xml", plain.ReplaceAll(sample.Entry{UUID: "a"}.Record(0), []byte(`$1<Anchor xmlns="http://www.isotc211.org/2005/gmx">a</Anchor>`)))
	f.publish(counts{Failed: 1})
	f.wantFailure("a.xml", "gmx:Anchor")
}

func TestRenewedXSRFTokenIsUsed(t *testing.T) {
	f := geoNetwork(t, sample.GeoNetwork44)
	f.add("a")
	f.on("PUT ", func(w http.ResponseWriter, _ *http.Request) {
		f.behave()
		http.SetCookie(w, &http.Cookie{Name: "XSRF-TOKEN", Value: "renewed", Path: "/geonetwork"})
		w.WriteHeader(http.StatusForbidden)
	})
	f.publish(counts{Inserted: 1})
}

func TestClosedGeoNetworkStopsAtOnce(t *testing.T) {
	for words, spoil := range map[string]func(*fixture){
		"user and password":                 func(f *fixture) { f.target.Network.Password = "wrong" },
		`no group "land"`:                   func(f *fixture) { f.target.Group = "land" },
		`--group: "sample" (2), "ocean" (3`: func(f *fixture) { f.target.Group = "" },
		"cannot publish":                    func(f *fixture) { f.on("api/groups", answer(http.StatusOK, "[]")) },
		"does not let the user write":       func(f *fixture) { f.on("PUT ", answer(http.StatusMethodNotAllowed, "")) },
		"/geonetwork/srv/eng/csw-publication": func(f *fixture) {
			f.on("", sample.NewGeoNetwork(sample.GeoNetworkOptions{Version: sample.GeoNetwork210, Username: "editor", Password: password}).ServeHTTP)
		},
		"leave out --public": func(f *fixture) {
			f.target.Public = true
			f.on("api/site", answer(http.StatusOK, `{"system/platform/version":"3.4.0"}`))
		},
	} {
		t.Run(words, func(t *testing.T) {
			f := geoNetwork(t, sample.GeoNetwork44)
			f.add("a", "b", "c")
			spoil(f)
			f.stops(words)
			f.wantCatalog()
		})
	}
}

func TestUnpublishingSparesTheRecordNamedLikeOurID(t *testing.T) {
	for _, uuid := range []string{"ours", "doi:10.1/ours"} {
		t.Run(uuid, func(t *testing.T) {
			f := geoNetwork(t, sample.GeoNetwork44)
			f.Put(sample.Entry{UUID: "2"})
			f.write("a.xml", sample.Entry{UUID: uuid})
			f.target.Public = true
			f.publish(counts{Inserted: 1})
			f.target.Public = false
			f.publish(counts{Updated: 1})
			ours, _ := f.Entry(uuid)
			if other, _ := f.Entry("2"); ours.ID != 2 || !ours.Private || other.Private {
				t.Errorf("ours has the id %d and Private %t, and the other Private %t", ours.ID, ours.Private, other.Private)
			}
		})
	}
}

func TestTokenSignsIn(t *testing.T) {
	f := geoNetwork(t, sample.GeoNetwork44)
	f.on("", sample.NewGeoNetwork(sample.GeoNetworkOptions{Username: "editor", Token: "fresh"}).ServeHTTP)
	f.add("a")
	f.target.Network.User, f.target.Network.Password = "", ""
	f.target.Network.Header = http.Header{"Authorization": {"Bearer expired"}}
	f.stops("did not accept the credentials")
	f.target.Network.Header = http.Header{"Authorization": {"Bearer fresh"}}
	f.publish(counts{Inserted: 1})
}
