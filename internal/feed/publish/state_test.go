package publish_test

import (
	"bytes"
	"net/http"
	"os"
	"testing"

	"github.com/harvest/harvest/internal/sample"
)

// damage spoils the last line of the state that names a record.
func (f *fixture) damage(identifier string) {
	state, err := os.ReadFile(f.stateFile())
	f.must(err)
	state[bytes.LastIndex(state, []byte(`"identifier":"`+identifier+`"`))] = '#'
	f.must(os.WriteFile(f.stateFile(), state, 0o666))
}

func TestDamagedLineCostsOnlyItsRecord(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	f.add("a", "b", "c", "d", "e")
	f.publish(counts{Inserted: 5})
	f.damage("a")
	f.damage("e")
	f.remove("d.xml", "e.xml")

	f.target.Prune = true
	f.wantMention(f.publish(counts{Updated: 1, Unchanged: 2, Withdrawn: 1}).Notices, "damaged")
	f.wantCatalog("a", "b", "c", "e")
	if report := f.publish(counts{Unchanged: 3}); len(report.Notices) > 0 {
		t.Errorf("the state was not mended: %q", report.Notices)
	}
}

func TestDamageDoesNotReviveAnOlderLine(t *testing.T) {
	for name, killed := range map[string]bool{"after a whole run": false, "after a kill": true} {
		t.Run(name, func(t *testing.T) {
			f := pycsw(t, sample.PycswOptions{})
			f.add("b")
			f.write("a.xml", sample.Entry{UUID: "a", Title: "First"})
			f.publish(counts{Inserted: 2})

			f.write("a.xml", sample.Entry{UUID: "a", Title: "Second"})
			f.target.Network.Retries = -1
			remains := make(chan string, 1)
			f.on("csw:Update", func(w http.ResponseWriter, r *http.Request) {
				remains <- f.snapshot()
				f.loseReply(w, r)
			})
			f.publish(counts{Unchanged: 1, Failed: 1})
			f.behave()
			if killed {
				f.dir = <-remains
			}
			f.damage("a")
			f.write("a.xml", sample.Entry{UUID: "a", Title: "First"})
			_, err := f.run(f.Context())
			f.must(err)
			f.wantTitle("a", "First")
		})
	}
}

func TestFirstInsertWithALostReplyIsWithdrawn(t *testing.T) {
	onEachCatalog(t, func(f *fixture) {
		f.add("a", "lost")
		f.on(">lost<", f.loseReply)
		f.publish(counts{Inserted: 1, Failed: 1})
		f.wantCatalog("a", "lost")

		f.behave()
		f.remove("lost.xml")
		f.target.Prune = true
		f.publish(counts{Unchanged: 1, Withdrawn: 1})
		f.wantCatalog("a")
	})
}

func TestRefusedRecordIsNeverWithdrawn(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{Refuse: refuseTitle("Refused")})
	f.Put(sample.Entry{UUID: "foreign"})
	f.add("a")
	f.write("b.xml", sample.Entry{UUID: "foreign", Title: "Refused"})
	f.publish(counts{Inserted: 1, Failed: 1})
	f.remove("b.xml")
	f.target.Prune = true
	f.publish(counts{Unchanged: 1})
	f.wantCatalog("a", "foreign")
}
