package publish_test

import (
	"bytes"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/sample"
)

// refuseTitle refuses in the manner of pycsw, with the whole statement.
func refuseTitle(title string) func(sample.Entry) error {
	return func(e sample.Entry) error {
		if e.Title != title {
			return nil
		}
		return errors.New("value too long for " + password + "\n[SQL: INSERT INTO records (" + strings.Repeat("column, ", 400) + ")]")
	}
}

func TestRefusalIsReportedAndRetried(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{Refuse: refuseTitle("Refused")})
	f.add("a", "c")
	f.write("b.xml", sample.Entry{UUID: "b", Title: "Refused"})
	f.publish(counts{Inserted: 2, Failed: 1})
	if cause := f.wantFailure("b.xml", "refused"); !strings.HasSuffix(cause, "failed: value too long for ***") {
		t.Errorf("cause %q, want the server's words without the password and the SQL", cause)
	}
	f.publish(counts{Unchanged: 2, Failed: 1})
	f.add("b")
	f.publish(counts{Unchanged: 2, Inserted: 1})
}

func TestRepeatedInsertIsNoFailure(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	f.add("a")
	f.on("csw:Insert", func(w http.ResponseWriter, r *http.Request) {
		f.behave()
		f.loseReply(w, r)
	})
	f.publish(counts{Updated: 1})
	f.wantCatalog("a")
}

func TestRecordsAreSentConcurrently(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	f.add("a", "b", "c")
	var arrivals sync.WaitGroup
	arrivals.Add(3)
	f.on("csw:Insert", func(w http.ResponseWriter, r *http.Request) {
		arrivals.Done()
		arrivals.Wait()
		f.ServeHTTP(w, r)
	})
	f.publish(counts{Inserted: 3})
}

func TestRecordCannotCarryCommands(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	const end = "</gmd:MD_Metadata>"
	command := `<Delete xmlns="http://www.opengis.net/cat/csw/2.0.2"/>`
	f.writeBytes("a.xml", bytes.Replace(sample.Entry{UUID: "a"}.Record(0), []byte(end), []byte(command+end), 1))
	f.publish(counts{Failed: 1})
	f.wantFailure("a.xml", "CSW elements")
	f.wantRequests("", 0)
}

func TestClosedCSWStopsAtOnce(t *testing.T) {
	for words, gate := range map[string]http.HandlerFunc{
		"transactions turned off": sample.NewPycsw(sample.PycswOptions{}).ServeHTTP,
		"user and password":       answer(http.StatusUnauthorized, ""),
		"Sign in":                 answer(http.StatusOK, "<html><title>Sign in</title></html>"),
		"give one with --user": answer(http.StatusOK, `<ExceptionReport><Exception exceptionCode="NoApplicableCode">`+
			`Cannot process transaction: User not authenticated.</Exception></ExceptionReport>`),
		"allowed_ips": answer(http.StatusOK,
			`<ExceptionReport><Exception exceptionCode="NoApplicableCode" locator="transaction"/></ExceptionReport>`),
	} {
		t.Run(words, func(t *testing.T) {
			f := newFixture(t, publish.CSW, "/csw", sample.NewPycsw(sample.PycswOptions{}))
			f.add("a", "b", "c")
			f.on("", gate)
			f.target.Network.Workers, f.target.Network.Retries = 1, -1
			f.stops(words)
			if words == "user and password" {
				f.wantRequests("", 1)
			} else {
				f.wantRequests("csw:Transaction", 1)
			}
		})
	}
}

func TestDeegreeTakesUpdatesAndWithdrawals(t *testing.T) {
	f := newFixture(t, publish.CSW, "/csw", sample.NewDeegree(0))
	f.target.Prune, f.target.Network.Workers = true, 1
	f.add("a", "b", "c", "d")
	f.publish(counts{Inserted: 4})

	f.write("a.xml", sample.Entry{UUID: "a", Title: "Edited"})
	f.write("b.xml", sample.Entry{UUID: "b", Title: "Edited"})
	f.write("c.xml", sample.Entry{UUID: "c", Title: "Edited"})
	f.Delete("c")
	f.remove("d.xml")
	f.publish(counts{Updated: 2, Inserted: 1, Withdrawn: 1, Lost: 1})
	f.wantRequests("<csw:Update>", 4) // of both, and then of each; only the first two lack their Constraint
	f.wantCatalog("a", "b", "c")
	if e, _ := f.Entry("a"); e.Title != "Edited" {
		t.Errorf("the catalog has the title %q", e.Title)
	}
}

func TestWithdrawalNeedsNoISOProfile(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	f.target.ForcePrune = true
	f.add("a", "b")
	f.publish(counts{Inserted: 2})
	f.remove("a.xml")
	f.on(">apiso:", answer(http.StatusOK, `<ExceptionReport><Exception exceptionCode="InvalidParameterValue"/></ExceptionReport>`))
	f.publish(counts{Unchanged: 1, Withdrawn: 1})
}
